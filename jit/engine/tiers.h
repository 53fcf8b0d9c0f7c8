// Which code each method runs, and when that changes.
#pragma once

#include <mda/jit/engine/compiler.h>

#include <map>
#include <random>

namespace mda::jit {

// The code for one entry to a method.
struct Versions {
  CompiledCode* first = nullptr;
  CompiledCode* best = nullptr;
  uint32_t entries = 0;  // of a continuation, since it last had a `best`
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
  TierControl(const VmOptions& options, Compiler& compiler, EventProvider& events, const void* compile_stub);

  // These three throw JavaException for a method that cannot be run.
  void compile_first(JavaMethod& method);
  // Code for a frame that must go on from a continuation. It is promoted once it has been asked for often enough.
  const void* code_after_exception(JavaMethod& method, const ir::Continuation& continuation);
  const void* first_tier_code(JavaMethod& method, const ir::Continuation& continuation);

  void on_call_notification(JavaMethod& method);
  // Whether the loop should now move to hot_loop_code().
  bool on_loop_notification(JavaMethod& method, uint32_t bci);
  const void* hot_loop_code(JavaMethod& method, const ir::Continuation& continuation);

  // A guess has failed at the site where `frame` is stopped.
  void on_failed_guess(const Frame& frame);

  // `undo` runs if the initializer of `klass`, which is still running, fails.
  void assume_initialized(Klass& klass, std::function<void()> undo);
  void check_initializers();

  MethodRecord& record_for(JavaMethod& method);
  CompiledCode& compile(JavaMethod& method, CodeKind tier, std::optional<ir::Continuation> continuation = {});
  CodeKind top_tier(const MethodRecord& record) const;
  const std::deque<MethodRecord>& records() const { return records_; }

 private:
  bool is_hot(const MethodRecord& record, tiering::Trigger trigger) const;
  void invalidate(CompiledCode& code);
  bool judge_deoptimization(const Frame& frame);

  const VmOptions& options_;
  Compiler& compiler_;
  EventProvider& events_;
  const void* compile_stub_;
  MdoBuilder mdo_builder_{native_layout()};
  std::deque<MethodRecord> records_;
  std::vector<std::pair<Klass*, std::function<void()>>> assumptions_;
  std::minstd_rand stress_;
};

}  // namespace mda::jit
