// Declares each command and its options to CLI11, which fills an Invocation.
#include <mda/profile/analysis/findings.h>
#include <mda/profile/support/glob.h>
#include <mda/profile/tiering/policies.h>
#include <mda/tools/common/options.h>
#include <mda/tools/mdadump/command_line.h>
#include <mda/tools/mdadump/commands.h>
#include <unistd.h>

#include <charconv>
#include <cmath>

namespace mda::dump {
namespace {

constexpr double longest_interval = 86'400;
constexpr uint32_t highest_sample_rate = 10'000;

// Validators, which return what is wrong.
std::string needs_count(const std::string& text) {
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const bool is_count = error == std::errc{} && end == text.data() + text.size() && text[0] != '0';
  return is_count ? "" : fmt::format("needs a whole number of 1 or more, not '{}'", text);
}
std::string needs_positive(const std::string& text) {
  const double number = std::strtod(text.c_str(), nullptr);
  return std::isfinite(number) && number > 0 ? "" : fmt::format("needs a number above 0, not '{}'", text);
}
std::string needs_seconds(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  const bool is_sound = !text.empty() && *end == '\0' && number >= 0 && number <= longest_interval;
  return is_sound ? "" : fmt::format("needs from 0 to {} seconds, not '{}'", longest_interval, text);
}
std::string needs_pid(const std::string& text) {
  return is_pid(text) ? "" : fmt::format("needs a process id, not '{}'", text);
}

// An option takes one value each time that it is given. A vector keeps them all, and anything else the last.
template <class Value>
CLI::Option* option(CLI::App& command, const char* name, Value& value, const std::string& placeholder,
                    const std::string& about) {
  return command.add_option(name, value, about)->option_text(placeholder)->allow_extra_args(false);
}

template <class Value>
void choice(CLI::App& command, const char* name, Value& value, const char* placeholder, const char* about,
            const std::vector<std::string>& choices) {
  option(command, name, value, placeholder, fmt::format("{}: {}", about, fmt::join(choices, ", ")))
      ->check(CLI::IsMember(choices));
}

CLI::Option* add_operands(CLI::App& command, Invocation& call, const char* name, const char* about) {
  return command.add_option(name, call.sources, about)
      ->option_text(" ")
      ->required()
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
}

void add_rate(CLI::App& command, Invocation& call) {
  option(command, "--rate", call.source_options.sample_rate, "N",
         "CPU samples for each second of CPU time; 0 for none (default: 199)")
      ->check(CLI::Range(0u, highest_sample_rate));
}

// A `count` of 0 is any number.
void add_sources(CLI::App& command, Invocation& call, int count = 1) {
  CLI::Option* sources =
      add_operands(command, call, "SOURCE", "A process id, a core, a replay file, an AOT cache or a .mda snapshot");
  if (count != 0) sources->expected(count)->allow_extra_args(false);
  SourceOptions& options = call.source_options;
  option(
      command, "--sample", call.sample, "SECONDS",
      "For a process: watch it for this long, and sample its CPU time (default: 3 for findings, time and HTML, else 0)")
      ->check(needs_seconds);
  add_rate(command, call);
  command.add_flag("--guess-inlined", options.guess_inlined,
                   "Split compiled code's time by the nearest safepoint, as JFR does");
  option(command, "--samples", call.sample_files, "FILE",
         "Take CPU time from these collapsed stacks; one for each source");
  command.add_flag("!--no-code", options.code, "For a process or a core: leave compiled code out");
  option(command, "--libjvm", options.libjvm, "FILE", "For a core: the libjvm.so that it ran");
  option(command, "--sysroot", options.sysroot, "DIR", "For a core: where its files are found");
  option(command, "--jdk", options.jdk, "N", "For a replay file: the JDK that wrote it")->check(needs_count);
}

void add_method(CLI::App& command, Invocation& call) {
  option(command, "--method", call.report.methods, "GLOB", "Only these methods, as in 'pkg.Class::name*'");
}

void add_own(CLI::App& command, Invocation& call) {
  option(command, "--own", call.report.own.globs, "GLOB",
         "Your own code, as in 'com.acme.*' (default: all but the JDK)")
      ->delimiter(',');
}

void add_report(CLI::App& command, Invocation& call, const std::vector<std::string>& formats = {"text", "json"}) {
  const auto choose = [&call](const std::string& name) {
    const std::map<std::string, Format> by_name{{"text", Format::text},   {"json", Format::json},
                                                {"html", Format::html},   {"collapsed", Format::collapsed},
                                                {"pprof", Format::pprof}, {"metrics", Format::metrics}};
    call.report.format = by_name.at(name);
  };
  command.add_option_function<std::string>("--format", choose, "The form of the report")
      ->option_text(fmt::format("{}", fmt::join(formats, "|")))
      ->check(CLI::IsMember(formats));
  option(command, "--top", call.report.top, "N", "List only the first N")->check(needs_count);
  option(command, "-o,--output", call.output_path, "FILE", "Write here, not to stdout");
}

// For a report of one source that is also a tab of the HTML page.
void add_page_report(CLI::App& command, Invocation& call, const std::vector<std::string>& formats) {
  add_method(command, call);
  add_own(command, call);
  add_report(command, call, formats);
  option(command, "--source-path", call.source_path, "DIRS", "For HTML: roots of source trees, with colons between")
      ->delimiter(':');
  add_sources(command, call);
}

void add_page_report(CLI::App& command, Invocation& call) { add_page_report(command, call, {"text", "json", "html"}); }

void add_snapshot_output(CLI::App& command, Invocation& call) {
  call.writes_snapshot = true;
  add_method(command, call);
  option(command, "-o,--output", call.output_path, "FILE", "The snapshot to write")->required();
}

void show_options(CLI::App& command, Invocation& call) {
  command.add_flag("--raw", call.show.raw, "Add each record's offset and cell bytes");
  command.add_flag("--bytecode", call.show.bytecode, "Also list the instructions that have no record");
  add_page_report(command, call);
}

void code_options(CLI::App& command, Invocation& call) {
  call.source_options.needs_profiles = false;
  command.add_flag("--traps", call.code.traps, "Also list each trap in the tree");
  add_method(command, call);
  add_report(command, call);
  add_sources(command, call);
}

void time_options(CLI::App& command, Invocation& call) {
  call.source_options.needs_profiles = false;
  call.samples_by_default = true;
  add_page_report(command, call, {"text", "json", "html", "collapsed", "pprof"});
}

void snapshot_options(CLI::App& command, Invocation& call) {
  add_snapshot_output(command, call);
  add_sources(command, call);
}

void record_options(CLI::App& command, Invocation& call) {
  add_snapshot_output(command, call);
  command.add_option("COMMAND", "After --: java, or a script that runs it, with its arguments")->option_text(" ");
}

void ps_options(CLI::App& command, Invocation& call) { add_report(command, call); }

void findings_options(CLI::App& command, Invocation& call) {
  call.samples_by_default = true;
  std::vector<std::string> kinds = analysis::finding_kind_names();
  option(command, "--kind", call.findings.kinds, "KIND[,KIND]",
         "List only these kinds (default: all but unpredictable_branch)")
      ->delimiter(',')
      ->check(CLI::IsMember(kinds));
  kinds.emplace_back("any");
  option(command, "--fail-on", call.findings.fail_on, "KIND[,KIND]",
         fmt::format("Exit with status 3 if there is a finding of these kinds: {}", fmt::join(kinds, ", ")))
      ->delimiter(',')
      ->check(CLI::IsMember(kinds));
  choice(command, "--severity", call.findings.severity, "S", "Only findings of at least this severity",
         {"high", "medium", "low"});
  option(command, "--baseline", call.findings.baseline, "FILE.mda", "Only findings that this snapshot lacks");
  option(command, "--min-count", call.findings.min_count, "N", "The executions that make a site hot (default: 1000)")
      ->check(needs_count);
  command.add_flag("--all", call.findings.all,
                   "Also list what is cold, or in library code that the program has no part in");
  add_page_report(command, call);
}

void diff_options(CLI::App& command, Invocation& call) {
  add_method(command, call);
  add_own(command, call);
  add_report(command, call);
  add_sources(command, call, 2);
}

void add_label(CLI::App& command, Invocation& call) {
  option(command, "--label", call.metrics.labels, "NAME=VALUE", "For metrics: add this label to every series");
}

void metrics_options(CLI::App& command, Invocation& call) {
  add_label(command, call);
  add_method(command, call);
  add_report(command, call, {"metrics"});
  add_sources(command, call);
}

void watch_options(CLI::App& command, Invocation& call) {
  option(command, "--interval", call.watch.interval, "SECONDS", "The pause between samples (default: 2)")
      ->check(needs_positive)
      ->check(CLI::Range(0.0, longest_interval));
  add_rate(command, call);
  option(command, "--count", call.watch.count, "N", "Stop after N intervals")->check(needs_count);
  add_method(command, call);
  add_report(command, call, {"text", "json", "metrics"});
  add_label(command, call);
  add_operands(command, call, "PID", "The process id of a running JVM")
      ->expected(1)
      ->allow_extra_args(false)
      ->check(needs_pid);
}

void merge_options(CLI::App& command, Invocation& call) {
  option(command, "--weight", call.merge.weights, "FACTOR",
         "Multiply a source's counts; give one for each source, in order")
      ->check(needs_positive);
  add_snapshot_output(command, call);
  add_sources(command, call, 0);
}

void explain_options(CLI::App& command, Invocation& call) {
  choice(command, "--policy", call.explain.policy, "NAME", "Ask this policy instead of the VM's",
         tiering::policy_names());
  option(command, "--threshold", call.explain.thresholds, "NAME=VALUE",
         "Try another value of a flag, such as Tier4InvocationThreshold=1000");
  add_method(command, call);
  add_report(command, call);
  add_sources(command, call);
}

void compilations_options(CLI::App& command, Invocation& call) {
  call.source_options.needs_profiles = false;
  option(command, "--jfr", call.compilations.jfr, "FILE", "Also write all the events as a JFR recording");
  add_page_report(command, call);
}

void allocations_options(CLI::App& command, Invocation& call) {
  auto& options = call.allocations;
  command.add_flag("--all", options.all, "Also list the sites with under 1% of all objects");
  option(command, "--harpoon", options.harpoon, "FILE", "Also write a Harpoon results file, and FILE.numbering");
  option(command, "--numbering", options.numbering, "FILE",
         "Read SOURCE as Harpoon results with this numbering (default: SOURCE.numbering)");
  choice(command, "--form", options.form, "FORM", "The form of Harpoon results, where their length does not tell",
         {"counts-and-bytes", "counts-only"});
  add_page_report(command, call);
}

struct Command {
  const char *name, *summary, *example;
  void (*add_options)(CLI::App&, Invocation&);
  int (*run)(const Invocation&);
};

constexpr Command commands[] = {
    {"summary", "Show the VM and its main methods on one screen (the default)", "4242 --top 20", add_page_report,
     run_summary},
    {"ps", "List the JVMs that are running", "ps", ps_options, run_ps},
    {"findings", "List what is wrong, worst first", "findings 4242 --fail-on repeated_deopt", findings_options,
     run_findings},
    {"time", "Show where the CPU time goes", "time 4242 --sample 10", time_options, run_time},
    {"show", "List every record beside its instruction and line", "show app.mda --method 'pkg.Parser::next*'",
     show_options, run_show},
    {"code", "Show what each compilation inlined, and why the other calls stayed",
     "code 4242 --method 'pkg.Parser::next'", code_options, run_code},
    {"explain", "Say why a method is at its tier", "explain 4242 --method 'pkg.Parser::next'", explain_options,
     run_explain},
    {"watch", "Show what a running JVM counts in each interval", "watch 4242 --interval 5", watch_options, run_watch},
    {"metrics", "Print health, deoptimizations and findings for Prometheus", "metrics 4242 --label app=shop",
     metrics_options, run_metrics},
    {"snapshot", "Save a source as a .mda file, which opens anywhere", "snapshot 4242 -o app.mda", snapshot_options,
     run_snapshot},
    {"record", "Run a command, and save its JVM's last profile", "record -o test.mda -- java -jar app.jar",
     record_options, run_record},
    {"diff", "Show what changed between two moments or two runs; -o FILE.mda saves the counts between",
     "diff before.mda after.mda", diff_options, run_diff},
    {"merge", "Add snapshots up into one", "merge canary.mda rest.mda --weight 1 --weight 9 -o fleet.mda",
     merge_options, run_merge},
    {"compilations", "List compilations, failures and deoptimizations in order of time",
     "compilations app.mda --method 'pkg.Parser::*'", compilations_options, run_compilations},
    {"allocations", "List who allocates what, by falling count", "allocations app.mda --all", allocations_options,
     run_allocations},
    {"specializations", "List every class that each call and type check saw",
     "specializations app.mda --method 'pkg.Shapes::area'", add_page_report, run_specializations},
};

void add_command_options(CLI::App& app, const Command& command, Invocation& call) {
  call.run = command.run;
  command.add_options(app, call);
  add_log_option(app, call.log_topics, logging::reader_topics);
}

bool takes_value(const std::string& word) {
  return std::any_of(std::begin(commands), std::end(commands), [&](const Command& command) {
    CLI::App app;
    Invocation unused;
    add_command_options(app, command, unused);
    const CLI::Option* found = app.get_option_no_throw(word);
    return found != nullptr && found->get_items_expected_min() > 0;
  });
}

// CLI11 wants the command first. Ours may follow options, and is `summary` if the first operand is none.
void put_command_first(std::vector<std::string>& words) {
  size_t first = 0;
  while (first < words.size() && words[first].starts_with('-')) first += takes_value(words[first]) ? 2u : 1u;
  if (first >= words.size()) return;
  const auto word = words.begin() + static_cast<ptrdiff_t>(first);
  std::vector<std::string> names;
  for (const Command& command : commands) names.emplace_back(command.name);
  if (std::count(names.begin(), names.end(), *word) != 0) return void(std::rotate(words.begin(), word, word + 1));

  if (word->find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos && ::access(word->c_str(), F_OK) != 0)
    if (const auto near = near_names(*word, names, 1); !near.empty() && word->size() + 3 > near[0].size())
      throw UsageError(fmt::format("'{}' is neither a command nor a file; did you mean '{}'?", *word, near[0]));
  words.insert(words.begin(), "summary");
}

// They are another program's, so CLI11 must not see them.
std::vector<std::string> take_words_after_dashes(std::vector<std::string>& words) {
  const auto dashes = std::find(words.begin(), words.end(), "--");
  std::vector<std::string> taken{dashes + (dashes != words.end()), words.end()};
  words.erase(dashes, words.end());
  return taken;
}

}  // namespace

std::optional<Invocation> parse_command_line(std::vector<std::string> words) {
  if (!words.empty() && words[0] == "help") words[0] = "--help";
  Invocation call;
  put_command_first(words);
  if (!words.empty() && words[0] == "record") call.record.command = take_words_after_dashes(words);
  if (std::count(words.begin(), words.end(), "--version") != 0) words = {"--version"};

  CLI::App app{"Reads JIT profiles from a SOURCE: a JVM, a core, a replay file, an AOT cache or a .mda snapshot.",
               program};
  app.set_version_flag("--version", "mdadump " MDA_VERSION, "Print the version");
  app.footer("Example:\n  mdadump 4242\n  mdadump show app.mda --method 'Foo::bar'");
  app.get_formatter()->label("Positionals", "Operands");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.require_subcommand(0, 1);
  std::string help = program;
  for (const Command& command : commands) {
    CLI::App& subcommand = *app.add_subcommand(command.name, command.summary)->group("Commands");
    if (words.empty() || words[0] != command.name) continue;
    subcommand.footer(fmt::format("Example:\n  mdadump {}", command.example));
    add_command_options(subcommand, command, call);
    help += " " + words[0];
  }
  if (words.empty()) {
    fmt::print(stderr, "{}", app.help());
    return std::nullopt;
  }
  if (!parse_words(app, words, help)) return std::nullopt;
  if (call.run == nullptr) throw UsageError("no source was given; see mdadump --help");
  if (call.run == run_record && call.record.command.empty())
    throw UsageError("record needs -- and then a command; see mdadump record --help");
  if (call.run == run_record && (call.output_path == "-" || call.output_path == "/dev/stdout"))
    throw UsageError("record leaves standard output to the command; give -o a file");
  if (call.writes_snapshot && call.output_path.empty()) throw UsageError("-o needs a file");
  if (call.sample > 0 && std::none_of(call.sources.begin(), call.sources.end(), is_pid))
    throw UsageError("--sample needs a running JVM's pid");
  if (!call.sample_files.empty() && call.sample_files.size() != call.sources.size())
    throw UsageError("give one --samples for each source, or none");
  if (!call.metrics.labels.empty() && call.run == run_watch && call.report.format != Format::metrics)
    throw UsageError("--label needs --format metrics");
  if (!call.source_path.empty() && call.report.format != Format::html)
    throw UsageError("--source-path needs --format html");
  if (call.output_path == "-") call.output_path = call.writes_snapshot ? "/dev/stdout" : "";
  return call;
}

}  // namespace mda::dump
