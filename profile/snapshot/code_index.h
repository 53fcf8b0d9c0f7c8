// Joins a snapshot's compiled code to its profiles, which meet at (method, bci).
#pragma once

#include <mda/profile/snapshot/snapshot.h>

#include <span>
#include <unordered_map>
#include <vector>

namespace mda {

// One copy of a method: compiled by itself, or inlined.
struct MethodCopy {
  const CompiledMethod* code;
  uint32_t scope;
};

// What became of one call site, in all the code that is in use at the highest level that holds the site's method.
struct SiteFate {
  struct Call {
    const CompiledMethod* code;
    const CompiledCall* call;
  };
  uint32_t level = 0;  // 0 if no code holds the method
  uint32_t copies = 0;
  // Numbers of copies. With a guard on the receiver's class, one copy may both inline the site and call.
  uint32_t inlined = 0;
  uint32_t left_out = 0;  // there is neither a call nor a scope, and the profile says that the site never ran
  uint32_t no_call = 0;   // there is neither, though it ran: inlined without trace, or replaced by an intrinsic
  std::vector<Call> calls;
};

// With no compiled code in the snapshot, every answer is empty.
class CodeIndex {
 public:
  explicit CodeIndex(const Snapshot& snapshot);  // which must outlive this

  const Method* profile_of(uint32_t code_method) const { return profiles_[code_method]; }  // null if it has none
  const Method* profile_in(const CompiledMethod& code, uint32_t scope) const {
    return profile_of(code.scopes[scope].method);
  }
  std::optional<uint32_t> line_at(const CompiledMethod& code, uint32_t scope, uint32_t bci) const;
  // The method that a call reaches, else the one that its instruction names, as pkg.Class::name(I)I.
  std::optional<std::string> target_of(const CompiledMethod& code, const CompiledCall& call) const;

  std::span<const CompiledMethod* const> compilations_of(const Method& method) const;  // in use or not, by rising id
  std::span<const MethodCopy> copies_of(const Method& method) const;                   // in code that is in use
  SiteFate fate_of(const Method& method, const Record& call) const;

 private:
  struct Uses {
    std::vector<const CompiledMethod*> compilations;
    std::vector<MethodCopy> copies;
  };

  const Snapshot& snapshot_;
  std::vector<const Method*> profiles_;  // for each CodeMethod
  std::unordered_map<const Method*, Uses> uses_;
};

// None of these is escaped.
std::string describe_reason(const CompiledCode& code, const CompiledCall& call);  // "too big: 412 bytes of ..."
std::string describe_call(const CompiledCode& code, const CompiledCall& call);    // the same, after its dispatch

std::string describe_fate(const CompiledCode& code, const SiteFate& fate);  // empty if no code holds the site

std::string optimizer_name(const Snapshot& snapshot);  // as JFR has it: "c2"
Compilation as_event(const Snapshot& snapshot, const CompiledCode& code, const CompiledMethod& compilation);
// The snapshot's log, else what its compiled code tells: every compilation that is left, and the last few events.
std::optional<CompilerEvents> known_compiler_events(const Snapshot& snapshot);

// A replay file has one compilation, caught before it had an id or code. Sizes of bytecode are unknown too.
inline bool is_under_way(const CompiledCode& code) { return code.from_compiler && !code.lists_calls; }

}  // namespace mda
