// Matches an earlier run's methods, records and classes with this run's.
#include <mda/jit/profiling/method_names.h>
#include <mda/jit/profiling/training.h>
#include <mda/jit/runtime/classes.h>
#include <mda/layout/bytecode.h>
#include <mda/layout/class_names.h>

#include <algorithm>
#include <bitset>
#include <cmath>

namespace mda::jit {
namespace {

// A training counts for at most this many calls, so that this run soon outweighs it.
constexpr double heaviest_training = 5000;
constexpr double largest_count = 0x1p50;
// A site is common if it runs in one of this many calls. Counting code must leave at any that this run has not seen.
constexpr uint64_t common_for_optimized = 64, common_for_hot = 1024;

// Pool indices may differ, and HotSpot rewrites them.
bool has_same_instructions(std::span<const uint8_t> a, std::span<const uint8_t> b) {
  if (a.size() != b.size()) return false;
  for (const Instruction& instruction : Instructions{a})
    if (a[instruction.bci] != b[instruction.bci]) return false;
  return true;
}

// A lambda's class has another number in each run.
std::string_view stem_of(std::string_view class_name) {
  constexpr std::string_view mark = "$$Lambda";
  const size_t at = class_name.find(mark);
  return at == class_name.npos ? class_name : class_name.substr(0, at + mark.size());
}

uint64_t runs_of(const Record& record) {
  return record.kind() == Kind::type_check ? record.type_profile().total() : record.execution_count().value_or(0);
}

}  // namespace

TrainedProfile::TrainedProfile(const Snapshot& snapshot, const Method& method, const MethodData& own,
                               const tiering::Policy& policy)
    : snapshot_(snapshot),
      data_(snapshot.compiler_data(method)),
      invocations_(data_.invocations().value_or(method.invocations.value_or(0))),
      backedges_(data_.backedges().value_or(method.backedges.value_or(0))),
      sum_bytes_(own.bytes().begin(), own.bytes().end()),
      sum_(sum_bytes_, own.layout()) {
  const tiering::MethodState state{.profile = &data_,
                                   .level = tiering::profiled,
                                   .invocations = invocations_,
                                   .backedges = backedges_,
                                   .bytecode_size = static_cast<uint32_t>(method.bytecode.size())};
  is_hot =
      method.level == tiering::optimized || policy.decide(state, tiering::Trigger::call).level == tiering::optimized;
  has_hot_loop = method.osr_level == tiering::optimized ||
                 backedges_ / std::max<uint64_t>(invocations_, 1) >= policy.thresholds().Tier4BackEdgeThreshold;
}

// Calls visit(own record, trained record) at each bci that has both.
template <class Visit>
void TrainedProfile::for_each_pair(const MethodData& own, Visit&& visit) const {
  auto trained = data_.records().begin();
  for (const Record& record : own.records()) {
    while (trained != trained.end() && (*trained).bci() < record.bci()) ++trained;
    if (trained != trained.end() && (*trained).bci() == record.bci()) visit(record, *trained);
  }
}

// What has happened once stays more than 0.
uint64_t TrainedProfile::weighted(uint64_t count) const {
  const double weight = heaviest_training / std::max(static_cast<double>(invocations_), heaviest_training);
  return static_cast<uint64_t>(std::min(std::ceil(static_cast<double>(count) * weight), largest_count));
}

void TrainedProfile::add_to(const MethodData& own, Classes& classes, ClassLoader* loader) {
  std::ranges::copy(own.bytes(), sum_bytes_.begin());
  sum_.count_invocations(weighted(invocations_));
  sum_.count_backedges(weighted(backedges_));
  for_each_pair(sum_, [&](const Record& sum, const Record& trained) {
    const auto add = [&](uint32_t index) { sum_.add(sum, index, weighted(trained.cell(index))); };
    if (has_receivers(sum.kind()) && has_receivers(trained.kind())) return add_classes(sum, trained, classes, loader);
    if (sum.kind() != trained.kind()) return;
    if (sum.kind() == Kind::jump || sum.kind() == Kind::branch) add(cell::taken);
    if (sum.kind() == Kind::branch) add(cell::not_taken);
    if (sum.kind() == Kind::multi_branch && sum.case_count() == trained.case_count())
      for (uint32_t arm = 0; arm <= sum.case_count(); ++arm) add(cell::arm_count(arm));
  });
}

void TrainedProfile::add_classes(const Record& sum, const Record& trained, Classes& classes, ClassLoader* loader) {
  if (trained.null_seen() == TriState::yes) sum_.note_null(sum);
  const TypeProfile own = sum.type_profile(), types = trained.type_profile();
  std::bitset<max_profile_width> is_matched;
  const auto find = [&](std::string_view name) -> const Klass* {
    for (uint32_t i = 0; i < own.size; ++i) {
      const auto* klass = from_address<Klass>(own.rows[i].klass);
      if (!is_matched[i] && stem_of(class_label(*klass)) == stem_of(name)) return is_matched.set(i), klass;
    }
    const std::string internal = slashed(std::string{name});
    const Klass* klass = classes.peek(internal, loader);
    if (klass == nullptr) klass = classes.peek(internal);
    return klass != nullptr && !klass->is_abstract() && !klass->is_interface() ? klass : nullptr;
  };
  uint64_t others = weighted(types.other.value_or(1));
  for (const Receiver& row : types.receivers()) {
    const std::optional<std::string_view> name = snapshot_.class_name(row.klass);
    if (const Klass* klass = name ? find(*name) : nullptr)
      sum_.count_receiver(sum, low_address(klass), weighted(row.count));
    else
      others += weighted(row.count);
  }
  sum_.add(sum, sum.kind() == Kind::type_check ? cell::nonprofiled : cell::count, others);
}

bool TrainedProfile::is_covered_by(const MethodData& own, CodeKind kind) const {
  const uint64_t common = invocations_ / (kind == CodeKind::hot ? common_for_hot : common_for_optimized) + 1;
  bool is_covered = true;
  for_each_pair(own, [&](const Record& record, const Record& trained) {
    if (record.kind() != Kind::counter && !has_receivers(record.kind())) return;
    is_covered &= runs_of(trained) < common || runs_of(record) != 0;
    const TypeProfile has = record.type_profile(), had = trained.type_profile();
    if (kind != CodeKind::hot || has.other != 0U) return;
    const auto rows = std::ranges::count_if(had.receivers(), [&](const Receiver& row) { return row.count >= common; });
    is_covered &= rows + (had.other >= common ? 1 : 0) <= has.size;
  });
  return is_covered;
}

Training::Training(const Snapshot& snapshot) : snapshot_(snapshot) {
  for (const Method& method : snapshot.methods) by_class_[method.class_name].push_back(&method);
  for (auto& [name, methods] : by_class_) std::ranges::stable_sort(methods, std::greater{}, &Method::heat);
}

std::unique_ptr<TrainedProfile> Training::profile_of(const JavaMethod& method, const MethodData& own,
                                                     const tiering::Policy& policy) const {
  const MethodRef names = reference_to(method);
  const auto found = by_class_.find(names.class_name);
  if (found == by_class_.end()) return nullptr;
  for (const Method* trained : found->second)
    if (trained->name == names.name && trained->descriptor == names.descriptor &&
        (trained->bytecode.empty() || has_same_instructions(method.code.bytes, trained->bytecode)))
      return std::make_unique<TrainedProfile>(snapshot_, *trained, own, policy);
  return nullptr;
}

}  // namespace mda::jit
