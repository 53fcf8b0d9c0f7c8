// Parses mdadump's command line, runs the subcommand, and turns errors into one line and an exit status.
#include <fmt/core.h>
#include <mda/profile/support/files.h>
#include <mda/profile/support/glob.h>
#include <mda/profile/support/text.h>
#include <mda/tools/mdadump/command.h>
#include <sys/stat.h>
#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>
#include <csignal>

namespace mda::dump {
namespace {

constexpr int failure_status = 1, usage_status = 2;
constexpr const char* format_names[] = {"text", "json", "html"};  // in Format's order

const Command* find_command(std::string_view name) {
  for (const Command& command : commands())
    if (command.name == name) return &command;
  return nullptr;
}

bool takes_value(std::string_view word) {
  for (const std::string_view common :
       {"--method", "--format", "--top", "-o", "--output", "--libjvm", "--sysroot", "--jdk"})
    if (word == common) return true;
  for (const Command& command : commands())
    for (const Option& option : command.options)
      if (word == option.name) return !option.value.empty();
  return false;
}

// Takes the subcommand's name out of the words. With none it is `summary`; null if there is no operand at all.
const Command* take_command(std::vector<std::string>& words) {
  size_t first = 0;
  while (first < words.size() && words[first].starts_with('-')) first += takes_value(words[first]) ? 2u : 1u;
  if (first >= words.size()) return nullptr;
  const std::string& word = words[first];
  if (const Command* command = find_command(word)) {
    words.erase(words.begin() + static_cast<ptrdiff_t>(first));
    return command;
  }
  if (struct stat status{};
      word.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == word.npos && ::stat(word.c_str(), &status) != 0) {
    std::vector<std::string> names;
    for (const Command& command : commands()) names.push_back(command.name);
    if (const std::vector<std::string> near = near_names(word, names, 1);
        !near.empty() && word.size() + 3 > near[0].size())
      throw UsageError(fmt::format("'{}' is neither a command nor a file; did you mean '{}'?", word, near[0]));
  }
  return find_command("summary");
}

void print_overview(std::FILE* to) {
  fmt::print(to,
             "Reads JIT profiles from a running JVM, a core, a replay file or a .mda snapshot.\n"
             "Usage: mdadump [COMMAND] SOURCE [OPTIONS]\n\nCommands:\n");
  for (const Command& command : commands()) fmt::print(to, "  {:<17}{}\n", command.name, command.summary);
  fmt::print(
      to,
      "\nOptions:\n  -h,--help        Print this help; after a command, its options and an example\n"
      "  --version        Print the version\n\nExample:\n  mdadump 4242\n  mdadump show app.mda --method 'Foo::bar'\n");
}

// CLI11 would call every operand optional and repeatable, since check_operands() counts them and it does not.
class HelpFormatter : public CLI::Formatter {
 public:
  explicit HelpFormatter(Sources sources) : sources_(sources) { label("Positionals", "Operands"); }
  std::string make_usage(const CLI::App*, std::string name) const override {
    constexpr const char* operands[] = {"", " PID", " SOURCE", " SOURCE SOURCE", " SOURCE..."};  // in Sources' order
    return fmt::format("Usage: {}{} [OPTIONS]\n", name, operands[static_cast<size_t>(sources_)]);
  }

 private:
  Sources sources_;
};

template <typename Number>
void add_number(CLI::App& app, const std::string& name, std::optional<Number>& into, const std::string& help) {
  const auto parse = [name, &into](const std::string& text) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), into.emplace());
    if (error != std::errc{} || end != text.data() + text.size() || *into == 0)
      throw UsageError(fmt::format("{} needs a whole number of 1 or more, not '{}'", name, text));
  };
  app.add_option_function<std::string>(name, parse, help)->option_text("N");
}

void add_sources(CLI::App& app, Sources sources, Invocation& call) {
  if (sources == Sources::none) return;
  const bool pid = sources == Sources::pid;
  const char* help = pid ? "The process id of a running JVM" : "A process id, a core, a replay file or a .mda snapshot";
  app.add_option(pid ? "PID" : "SOURCE", call.sources, help)->type_name("")->option_text(" ");
  if (pid) return;
  SourceOptions& options = call.source_options;
  app.add_option("--libjvm", options.libjvm, "For a core: the libjvm.so that it ran")->option_text("FILE");
  app.add_option("--sysroot", options.sysroot, "For a core: where its files are found")->option_text("DIR");
  add_number(app, "--jdk", options.jdk, "For a replay file: the JDK that wrote it");
}

std::string joined(const std::vector<std::string>& words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) text.append(text.empty() ? "" : separator).append(word);
  return text;
}

void add_report_options(CLI::App& app, const Command& command, Invocation& call) {
  if (command.selects_methods)
    app.add_option("--method", call.report.methods, "Only these methods, as in 'pkg.Class::name*'")
        ->option_text("GLOB")
        ->allow_extra_args(false);
  const bool writes_snapshot = command.formats.empty();
  app.add_option("-o,--output", call.output_path,
                 writes_snapshot ? "The snapshot to write" : "Write here, not to stdout")
      ->option_text("FILE")
      ->required(writes_snapshot);
  if (writes_snapshot) return;
  std::vector<std::string> names;
  for (const Format format : command.formats) names.emplace_back(format_names[static_cast<size_t>(format)]);
  const auto choose = [&command, &call, names](const std::string& name) {
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end())
      throw UsageError(fmt::format("--format must be {}, not '{}'", joined(names, " or "), name));
    call.report.format = command.formats[static_cast<size_t>(found - names.begin())];
  };
  app.add_option_function<std::string>("--format", choose, "The form of the report")->option_text(joined(names, "|"));
  add_number(app, "--top", call.report.top, "List only the first N");
}

void add_own_option(CLI::App& app, const Option& option, Invocation& call) {
  if (option.value.empty()) {
    app.add_flag_callback(
        option.name, [&] { call.given[option.name]; }, option.help);
    return;
  }
  const auto keep = [&](const std::vector<std::string>& values) {
    for (const std::string& value : values)
      if (!option.choices.empty() && std::count(option.choices.begin(), option.choices.end(), value) == 0)
        throw UsageError(
            fmt::format("{} must be one of {}; not '{}'", option.name, joined(option.choices, ", "), value));
    call.given[option.name] = values;
  };
  const std::string help = option.choices.empty() ? option.help : option.help + ": " + joined(option.choices, ", ");
  app.add_option_function<std::vector<std::string>>(option.name, keep, help)
      ->option_text(option.value)
      ->allow_extra_args(false);
}

void check_operands(const Command& command, const Invocation& call) {
  const size_t given = call.sources.size();
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds) throw UsageError(fmt::format("{} needs {}; see mdadump {} --help", command.name, what, command.name));
  };
  if (command.sources == Sources::one) require(given == 1, "one source");
  if (command.sources == Sources::two) require(given == 2, "two sources");
  if (command.sources == Sources::many) require(given >= 1, "at least one source");
  if (command.sources == Sources::pid) require(given == 1 && is_pid(call.sources[0]), "one process id");
  if (command.formats.empty()) require(!call.output_path.empty(), "a file after -o");
  if (call.output_path.empty()) return;
  if (command.formats.empty() && call.output_path == "/dev/stdout" && ::isatty(STDOUT_FILENO))
    throw UsageError("a snapshot is binary, and will not be written to a terminal");

  // A snapshot may be rewritten, but a report must not take the place of what it was made from.
  struct stat output {
  }, input{};
  if (::stat(call.output_path.c_str(), &output) == 0 && S_ISREG(output.st_mode)) {
    for (const std::string& source : call.sources) {
      const bool same =
          ::stat(source.c_str(), &input) == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino;
      if (same && (!command.formats.empty() || source_kind(source) != SourceKind::snapshot))
        throw UsageError(fmt::format("-o {} would overwrite a source", call.output_path));
    }
  }
  check_writable(call.output_path);
}

int run(std::vector<std::string> words) {
  const auto asks = [&](const char* word) { return std::count(words.begin(), words.end(), word) != 0; };
  if (asks("--version")) return fmt::print("mdadump {}\n", MDA_VERSION), 0;
  if (!words.empty() && words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  const Command* command = take_command(words);
  if (!command) {
    const bool wanted = asks("--help") || asks("-h");
    if (!wanted && !words.empty()) throw UsageError("no source was given; see mdadump --help");
    print_overview(wanted ? stdout : stderr);
    return wanted ? 0 : usage_status;
  }

  Invocation call;
  CLI::App app{command->summary, "mdadump " + command->name};
  app.formatter(std::make_shared<HelpFormatter>(command->sources));
  app.footer("Example:\n  " + command->example);
  for (const Option& option : command->options) add_own_option(app, option, call);
  add_report_options(app, *command, call);
  add_sources(app, command->sources, call);
  try {
    std::reverse(words.begin(), words.end());  // as CLI11 takes them
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return 0;
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see mdadump {} --help", error.what(), command->name));
  }
  if (call.output_path == "-") call.output_path = command->formats.empty() ? "/dev/stdout" : "";
  check_operands(*command, call);
  return command->run(call);
}

int fail(std::string_view message, int status) {
  std::fprintf(stderr, "mdadump: %s\n", printable(message).c_str());
  return status;
}

}  // namespace
}  // namespace mda::dump

int main(int argc, char** argv) {
  using namespace mda::dump;
  // A closed pipe ends the program quietly, even if the parent ignores the signal. A file-size limit gets a message.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return run({argv + 1, argv + argc});
  } catch (const mda::UsageError& error) {
    return fail(error.what(), usage_status);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", failure_status);
  } catch (const std::exception& error) {
    return fail(error.what(), failure_status);
  }
}
