// A tiny interpreter that is no JVM. It keeps its counts in an MDO, asks a policy when to optimize, guesses from the
// profile, recovers from a wrong guess, and writes a snapshot for mdadump. Usage: tiny FILE.mda
#include <mda/layout/builder.h>
#include <mda/profile/events/allocation_statistics.h>
#include <mda/profile/events/compilation.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/tiering/advisor.h>
#include <mda/profile/tiering/policies.h>

#include <cstdio>

namespace tiering = mda::tiering;

// The language has one register, x, and one list, the trail.
enum class Op : uint8_t { if_negative, if_one, if_odd, jump, negate, halve, triple_plus_one, append, stop };
struct Step {
  Op op;
  uint32_t target = 0;
  bool never_taken = false;  // a guess, made by optimize()
};

const mda::MethodRef collatz_name{"tiny", "collatz", "(J)I"};
const std::vector<Step> collatz{/* 0 */ {Op::if_negative, 8},  /* 1 */ {Op::if_one, 10},
                                /* 2 */ {Op::append},          /* 3 */ {Op::if_odd, 6},
                                /* 4 */ {Op::halve},           /* 5 */ {Op::jump, 1},
                                /* 6 */ {Op::triple_plus_one},
                                /* 7 */ {Op::jump, 1},         /* 8 */ {Op::negate},
                                /* 9 */ {Op::jump, 1},         /* 10 */ {Op::stop}};

std::vector<uint8_t> build_mdo(const mda::Layout& layout, const std::vector<Step>& code) {
  std::vector<mda::RecordSite> sites;
  for (uint32_t pc = 0; pc < code.size(); ++pc)
    if (code[pc].op <= Op::jump)
      sites.push_back({pc, code[pc].op == Op::jump ? mda::Kind::jump : mda::Kind::branch, {code[pc].target}});
  mda::MdoBuilder builder{layout};
  builder.plan(sites);
  return builder.build();
}

class TinyVm {
 public:
  TinyVm() { listeners_.attach(allocations_, {"tiny"}); }

  // Returns the length of the trail.
  size_t call(int64_t x) {
    trail_.clear();
    if (level_ == tiering::profiled) count_call();
    for (uint32_t pc = 0;; ++pc) {
      switch (code_[pc].op) {
        case Op::if_negative: pc = branch(pc, x < 0); break;
        case Op::if_one: pc = branch(pc, x == 1); break;
        case Op::if_odd: pc = branch(pc, x % 2 != 0); break;
        case Op::jump: pc = branch(pc, true); break;
        case Op::negate: x = -x; break;
        case Op::halve: x /= 2; break;
        case Op::triple_plus_one: x = 3 * x + 1; break;
        case Op::append: append(pc, x); break;
        case Op::stop: return trail_.size();
      }
    }
  }

  void save(const std::string& path) const {
    mda::Snapshot snapshot;
    snapshot.vm = {"tiny", "1.0"};
    snapshot.layout = layout_;
    snapshot.flags = policy_.flags();
    snapshot.policy = policy_.name();
    snapshot.events.compiler = log_.events();
    snapshot.events.allocations = allocations_.profile();
    mda::Method& method = snapshot.methods.emplace_back();
    method.class_name = collatz_name.class_name;
    method.name = collatz_name.name;
    method.descriptor = collatz_name.descriptor;
    method.mdo = memory_;
    method.level = level_;
    method.invocations = mdo_.invocations();
    method.backedges = mdo_.backedges();
    mda::write_snapshot(snapshot, path);
  }

 private:
  void count_call() {
    mdo_.count_invocations();
    if (mdo_.invocations().value_or(0) % policy_.notification_period(level_, tiering::Trigger::call) != 0) return;
    const tiering::Decision decision = policy_.decide({.profile = &mdo_, .level = level_}, tiering::Trigger::call);
    if (decision.level == tiering::optimized) optimize();
  }

  // Returns the step before the next one to run.
  uint32_t branch(uint32_t pc, bool taken) {
    if (taken && code_[pc].never_taken) deoptimize(pc);
    if (level_ == tiering::profiled) {
      mdo_.count_branch(mdo_.find(pc), taken);
      if (taken && code_[pc].target <= pc) mdo_.count_backedges();
    }
    return taken ? code_[pc].target - 1 : pc;
  }

  // Optimized code counts nothing, and assumes that a branch which was never taken never will be.
  void optimize() {
    mda::CompilationEvent event{log_};
    event.begin();
    const tiering::Advisor advisor{policy_.thresholds()};
    for (const mda::Record& record : mdo_.records())
      code_[record.bci()].never_taken = advisor.branch(mdo_, record) == tiering::BranchGuess::never_taken;
    mdo_.set_compiled_ir_size(code_.size());
    level_ = tiering::optimized;
    event.compile_id = ++compile_id_;
    event.end();
    if (!event.should_write()) return;
    event.method = collatz_name;
    event.compiler = "tiny";
    event.level = tiering::optimized;
    event.succeeded = true;
    event.code_size = code_.size();
    event.commit();
  }

  void deoptimize(uint32_t pc) {
    const tiering::Trap trap{pc, mda::DeoptReason::unstable_if, tiering::TrapAction::reinterpret};
    log_.report_deoptimization([&] {
      return mda::Deoptimization{compile_id_, "tiny", {collatz_name, pc, {}}, "if", "unstable_if", "reinterpret"};
    });
    if (!tiering::handle_trap(policy_, mdo_, mdo_, trap).invalidate) return;
    code_ = collatz;
    level_ = tiering::profiled;
  }

  // A full trail doubles: the value stays the same, and only its size changes.
  void append(uint32_t pc, int64_t x) {
    if (trail_.size() == trail_.capacity()) {
      const auto bytes = [&] { return static_cast<int64_t>(trail_.capacity() * sizeof x); };
      const mda::AllocationSite site{{collatz_name, pc, {}}, "trail"};
      auto allocation = reporter_.on_enter(&trail_, bytes(), mda::SIZE_UNKNOWN, &site);
      trail_.reserve(trail_.empty() ? 4 : 2 * trail_.size());
      allocation.on_return_value(&trail_, bytes());
    }
    trail_.push_back(x);
  }

  std::vector<Step> code_ = collatz;
  std::vector<int64_t> trail_;
  uint32_t level_ = tiering::profiled, compile_id_ = 0;

  mda::Layout layout_ = mda::hotspot17_layout();
  std::vector<uint8_t> memory_ = build_mdo(layout_, collatz);
  mda::MethodDataWriter mdo_{memory_, layout_};
  tiering::HotSpotPolicy policy_;
  mda::EventLog log_;
  mda::AllocationCounts allocations_;
  mda::AllocationListeners listeners_;
  mda::AllocationReporter reporter_{listeners_, "tiny"};
};

int main(int argc, char** argv) try {
  if (argc != 2) throw mda::UsageError("usage: tiny FILE.mda");
  TinyVm vm;
  size_t steps = 0;
  for (int64_t n = 1; n <= 2000; ++n) steps += vm.call(n);
  for (int64_t n = 1; n <= 2000; ++n) steps += vm.call(-n);  // the first of these proves a guess wrong
  std::printf("%zu steps\n", steps);
  vm.save(argv[1]);
} catch (const mda::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
