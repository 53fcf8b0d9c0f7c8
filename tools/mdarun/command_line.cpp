// Parses mdarun's options.
#include <mda/profile/tiering/policies.h>
#include <mda/tools/common/options.h>
#include <mda/tools/mdarun/command_line.h>
#include <mda/tools/mdarun/java_options.h>

namespace mda::run {
namespace {

constexpr std::string_view about_mdarun = "Runs Java bytecode on a JIT that keeps HotSpot's profile of every method.";
constexpr std::string_view example = R"(
Example:
  mdarun --profile app.mda -cp classes Main && mdadump app.mda)";

class Help : public CLI::Formatter {
  std::string make_usage(const CLI::App*, std::string) const override {
    return "Usage: mdarun [options] [-cp PATH] MainClass|-jar FILE|-m MODULE [arguments]\n";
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
  app.footer(std::string{java_options_help} + std::string{example});
  app.set_version_flag("--version", "mdarun " MDA_VERSION);
  const auto option = [&](const char* name, auto& value, const char* placeholder, const char* about) {
    return app.add_option(name, value, about)->option_text(placeholder);
  };
  option("--tier", tier, "baseline|tiered",
         "tiered (default) optimizes hot methods; baseline counts everything, for ever")
      ->transform(CLI::IsMember({"baseline", "tiered"}, CLI::ignore_case));
  option("--profile", line.profile_path, "FILE.mda", "Write a snapshot when the program ends");
  option("--profile-in", line.training_path, "FILE.mda",
         "Compile at once what was hot in an earlier run, here or on java");
  option("--jfr", line.jfr_path, "FILE.jfr", "Write compilations and deoptimizations as a JFR recording");
  app.add_flag("--allocations", vm.allocations, "Add the objects and bytes of each allocation site to the snapshot");
  app.add_flag("--specializations", vm.specializations, "Add every class that each call and type check saw");
  option("--policy", policy, "hotspot|cost-benefit", "When to optimize; the default is hotspot");
  option("--set", thresholds, "FLAG=VALUE",
         "Set TypeProfileWidth, or a threshold, as in Tier4InvocationThreshold=1000");
  option("--java-home", vm.runtime.java_home, "DIR", "The JDK 17, 21 or 25 whose class library to use");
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

  const auto arity = [&](const std::string& name) -> std::optional<int> {
    const CLI::Option* own = app.get_option_no_throw(name);
    return own != nullptr ? std::optional{own->get_items_expected_min()} : std::nullopt;
  };
  if (!parse_words(app, take_java_words(words, arity, line), "mdarun")) return std::nullopt;
  if (line.main_class.empty() && vm.runtime.jar.empty() && line.compile_all.empty() && !vm.runtime.shows_version)
    throw UsageError("no main class or -jar was given; see mdarun --help");
  if (probes == "plain" && tier != "baseline") throw UsageError("--probes plain needs --tier baseline");

  vm.tiers = tier == "tiered" ? jit::Tiers::tiered : probes == "plain" ? jit::Tiers::plain : jit::Tiers::baseline;
  tiering::Thresholds values;
  values.MaxRecursiveInlineLevel = 2;  // one more than HotSpot's, which halves the calls of a recursion again
  if (eager) values.scale(0);
  vm.compiles_in_background &= !eager;
  for (const std::string& assignment : thresholds)
    if (const std::optional<uint8_t> width = tiering::parse_profile_width(assignment))
      vm.type_profile_width = *width;
    else
      values.set(assignment);
  vm.policy = tiering::make_policy(policy, values);
  vm.expects_snapshot = !line.profile_path.empty();
  vm.compiler_events = vm.expects_snapshot || !line.jfr_path.empty();
  vm.handle_signals = vm.serves_snapshots = true;
  return line;
}

}  // namespace mda::run
