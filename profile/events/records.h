// What the event interfaces record, as the plain data that a snapshot holds.
#pragma once

#include <mda/profile/events/site.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mda {

// Code that takes over a frame in the middle of its method, for another reason than a hot loop.
struct ContinuationEntry {
  enum class Cause : uint8_t { deoptimization, handler };
  Cause cause = Cause::deoptimization;
  uint32_t bci = 0;

  std::string_view cause_name() const { return cause == Cause::handler ? "handler" : "deoptimization"; }
  bool operator==(const ContinuationEntry&) const = default;
};

// Every time is in nanoseconds since CompilerEvents::start_epoch_ns.
struct Compilation {
  uint32_t compile_id = 0;
  MethodRef method;
  std::string compiler;
  uint16_t level = 0;
  bool succeeded = false;
  std::optional<uint32_t> osr_bci;  // where the code is entered, if it replaces a running loop
  uint64_t code_size = 0;
  uint64_t inlined_bytes = 0;  // bytecode of the callees that were inlined
  uint64_t start_ns = 0;
  uint64_t duration_ns = 0;
  std::optional<ContinuationEntry> continuation = std::nullopt;  // never together with osr_bci
  // False for a compilation that is known only by the code that it left. The fields that they name are then 0.
  bool is_timed = true, has_inlined_bytes = true;

  bool is_osr() const { return osr_bci.has_value(); }
  std::optional<uint32_t> entry_bci() const { return continuation ? continuation->bci : osr_bci; }
  bool operator==(const Compilation&) const = default;
};

struct CompilationFailure {
  uint32_t compile_id = 0;
  std::string message;
  uint64_t time_ns = 0;

  bool operator==(const CompilationFailure&) const = default;
};

struct Deoptimization {
  uint32_t compile_id = 0;  // of the code that trapped; 0 if unknown
  std::string compiler;
  CodeSite site;            // in the innermost inlined method
  std::string instruction;  // "ifne"
  std::string reason;       // HotSpot's name: "unstable_if"
  std::string action;       // HotSpot's name: "none", "reinterpret", "make_not_entrant", ...
  uint64_t time_ns = 0;

  bool operator==(const Deoptimization&) const = default;
};

struct CompilerEvents {
  uint64_t start_epoch_ns = 0;  // since 1970
  std::vector<Compilation> compilations;
  std::vector<CompilationFailure> failures;
  std::vector<Deoptimization> deoptimizations;
  uint64_t dropped = 0;  // events that came after the log was full

  bool operator==(const CompilerEvents&) const = default;
};

// One type allocated at one instruction. An instruction that allocates several, such as a call of clone, is several
// sites.
struct AllocationSite {
  CodeSite site;
  std::string type;  // as Java writes it: long[]

  auto operator<=>(const AllocationSite&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 errs
};

struct SiteAllocations {
  AllocationSite where;
  uint64_t count = 0;
  std::optional<uint64_t> bytes;  // of the objects whose size is known; none if the source holds no sizes
  uint64_t unsized = 0;           // how many of `count` are missing from `bytes`

  bool operator==(const SiteAllocations&) const = default;
};

struct AllocationProfile {
  std::vector<SiteAllocations> sites;  // a site's id is its index

  bool operator==(const AllocationProfile&) const = default;
};

// How often a node ran one specialization on one list of argument classes.
struct SpecializedExecutions {
  uint32_t specialization = 0;     // index into the kind's specializations
  std::vector<std::string> types;  // a call's begin with its receiver's; a null value is "null"
  uint64_t count = 0;

  bool operator==(const SpecializedExecutions&) const = default;
};

struct NodeKind {
  std::string name;  // "call"
  std::vector<std::string> specializations;

  bool operator==(const NodeKind&) const = default;
};

struct SpecializedNode {
  uint32_t kind = 0;  // index into SpecializationProfile::kinds
  CodeSite site;
  std::optional<MethodRef> target;                // the method that a call names
  std::vector<SpecializedExecutions> executions;  // by falling count

  bool operator==(const SpecializedNode&) const = default;
};

struct SpecializationProfile {
  std::vector<NodeKind> kinds;
  std::vector<SpecializedNode> nodes;

  const std::string& specialization_name(const SpecializedNode& node, const SpecializedExecutions& executions) const {
    return kinds[node.kind].specializations[executions.specialization];
  }
  bool operator==(const SpecializationProfile&) const = default;
};

// The part of a snapshot that is not MethodData. A section is absent if the VM did not record it.
struct EventSections {
  std::optional<CompilerEvents> compiler;
  std::optional<AllocationProfile> allocations;
  std::optional<SpecializationProfile> specializations;

  bool operator==(const EventSections&) const = default;
};

}  // namespace mda
