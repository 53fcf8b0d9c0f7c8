// Layout: all that varies between VMs in the meaning of an MDO's bytes, as plain data.
#pragma once

#include <mda/layout/records.h>

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mda {

inline constexpr uint32_t max_profile_width = 8;  // HotSpot's own limit on rows
inline constexpr uint32_t max_mdo_size = 16u << 20;

// Byte offsets from the start of an MDO. A field is 32 bits wide unless noted, and empty if the source lacks it.
struct HeaderOffsets {
  uint32_t size = 0;                               // bytes in the whole object
  uint32_t data_size = 0;                          // bytes of normal records
  uint32_t data = 0;                               // not a field: where the first record starts
  std::optional<uint32_t> parameters_index;        // position of ParametersTypeData; negative if there is none
  std::optional<uint32_t> handlers_index;          // position of the exception handlers' records (JDK 22+)
  std::optional<uint32_t> invocations, backedges;  // Layout::counter_size bytes, shifted
  std::optional<uint32_t> invocations_start, backedges_start;  // Layout::counter_size bytes, not shifted
  std::optional<uint32_t> trap_history;                        // one byte per reason
  std::optional<uint32_t> decompiles, overflow_recompiles, overflow_traps;
  std::optional<uint32_t> ir_size;

  bool operator==(const HeaderOffsets&) const = default;
};

// Where a type check that finds its rows full is counted.
enum class TypeCheckOverflow : uint8_t {
  dropped,           // JDK 8 to 21
  nonprofiled_cell,  // JDK 11 to 21 with -XX:+EnableJVMCI
  count_cell,        // JDK 25, where `count` no longer tells of failed checks
};

struct Layout {
  uint8_t word_size = 8;
  std::endian order = std::endian::little;
  HeaderOffsets header;

  std::array<Kind, 32> kind_of_tag = {};  // Kind::none for a tag that is not in use
  uint8_t record_header_size = 8;         // one word on JDK 8
  uint8_t trap_bits = 32;                 // 4 on JDK 8, where they are the top of the flags byte

  uint8_t type_profile_width = 2;
  uint8_t bci_profile_width = 2;
  uint8_t method_profile_width = 0;  // JDK 11 with JVMCI
  bool has_nonprofiled_count = false;
  TypeCheckOverflow type_check_overflow = TypeCheckOverflow::dropped;

  // Masks in a record's flags byte; 0 where the VM never sets the flag.
  uint8_t null_seen_flag = 1;
  uint8_t exception_seen_flag = 0;
  uint8_t handler_entered_flag = 0;

  // The invocation and backedge words hold count << counter_shift; the bit just below the count marks overflow.
  uint8_t counter_size = 4;
  uint8_t counter_shift = 1;

  std::vector<std::string> trap_reasons;  // by the VM's number; plain names, as "intrinsic", with no "_or_..."
  uint8_t trap_history_length = 0;
  bool has_osr_history = false;         // a second history follows the first
  bool history_has_exceptions = false;  // HotSpot's interpreter notes implicit exceptions as traps
  // A sum of snapshots has more rows than its VMs had, so a call may have overflowed though a row is free.
  bool has_spare_rows = false;

  bool operator==(const Layout&) const = default;

  // Bytes from a record's start to one of its cells.
  constexpr uint32_t cell_offset(uint32_t cell) const { return record_header_size + cell * word_size; }
  constexpr uint32_t receiver_cell(uint32_t row) const { return cell::count + 1 + has_nonprofiled_count + 2 * row; }
  constexpr uint32_t receiver_count_cell(uint32_t row) const { return receiver_cell(row) + 1; }

  // The cells of a record's fields and rows. Where the kind has elements, the next cell is their length.
  constexpr uint32_t fixed_cells(Kind kind) const {
    const RecordKind& record = record_kind(kind);
    switch (record.rows) {
      case Rows::receivers: return receiver_cell(type_profile_width);
      case Rows::receivers_and_methods: return receiver_cell(type_profile_width + method_profile_width);
      case Rows::returns: return cell::ret_bci(bci_profile_width);
      case Rows::none: break;
    }
    if (record.extends != Kind::none)
      return fixed_cells(record.extends) + static_cast<uint32_t>(record_kind(record.extends).operands.size());
    return static_cast<uint32_t>(record.fields.size());
  }
  constexpr uint32_t record_size(Kind kind, uint32_t element_cells = 0) const {
    return cell_offset(fixed_cells(kind) + (record_kind(kind).elements.empty() ? 0 : 1 + element_cells));
  }
  // What a cell holds, for listings. `cells` is the number that the record has.
  Field field(Kind kind, uint32_t cell, uint32_t cells) const;
  uint8_t tag_of(Kind kind) const;

  // Throws BadInput unless the accessors can safely use this Layout. Call it on any that comes from outside.
  void check() const;
};

// Records, flags and reasons as in HotSpot 17 with JVMCI enabled, behind a header that leaves out the VM's private
// fields. The header keeps 8 bytes for each counter, so a VM may set counter_size to 8 and never see one wrap.
Layout hotspot17_layout(uint8_t word_size = sizeof(void*), std::endian order = std::endian::native);
// Adds JDK 28's records, which also hold the types of an instruction's operands.
void add_operand_records(Layout& layout);

}  // namespace mda
