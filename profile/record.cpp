// What a record's cells and header bits mean.
#include <mda/profile/cell_rules.h>
#include <mda/profile/record.h>

#include <algorithm>

namespace mda {
namespace {

TypeEntry entry_of(std::optional<uint32_t> slot, uint64_t type) {
  using namespace cell_rules;
  return {slot, type & ~type_entry_bits, (type & null_seen_bit) != 0, (type & many_seen_bit) != 0};
}

TriState tri_state(bool truth) { return truth ? TriState::yes : TriState::no; }

}  // namespace

double TypeProfile::probability(const Receiver& receiver) const { return share_of(receiver.count, total()); }

std::optional<double> TypeProfile::not_recorded_probability() const {
  if (!other || total() == 0) return std::nullopt;
  return share_of(*other, total());
}

uint8_t Record::flags() const {
  const uint8_t byte = bytes_[record_header::flags];
  return layout_->trap_bits == 4 ? byte & 0x0f : byte;
}

TrapState Record::trap_state() const {
  const uint32_t bits = layout_->trap_bits == 4 ? bytes_[record_header::flags] >> 4
                                                : load_ordered<uint32_t>(bytes_ + record_header::traps, layout_->order);
  const uint32_t recompiled = 1u << (layout_->trap_bits - 1), many = recompiled - 1;
  const uint32_t reason = bits & many;
  return {reason == many ? 0 : reason, reason == many, (bits & recompiled) != 0};
}

bool Record::has_trapped(DeoptReason reason) const {
  const TrapState state = trap_state();
  const DeoptReason stored = stored_at_site(reason);
  if (stored == DeoptReason::none) return false;
  return state.many || (state.reason != 0 && state.reason == reason_number(*layout_, stored));
}

ReturnRow Record::return_row(uint32_t index) const {
  return {static_cast<int32_t>(cell(cell::ret_bci(index))), cell(cell::ret_count(index)),
          displacement_in(cell::ret_displacement(index))};
}

uint32_t Record::type_entry_count() const {
  if (record_kind(kind_).elements.data() != fields::typed_slot) return 0;
  // Rounds up for a return type, as the length cell is counted.
  return (cell_count() - layout_->fixed_cells(kind_)) / 2;
}

TypeEntry Record::type_entry(uint32_t index) const {
  const uint32_t at = cell_rules::type_cell(kind_, cell_count(), index, *layout_);
  const bool is_return = (at - layout_->fixed_cells(kind_)) % 2 != 0;
  return entry_of(is_return ? std::nullopt : std::optional{static_cast<uint32_t>(cell(at - 1))}, cell(at));
}

std::span<const Field> Record::operands() const { return record_kind(record_kind(stored_kind()).extends).operands; }

TypeEntry Record::operand_type(uint32_t index) const {
  return entry_of(std::nullopt, cell(layout_->fixed_cells(kind_) + index));
}

std::optional<uint64_t> Record::execution_count() const {
  switch (kind_) {
    case Kind::counter:
    case Kind::call_type:
    case Kind::ret: return count();
    case Kind::jump: return taken();
    case Kind::branch: return saturating_add(taken(), not_taken());
    case Kind::virtual_call:
    case Kind::virtual_call_type: {
      uint64_t total = saturating_add(count(), bound_in_sum());
      for (uint32_t i = 0; i < row_count(); ++i)
        if (const Receiver receiver = row(i); receiver.klass != 0) total = saturating_add(total, receiver.count);
      return total;
    }
    case Kind::multi_branch: {
      uint64_t total = 0;
      for (uint32_t i = 0; i <= case_count(); ++i) total = saturating_add(total, arm(i).count);
      return total;
    }
    default: return std::nullopt;
  }
}

std::optional<double> Record::taken_probability() const {
  if (kind_ != Kind::jump && kind_ != Kind::branch) return std::nullopt;
  // In doubles, since a saturated sum would skew the share.
  const auto yes = static_cast<double>(taken()), no = kind_ == Kind::branch ? static_cast<double>(not_taken()) : 0.0;
  return yes + no == 0 ? std::nullopt : std::optional{yes / (yes + no)};
}

bool Record::switch_probabilities(std::span<double> out) const {
  if (kind_ != Kind::multi_branch || out.size() <= case_count()) return false;
  out = out.first(case_count() + 1);
  double total = out.back() = static_cast<double>(default_arm().count);
  for (uint32_t i = 0; i < case_count(); ++i) total += out[i] = static_cast<double>(case_arm(i).count);
  if (total == 0) return false;
  for (double& share : out) share /= total;
  return true;
}

TypeProfile Record::type_profile() const {
  TypeProfile profile;
  if (!has_receivers(kind_)) return profile;
  uint32_t used_rows = 0;
  for (uint32_t i = 0; i < row_count(); ++i) {
    const Receiver receiver = row(i);
    if (receiver.klass == 0) continue;
    ++used_rows;
    profile.recorded = saturating_add(profile.recorded, receiver.count);
    // Racing threads can put one class in two rows.
    uint32_t at = 0;
    while (at < profile.size && profile.rows[at].klass != receiver.klass) ++at;
    if (at == profile.size) ++profile.size;
    profile.rows[at] = {receiver.klass, saturating_add(profile.rows[at].count, receiver.count)};
    for (; at > 0 && profile.rows[at - 1].count < profile.rows[at].count; --at)
      std::swap(profile.rows[at - 1], profile.rows[at]);
  }
  if (kind_ != Kind::type_check) {
    // A call overflows only once the rows are full. Until then, what it counts are calls to a final method.
    const bool overflows = layout_->has_spare_rows || used_rows == row_count();
    profile.other = overflows ? count() : 0;
    profile.bound = overflows ? bound_in_sum() : count();
  } else if (layout_->type_check_overflow == TypeCheckOverflow::count_cell)
    profile.other = count();
  else if (layout_->type_check_overflow == TypeCheckOverflow::nonprofiled_cell)
    profile.other = cell(cell::nonprofiled);
  else if (used_rows < row_count())
    profile.other = 0;
  return profile;
}

std::optional<uint64_t> Record::failed_checks() const {
  if (kind_ != Kind::type_check || layout_->type_check_overflow == TypeCheckOverflow::count_cell) return std::nullopt;
  return signed_cell(cell::count) < 0 ? -static_cast<uint64_t>(signed_cell(cell::count)) : 0;
}

TriState Record::null_seen() const {
  if (kind_ != Kind::type_check && !operands().empty()) return TriState::unknown;  // the flags tell of value objects
  if (flags() & layout_->null_seen_flag) return TriState::yes;
  // Only type checks look: a call on null leaves the flag clear.
  return kind_ == Kind::type_check && layout_->null_seen_flag ? TriState::no : TriState::unknown;
}

TriState Record::exception_seen() const {
  if (!layout_->exception_seen_flag || bytes_ == no_data[1]) return TriState::unknown;
  return tri_state(flags() & layout_->exception_seen_flag);
}

TriState Record::handler_entered() const {
  if (!layout_->handler_entered_flag || stored_kind() != Kind::bit) return TriState::unknown;
  return tri_state(flags() & layout_->handler_entered_flag);
}

}  // namespace mda
