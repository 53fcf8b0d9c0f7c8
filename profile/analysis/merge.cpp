// Finds each method's sum by its stable name and code, and joins what the inputs say of their VMs.
#include <fmt/format.h>
#include <mda/profile/analysis/identity.h>
#include <mda/profile/analysis/merge.h>
#include <mda/profile/analysis/merge_parts.h>

#include <set>
#include <unordered_map>

namespace mda::analysis {
namespace {

// Weights are kept in thousandths, so that their sum is exact in any order.
constexpr uint64_t weight_of_one_vm = 1000;

constexpr std::string_view name_separator = " and ";
constexpr std::string_view merged_note =
    "This is a sum of snapshots: a site may list classes that no one VM saw together, and a level is the highest seen.";

}  // namespace

struct Merger::Sums {
  std::unordered_map<std::string, MethodSum> methods;
  NameTable classes;
  MergedLayout layout;
  EventSums events;
  SampleSums samples;
  uint64_t weight = 0;

  std::set<std::string> vm_names, notes;
  std::set<std::optional<std::string>> versions, commands, policies;
  std::optional<decltype(Snapshot::flags)> flags;  // those on which all agree
  std::map<std::string, uint64_t> skipped;
  std::optional<int64_t> taken_ms;

  void add_description(const Snapshot& snapshot) {
    std::string_view names = snapshot.vm.name;
    for (size_t at = 0; snapshot.merged_weight && (at = names.find(name_separator)) != names.npos;) {
      vm_names.emplace(names.substr(0, at));
      names.remove_prefix(at + name_separator.size());
    }
    vm_names.emplace(names);
    versions.insert(snapshot.vm.version);
    commands.insert(snapshot.process.command);
    policies.insert(snapshot.policy);
    notes.insert(snapshot.notes.begin(), snapshot.notes.end());
    for (const auto& [what, count] : snapshot.skipped) skipped[what] = saturating_add(skipped[what], count);
    taken_ms = std::max(taken_ms, snapshot.taken_ms);
    if (!flags) flags = snapshot.flags;
    std::erase_if(*flags, [&](const auto& flag) { return snapshot.flag(flag.first) != flag.second; });
  }

  void describe(Snapshot& merged) const {
    merged.vm.name = fmt::format("{}", fmt::join(vm_names, name_separator));
    if (versions.size() == 1) merged.vm.version = *versions.begin();
    if (commands.size() == 1) merged.process.command = *commands.begin();
    merged.taken_ms = taken_ms;
    merged.skipped = skipped;
    if (flags) merged.flags = *flags;
    if (policies.size() == 1) merged.policy = *policies.begin();
    merged.merged_weight = weight;
    std::set<std::string> all_notes = notes;
    all_notes.emplace(merged_note);
    if (layout.loses_failures()) all_notes.emplace("Failed type checks are those of the VMs that count them.");
    if (samples.are_left_out()) all_notes.emplace("CPU samples were left out of the sum, as some inputs have none.");
    merged.notes.assign(all_notes.begin(), all_notes.end());
  }
};

Merger::Merger() : sums_(std::make_unique<Sums>()) {}
Merger::~Merger() = default;

void Merger::add(const Snapshot& snapshot, double weight) {
  if (!std::isfinite(weight) || weight <= 0) throw UsageError(fmt::format("a weight must be above 0, not {}", weight));
  const Weight scale{weight};
  const StableNames names{snapshot};
  ComparableOutcomes outcomes{snapshot, &names, sums_->classes};
  std::string key;
  for (const Method& method : snapshot.methods) {
    const std::string_view class_name = names.of(method.class_name);
    key.assign(class_name)
        .append(1, '\0')
        .append(method.name)
        .append(1, '\0')
        .append(method.descriptor)
        .append(1, '\0');
    if (method.loader) key.append(*method.loader).append(1, '\0');
    key += std::to_string(CodeShape::of(snapshot, method).digest());
    sums_->methods.try_emplace(key, snapshot, method, class_name).first->second.add(snapshot, method, outcomes, scale);
  }
  sums_->layout.add(snapshot.layout);
  sums_->events.add(snapshot.events, names, scale);
  sums_->samples.add(snapshot.samples, names, scale);
  sums_->add_description(snapshot);
  scale.add(sums_->weight, snapshot.merged_weight.value_or(weight_of_one_vm));
}

Snapshot Merger::result() const {
  Snapshot merged;
  sums_->describe(merged);
  merged.events = sums_->events.result();
  merged.samples = sums_->samples.result();

  // Classes and methods are put in order of name, as the order in which they arrived must not show.
  const std::deque<std::string>& names = sums_->classes.names();
  std::vector<bool> is_used(names.size());
  for (const auto& [key, method] : sums_->methods) method.mark_classes(is_used);
  std::vector<size_t> by_name;
  for (size_t id = 0; id < names.size(); ++id)
    if (is_used[id]) by_name.push_back(id);
  std::sort(by_name.begin(), by_name.end(), [&](size_t a, size_t b) { return names[a] < names[b]; });
  std::vector<uint64_t> klass_of(names.size());
  constexpr uint64_t class_alignment = 8;  // a type entry keeps flags in the low bits
  for (size_t i = 0; i < by_name.size(); ++i)
    merged.classes[klass_of[by_name[i]] = (i + 1) * class_alignment] = names[by_name[i]];

  std::vector<const std::pair<const std::string, MethodSum>*> methods;
  uint32_t rows_needed = 0;
  for (const auto& entry : sums_->methods) {
    methods.push_back(&entry);
    rows_needed = std::max(rows_needed, entry.second.rows_needed());
  }
  std::sort(methods.begin(), methods.end(), [](auto* a, auto* b) { return a->first < b->first; });
  merged.layout = sums_->layout.result(rows_needed);
  merged.methods.reserve(methods.size());
  for (const auto* entry : methods) merged.methods.push_back(entry->second.result(merged.layout, klass_of));
  return merged;
}

uint64_t merged_vms(const Snapshot& snapshot) {
  return std::max<uint64_t>(snapshot.merged_weight.value_or(weight_of_one_vm) / weight_of_one_vm, 1);
}

}  // namespace mda::analysis
