// Joins type entries: an entry keeps its class as long as every input that saw one saw the same, by its name.
#include <mda/profile/analysis/merge_parts.h>

namespace mda::analysis {

void TypeSums::add(const Record& record, ComparableOutcomes& outcomes) {
  for (uint32_t i = 0; i < record.type_entry_count(); ++i) {
    const TypeEntry seen = record.type_entry(i);
    if (!seen.slot && record.kind() == Kind::parameters_type) continue;  // a damaged record of odd length
    Entry& sum = entries_[seen.slot ? *seen.slot : result_slot];
    sum.null_seen |= seen.null_seen;
    sum.many_seen |= seen.many_seen;
    if (!sum.many_seen && seen.klass != 0) {
      const std::optional<uint32_t> id = outcomes.id_of(seen.klass);
      sum.many_seen = !id || (sum.id && sum.id != id);
      sum.id = id;
    }
    if (sum.many_seen) sum.id.reset();
  }
}

TypePlan::Call TypeSums::plan(uint32_t bci) const {
  TypePlan::Call call{.bci = bci, .result = entries_.contains(result_slot)};
  for (const auto& [slot, entry] : entries_)
    if (slot != result_slot) call.argument_slots.push_back(static_cast<uint32_t>(slot));
  return call;
}

void TypeSums::mark_classes(std::vector<bool>& is_used) const {
  for (const auto& [slot, entry] : entries_)
    if (entry.id) is_used[*entry.id] = true;
}

void TypeSums::write(MethodDataWriter& mdo, const Record& record, std::span<const uint64_t> klass_of) const {
  uint32_t index = 0;
  for (const auto& [slot, entry] : entries_)
    mdo.set_type_entry(record, index++, {{}, entry.id ? klass_of[*entry.id] : 0, entry.null_seen, entry.many_seen});
}

}  // namespace mda::analysis
