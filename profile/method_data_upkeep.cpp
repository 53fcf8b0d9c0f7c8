// The updates that touch a whole MDO: classes that move or go, decay, subtraction and resets.
#include <mda/profile/cell_rules.h>
#include <mda/profile/method_data_writer.h>

namespace mda {
namespace {

template <class Visit>
void for_each_counting_record(const MethodData& mdo, Visit visit) {
  for (const Record& record : mdo.records()) visit(record);
  if (const Record parameters = mdo.parameters()) visit(parameters);
}

Holds role_of(const Record& record, uint32_t cell) {
  return record.layout().field(record.kind(), cell, record.cell_count()).holds;
}

}  // namespace

void MethodDataWriter::clear_row(const Record& record, uint32_t row) {
  if (row >= record.row_count()) throw UsageError("the record has no such row");
  set_cell(record, layout().receiver_cell(row), 0);
  set_cell(record, layout().receiver_count_cell(row), 0);
  if (const std::optional<uint32_t> overflow = cell_rules::overflow_cell(record.kind(), layout()))
    set_cell(record, *overflow, 0);
}

void MethodDataWriter::remap_classes(const std::function<uint64_t(uint64_t)>& new_id) {
  for_each_counting_record(*this, [&](const Record& record) {
    for (uint32_t row = 0; row < record.row_count(); ++row) {
      const uint64_t held = record.row(row).klass;
      if (held == 0) continue;
      if (const uint64_t klass = new_id(held)) {
        cell_rules::check_receiver(record.kind(), klass, layout());
        set_cell(record, layout().receiver_cell(row), klass);
      } else {
        clear_row(record, row);
      }
    }
    for (uint32_t i = 0; i < record.type_entry_count(); ++i) {
      TypeEntry entry = record.type_entry(i);
      if (entry.klass == 0) continue;
      entry.klass = entry.many_seen ? 0 : new_id(entry.klass);  // with several, HotSpot leaves pointers mixed
      set_type_entry(record, i, entry);
    }
  });
}

void MethodDataWriter::decay(double factor) {
  if (!(factor > 0 && factor <= 1)) throw UsageError("a decay factor must be above 0 and at most 1");
  const auto decayed = [&](uint64_t count) {
    return count == 0 ? 0 : std::max<uint64_t>(static_cast<uint64_t>(static_cast<long double>(count) * factor), 1);
  };
  for (const Record& record : records()) {
    for (uint32_t cell = 0; cell < record.cell_count(); ++cell) {
      const Holds role = role_of(record, cell);
      if (role == Holds::signed_count && record.signed_cell(cell) < 0)
        set_cell(record, cell, -decayed(-static_cast<uint64_t>(record.signed_cell(cell))));
      else if (role == Holds::count || role == Holds::signed_count)
        set_cell(record, cell, decayed(record.cell(cell)));
    }
  }
  set_invocations(decayed(invocations().value_or(0)));
  set_backedges(decayed(backedges().value_or(0)));
  set_start_values(decayed(invocations_start().value_or(0)), decayed(backedges_start().value_or(0)));
}

void MethodDataWriter::subtract(const MethodData& earlier, Subtraction& less) {
  if (earlier.normal_data_size() != normal_data_size()) throw BadInput("the sizes of the profiles differ");
  for (const Record& record : records()) {
    const Record then = earlier.record_at(record.position());
    if (then.kind() != record.kind() || then.size() != record.size())
      throw BadInput("the records of the profiles differ");
    bool is_new_row = false;
    for (uint32_t cell = 0; cell < record.cell_count(); ++cell) {
      const Holds role = role_of(record, cell);
      if (role == Holds::signed_count && record.failed_checks())
        set_cell(record, cell, -less(record.failed_checks(), then.failed_checks()));
      else if (role == Holds::count || role == Holds::signed_count)
        set_cell(record, cell, less(record.cell(cell), is_new_row ? 0 : then.cell(cell)));
      is_new_row = (role == Holds::klass || role == Holds::method) && record.cell(cell) != then.cell(cell);
    }
  }
  set_start_values(saturating_sub(invocations_start().value_or(0), earlier.invocations().value_or(0)),
                   saturating_sub(backedges_start().value_or(0), earlier.backedges().value_or(0)));
  set_invocations(less(invocations(), earlier.invocations()));
  set_backedges(less(backedges(), earlier.backedges()));
  set_decompile_count(less(decompile_count(), earlier.decompile_count()));
  set_overflow_trap_count(less(overflow_trap_count(), earlier.overflow_trap_count()));
  set_overflow_recompile_count(less(overflow_recompile_count(), earlier.overflow_recompile_count()));
  for (uint32_t reason = 0; reason < layout().trap_history_length; ++reason)
    for (const bool osr : {false, true})
      if (!osr || layout().has_osr_history)
        set_trap_count(reason, osr, less(trap_count(reason, osr), earlier.trap_count(reason, osr)));
}

void MethodDataWriter::reset_counts() {
  const auto clear_flags = [&](const Record& record) {
    mdo_[record.offset() + record_header::flags] ^= record.flags();
  };
  for_each_counting_record(*this, [&](const Record& record) {
    clear_flags(record);
    for (uint32_t cell = 0; cell < record.cell_count(); ++cell) {
      const Holds role = role_of(record, cell);
      if (role == Holds::bci || (role == Holds::displacement && record.kind() == Kind::ret))
        set_cell(record, cell, UINT64_MAX);  // an unused row
      else if (role != Holds::displacement && role != Holds::length && role != Holds::number)
        set_cell(record, cell, 0);
    }
  });
  for (const Record& record : extra_records())
    if (record.kind() == Kind::bit) clear_flags(record);
  for (const std::optional<uint32_t> counter : {layout().header.invocations, layout().header.backedges})
    if (counter) std::fill_n(mdo_ + *counter, layout().counter_size, 0);  // with its mark of overflow
  set_start_values(0, 0);
}

void MethodDataWriter::reset() {
  reset_counts();
  for (const Record& record : records()) set_trap_state(record, {});
  for (const Record& record : extra_records())
    if (record.kind() == Kind::speculative_trap || (record.kind() == Kind::bit && !is_handler(record)))
      std::fill_n(mdo_ + record.offset(), record.size(), 0);
  for (const bool osr : {false, true})
    for (uint32_t reason = 0; reason < layout().trap_history_length; ++reason) set_trap_count(reason, osr, 0);
  set_decompile_count(0);
  set_overflow_trap_count(0);
  set_overflow_recompile_count(0);
  set_compiled_ir_size(0);
}

}  // namespace mda
