// What a VM's compilers made of the profiles: each compilation, what it inlined, the calls that stayed, and its traps.
#pragma once

#include <mda/profile/deopt_reason.h>
#include <mda/profile/events/records.h>
#include <mda/profile/tiering/policy.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mda {

// A method that compiled code names. Its profile, if it has one, is the Method with the same names and loader.
struct CodeMethod : MethodRef {
  std::optional<std::string> loader = {};
  bool is_jdk = false;
  uint32_t bytecode_size = 0;

  bool operator==(const CodeMethod&) const = default;
};

// One copy of a method in a compilation. Scope 0 is the compiled method; each other comes after its caller.
struct InlinedScope {
  uint32_t method = 0;  // in CompiledCode::methods
  uint32_t caller = 0;  // a scope
  uint32_t bci = 0;     // of the call, in the caller
  bool operator==(const InlinedScope&) const = default;
};

// How a call finds its target. The last four are states of an inline cache.
enum class Dispatch : uint8_t { direct, clean, monomorphic, megamorphic, changing };
std::string_view name(Dispatch dispatch);

// Why a call was not inlined.
enum class CallReason : uint8_t {
  unknown,
  too_big,
  already_compiled_big,
  megamorphic,
  too_deep,
  cold,
  excluded,
  native,
  unbound,  // a virtual call whose target was not known, though the profile does not show many classes
  exception,
  over_budget,
};
std::string_view name(CallReason reason);

// What a figure was held against: {"FreqInlineSize", "bytes of bytecode", 325}.
struct InlineLimit {
  std::string flag, quantity;
  uint32_t value = 0;
  bool operator==(const InlineLimit&) const = default;
};

// A call in the machine code. A site may also be inlined for some classes, with this as the path for the rest.
struct CompiledCall {
  uint32_t scope = 0, bci = 0;
  std::optional<uint32_t> target = {};  // in CompiledCode::methods, where the call has one known target
  Dispatch dispatch = Dispatch::direct;
  bool linked = true;  // false if it has not run since the code was made, or since its target was thrown away
  CallReason why = CallReason::unknown;
  std::optional<uint8_t> limit = {};  // in CompiledCode::limits
  uint32_t figure = 0;                // what was held against the limit
  bool operator==(const CompiledCall&) const = default;
};

// A guard that leaves the code when it fails. It need never have failed.
struct CompiledTrap {
  uint32_t scope = 0, bci = 0;
  DeoptReason reason = DeoptReason::none;  // none if unknown, and the action is then unknown too
  tiering::TrapAction action = tiering::TrapAction::none;
  bool operator==(const CompiledTrap&) const = default;
};

struct CompiledMethod {
  uint32_t id = 0;
  uint32_t method = 0;  // in CompiledCode::methods
  uint32_t level = 0;   // 0 for the wrapper of a native method
  std::optional<uint32_t> osr_bci = {};
  bool in_use = true;    // else no new call enters it
  uint64_t address = 0;  // of the first instruction
  uint32_t size = 0;     // of the machine code, in bytes

  // All empty where the source holds only the facts above.
  std::vector<InlinedScope> scopes = {};
  std::vector<CompiledCall> calls = {};
  std::vector<CompiledTrap> traps = {};

  uint32_t depth_of(uint32_t scope) const;  // 0 for the compiled method
  bool operator==(const CompiledMethod&) const = default;
};

struct CompiledCode {
  std::vector<CodeMethod> methods;
  std::vector<CompiledMethod> compilations;  // by rising id
  std::vector<InlineLimit> limits;

  // False where only machine code was there to read. An inlined method may then have left no scope, and each reason
  // for a call is worked out from the profiles and flags.
  bool from_compiler = true;
  bool lists_calls = true;  // and traps; false for machine code that mda cannot decode

  // The last few events, in a VM that keeps no full log.
  CompilerEvents recent_events = {};

  const CompiledMethod* find(uint32_t id) const;
  const CodeMethod& method_in(const CompiledMethod& code, uint32_t scope) const {
    return methods[code.scopes[scope].method];
  }
  uint8_t limit_number(const InlineLimit& limit);  // adds it if it is new
  void check() const;                              // throws BadInput unless every index and order is sound

  bool operator==(const CompiledCode&) const = default;
};

}  // namespace mda
