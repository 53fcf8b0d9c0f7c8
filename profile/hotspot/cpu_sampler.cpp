// Unwinds samples a few times a second, while the code that they are in is still there, and names their frames.
#include <fmt/core.h>
#include <mda/profile/hotspot/cpu_sampler.h>
#include <mda/profile/hotspot/sampling/work_names.h>
#include <unistd.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

constexpr std::chrono::milliseconds shortest_turn{200}, longest_turn{2000};
constexpr int turn_to_upkeep = 10;  // so that listing the threads and the code of a large VM stays a small part
constexpr uint64_t ns_in_second = 1'000'000'000;

LeafDetail leaf_detail(const AttachedVm& vm, const SourceOptions& options) {
  if (vm.flag("DebugNonSafepoints") == 1) return LeafDetail::exact;
  return options.guess_inlined ? LeafDetail::guessed : LeafDetail::compilation;
}

}  // namespace

CpuSampler::CpuSampler(AttachedVm& vm, uint32_t pid, const SourceOptions& options)
    : pid_(pid),
      period_ns_(ns_in_second / std::max(options.sample_rate, 1u)),
      detail_(leaf_detail(vm, options)),
      symbols_(vm.memory) {
  if (options.sample_rate == 0 || !options.samples_file.empty()) return;
  try {
    code_.emplace(vm);
    threads_.emplace(pid, period_ns_);
  } catch (const SamplingRefused& error) {
    refusal_ = error.what();
  } catch (const Unsupported& error) {
    refusal_ = error.what();
  }
  start_ = Clock::now();
  next_turn_ = start_ + shortest_turn;
  status_at_start_ = task_status(fmt::format("/proc/{}", pid));
}

void CpuSampler::work_until(Clock::time_point end) {
  while (threads_ && next_turn_ < end) {
    std::this_thread::sleep_until(next_turn_);
    unwind_waiting();
  }
  std::this_thread::sleep_until(end);
}

void CpuSampler::unwind_waiting() {
  const std::vector<RawSample> samples = threads_->take();
  const std::clock_t before = std::clock();
  try {
    threads_->follow_threads();
  } catch (const SamplingRefused&) {
    // A thread that goes unsampled shows in the gap between the samples and the process's CPU time.
  }
  if (!samples.empty()) code_->refresh();
  const std::chrono::microseconds upkeep{(std::clock() - before) * 1'000'000 / CLOCKS_PER_SEC};
  next_turn_ = Clock::now() + std::max<Clock::duration>(shortest_turn, turn_to_upkeep * upkeep);
  // A host with many processors may take samples faster than one can unwind them.
  const Clock::time_point deadline = Clock::now() + longest_turn;
  for (const RawSample& sample : samples) {
    if (Clock::now() < deadline)
      add(sample);
    else
      ++lost_;
  }
}

SampledMethod CpuSampler::innermost_outside_java(const RawSample& sample) {
  if (!code_->contains(sample.rip)) {
    const auto [library, function] = symbols_.at(sample.rip);
    if (library.empty()) return SampledMethod::standing_for(Work::native);
    return {{library, function.empty() ? "[" + library + "]" : function, ""},
            is_libjvm("/" + library) ? Work::vm : Work::native};
  }
  const Blob* blob = code_->blob_at(sample.rip);
  if (!blob || blob->kind == BlobKind::nmethod) return SampledMethod::standing_for(Work::unknown);
  if (blob->kind == BlobKind::dispatch_stubs || blob->kind == BlobKind::cache_buffer)
    return SampledMethod::standing_for(Work::dispatch);
  try {
    return {{"", code_->stub_name(*blob, sample.rip), ""}, Work::stub};
  } catch (const Fault&) {
    return SampledMethod::standing_for(Work::stub);
  }
}

std::optional<Work> CpuSampler::role_of(uint32_t thread, const UnwoundStack& stack) {
  const auto [entry, is_new] = roles_.try_emplace(thread);
  std::optional<Work>& role = entry->second;
  if (is_new)
    if (const auto status = task_status(fmt::format("/proc/{}/task/{}", pid_, thread)))
      role = work_of_thread(status->name);
  for (size_t i = stack.native_callers.size(); !role && i-- > 0;) {
    const std::string function = symbols_.at(stack.native_callers[i]).name;
    const std::optional<Work> work = work_of_function(function);
    if (work && function.starts_with("VM_")) return work;  // for this one operation
    role = work;
  }
  return role;
}

void CpuSampler::add(const RawSample& sample) {
  UnwoundStack stack = unwind(*code_, sample, detail_);
  for (const LiveMethod& method : std::span{code_->methods()}.subspan(tree_methods_.size()))
    tree_methods_.push_back(tree_.method({method.names, Work::java, std::to_string(method.loader)}));
  std::vector<SampledFrame>& frames = stack.frames;
  for (SampledFrame& frame : frames) frame.method = tree_methods_[frame.method];

  const Blob* blob = code_->blob_at(sample.rip);
  const bool is_in_java = code_->is_interpreter(sample.rip) || (blob && blob->kind == BlobKind::nmethod);
  std::optional<Work> root = stack.reaches_root ? std::nullopt : std::optional{Work::unknown};
  if (!is_in_java || frames.empty()) {
    SampledMethod innermost = innermost_outside_java(sample);
    if (frames.empty() && innermost.work != Work::unknown && innermost.work != Work::dispatch) {
      if (const std::optional<Work> role = role_of(sample.thread, stack))
        root = innermost.work = *role;
      else if (!stack.has_java)
        root = innermost.work == Work::stub ? Work::vm : innermost.work;
    }
    frames.insert(frames.begin(), {tree_.method(innermost)});
  }
  if (root) {
    const SampledFrame outermost{tree_.method(SampledMethod::standing_for(*root))};
    if (frames.back() != outermost) frames.push_back(outermost);
  }
  std::ranges::reverse(frames);
  tree_.add(frames);
}

void CpuSampler::stop() {
  if (!threads_) return;
  const std::optional<TaskStatus> status = task_status(fmt::format("/proc/{}", pid_));
  const std::chrono::nanoseconds duration = Clock::now() - start_;
  unwind_waiting();
  lost_ += threads_->lost();
  threads_.reset();

  samples_ = tree_.take();
  samples_->detail = detail_;
  samples_->period_ns = period_ns_;
  samples_->duration_ns = duration.count();
  if (!status || !status_at_start_) return;
  const uint64_t tick_ns = ns_in_second / static_cast<uint64_t>(::sysconf(_SC_CLK_TCK));
  samples_->user_ns = (status->user_ticks - status_at_start_->user_ticks) * tick_ns;
  samples_->kernel_ns = (status->kernel_ticks - status_at_start_->kernel_ticks) * tick_ns;
}

void CpuSampler::report(const Walked& walked, Snapshot& snapshot) {
  if (!refusal_.empty()) snapshot.notes.push_back(fmt::format("{}{}.", unsampled_note, refusal_));
  if (!samples_) return;
  for (SampledMethod& method : samples_->methods) {
    if (!method.loader) continue;
    const auto named = walked.loader_names.find(std::stoull(*method.loader));
    method.loader = named == walked.loader_names.end() ? std::nullopt : named->second;
    method.is_jdk = is_jdk_class(method.loader, method.class_name);
  }
  snapshot.samples = std::move(samples_);
  if (lost_ != 0) snapshot.skipped["CPU samples"] += lost_;
}

}  // namespace mda::hotspot
