// Counts each node's executions by specialization and argument classes.
#include <mda/layout/error.h>
#include <mda/profile/events/specialization.h>

#include <algorithm>
#include <map>
#include <utility>

namespace mda {

uint64_t& NodeStatistics::counter(uint32_t specialization, std::span<const ValueClass> arguments) {
  const auto matches = [&](const Combination& each) {
    return each.executions.specialization == specialization &&
           std::equal(arguments.begin(), arguments.end(), each.arguments.begin(), each.arguments.end());
  };
  if (latest_ != nullptr && matches(*latest_)) return latest_->executions.count;

  size_t hash = specialization;
  for (const ValueClass argument : arguments) hash = hash * 1'000'003 + argument;
  for (auto each = by_hash_.find(hash); each != by_hash_.end() && each->first == hash; ++each) {
    if (!matches(each->second)) continue;
    latest_ = &each->second;
    return latest_->executions.count;
  }

  if (specialization >= specializations_)
    throw UsageError(node_.site.describe() + " has no specialization " + std::to_string(specialization));
  // Names are taken now, since a class may be gone by the time of the report.
  Combination fresh{{arguments.begin(), arguments.end()}, {specialization, {}, 0}};
  for (const ValueClass argument : arguments)
    fresh.executions.types.push_back(argument == null_value_class ? "null" : classes_.name_of(argument));
  latest_ = &by_hash_.emplace(hash, std::move(fresh))->second;
  return latest_->executions.count;
}

SpecializedNode NodeStatistics::record() const {
  std::map<std::pair<uint32_t, std::vector<std::string>>, uint64_t> by_name;
  for (const auto& [hash, combination] : by_hash_) {
    const auto& [specialization, types, count] = combination.executions;
    if (count != 0) by_name[{specialization, types}] += count;
  }
  SpecializedNode node = node_;
  for (const auto& [key, count] : by_name) node.executions.push_back({key.first, key.second, count});
  std::stable_sort(node.executions.begin(), node.executions.end(),
                   [](const auto& a, const auto& b) { return a.count > b.count; });
  return node;
}

NodeStatistics& SpecializationStatistics::create_node(const NodeKind& kind, CodeSite site,
                                                      std::optional<MethodRef> target) {
  const auto index = static_cast<uint32_t>(std::find(kinds_.begin(), kinds_.end(), kind) - kinds_.begin());
  if (index == kinds_.size()) kinds_.push_back(kind);
  return nodes_.emplace_back(classes_, SpecializedNode{index, std::move(site), std::move(target), {}},
                             kind.specializations.size());
}

SpecializationProfile SpecializationStatistics::profile() const {
  SpecializationProfile profile{kinds_, {}};
  for (const NodeStatistics& node : nodes_)
    if (SpecializedNode record = node.record(); !record.executions.empty()) profile.nodes.push_back(std::move(record));
  std::stable_sort(profile.nodes.begin(), profile.nodes.end(),
                   [](const auto& a, const auto& b) { return a.site < b.site; });
  return profile;
}

}  // namespace mda
