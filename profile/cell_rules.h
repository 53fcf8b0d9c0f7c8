// What an update does to a word of an MDO, for the plain writer and the shared one alike.
#pragma once

#include <mda/layout/cells.h>
#include <mda/layout/error.h>

#include <algorithm>
#include <optional>

namespace mda::cell_rules {

inline constexpr uint64_t null_seen_bit = 1, many_seen_bit = 2, type_entry_bits = null_seen_bit | many_seen_bit;

constexpr uint64_t largest_word(unsigned size) { return size == 8 ? UINT64_MAX : UINT32_MAX; }

constexpr uint64_t count_plus(uint64_t count, uint64_t times, const Layout& layout) {
  return std::min(saturating_add(count, times), largest_word(layout.word_size));
}

// A type check counts its failures downwards.
constexpr uint64_t failures_plus(uint64_t word, uint64_t times, const Layout& layout) {
  const uint64_t all = largest_word(layout.word_size), failed = word > all / 2 ? -word & all : 0;
  return -std::min(saturating_add(failed, times), all / 2) & all;
}

// An invocation or backedge word, set to a count.
constexpr uint64_t counter_with(uint64_t word, uint64_t count, const Layout& layout) {
  const uint64_t one = uint64_t{1} << layout.counter_shift;
  const uint64_t limit = largest_word(layout.counter_size) >> layout.counter_shift;
  return std::min(count, limit) * one | (word & (one - 1)) | (count > limit ? one >> 1 : 0);
}

// Where a receiver that finds the rows full is counted, if anywhere.
constexpr std::optional<uint32_t> overflow_cell(Kind kind, const Layout& layout) {
  if (kind != Kind::type_check || layout.type_check_overflow == TypeCheckOverflow::count_cell) return cell::count;
  if (layout.type_check_overflow == TypeCheckOverflow::nonprofiled_cell) return cell::nonprofiled;
  return std::nullopt;
}

inline void check_receiver(Kind kind, uint64_t klass, const Layout& layout) {
  if (!has_receivers(kind)) throw UsageError("only a virtual call or a type check has receivers");
  if (klass == 0 || klass > largest_word(layout.word_size))
    throw UsageError("a class id must fit a word, and must not be 0");
}

// The cell with the type of an entry, in a record of `cells` cells. A return type stands last, with no slot before it.
inline uint32_t type_cell(Kind kind, uint32_t cells, uint32_t index, const Layout& layout) {
  const uint64_t first = layout.fixed_cells(kind) + 1 + 2 * uint64_t{index};
  if (record_kind(kind).elements.data() != fields::typed_slot || first >= cells)
    throw UsageError("the record has no such type entry");
  return std::min(static_cast<uint32_t>(first) + 1, cells - 1);
}

inline void check_entry_class(uint64_t klass, const Layout& layout) {
  if ((klass & type_entry_bits) != 0 || klass > largest_word(layout.word_size))
    throw UsageError("the class id of an argument or a result must fit a word, and be a multiple of 4");
}

// A type entry, after it has seen a class, or null as 0.
constexpr uint64_t entry_with(uint64_t entry, uint64_t klass) {
  if (klass == 0) return entry | null_seen_bit;
  const uint64_t held = entry & ~type_entry_bits;
  if (held == klass || (entry & many_seen_bit) != 0) return entry;
  return entry | (held == 0 ? klass : many_seen_bit);
}

}  // namespace mda::cell_rules
