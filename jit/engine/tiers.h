// Which code each method runs, and when that changes.
#pragma once

#include <mda/jit/engine/compiler.h>

#include <deque>
#include <map>
#include <random>
#include <unordered_set>

namespace mda::jit {

// The code for one entry to a method.
struct Versions {
  CompiledCode* first = nullptr;
  CompiledCode* best = nullptr;
  uint32_t entries = 0;  // of a continuation, since it last had a `best`
  // After a failure to compile `best`: how many bytes of code must have been freed before another try.
  uint64_t retry_after = 0;
};

struct MethodRecord : MethodProfile {
  using MethodProfile::MethodProfile;
  static MethodRecord& of(const JavaMethod& method) { return static_cast<MethodRecord&>(*MethodProfile::of(method)); }
  uint32_t osr_level() const;  // the highest of its loops' code; 0 if there is none

  Versions start;
  std::map<std::pair<uint32_t, bool>, Versions> continuations;  // by bci and Continuation::in_call
  bool was_hot = false;
  bool barred = false;  // from level 4
};

class TierControl {
 public:
  // The code that frames are in, or are about to enter.
  using CodeInUse = std::function<std::unordered_set<const CompiledCode*>()>;
  TierControl(const VmOptions& options, Compiler& compiler, CodeTable& table, EventProvider& events, LowMemory& low,
              const void* compile_stub, CodeInUse code_in_use);

  // These throw JavaException for a method that cannot be run.
  void compile_first(JavaMethod& method);
  // The code with which a frame goes on. A handler is promoted once it has caught often enough, and where optimized
  // code cannot be had, first code serves.
  CompiledCode& code_for(JavaMethod& method, const ir::Continuation& continuation);

  void on_call_notification(JavaMethod& method);
  // Whether the loop should now move to other code.
  bool on_loop_notification(JavaMethod& method, uint32_t bci);
  // A guess has failed at the site where `frame` is stopped.
  void on_failed_guess(const Frame& frame);

  // `undo` runs if the initializer of `klass`, which is still running, fails while `code` exists.
  void assume_initialized(Klass& klass, const CompiledCode& code, std::function<void()> undo);
  void check_initializers();

  MethodRecord& record_for(JavaMethod& method);
  // Throws JavaException for bad bytecode, and whatever else went wrong.
  CompiledCode& compile(JavaMethod& method, CodeKind kind, std::optional<ir::Continuation> continuation = {});
  const std::deque<MethodRecord>& records() const { return records_; }

 private:
  struct Assumption {
    Klass* klass;
    const CompiledCode* code;
    std::function<void()> undo;
  };

  CompiledCode& install(const Compiler::Result& result);
  bool is_hot(const MethodRecord& record, tiering::Trigger trigger) const;
  bool may_promote(const Versions& versions) const { return versions.retry_after <= freed_bytes_; }
  void promote(MethodRecord& record, Versions& versions, std::optional<ir::Continuation> continuation = {});
  void choose_entry(MethodRecord& record) const;
  bool judge_deoptimization(const Frame& frame);

  void invalidate(CompiledCode& code);
  bool free_dead_code();
  bool make_room(CodeKind kind);

  const VmOptions& options_;
  Compiler& compiler_;
  CodeTable& table_;
  EventProvider& events_;
  LowMemory& low_;
  const void* compile_stub_;
  CodeInUse code_in_use_;
  MdoBuilder mdo_builder_{native_layout()};
  std::deque<MethodRecord> records_;
  std::vector<Assumption> assumptions_;
  std::vector<CompiledCode*> invalid_;
  uint64_t invalidated_bytes_ = 0;  // since dead code was last looked for
  uint64_t freed_bytes_ = 0;
  std::minstd_rand stress_;
};

}  // namespace mda::jit
