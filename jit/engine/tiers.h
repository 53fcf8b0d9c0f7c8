// Which code each method runs, and when that changes.
#pragma once

#include <mda/jit/engine/compile_queue.h>
#include <mda/jit/engine/compiler.h>
#include <mda/jit/profiling/early_descriptions.h>

#include <deque>
#include <map>
#include <random>

namespace mda::jit {

// The code for one entry to a method.
struct Versions {
  InstalledCode* first = nullptr;
  InstalledCode* best = nullptr;
  uint32_t entries = 0;  // of a continuation, since it last had a `best`
  // After a failure to compile `best`: how many bytes of code must have been freed before another try.
  uint64_t retry_after = 0;
  bool is_queued = false;
  uint64_t heat = 0;        // the method's calls and back edges, at the last notification
  uint64_t early_from = 0;  // the heat at which an early compilation may be tried again
};

struct MethodRecord : MethodProfile {
  using MethodProfile::MethodProfile;
  static MethodRecord& of(const JavaMethod& method) { return static_cast<MethodRecord&>(*MethodProfile::of(method)); }
  uint32_t osr_level() const;  // the highest of its loops' code; 0 if there is none

  Versions start;
  std::map<std::pair<uint32_t, bool>, Versions> continuations;  // by bci and Continuation::in_call
  bool was_hot = false;
  std::atomic<bool> awaits_compiler = false;  // start.is_queued, for those without the lock
  bool barred = false;                        // from level 4
};

// What optimized code asks for when this guess fails.
tiering::TrapAction action_for(Guess guess);

// It needs the VM's lock.
class TierControl {
 public:
  TierControl(const VmOptions& options, Runtime& runtime, Compiler& compiler, CodeTable& table, EventProvider& events,
              const void* compile_stub);

  // These throw JavaException for a method that cannot be run.
  const void* compile_first(JavaMethod& method);  // returns the code for this call
  // The code with which a frame goes on. A handler is promoted once it has caught often enough, and where optimized
  // code cannot be had, first code serves.
  InstalledCode& code_for(JavaMethod& method, const ir::Continuation& continuation);

  void on_call_notification(JavaMethod& method);
  // Whether the loop should now move to other code.
  bool on_loop_notification(JavaMethod& method, const ir::Continuation& loop);
  // Returns whether the frame should leave its code, which is a loop's and will be replaced.
  bool on_sample(const Frame& frame, Sampler& sampler, const Klass& klass);
  // A guess has failed at the site where `frame` is stopped.
  void on_failed_guess(const Frame& frame);
  // No frame enters the code any more, and it is freed once those in it have left.
  void invalidate(InstalledCode& code);

  // Whether `code` may rely on `klass`, which is initialized or being initialized by this thread. If so, `undo` runs
  // should the initializer fail, or a second thread start before it ends.
  bool assume_initialized(Klass& klass, const InstalledCode& code, std::function<void()> undo);
  void check_initializers();

  MethodRecord& record_for(JavaMethod& method);
  // Throws JavaException for bad bytecode, and whatever else went wrong.
  InstalledCode& compile(JavaMethod& method, CodeKind kind, std::optional<ir::Continuation> continuation = {});
  const std::deque<MethodRecord>& records() const { return records_; }
  // Of the first of those.
  std::vector<EarlyDescriptions::Batch> descriptions() const {
    return descriptions_ ? descriptions_->finished() : std::vector<EarlyDescriptions::Batch>{};
  }
  std::unordered_set<const InstalledCode*> code_in_use() const;  // the world must be stopped
  size_t queued() const { return queue_.size(); }
  uint64_t deoptimizations() const { return deoptimizations_; }
  uint64_t cache_fills() const { return cache_fills_; }

  // What the transfer in progress has chosen so far, which no frame is in yet.
  std::vector<const InstalledCode*> chosen;

 private:
  struct Assumption {
    Klass* klass;
    const InstalledCode* code;
    std::function<void()> undo;
  };

  InstalledCode* install(const Compiler::Result& result);
  bool is_hot(const MethodRecord& record, tiering::Trigger trigger) const;
  CodeKind best_kind(const MethodRecord& record) const {
    return options_.tiers == Tiers::tiered && !record.barred ? CodeKind::optimized : CodeKind::hot;
  }
  bool was_hot_in_training(const MethodRecord& record, const Versions& versions, tiering::Trigger trigger) const;
  void consider(MethodRecord& record, Versions& versions, std::optional<ir::Continuation> loop = {});
  void promote_caller(const Frame& frame);
  bool may_promote(const Versions& versions) const {
    return versions.best == nullptr && !versions.is_queued && versions.retry_after <= freed_bytes_;
  }
  void promote(MethodRecord& record, Versions& versions, std::optional<ir::Continuation> continuation = {},
               bool is_early = false);
  void compile_best(MethodRecord& record, Versions& versions, std::optional<ir::Continuation> continuation,
                    Compiler::Manner manner);
  void choose_entry(MethodRecord& record) const;
  bool judge_deoptimization(const Frame& frame);

  bool free_dead_code();
  bool make_room(CodeKind kind);

  const VmOptions& options_;
  Compiler& compiler_;
  CodeTable& table_;
  EventProvider& events_;

  const void* compile_stub_;
  CompileQueue queue_;
  std::optional<Training> training_;
  MdoBuilder mdo_builder_{native_layout()};
  std::deque<MethodRecord> records_;
  std::optional<EarlyDescriptions> descriptions_;
  std::vector<Assumption> assumptions_;
  std::vector<InstalledCode*> invalid_;
  uint64_t invalidated_bytes_ = 0;  // since dead code was last looked for
  uint64_t freed_bytes_ = 0;
  uint64_t deoptimizations_ = 0, cache_fills_ = 0;
  std::minstd_rand stress_, sampling_;
};

}  // namespace mda::jit
