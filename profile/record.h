// Record: a view of one record in an MDO, and the questions that a compiler asks of it.
#pragma once

#include <mda/layout/cells.h>
#include <mda/layout/layout.h>
#include <mda/profile/deopt_reason.h>

#include <array>
#include <cassert>
#include <cstdint>
#include <optional>
#include <span>

namespace mda {

enum class TriState : uint8_t { no, yes, unknown };

struct Receiver {
  uint64_t klass = 0;  // the VM's class pointer, or any other id; 0 in an empty row
  uint64_t count = 0;
  bool operator==(const Receiver&) const = default;
};

// The classes seen at a site, most frequent first, with rows of one class merged.
struct TypeProfile {
  std::array<Receiver, max_profile_width> rows{};
  uint32_t size = 0;
  uint64_t recorded = 0;          // the sum of the rows
  std::optional<uint64_t> other;  // executions in no row; empty if the rows are full and the VM drops the rest
  uint64_t bound = 0;  // calls whose class was not looked at, since they have one target; not part of total()

  std::span<const Receiver> receivers() const { return {rows.data(), size}; }
  uint64_t total() const { return saturating_add(recorded, other.value_or(0)); }
  double probability(const Receiver& receiver) const;
  std::optional<double> not_recorded_probability() const;
};

struct SwitchArm {
  uint64_t count;
  int32_t displacement;
};
struct ReturnRow {
  int32_t bci;  // -1 in an unused row
  uint64_t count;
  int32_t displacement;
};
// The type of an argument, parameter, return value or operand.
struct TypeEntry {
  std::optional<uint32_t> slot;  // empty for a return value or an operand
  uint64_t klass;
  bool null_seen;
  bool many_seen;
};
struct TrapState {
  uint32_t reason = 0;  // the VM's number for the one reason seen here, else 0
  bool many = false;    // several reasons were seen
  bool recompiled = false;
  explicit operator bool() const { return reason != 0 || many || recompiled; }
  bool operator==(const TrapState&) const = default;
};

// Made by MethodData, which has checked the bounds. An accessor that names kinds must be called on no other.
class Record {
 public:
  // The two answers for a bci with no record. They are false, and of Kind::none.
  static Record no_exception_seen(const Layout& layout) { return {no_data[0], layout, 0, 0, Kind::none}; }
  static Record exception_possibly_not_recorded(const Layout& layout) { return {no_data[1], layout, 0, 0, Kind::none}; }
  explicit operator bool() const { return kind_ != Kind::none; }

  Kind kind() const { return kind_; }
  Kind stored_kind() const { return layout_->kind_of_tag[bytes_[record_header::tag] % layout_->kind_of_tag.size()]; }
  uint32_t bci() const { return load_ordered<uint16_t>(bytes_ + record_header::bci, layout_->order); }
  uint8_t flags() const;
  TrapState trap_state() const;
  // Whether a trap for this reason, or for one that is stored alike, may have happened here.
  bool has_trapped(DeoptReason reason) const;

  const Layout& layout() const { return *layout_; }
  uint32_t position() const { return position_; }  // bytes from the first record, as HotSpot prints it
  uint32_t offset() const { return layout_->header.data + position_; }  // bytes from the MDO's start
  uint32_t size() const { return size_; }
  std::span<const uint8_t> bytes() const { return {bytes_, size_}; }
  uint32_t cell_count() const { return *this ? (size_ - layout_->record_header_size) / layout_->word_size : 0; }
  uint64_t cell(uint32_t index) const {
    assert(index < cell_count());
    if (native_) [[likely]]
      return load_ordered<uint64_t>(bytes_ + 8 + size_t{8} * index, std::endian::native);
    return load_cell(bytes_, index, *layout_);
  }
  int64_t signed_cell(uint32_t index) const {
    assert(index < cell_count());
    return load_signed_cell(bytes_, index, *layout_);
  }

  // Counters and ret: executions. Virtual calls: executions in no row, which type_profile() tells apart.
  uint64_t count() const { return cell(cell::count); }

  // Jumps and branches.
  uint64_t taken() const { return cell(cell::taken); }
  int32_t displacement() const { return displacement_in(cell::displacement); }
  uint64_t not_taken() const { return cell(cell::not_taken); }  // branches only

  // Switches. Cases are in bytecode order.
  uint32_t case_count() const { return static_cast<uint32_t>(cell(0) / 2 - 1); }
  SwitchArm default_arm() const { return arm(0); }
  SwitchArm case_arm(uint32_t index) const { return arm(index + 1); }

  // Type checks and virtual calls; row_count() is 0 for other kinds. An empty row may come before a full one.
  uint32_t row_count() const { return has_receivers(kind_) ? layout_->type_profile_width : 0; }
  Receiver row(uint32_t index) const {
    return {cell(layout_->receiver_cell(index)), cell(layout_->receiver_count_cell(index))};
  }

  ReturnRow return_row(uint32_t index) const;                       // ret; there are Layout::bci_profile_width
  uint64_t trap_method() const { return cell(cell::trap_method); }  // speculative traps: the compilation's root

  // ArgInfo.
  uint32_t argument_count() const { return static_cast<uint32_t>(cell(0)); }
  uint64_t argument_modified(uint32_t slot) const { return cell(1 + slot); }

  // The rest may be asked of any record, and are empty or unknown where it does not hold the answer.
  uint32_t type_entry_count() const;
  TypeEntry type_entry(uint32_t index) const;
  // JDK 28 on: what the operands of aaload, aastore and if_acmp were.
  std::span<const Field> operands() const;
  TypeEntry operand_type(uint32_t index) const;
  std::optional<uint64_t> execution_count() const;  // a type check has none: it does not count nulls
  std::optional<double> taken_probability() const;
  // Fills `out`, which must hold case_count() + 1: the cases, then the default. False if there is nothing to tell.
  bool switch_probabilities(std::span<double> out) const;
  TypeProfile type_profile() const;
  std::optional<uint64_t> failed_checks() const;
  TriState null_seen() const;
  TriState exception_seen() const;
  TriState handler_entered() const;

 private:
  friend class MethodData;
  Record(const uint8_t* bytes, const Layout& layout, uint32_t position, uint32_t size, Kind kind)
      : bytes_(bytes),
        layout_(&layout),
        position_(position),
        size_(size),
        kind_(kind),
        native_(layout.word_size == 8 && layout.record_header_size == 8 && layout.order == std::endian::native) {}

  // Where a call's count is all overflow, a sum of snapshots keeps its bound calls in a cell that calls leave unused.
  uint64_t bound_in_sum() const {
    return layout_->has_spare_rows && layout_->has_nonprofiled_count ? cell(cell::nonprofiled) : 0;
  }
  int32_t displacement_in(uint32_t index) const { return static_cast<int32_t>(cell(index)); }
  SwitchArm arm(uint32_t index) const {
    return {cell(cell::arm_count(index)), displacement_in(cell::arm_displacement(index))};
  }

  static constexpr uint8_t no_data[2][8] = {};  // blank headers, told apart by address

  const uint8_t* bytes_;
  const Layout* layout_;
  uint32_t position_, size_;
  Kind kind_;
  bool native_;  // cells are plain 64-bit words: one test serves all of a record's reads
};

}  // namespace mda
