// The updates that HotSpot 17 makes to an MDO, for any Layout.
#include <mda/profile/cell_rules.h>
#include <mda/profile/method_data_writer.h>

#include <algorithm>

namespace mda {

using cell_rules::largest_word;

void MethodDataWriter::set_cell(const Record& record, uint32_t cell, uint64_t value) {
  // A check, not an assertion: a wrong bci gives a record with no cells, and the write would hit its neighbour.
  if (cell >= record.cell_count()) throw UsageError("the record has no such cell");
  store_cell(mdo_ + record.offset(), cell, value, layout());
}

void MethodDataWriter::add(const Record& record, uint32_t cell, uint64_t times) {
  const uint64_t old = cell < record.cell_count() ? record.cell(cell) : 0;
  set_cell(record, cell, cell_rules::count_plus(old, times, layout()));
}

void MethodDataWriter::set_flags(const Record& record, uint8_t mask) {
  if (record) mdo_[record.offset() + record_header::flags] |= mask;
}

void MethodDataWriter::set_trap_state(const Record& record, TrapState state) {
  if (!record) return;
  const uint32_t recompiled = 1u << (layout().trap_bits - 1), many = recompiled - 1;
  const uint32_t bits = (state.many ? many : std::min(state.reason, many)) | (state.recompiled ? recompiled : 0);
  uint8_t* header = mdo_ + record.offset();
  if (layout().trap_bits == 4)
    header[record_header::flags] = static_cast<uint8_t>(record.flags() | bits << 4);
  else
    store_ordered(header + record_header::traps, bits, layout().order);
}

void MethodDataWriter::count_receiver(const Record& record, uint64_t klass, uint64_t times) {
  cell_rules::check_receiver(record.kind(), klass, layout());
  std::optional<uint32_t> empty_row;
  for (uint32_t row = 0; row < record.row_count(); ++row) {
    const uint64_t held = record.row(row).klass;
    if (held == klass) return add(record, layout().receiver_count_cell(row), times);
    if (held == 0 && !empty_row) empty_row = row;
  }
  if (empty_row) {
    set_cell(record, layout().receiver_cell(*empty_row), klass);
    set_cell(record, layout().receiver_count_cell(*empty_row), std::min(times, largest_word(layout().word_size)));
  } else if (const std::optional<uint32_t> overflow = cell_rules::overflow_cell(record.kind(), layout())) {
    add(record, *overflow, times);
  }
}

void MethodDataWriter::count_failed_check(const Record& record, uint64_t times) {
  if (record.failed_checks()) set_cell(record, cell::count, cell_rules::failures_plus(record.count(), times, layout()));
}

void MethodDataWriter::note_type(const Record& record, uint32_t index, uint64_t klass) {
  cell_rules::check_entry_class(klass, layout());
  const uint32_t at = cell_rules::type_cell(record.kind(), record.cell_count(), index, layout());
  set_cell(record, at, cell_rules::entry_with(record.cell(at), klass));
}

void MethodDataWriter::set_type_entry(const Record& record, uint32_t index, const TypeEntry& entry) {
  using namespace cell_rules;
  check_entry_class(entry.klass, layout());
  set_cell(record, type_cell(record.kind(), record.cell_count(), index, layout()),
           entry.klass | (entry.null_seen ? null_seen_bit : 0) | (entry.many_seen ? many_seen_bit : 0));
}

void MethodDataWriter::count_return(const Record& record, uint32_t target_bci) {
  if (record.kind() != Kind::ret) throw UsageError("only a ret record has return rows");
  add(record, cell::count);
  for (uint32_t row = 0; row < layout().bci_profile_width; ++row) {
    const int32_t held = record.return_row(row).bci;
    if (held < 0) {
      int64_t target = normal_data_size();
      for (const Record& candidate : records())
        if (candidate.bci() >= target_bci) target = std::min<int64_t>(target, candidate.position());
      set_cell(record, cell::ret_bci(row), target_bci);
      set_cell(record, cell::ret_displacement(row), static_cast<uint64_t>(target - record.position()));
    }
    if (held < 0 || static_cast<uint32_t>(held) == target_bci) return add(record, cell::ret_count(row));
  }
}

Record MethodDataWriter::find_or_claim(uint32_t bci) {
  const Record found = find(bci);
  if (found || bci > UINT16_MAX) return found;
  for (const Record& slot : extra_records()) {
    if (slot || slot.size() < layout().record_header_size) continue;
    store_ordered(mdo_ + slot.offset() + record_header::bci, static_cast<uint16_t>(bci), layout().order);
    mdo_[slot.offset() + record_header::tag] = layout().tag_of(Kind::bit);
    return record_at(slot.position());
  }
  return found;
}

void MethodDataWriter::note_exception(uint32_t bci) {
  if (!layout().exception_seen_flag) return;
  const Record record = find_or_claim(bci);
  // In HotSpot these three are not kinds of BitData, and so have no flags.
  if (record.kind() != Kind::jump && record.kind() != Kind::branch && record.kind() != Kind::multi_branch)
    set_flags(record, layout().exception_seen_flag);
}

TrapState MethodDataWriter::record_trap(uint32_t bci, DeoptReason reason, bool osr, bool recompiled) {
  if (const std::optional<uint32_t> number = reason_number(layout(), reason)) {
    osr = osr && layout().has_osr_history;
    const uint32_t count = trap_count(*number, osr);
    if (count == max_trap_count) set_overflow_trap_count(uint64_t{overflow_trap_count().value_or(0)} + 1);
    set_trap_count(*number, osr, count + 1);
  }
  const uint32_t stored = reason_number(layout(), stored_at_site(reason)).value_or(0);
  if (stored == 0 && !recompiled) return find(bci).trap_state();

  const Record record = find_or_claim(bci);
  const TrapState before = record.trap_state();
  TrapState after = before;
  after.recompiled |= recompiled;
  if (stored != 0 && !before.many) {
    after.many = before.reason != 0 && before.reason != stored;
    after.reason = stored;
  }
  set_trap_state(record, after);
  return before;
}

void MethodDataWriter::set_trap_count(uint32_t reason_number, bool osr, uint64_t count) {
  const Layout& vm = layout();
  if (!vm.header.trap_history || reason_number >= vm.trap_history_length || (osr && !vm.has_osr_history)) return;
  mdo_[*vm.header.trap_history + reason_number + (osr ? vm.trap_history_length : 0u)] = saturate<uint8_t>(count);
}

void MethodDataWriter::set_field(std::optional<uint32_t> offset, uint64_t value) {
  // HotSpot reads some of these as signed.
  if (offset) store_ordered(mdo_ + *offset, static_cast<uint32_t>(saturate<int32_t>(value)), layout().order);
}

void MethodDataWriter::set_counter(std::optional<uint32_t> offset, uint64_t count) {
  if (!offset) return;
  const Layout& vm = layout();
  const uint64_t word = load_word(mdo_ + *offset, vm.counter_size, vm.order);
  store_word(mdo_ + *offset, cell_rules::counter_with(word, count, vm), vm.counter_size, vm.order);
}

void MethodDataWriter::set_invocations(uint64_t count) { set_counter(layout().header.invocations, count); }
void MethodDataWriter::set_backedges(uint64_t count) { set_counter(layout().header.backedges, count); }
void MethodDataWriter::count_invocations(uint64_t times) {
  set_invocations(saturating_add(invocations().value_or(0), times));
}
void MethodDataWriter::count_backedges(uint64_t times) {
  set_backedges(saturating_add(backedges().value_or(0), times));
}

void MethodDataWriter::set_start_values(uint64_t invocations, uint64_t backedges) {
  const Layout& vm = layout();
  const auto set = [&](std::optional<uint32_t> offset, uint64_t value) {
    if (offset) store_word(mdo_ + *offset, std::min(value, largest_word(vm.counter_size)), vm.counter_size, vm.order);
  };
  set(vm.header.invocations_start, invocations);
  set(vm.header.backedges_start, backedges);
}
void MethodDataWriter::reset_start_values() { set_start_values(invocations().value_or(0), backedges().value_or(0)); }

void MethodDataWriter::count_decompile() { set_decompile_count(uint64_t{decompile_count().value_or(0)} + 1); }
void MethodDataWriter::set_decompile_count(uint64_t count) { set_field(layout().header.decompiles, count); }
void MethodDataWriter::set_overflow_trap_count(uint64_t count) { set_field(layout().header.overflow_traps, count); }
void MethodDataWriter::set_overflow_recompile_count(uint64_t count) {
  set_field(layout().header.overflow_recompiles, count);
}
void MethodDataWriter::set_compiled_ir_size(uint64_t size) { set_field(layout().header.ir_size, size); }

}  // namespace mda
