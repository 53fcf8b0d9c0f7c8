// Checks on a Layout, the names of its cells, and the ready-made HotSpot 17 one.
#include <fmt/core.h>
#include <mda/layout/error.h>
#include <mda/layout/layout.h>

#include <algorithm>

namespace mda {
namespace {

void use_hotspot_tags(Layout& layout, Kind last) {
  for (size_t tag = 0; tag <= static_cast<size_t>(last); ++tag) layout.kind_of_tag[tag] = static_cast<Kind>(tag);
}

}  // namespace

Field Layout::field(Kind kind, uint32_t cell, uint32_t cells) const {
  const RecordKind& record = record_kind(kind);
  if (cell < record.fields.size()) return record.fields[cell];
  const uint32_t fixed = fixed_cells(kind);
  if (cell >= fixed && !record.operands.empty()) return record.operands[cell - fixed];
  if (cell == fixed) return fields::length;
  if (cell > fixed) {
    const size_t index = (cell - fixed - 1) % record.elements.size();
    // A call's return type stands last, with no slot before it.
    return index == 0 && cell + 1 == cells ? record.elements.back() : record.elements[index];
  }
  if (record.rows == Rows::returns) return fields::return_row[(cell - cell::ret_bci(0)) % 3];
  if (cell < receiver_cell(0)) return fields::nonprofiled;
  const auto& row = cell < receiver_cell(type_profile_width) ? fields::receiver_row : fields::method_row;
  return row[(cell - receiver_cell(0)) % 2];
}

uint8_t Layout::tag_of(Kind kind) const {
  const auto tag = std::find(kind_of_tag.begin(), kind_of_tag.end(), kind);
  if (tag == kind_of_tag.end()) throw Unsupported(fmt::format("the layout has no tag for {} records", name(kind)));
  return static_cast<uint8_t>(tag - kind_of_tag.begin());
}

void Layout::check() const {
  const auto require = [](bool holds, std::string_view what) {
    if (!holds) throw BadInput(fmt::format("the profile layout is not valid: {}", what));
  };
  require(word_size == 4 || word_size == 8, "a word must be 4 or 8 bytes");
  require(counter_size == 4 || counter_size == 8, "a counter must be 4 or 8 bytes");
  require(counter_shift < 8, "the counter shift is too large");
  require(record_header_size == 8 || record_header_size == word_size, "a record header must be a word or 8 bytes");
  require(trap_bits == 4 || (trap_bits == 32 && record_header_size == 8), "the trap state does not fit its header");
  require(std::max({type_profile_width, bci_profile_width, method_profile_width}) <= max_profile_width,
          "a record has more than 8 rows");
  require(type_check_overflow <= TypeCheckOverflow::count_cell, "type checks overflow into an unknown cell");
  require(type_check_overflow != TypeCheckOverflow::nonprofiled_cell || has_nonprofiled_count,
          "type checks overflow into a cell that they lack");
  require(kind_of_tag[0] == Kind::none, "tag 0 must mark a free slot");
  for (const Kind kind : kind_of_tag) require(static_cast<size_t>(kind) < kind_count, "a record kind is unknown");
  require(trap_reasons.size() <= 256, "there are too many trap reasons");
  require(header.data < max_mdo_size, "the header is too large");

  const auto in_header = [&](std::optional<uint32_t> offset, uint32_t size) {
    require(!offset || uint64_t{*offset} + size <= header.data, "a header field lies outside the header");
  };
  in_header(header.size, 4);
  in_header(header.data_size, 4);
  for (const auto offset : {header.parameters_index, header.handlers_index, header.decompiles,
                            header.overflow_recompiles, header.overflow_traps, header.ir_size})
    in_header(offset, 4);
  for (const auto offset : {header.invocations, header.backedges, header.invocations_start, header.backedges_start})
    in_header(offset, counter_size);
  in_header(header.trap_history, trap_history_length * (has_osr_history ? 2u : 1u));
}

Layout hotspot17_layout(uint8_t word_size, std::endian order) {
  Layout layout;
  layout.word_size = word_size;
  layout.order = order;
  use_hotspot_tags(layout, Kind::speculative_trap);
  layout.has_nonprofiled_count = true;
  layout.type_check_overflow = TypeCheckOverflow::nonprofiled_cell;
  layout.exception_seen_flag = 2;
  // clang-format off
  layout.trap_reasons = {
      "none", "null_check", "null_assert", "range_check", "class_check", "array_check", "intrinsic", "bimorphic",
      "profile_predicate", "unloaded", "uninitialized", "initialized", "unreached", "unhandled", "constraint",
      "div0_check", "age", "predicate", "loop_limit_check", "speculate_class_check", "speculate_null_check",
      "speculate_null_assert", "rtm_state_change", "unstable_if", "unstable_fused_if", "receiver_constraint",
      "aliasing", "transfer_to_interpreter", "not_compiled_exception_handler", "unresolved", "jsr_mismatch"};
  // clang-format on
  layout.trap_history_length = static_cast<uint8_t>(layout.trap_reasons.size());
  layout.has_osr_history = true;

  // The counters come last, to share a cache line with the first records.
  HeaderOffsets& header = layout.header;
  header.size = 0;
  header.data_size = 4;
  header.parameters_index = 8;
  header.ir_size = 12;
  header.decompiles = 16;
  header.overflow_recompiles = 20;
  header.overflow_traps = 24;
  header.trap_history = 28;
  header.invocations_start = 96;
  header.backedges_start = 104;
  header.invocations = 112;
  header.backedges = 120;
  header.data = 128;
  layout.check();
  return layout;
}

void add_operand_records(Layout& layout) { use_hotspot_tags(layout, Kind::acmp); }

}  // namespace mda
