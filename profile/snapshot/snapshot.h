// Snapshot: the profiles of one VM at one moment. Every source makes one, and every report reads one.
#pragma once

#include <mda/layout/layout.h>
#include <mda/profile/events/records.h>
#include <mda/profile/method_data.h>
#include <mda/profile/snapshot/activity.h>
#include <mda/profile/snapshot/compiled_code.h>
#include <mda/profile/snapshot/cpu_samples.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace mda {

// Throughout, an empty optional is a value that the source does not hold.
// Class names are as Java writes them: pkg.Outer$Inner, long[].

struct LineEntry {
  uint32_t bci;  // where the line's code starts
  uint32_t line;
  bool operator==(const LineEntry&) const = default;
};

// What an instruction's constant-pool operand names: a method as Method::signature() spells it, a field as
// pkg.Class::name, a class, or a number. Never a string literal.
struct Reference {
  uint32_t bci;
  std::string text;
  bool operator==(const Reference&) const = default;
};

// What an ldc instruction loads, as a digest: see constants.h.
struct Constant {
  uint32_t bci;
  uint32_t digest;
  bool operator==(const Constant&) const = default;
};

// The whole truth of a site in a sum of snapshots, where its record cannot hold it: with more classes than rows, say.
// Only a further merge reads it.
struct MergedSite {
  uint32_t bci = 0;
  std::vector<Receiver> receivers = {};
  uint64_t other = 0, bound = 0, failed = 0;
  bool others_unknown = false;
  bool operator==(const MergedSite&) const = default;
};

struct Method {
  std::string class_name, name, descriptor;
  std::optional<std::string> loader;       // "bootstrap", "platform", "app", or the loader's name or class
  bool is_jdk = false;                     // part of the platform, not of the user's program
  std::optional<std::string> source_file;  // as the class file has it: Foo.java
  std::optional<uint32_t> access_flags;

  std::vector<uint8_t> mdo;           // the whole object, header included; never empty
  std::vector<uint8_t> bytecode;      // standard JVM opcodes, though pool indices may be the VM's own; empty if unknown
  std::vector<LineEntry> lines;       // by rising bci
  std::vector<Reference> references;  // by rising bci
  std::vector<Constant> constants = {};  // by rising bci

  std::optional<uint64_t> invocations, backedges;  // totals: on HotSpot, the MDO's plus the MethodCounters'
  std::optional<uint32_t> level, osr_level;        // of the present code, as HotSpot numbers tiers
  std::optional<bool> barred_from_optimizer;       // the VM gave up compiling it at level 4
  std::optional<bool> mature;                      // only where the source states it; ask Snapshot::is_mature()
  std::optional<bool> barred_from_osr = {};        // it gave up replacing the method's loops with level 4 code
  std::optional<bool> barred_from_baseline = {};   // it gave up compiling it at levels 1 to 3

  // Where the profile began in an AOT cache's training run: the sum of both runs, which is what the compiler sees.
  // All else holds this run's own counts, unless they could not be told apart, and the totals are then unknown.
  std::optional<std::vector<uint8_t>> mdo_with_training = {};
  RecentCounts recent = {};                   // only where the Snapshot has an Activity
  std::vector<MergedSite> merged_sites = {};  // by rising bci

  std::string qualified_name() const;  // pkg.Class::name
  std::string signature() const;       // pkg.Class::name(I)I
  std::string source_path() const;     // pkg/Foo.java; empty if it names no file
  std::optional<uint32_t> line_at(uint32_t bci) const;
  std::optional<std::string_view> reference_at(uint32_t bci) const;
  std::optional<uint32_t> constant_at(uint32_t bci) const;  // its digest
  uint64_t heat() const;           // invocations plus backedges: the order in which reports list methods
  void check_description() const;  // throws BadInput unless the bytecode and the lists by bci are sound

  bool operator==(const Method&) const = default;
};

// A loaded method that has no profile.
struct UnprofiledMethod : MethodRef {
  uint32_t access_flags = 0;
  uint64_t invocations = 0, backedges = 0;
  std::optional<uint32_t> level = {};
  bool is_trivial = false;  // a getter, or empty: the VM neither counts nor profiles it
  bool operator==(const UnprofiledMethod&) const = default;
};

// A type that a profiled cast or instanceof tests for.
struct CheckedType {
  std::string name;
  bool is_interface = false;
  bool needs_search = false;  // one comparison cannot settle the test: an interface, or a very deep class
  bool operator==(const CheckedType&) const = default;
};

struct VmInfo {
  std::string name;
  std::optional<std::string> version;  // 17.0.15
  bool operator==(const VmInfo&) const = default;
};

struct ProcessInfo {
  std::optional<uint32_t> pid;
  std::optional<int64_t> started_ms;  // since the Unix epoch
  std::optional<std::string> command;
  std::optional<uint64_t> identity = {};  // the same from inside and outside a container, and after a clock step
  bool operator==(const ProcessInfo&) const = default;
};

struct Snapshot {
  VmInfo vm;
  ProcessInfo process;
  std::optional<int64_t> taken_ms;                    // since the Unix epoch
  std::optional<int64_t> uptime_ms;                   // by a clock that is never set
  std::map<std::string, int64_t, std::less<>> flags;  // under HotSpot's names; a boolean is 0 or 1
  std::optional<std::string> policy;      // Policy::name() of the tier-up policy; with none, reports assume HotSpot's
  std::optional<uint64_t> merged_weight;  // of a sum of snapshots: its inputs' weights, in thousandths of a VM
  Layout layout;

  std::vector<Method> methods;
  std::unordered_map<uint64_t, std::string> classes;       // the names of the class pointers in cells
  std::unordered_map<uint64_t, std::string> trap_methods;  // the signatures of those in speculative traps

  std::vector<CheckedType> checked_types;  // by name

  // Methods with no profile are far too many to keep, so a source holds only those that match the globs it was given.
  std::vector<std::string> searched;
  std::vector<UnprofiledMethod> unprofiled;

  EventSections events;
  std::optional<CompiledCode> code;
  JitHealth health;
  std::optional<Activity> activity;  // if the VM was observed for a while before this moment
  std::optional<CpuSamples> samples;

  std::vector<std::string> notes;           // sentences that every report passes on, such as that counts may lag
  std::map<std::string, uint64_t> skipped;  // what could not be read, by plural noun: {"classes", 3}

  MethodData data(const Method& method) const { return {method.mdo, layout}; }
  MethodData compiler_data(const Method& method) const {
    return {method.mdo_with_training ? *method.mdo_with_training : method.mdo, layout};
  }
  std::optional<std::string_view> class_name(uint64_t klass) const;
  const CheckedType* checked_type(std::string_view name) const;  // null if unknown
  std::optional<int64_t> flag(std::string_view name) const;
  MaturityThresholds maturity_thresholds() const;  // from the flags, with HotSpot's defaults for those missing
  std::optional<bool> is_mature(const Method& method) const;

  // Throws BadInput, naming the method, unless the Layout and every MDO, bytecode array and compilation are sound.
  void check() const;
  // Its last two steps, for which the Layout must be sound.
  void check_method(const Method& method) const;
  void check_code_and_samples() const;

  bool operator==(const Snapshot&) const = default;
};

// By identity, or where either lacks that, by pid and start time.
bool is_same_process(const Snapshot& a, const Snapshot& b);
// How long after `a` it was that `b` was taken.
std::optional<int64_t> time_between_ms(const Snapshot& a, const Snapshot& b);

int64_t unix_time_ms();

}  // namespace mda
