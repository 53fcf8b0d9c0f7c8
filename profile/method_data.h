// MethodData: a zero-copy, allocation-free view of one MDO, the counterpart of JVMCI's HotSpotMethodData.
#pragma once

#include <mda/layout/error.h>
#include <mda/profile/record.h>

#include <algorithm>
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
  Record record_at(uint32_t position) const;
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
  // A counter that has overflowed may have wrapped any number of times, so its value is only a lower bound.
  bool invocations_overflowed() const { return has_overflowed(layout_->header.invocations); }
  bool backedges_overflowed() const { return has_overflowed(layout_->header.backedges); }
  bool counters_overflowed() const { return invocations_overflowed() || backedges_overflowed(); }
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
  [[noreturn]] static void refuse_header(std::span<const uint8_t> bytes, const Layout& layout);
  static Record read(const uint8_t* data, const Layout& layout, uint32_t position, uint32_t limit, bool extra);
  std::optional<uint32_t> field(std::optional<uint32_t> offset) const;
  std::optional<uint64_t> start_value(std::optional<uint32_t> offset) const;
  std::optional<uint64_t> counter(std::optional<uint32_t> offset) const;
  bool has_overflowed(std::optional<uint32_t> offset) const;

  const uint8_t* data_;
  const Layout* layout_;
  uint32_t normal_size_, end_;
};

// for (const Record& record : mdo.records())
class MethodData::Records {
 public:
  struct End {};
  Records(const MethodData& mdo, uint32_t position, bool extra)
      : data_(mdo.data_),
        limit_(extra ? mdo.end_ : mdo.normal_size_),
        extra_(extra),
        quarter_sizes_(
            quarter_sizes_of<Kind::counter, Kind::jump, Kind::type_check, Kind::virtual_call, Kind::ret, Kind::branch>(
                mdo.layout())),
        current_(nullptr, mdo.layout(), position, 0, Kind::none) {}

  [[gnu::always_inline]] Records begin() const {
#pragma GCC unroll 8
    for (uint32_t ahead = 0; ahead < prefetch_distance; ahead += 64) prefetch(current_.position_ + ahead);
    Records first = *this;
    ++first;
    return first;
  }
  End end() const { return {}; }
  const Record& operator*() const { return current_; }
  bool operator==(End) const { return current_.position_ >= limit_; }

  // It does not branch on the kind, since the caller will, and one mispredicted branch per record is enough.
  [[gnu::always_inline]] void operator++() {
    const Layout& layout = current_.layout();
    const uint32_t position = current_.position_ += current_.size_;
    if (position >= limit_) return;
    prefetch(position + prefetch_distance);
    const uint8_t tag = data_[position + record_header::tag];
    Kind kind = layout.kind_of_tag[tag % layout.kind_of_tag.size()];
    uint32_t size = 4u * static_cast<uint8_t>(quarter_sizes_ >> shift_of(kind) % 64);
    if (tag >= layout.kind_of_tag.size() || kind < Kind::bit || kind > Kind::branch || size > limit_ - position)
        [[unlikely]] {
      size = kind == Kind::multi_branch && tag < layout.kind_of_tag.size() ? switch_size(position) : 0;
      if (size == 0) {
        const Record irregular = read(data_, layout, position, limit_, extra_);
        kind = irregular.kind();
        size = irregular.size();
      }
    }
    current_.bytes_ = data_ + position;
    current_.size_ = size;
    current_.kind_ = kind;
  }

 private:
  // Each record's address waits for the tag before it, so cache misses would otherwise come one at a time.
  static constexpr uint32_t prefetch_distance = 512;
  [[gnu::always_inline]] void prefetch(uint32_t position) const {  // else GCC drops the call as having no effect
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(data_) + position));
  }

  // 0 if the record is not sound, so that read() can say why.
  [[gnu::always_inline]] uint32_t switch_size(uint32_t position) const {
    const Layout& layout = current_.layout();
    const uint32_t room = limit_ - position;
    if (room < layout.cell_offset(1)) return 0;
    const uint64_t length = load_cell(data_ + position, 0, layout);
    if (length < 2 || length % 2 != 0 || length > room) return 0;
    const uint32_t size = layout.cell_offset(1 + static_cast<uint32_t>(length));
    return size <= room ? size : 0;
  }

  // The size of each kind up to Kind::branch, in units of 4 bytes. At a byte each they stay in one register.
  static constexpr unsigned shift_of(Kind kind) { return 8 * static_cast<unsigned>(kind); }
  template <Kind... kinds>
  static uint64_t quarter_sizes_of(const Layout& layout) {
    const uint64_t cells = (... | (uint64_t{layout.fixed_cells(kinds)} << shift_of(kinds)));
    return cells * (layout.word_size / 4u) + 0x0101010101010101 * uint64_t{layout.record_header_size / 4u};
  }

  const uint8_t* data_;
  uint32_t limit_;
  bool extra_;
  uint64_t quarter_sizes_;
  Record current_;
};

inline MethodData::Records MethodData::records() const { return {*this, 0, false}; }
inline MethodData::Records MethodData::extra_records() const { return {*this, normal_size_, true}; }

inline std::optional<uint32_t> MethodData::field(std::optional<uint32_t> offset) const {
  if (!offset) return std::nullopt;
  return load_ordered<uint32_t>(bytes().data() + *offset, layout_->order);
}

inline std::optional<uint64_t> MethodData::start_value(std::optional<uint32_t> offset) const {
  if (!offset) return std::nullopt;
  return load_word(bytes().data() + *offset, layout_->counter_size, layout_->order);
}

inline std::optional<uint64_t> MethodData::counter(std::optional<uint32_t> offset) const {
  const std::optional<uint64_t> word = start_value(offset);
  if (!word) return std::nullopt;
  const uint64_t count = *word >> layout_->counter_shift;
  if (!has_overflowed(offset)) [[likely]]
    return count;
  // HotSpot sets the mark once a count has passed a quarter of its range.
  return std::max(count, uint64_t{1} << (8 * layout_->counter_size - 2) >> layout_->counter_shift);
}

inline bool MethodData::has_overflowed(std::optional<uint32_t> offset) const {
  return (start_value(offset).value_or(0) & (uint64_t{1} << layout_->counter_shift >> 1)) != 0;
}

inline MethodData::MethodData(std::span<const uint8_t> bytes, const Layout& layout) : layout_(&layout) {
  const HeaderOffsets& header = layout.header;
  if (bytes.size() < header.data) refuse_header(bytes, layout);
  const auto size = load_ordered<uint32_t>(bytes.data() + header.size, layout.order);
  data_ = bytes.data() + header.data;
  end_ = size - header.data;
  normal_size_ = load_ordered<uint32_t>(bytes.data() + header.data_size, layout.order);
  if (size > bytes.size() || size < header.data || size > max_mdo_size || normal_size_ > end_)
    refuse_header(bytes, layout);
}

}  // namespace mda
