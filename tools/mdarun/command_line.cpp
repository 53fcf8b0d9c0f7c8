// Parses mdarun's options.
#include <mda/profile/tiering/policies.h>
#include <mda/tools/common/options.h>
#include <mda/tools/mdarun/command_line.h>

#include <strings.h>

#include <charconv>

namespace mda::run {
namespace {

constexpr std::string_view about_mdarun = "Runs Java bytecode on a JIT that keeps HotSpot's profile of every method.";
constexpr std::string_view java_options = R"(As java takes them:
  -cp, -classpath PATH        Folders and jars, separated by colons; DIR/* means every jar in DIR
  -jar FILE                   Run the jar's Main-Class
  -Dname=value                Set a system property
  -Xmx SIZE, -Xss SIZE        Limit the heap or the stack, as in -Xmx512m
  -XX:ReservedCodeCacheSize=SIZE
                              Limit the compiled code
  -Xms SIZE                   Let the heap grow to this size before it is collected whole
  -Xbatch                     Wait for hot methods to be compiled
  -ea, -da                    Turn assertions on or off

Example:
  mdarun --profile app.mda -cp classes Main && mdadump app.mda)";

size_t parse_size(std::string_view option, size_t name_length = 4) {
  size_t count = 0;
  const auto [end, error] = std::from_chars(option.data() + name_length, option.end(), count);
  const size_t unit = end == option.end() ? 0 : std::string_view{"bkmgt"}.find(static_cast<char>(std::tolower(*end)));
  if (error != std::errc{} || count == 0 || unit == std::string_view::npos || option.end() - end > 1 ||
      count > SIZE_MAX >> (10 * unit))
    throw UsageError(fmt::format("{} is not a size; write it as in {}64m", option, option.substr(0, name_length)));
  return count << (10 * unit);
}

// Takes java's options, the main class and the program's arguments. Returns the words that are mdarun's own.
std::vector<std::string> take_java_words(std::span<const std::string> words, const CLI::App& own_options,
                                         CommandLine& line) {
  jit::RuntimeOptions& java = line.vm.runtime;
  std::vector<std::string> own;
  size_t next = 0;
  const auto value_of = [&](const std::string& option) {
    if (next == words.size()) throw UsageError(option + " needs a value");
    return words[next++];
  };
  while (next < words.size() && java.jar.empty() && line.main_class.empty()) {
    const std::string& word = words[next++];
    if (word == "-cp" || word == "-classpath" || word == "--class-path") {
      java.class_path = value_of(word);
    } else if (word == "-jar") {
      java.jar = value_of(word);
    } else if (word.starts_with("-D")) {
      const size_t equals = std::min(word.find('='), word.size());
      java.properties.emplace_back(word.substr(2, equals - 2), word.substr(std::min(equals + 1, word.size())));
    } else if (word.starts_with("-Xmx") || word.starts_with("-Xss")) {
      (word[2] == 'm' ? java.max_heap_bytes : java.stack_bytes) = parse_size(word);
    } else if (word.starts_with("-XX:ReservedCodeCacheSize=")) {
      line.vm.code_cache_bytes = parse_size(word, word.find('=') + 1);
    } else if (word.starts_with("-Xms")) {
      java.least_heap_bytes = parse_size(word);
    } else if (word == "-Xbatch") {
      line.vm.compiles_in_background = false;
    } else if (word == "-ea" || word == "-enableassertions" || word == "-da" || word == "-disableassertions") {
      java.assertions = word[1] == 'e';
    } else if (word.starts_with('-')) {
      const CLI::Option* option = own_options.get_option_no_throw(word.substr(0, word.find('=')));
      if (option == nullptr) throw UsageError(fmt::format("unknown option {}; see mdarun --help", word));
      own.push_back(word);
      if (option->get_items_expected_min() > 0 && word.find('=') == std::string::npos) own.push_back(value_of(word));
    } else {
      line.main_class = word;
    }
  }
  line.arguments.assign(words.begin() + static_cast<ptrdiff_t>(next), words.end());
  return own;
}

class Help : public CLI::Formatter {
  std::string make_usage(const CLI::App*, std::string) const override {
    return "Usage: mdarun [options] [-cp PATH] MainClass|-jar FILE [arguments]\n";
  }
};

}  // namespace

std::optional<CommandLine> parse_command_line(std::span<const std::string> words) {
  CommandLine line;
  jit::VmOptions& vm = line.vm;
  std::string tier = "tiered", probes = "few", policy = "hotspot";
  std::vector<std::string> thresholds;
  bool eager = false;
  vm.compiles_in_background = true;

  CLI::App app{std::string{about_mdarun}, "mdarun"};
  app.formatter(std::make_shared<Help>());
  app.footer(std::string{java_options});
  app.set_version_flag("--version", "mdarun " MDA_VERSION);
  const auto option = [&](const char* name, auto& value, const char* placeholder, const char* about) {
    return app.add_option(name, value, about)->option_text(placeholder);
  };
  option("--tier", tier, "baseline|tiered",
         "tiered (default) optimizes hot methods; baseline counts everything, for ever")
      ->transform(CLI::IsMember({"baseline", "tiered"}, CLI::ignore_case));
  option("--profile", line.profile_path, "FILE.mda", "Write a snapshot when the program ends");
  option("--jfr", line.jfr_path, "FILE.jfr", "Write compilations and deoptimizations as a JFR recording");
  app.add_flag("--allocations", vm.allocations, "Add the objects and bytes of each allocation site to the snapshot");
  app.add_flag("--specializations", vm.specializations, "Add every class that each call and type check saw");
  option("--policy", policy, "hotspot|cost-benefit", "When to optimize; the default is hotspot");
  option("--set", thresholds, "FLAG=VALUE",
         "Set TypeProfileWidth, or a threshold, as in Tier4InvocationThreshold=1000");
  option("--java-home", vm.runtime.java_home, "DIR", "The JDK 17 whose class library to use");
  option("--disassemble", vm.disassemble, "GLOB", "List the machine code of matching methods on stderr");
  option("--print-ir", vm.print_ir, "GLOB", "List the IR of matching methods on stderr");
  add_log_option(app, line.log_topics, logging::jit_topics);
  app.add_flag("--perf-map", vm.perf_map, "Name compiled methods for perf");
  app.add_flag("--stats", line.statistics, "Print how much was compiled and allocated");
  app.option_defaults()->group("For testing mdarun");
  option("--probes", probes, "few|plain", "plain gives baseline one probe for each cell, and never recompiles")
      ->transform(CLI::IsMember({"few", "plain"}, CLI::ignore_case));
  app.add_flag("--eager", eager, "Put every threshold at its lowest");
  option("--stress", vm.stress_seed, "SEED", "Make guards fail at random");
  option("--collect-every", vm.runtime.collect_every, "N", "Collect garbage at every Nth allocation");
  app.add_flag("--verify-ir", vm.verify_ir, "Check the IR after every pass");
  option("--compile-all", line.compile_all, "WHAT", "Compile a JDK module, or Class::glob, and run nothing");

  if (!parse_words(app, take_java_words(words, app, line), "mdarun")) return std::nullopt;
  if (line.main_class.empty() && vm.runtime.jar.empty() && line.compile_all.empty())
    throw UsageError("no main class or -jar was given; see mdarun --help");
  if (probes == "plain" && tier != "baseline") throw UsageError("--probes plain needs --tier baseline");

  vm.tiers = tier == "tiered" ? jit::Tiers::tiered : probes == "plain" ? jit::Tiers::plain : jit::Tiers::baseline;
  tiering::Thresholds values;
  if (eager) values.scale(0);
  vm.compiles_in_background &= !eager;
  for (const std::string& assignment : thresholds)
    if (const std::optional<uint8_t> width = tiering::parse_profile_width(assignment))
      vm.type_profile_width = *width;
    else
      values.set(assignment);
  vm.policy = tiering::make_policy(policy, values);
  vm.compiler_events = !line.profile_path.empty() || !line.jfr_path.empty();
  vm.handle_signals = vm.serves_snapshots = true;
  return line;
}

}  // namespace mda::run
