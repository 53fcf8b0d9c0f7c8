// The search only reads, so that threads can share it with no atomic instruction.
#include <mda/jit/runtime/heap/collection.h>
#include <mda/jit/runtime/heap/dirty_cards.h>
#include <mda/jit/runtime/threads/shared_work.h>

#include <bit>

namespace mda::jit {
namespace {

constexpr size_t cards_in_part = 512;
// Each word of a card may be such a slot, so this bounds the memory for their lists.
constexpr size_t parts_in_round = 64;

// Cleans the cards in use, and returns those of the old generation that were not.
std::vector<uint32_t> take_dirty_cards(const Space& space) {
  std::vector<uint32_t> cards;
  uint8_t* const dirty = card_table.dirty;
  for (size_t first = 0, end = 0; first < space.top(); first = end) {
    end = space.end_of_run(first, space.top());
    if (is_young(space.ages[first])) std::fill(dirty + first, dirty + end, 0);
    if (space.ages[first] != Age::old) continue;
    for (uint8_t* next = dirty + first; next != dirty + end; *next++ = 0) {
      if (*next == 0) next = static_cast<uint8_t*>(std::memchr(next, 1, static_cast<size_t>(dirty + end - next)));
      if (next == nullptr) break;
      cards.push_back(static_cast<uint32_t>(next - dirty));
    }
  }
  return cards;
}

class CardSearch {
 public:
  explicit CardSearch(const Space& space) : space_(space) {}

  // The cards are scattered, so each is fetched well before its turn.
  void search(std::span<const uint32_t> cards) {
    constexpr size_t lead = 4, line_bytes = 64;
    Object* last = nullptr;  // to start before the card; a long array is searched for only once
    for (size_t i = 0; i < cards.size(); ++i) {
      const size_t card = cards[i], coming = cards[std::min(i + lead, cards.size() - 1)];
      __builtin_prefetch(space_.starts + coming);
      for (size_t at = 0; at < card_bytes + 2 * line_bytes; at += line_bytes)
        __builtin_prefetch(space_.start_of(coming) + at - 2 * line_bytes);
      const Extent extent{space_.start_of(card), space_.start_of(card + 1)};
      if (last == nullptr || end_of(*last) <= extent.start) last = space_.object_before(extent.start);
      if (last != nullptr && end_of(*last) > extent.start) search_within(*last, extent);
      for (uint64_t bits = space_.starts[card] & ~uint64_t{1}; bits != 0; bits &= bits - 1) {
        last = reinterpret_cast<Object*>(extent.start + static_cast<size_t>(std::countr_zero(bits)) * word_size);
        search_within(*last, extent);
      }
    }
  }

  PointersToYoung found;

 private:
  void search_within(Object& object, Extent card) {
    const Klass& klass = object.klass();
    if (klass.pointer_free) return;
    if (klass.is_array()) {
      const auto first = reinterpret_cast<Object**>(card.start), end = reinterpret_cast<Object**>(card.end);
      const std::span<Object*> all = slots_of(static_cast<Array&>(object));
      for (Object** slot = std::max(first, all.data()); slot < std::min(end, all.data() + all.size()); ++slot)
        note(*slot);
      return;
    }
    // The card of its start stands for all its fields.
    for (const uint32_t offset : klass.reference_offsets) note(slot_at(object, offset));
    if (klass.strength != Klass::Strength::none) found.references.push_back(&object);
  }

  // For null the slot itself stands in, which is old: a branch on it would often be mispredicted.
  void note(Object*& slot) {
    const void* target = slot != nullptr ? static_cast<const void*>(slot) : &slot;
    if (space_.age_of(target) != Age::old) found.slots.push_back(&slot);
  }

  const Space& space_;
};

}  // namespace

void scan_dirty_cards(Space& space, const std::function<void(const PointersToYoung&)>& found) {
  const std::vector<uint32_t> cards = take_dirty_cards(space);
  for (std::span<const uint32_t> left = cards; !left.empty();) {
    const auto round = left.first(std::min(left.size(), parts_in_round * cards_in_part));
    left = left.subspan(round.size());
    std::vector<PointersToYoung> results((round.size() + cards_in_part - 1) / cards_in_part);
    share_work(results.size(), [&](size_t part) {
      const auto rest = round.subspan(part * cards_in_part);
      CardSearch search{space};
      search.search(rest.first(std::min(rest.size(), cards_in_part)));
      results[part] = std::move(search.found);
    });
    for (const PointersToYoung& result : results) found(result);
  }
}

}  // namespace mda::jit
