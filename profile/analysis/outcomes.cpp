// Reads each kind of record into outcomes, and names them.
#include <fmt/core.h>
#include <mda/profile/analysis/identity.h>
#include <mda/profile/analysis/outcomes.h>
#include <mda/profile/snapshot/description.h>

#include <algorithm>

namespace mda::analysis {

void list_outcomes(const Record& record, Outcomes& out) {
  out.clear();
  switch (plain_kind(record.kind())) {
    case Kind::counter:
    case Kind::jump:
    case Kind::ret: return out.push_back({Outcome::executed, 0, record.execution_count().value_or(0)});
    case Kind::branch:
      out.push_back({Outcome::taken, 0, record.taken()});
      return out.push_back({Outcome::not_taken, 0, record.not_taken()});
    case Kind::multi_branch:
      for (uint32_t i = 0; i < record.case_count(); ++i)
        out.push_back({Outcome::switch_case, i, record.case_arm(i).count});
      return out.push_back({Outcome::switch_default, 0, record.default_arm().count});
    case Kind::virtual_call:
    case Kind::type_check: {
      const TypeProfile types = record.type_profile();
      for (const Receiver& row : types.receivers()) out.push_back({Outcome::receiver, row.klass, row.count});
      if (types.other) out.push_back({Outcome::other, 0, *types.other});
      if (const std::optional<uint64_t> failed = record.failed_checks()) out.push_back({Outcome::failed, 0, *failed});
      if (types.bound != 0) out.push_back({Outcome::bound, 0, types.bound});
      return;
    }
    default: return;
  }
}

std::string outcome_label(const Snapshot& snapshot, const Method& method, const Record& record,
                          const Outcome& outcome) {
  switch (outcome.way) {
    case Outcome::executed: return "count";
    case Outcome::taken: return "taken";
    case Outcome::not_taken: return "not taken";
    case Outcome::switch_default: return "default";
    case Outcome::receiver: return class_label(snapshot, outcome.id);
    case Outcome::other: return "other";
    case Outcome::bound: return "count";
    case Outcome::failed: return "failed";
    case Outcome::switch_case: break;
  }
  const std::optional<Switch> keys = switch_of(method, record);
  const auto index = static_cast<uint32_t>(outcome.id);
  return keys ? fmt::format("case {}", keys->key(index)) : fmt::format("case #{}", index);
}

const Outcomes& ComparableOutcomes::of(const Record& record) {
  list_outcomes(record, outcomes_);
  return has_receivers(record.kind()) ? with_classes_as_ids() : outcomes_;
}

const Outcomes& ComparableOutcomes::of(const MergedSite& site) {
  outcomes_ = {{Outcome::other, 0, site.other}, {Outcome::failed, 0, site.failed}, {Outcome::bound, 0, site.bound}};
  for (const Receiver& row : site.receivers) outcomes_.push_back({Outcome::receiver, row.klass, row.count});
  return with_classes_as_ids();
}

std::optional<uint32_t> ComparableOutcomes::id_of(uint64_t klass) {
  if (const auto known = ids_.find(klass); known != ids_.end()) return known->second;
  if (!names_) return ids_[klass] = table_.id_of(class_label(snapshot_, klass));
  const std::optional<std::string_view> name = snapshot_.class_name(klass);
  return name ? std::optional{ids_[klass] = table_.id_of(names_->of(*name))} : std::nullopt;
}

const Outcomes& ComparableOutcomes::with_classes_as_ids() {
  for (Outcome& outcome : outcomes_) {
    if (outcome.way != Outcome::receiver) continue;
    const std::optional<uint32_t> id = id_of(outcome.id);
    outcome = {id ? Outcome::receiver : Outcome::other, id.value_or(0), outcome.count};
  }

  std::sort(outcomes_.begin(), outcomes_.end(), [](const Outcome& a, const Outcome& b) { return a.key() < b.key(); });
  // Two classes may have one name.
  for (size_t i = outcomes_.size(); i-- > 1;) {
    if (outcomes_[i].key() != outcomes_[i - 1].key()) continue;
    outcomes_[i - 1].count = saturating_add(outcomes_[i - 1].count, outcomes_[i].count);
    outcomes_.erase(outcomes_.begin() + static_cast<ptrdiff_t>(i));
  }
  return outcomes_;
}

}  // namespace mda::analysis
