// Starts the program Known, and checks its profile against arithmetic.
#include <doctest/doctest.h>
#include <mda/layout/bytecode.h>
#include <mda/profile/traps.h>
#include <mda/tests/profile/hotspot/jdks.h>
#include <mda/tests/support/printout.h>

#include <sstream>

namespace mda::test {
namespace {

Words known_options(const Words& more) {
  Words options;
  std::istringstream lines{contents_of(source_path("tests/profile/hotspot/java/known.options"))};
  for (std::string line; std::getline(lines, line);) options.push_back(line);
  options.insert(options.end(), more.begin(), more.end());
  return options;
}

// The first record of a kind on a line of Known.java.
Record known_record(const Snapshot& snapshot, const char* name, uint32_t line, Kind kind) {
  const Method& method = method_named(snapshot, std::string{"Known::"} + name);
  for (const Record& record : snapshot.data(method).records())
    if (record.kind() == kind && method.line_at(record.bci()) == line) return record;
  throw Error(std::string{name} + " has no such record on line " + std::to_string(line));
}

std::string receivers_of(const Snapshot& snapshot, const Record& record) {
  std::string text;
  const TypeProfile profile = record.type_profile();
  for (const Receiver& receiver : profile.receivers())
    text += std::string{snapshot.class_name(receiver.klass).value_or("?")} + "=" + std::to_string(receiver.count) + " ";
  return text;
}

void check_known_cells(const Snapshot& snapshot) {
  const Record branch = known_record(snapshot, "countBranch", 19, Kind::branch);  // taken skips the 1
  CHECK(branch.taken() == 6000);
  CHECK(branch.not_taken() == 1000);
  CHECK(known_record(snapshot, "countBranch", 19, Kind::jump).taken() == 1000);

  const Record table = known_record(snapshot, "countSwitches", 24, Kind::multi_branch);
  REQUIRE(table.case_count() == 3);
  CHECK(table.case_arm(2).count == 1400);
  CHECK(table.default_arm().count == 2800);
  const Record lookup = known_record(snapshot, "countSwitches", 25, Kind::multi_branch);
  CHECK(lookup.case_arm(1).count == 7);
  CHECK(lookup.default_arm().count == 6986);

  CHECK(receivers_of(snapshot, known_record(snapshot, "countReceivers", 30, Kind::virtual_call)) ==
        "Known$A=6300 Known$B=700 ");
  const Record many = known_record(snapshot, "countReceivers", 31, Kind::virtual_call);
  CHECK(many.type_profile().recorded == 3500);
  CHECK(many.type_profile().other == 3500u);
  const Record cast = known_record(snapshot, "countCasts", 36, Kind::type_check);
  CHECK(receivers_of(snapshot, cast) == "java.lang.String=6930 ");
  CHECK(cast.null_seen() == TriState::yes);
}

void check_known_operands(const Snapshot& snapshot) {
  const auto operands = [&](const Record& record) {
    Words types;
    for (uint32_t i = 0; i < record.operands().size(); ++i) {
      const TypeEntry entry = record.operand_type(i);
      types.emplace_back(entry.many_seen ? "many" : snapshot.class_name(entry.klass).value_or("?"));
    }
    return types;
  };
  CHECK(operands(known_record(snapshot, "countOperands", 78, Kind::bit)) == Words{"Known$Shape[]", "Known$A"});
  const Record store = known_record(snapshot, "countOperands", 78, Kind::type_check);
  CHECK(operands(store) == Words{"java.lang.Object[]"});
  CHECK(receivers_of(snapshot, store) == "Known$A=7000 ");
  const Record comparison = known_record(snapshot, "countOperands", 79, Kind::branch);
  CHECK(operands(comparison) == Words{"Known$A", "many"});
  CHECK(comparison.taken() == 5250);
  CHECK(comparison.not_taken() == 1750);
}

void check_known_methods(const Snapshot& snapshot) {
  const Method& loop = method_named(snapshot, "Known::countLoop");
  CHECK(loop.descriptor == "(I)I");
  CHECK(loop.invocations == 7001u);
  CHECK(loop.backedges == 21000u);
  CHECK(loop.loader == "app");
  CHECK_FALSE(loop.is_jdk);
  CHECK(loop.source_file == "Known.java");
  CHECK(loop.access_flags == 8u);  // static
  CHECK(loop.level == 0u);
  CHECK(loop.barred_from_optimizer == true);
  CHECK(snapshot.is_mature(loop) == true);
  Words names;
  for (const Reference& reference : loop.references) names.push_back(reference.text);
  CHECK(names == Words{"getAsInt()Ljava/util/function/IntSupplier;", "Known::last",
                       "java.util.function.IntSupplier::getAsInt()I", "java.lang.String::length()I", "Known::last",
                       "Known::last"});

  const Method& optimized = method_named(snapshot, "Known::optimized");
  CHECK(optimized.level == 4u);
  CHECK(optimized.barred_from_optimizer == false);
  CHECK(snapshot.is_mature(method_named(snapshot, "Known::main")) == true);  // by its loops alone
}

void check_known_traps(const Snapshot& snapshot) {
  const MethodData deoptimized = snapshot.data(method_named(snapshot, "Known::deoptimized"));
  CHECK(deoptimized.deopt_count(DeoptReason::unstable_if) == 1);
  CHECK(deoptimized.osr_deopt_count(DeoptReason::unstable_if) == 0);
  CHECK(deoptimized.decompile_count() == 1u);
  const Record site = known_record(snapshot, "deoptimized", 52, Kind::branch);
  CHECK(site_trap_reasons(deoptimized, site) == std::vector<std::string_view>{"unstable_if"});

  // 700 divisions by zero, all in the interpreter, which on JDK 9 and 10 leaves the history alone.
  if (const std::string version = snapshot.vm.version.value_or("");
      version.starts_with("9.") || version.starts_with("10."))
    return;
  const MethodData divisions = snapshot.data(method_named(snapshot, "Known::countDivisions"));
  const std::vector<TrapCount> counts = trap_counts(divisions);
  REQUIRE(counts.size() == 1);
  CHECK(counts[0].reason == "div0_check");
  CHECK(counts[0].at_least);
  CHECK(counts[0].may_be_exceptions);
  CHECK(divisions.overflow_trap_count() == 700u - 255u);
}

}  // namespace

Words java_command(const Jdk& jdk, const Words& options, const Words& program) {
  Words words{jdk.tool("java"), "-cp", test_classes()};
  for (const Words& part : {options, program}) words.insert(words.end(), part.begin(), part.end());
  return words;
}

std::vector<Jdk> first_jdk() {
  return {installed_jdks().begin(), installed_jdks().begin() + !installed_jdks().empty()};
}

const std::string& test_classes() {
  static const TempDir classes;
  static const RunResult compiled = [] {
    Words command{"javac", "--release", "8", "-d", classes.path()};
    for (const std::string& source : files_in(source_path("tests/profile/hotspot/java"), ".java"))
      command.push_back(source);
    return run(command);
  }();
  REQUIRE_MESSAGE(compiled.status == 0, compiled.err);
  return classes.path();
}

KnownJvm::KnownJvm(const Jdk& jdk, const Words& more_options)
    : process(java_command(jdk, known_options(more_options), {"Known"}), folder.path()) {
  process.wait_until_idle();
}

std::string dump_core(uint32_t process, const TempDir& folder) {
  const std::string pid = std::to_string(process);
  const RunResult result = run({"gdb", "-nx", "-batch", "-readnever", "-iex", "set auto-solib-add off", "-p", pid,
                                "-ex", "gcore " + folder / "core"});
  REQUIRE_MESSAGE(result.status == 0, result.err);
  return folder / "core";
}

void check_known_counts(const Snapshot& snapshot) {
  CHECK(snapshot.skipped.empty());
  check_known_cells(snapshot);
  check_known_methods(snapshot);
  check_known_traps(snapshot);
  if (snapshot.flag("UseACmpProfile") == 1) check_known_operands(snapshot);
}

void check_known_printout(const Snapshot& snapshot, std::string_view printout) {
  const Comparison comparison = compare_with_printout(
      snapshot, parse_printout(printout), {.classes = [](std::string_view name) { return name == "Known"; }});
  for (const std::string& difference : comparison.differences) FAIL_CHECK(difference);
  CHECK(comparison.unprinted.empty());
  CHECK(comparison.methods >= 9);  // the six that count, the two that are compiled, and main
}

// Cells freeze when C2's code takes over, so the JVM is ahead of C2's copy only by the call that was under way.
void check_replay_against_jvm(const Snapshot& replay, const Snapshot& jvm) {
  replay.check();
  CHECK(replay.layout.word_size == jvm.layout.word_size);
  CHECK(replay.layout.order == jvm.layout.order);
  CHECK(replay.layout.type_check_overflow == jvm.layout.type_check_overflow);
  Words reasons = jvm.layout.trap_reasons;
  reasons.resize(jvm.layout.trap_history_length);
  CHECK(replay.layout.trap_reasons == reasons);
  CHECK(replay.layout.trap_bits == jvm.layout.trap_bits);
  // The trap counts are the JVM's own struct, so they lie at the same distances from one another.
  const auto span_of_counts = [](const HeaderOffsets& at) { return at.trap_history.value() - at.decompiles.value(); };
  CHECK(span_of_counts(replay.layout.header) == span_of_counts(jvm.layout.header));

  const MethodData copied = replay.data(method_named(replay, "Known::optimized"));
  const MethodData held = jvm.data(method_named(jvm, "Known::optimized"));
  REQUIRE(copied.normal_data_size() == held.normal_data_size());
  constexpr uint32_t switch_bci = 3, call_bci = 29;
  CHECK(held.find(switch_bci).case_arm(0).count - copied.find(switch_bci).case_arm(0).count <= 1);
  for (const uint32_t row : {0u, 1u}) {
    const Receiver ours = copied.find(call_bci).row(row), theirs = held.find(call_bci).row(row);
    CHECK(replay.class_name(ours.klass).value_or("?") == jvm.class_name(theirs.klass));
    CHECK(theirs.count - ours.count <= 1);
  }

  const Method& method = method_named(replay, "Known::optimized");
  CHECK(method.invocations == method_named(jvm, "Known::optimized").invocations);
  CHECK(method.mature == true);
  CHECK_FALSE(method.backedges);
  CHECK_FALSE(method.level);
}

}  // namespace mda::test
