// MethodData: a zero-copy, allocation-free view of one MDO, the counterpart of JVMCI's HotSpotMethodData.
#pragma once

#include <mda/layout/error.h>
#include <mda/profile/record.h>

#include <cstdint>
#include <optional>
#include <span>

namespace mda {

// HotSpot's Tier4* flags, and ProfileMaturityPercentage.
struct MaturityThresholds {
  uint64_t invocation = 5000, min_invocation = 600, compile = 15000, backedge = 40000;
  uint64_t percentage = 20;
};

inline constexpr uint32_t max_trap_count = 255;  // a history byte stops here, so it means "at least"

// A position is a distance in bytes from the first record. Normal data holds the records made with the method, by
// rising bci. Extra data follows: spare slots that traps claim, ArgInfoData, then parameter and handler records.
// Whatever meets damaged bytes throws BadInput; nothing reads outside them.
class MethodData {
 public:
  class Records;

  // Checks the header only. The bytes and the Layout must outlive the view, which sees later changes to the cells.
  MethodData(std::span<const uint8_t> bytes, const Layout& layout);
  MethodData(std::span<const uint8_t>, Layout&&) = delete;
  // Checks every record, and that bcis rise. After it, nothing else throws.
  void check() const;

  const Layout& layout() const { return *layout_; }
  std::span<const uint8_t> bytes() const { return {data_ - layout_->header.data, layout_->header.data + size_t{end_}}; }

  bool has_normal_data() const { return normal_size_ != 0; }
  bool has_extra_data() const { return extra_data_size() != 0; }
  uint32_t normal_data_size() const { return normal_size_; }
  uint32_t extra_data_size() const { return end_ - normal_size_; }
  uint32_t extra_data_begin() const { return normal_size_; }
  bool is_within(uint32_t position) const { return position < end_; }

  // The record that starts at a position; a free spare slot is of Kind::none.
  Record record_at(uint32_t position) const { return read(position, position < normal_size_ ? normal_size_ : end_); }
  Records records() const;        // normal data
  Records extra_records() const;  // extra data, free slots included
  // The normal record for a bci, else the spare slot that a trap there claimed, else one of the no-data answers.
  // It walks from `hint`, the position of any normal record at or before the bci.
  Record find(uint32_t bci, uint32_t hint = 0) const;
  Record parameters() const;
  bool is_handler(const Record& record) const;  // the BitData of an exception handler, not of a trap

  // The MDO's own counters. On HotSpot a method's totals also include its MethodCounters.
  std::optional<uint64_t> invocations() const { return counter(layout_->header.invocations); }
  std::optional<uint64_t> backedges() const { return counter(layout_->header.backedges); }
  std::optional<uint64_t> invocations_start() const { return start_value(layout_->header.invocations_start); }
  std::optional<uint64_t> backedges_start() const { return start_value(layout_->header.backedges_start); }
  bool counters_overflowed() const;
  bool is_mature(const MaturityThresholds& thresholds = {}) const;

  // The trap history; 0 for a reason that the VM lacks. See traps.h for what the counts mean on HotSpot.
  uint32_t deopt_count(DeoptReason reason) const;
  uint32_t osr_deopt_count(DeoptReason reason) const;
  uint32_t trap_count(uint32_t reason_number, bool osr) const;
  std::optional<uint32_t> decompile_count() const { return field(layout_->header.decompiles); }
  std::optional<uint32_t> overflow_recompile_count() const { return field(layout_->header.overflow_recompiles); }
  std::optional<uint32_t> overflow_trap_count() const { return field(layout_->header.overflow_traps); }
  std::optional<uint32_t> compiled_ir_size() const { return field(layout_->header.ir_size); }

 private:
  Record read(uint32_t position, uint32_t limit) const;
  Record read_irregular(uint32_t position, uint32_t limit) const;
  std::optional<uint32_t> field(std::optional<uint32_t> offset) const;
  std::optional<uint64_t> start_value(std::optional<uint32_t> offset) const;
  std::optional<uint64_t> counter(std::optional<uint32_t> offset) const;

  const uint8_t* data_;
  const Layout* layout_;
  uint32_t normal_size_, end_;
};

// for (const Record& record : mdo.records())
class MethodData::Records {
 public:
  struct End {};
  Records(const MethodData& mdo, uint32_t position, uint32_t limit)
      : mdo_(mdo), limit_(limit), current_(at(position)) {}

  Records begin() const { return *this; }
  End end() const { return {}; }
  const Record& operator*() const { return current_; }
  void operator++() { current_ = at(current_.position() + current_.size()); }
  bool operator==(End) const { return current_.size() == 0; }

 private:
  Record at(uint32_t position) const {
    return position < limit_ ? mdo_.read(position, limit_) : Record::no_exception_seen(mdo_.layout());
  }

  MethodData mdo_;
  uint32_t limit_;
  Record current_;
};

inline MethodData::Records MethodData::records() const { return {*this, 0, normal_size_}; }
inline MethodData::Records MethodData::extra_records() const { return {*this, normal_size_, end_}; }

inline Record MethodData::read(uint32_t position, uint32_t limit) const { return read_irregular(position, limit); }

}  // namespace mda
