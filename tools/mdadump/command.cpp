// The list of subcommands, and what each may ask of its command line.
#include <fmt/core.h>
#include <mda/profile/support/files.h>
#include <mda/profile/support/progress.h>
#include <mda/tools/mdadump/command.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace mda::dump {
namespace {

std::vector<Command>& registry() {
  static std::vector<Command> all;
  return all;
}

}  // namespace

Registration::Registration(Command command) {
  std::vector<Command>& all = registry();
  const auto place =
      std::partition_point(all.begin(), all.end(), [&](const Command& c) { return c.name < command.name; });
  all.insert(place, std::move(command));
}

const std::vector<Command>& commands() { return registry(); }

std::vector<std::string> Invocation::values(const std::string& option) const {
  return has(option) ? given.at(option) : std::vector<std::string>{};
}

std::optional<std::string> Invocation::value(const std::string& option) const {
  const std::vector<std::string> all = values(option);
  return all.empty() ? std::nullopt : std::optional{all.back()};
}

std::vector<double> Invocation::numbers(const std::string& option) const {
  std::vector<double> all;
  for (const std::string& text : values(option)) {
    double& number = all.emplace_back();
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(number) || number < 0)
      throw UsageError(fmt::format("{} needs a number of 0 or more, not '{}'", option, text));
  }
  return all;
}

std::optional<double> Invocation::number(const std::string& option) const {
  const std::vector<double> all = numbers(option);
  return all.empty() ? std::nullopt : std::optional{all.back()};
}

Snapshot Invocation::open(size_t source) const {
  Progress progress;
  SourceOptions options = source_options;
  options.progress = &progress;
  return open_source(sources.at(source), options);
}

void Invocation::write(const std::function<void(Output&)>& report) const {
  std::optional<AtomicFile> file;
  if (!output_path.empty()) file.emplace(output_path);
  const auto sink = [&](std::string_view text) {
    file ? file->write(text) : write_all(STDOUT_FILENO, text, "to stdout");
  };
  Output out{sink, file ? Terminal{} : Terminal::of(STDOUT_FILENO)};
  report(out);
  out.flush();
  if (file) file->commit();
}

}  // namespace mda::dump
