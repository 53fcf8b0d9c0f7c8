// Cards, free ranges, and the way from a word to the object that it points into.
#include <mda/jit/runtime/heap/space.h>
#include <mda/jit/runtime/objects/pages.h>

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>

#ifdef __SANITIZE_THREAD__
extern "C" void AnnotateBenignRaceSized(const char* file, int line, const void* start, size_t size, const char* why);
#endif

namespace mda::jit {
namespace {

constexpr size_t page_cards = 4096 / card_bytes;
// Smaller gaps are left to survivors, which fill them without a trip from compiled code to the VM.
constexpr size_t least_eden_cards = 8;

template <class T>
T* reserve_table(size_t count) {
  return reinterpret_cast<T*>(reserve_memory(count * sizeof(T) + word_size));
}

uint8_t* reserve_cards(size_t count) {
  constexpr size_t room_beside_classes = size_t{64} << 20;
  return reinterpret_cast<uint8_t*>(
      count <= room_beside_classes
          ? reserve_memory(count + word_size, MAP_32BIT)
          : reserve_memory(count + word_size, MAP_FIXED_NOREPLACE, from_address<void>(size_t{1} << 31)));
}

bool is_free(Age age) { return age <= Age::stale; }

}  // namespace

// Pinned objects stay where they are, so the addresses leave room for the gaps between them.
Space::Space(size_t most_bytes)
    : capacity(most_bytes),
      reserved_cards((3 * capacity + 32 * huge_page_bytes) / card_bytes),
      base(from_address<char>(
          round_up(reinterpret_cast<uintptr_t>(reserve_memory(reserved_cards * card_bytes + huge_page_bytes)),
                   huge_page_bytes))),
      ages(reserve_table<Age>(reserved_cards)),
      starts(reserve_table<uint64_t>(reserved_cards)) {
  card_table = {reinterpret_cast<uintptr_t>(base), reserved_cards * card_bytes, reserve_cards(reserved_cards)};
  // A short program should not pay for clearing a huge page.
  madvise(base + huge_page_bytes, reserved_cards * card_bytes - huge_page_bytes, MADV_HUGEPAGE);
#ifdef __SANITIZE_THREAD__
  AnnotateBenignRaceSized(__FILE__, __LINE__, base, reserved_cards * card_bytes,
                          "compiled code orders the accesses to objects, out of the sanitizer's sight");
#endif
}

size_t Space::end_of_run(size_t card, size_t limit) const {
  const Age age = ages[card];
  const uint64_t eight = 0x0101010101010101 * static_cast<uint64_t>(age);
  for (uint64_t next = 0; card + 8 <= limit && (std::memcpy(&next, ages + card, 8), next == eight);) card += 8;
  while (card < limit && ages[card] == age) ++card;
  return card;
}

void Space::set_age(Range range, Age age) {
  for (size_t card = range.first, end = 0; card < range.end; card = end)
    cards_[static_cast<size_t>(ages[card])] -= (end = end_of_run(card, range.end)) - card;
  std::fill(ages + range.first, ages + range.end, age);
  cards_[static_cast<size_t>(age)] += range.size();
}

void Space::set_age(Extent extent, Age age) {
  if (extent.size() != 0) set_age(Range{card_of(extent.start), card_of(extent.end - 1) + 1}, age);
}

void Space::change_all(Age from, Age to) {
  size_t& left = cards_[static_cast<size_t>(from)];
  cards_[static_cast<size_t>(to)] += left;
  for (size_t card = 0; left != 0;) {
    card = static_cast<size_t>(static_cast<Age*>(std::memchr(ages + card, static_cast<int>(from), top_ - card)) - ages);
    const size_t end = end_of_run(card, top_);
    std::fill(ages + card, ages + end, to);
    left -= end - card;
    card = end;
  }
}

void Space::find_free_ranges() {
  free_.clear();
  first_for_eden_ = first_for_survivors_ = 0;
  for (size_t card = 0, end = 0; card < top_; card = end) {
    end = end_of_run(card, top_);
    if (!is_free(ages[card])) continue;
    if (!free_.empty() && free_.back().end == card)
      free_.back().end = end;
    else
      free_.push_back({card, end});
  }
}

Extent Space::take(size_t least_bytes, size_t most_bytes, Age age, bool* is_zero) {
  const size_t least = round_up(least_bytes, card_bytes) / card_bytes,
               most = round_up(most_bytes, card_bytes) / card_bytes;
  size_t& first = age == Age::eden ? first_for_eden_ : first_for_survivors_;
  const size_t useful = age == Age::eden ? least_eden_cards : 1;
  while (first < free_.size() && free_[first].size() < useful) ++first;
  auto range = std::find_if(free_.begin() + static_cast<ptrdiff_t>(first), free_.end(),
                            [&](const Range& each) { return each.size() >= least; });
  if (range == free_.end()) {
    if (free_.empty() || free_.back().end != top_) free_.push_back({top_, top_});
    range = free_.end() - 1;
    if (most > reserved_cards - range->first) return {};
    range->end = std::max(top_, range->first + most);
    cards_[static_cast<size_t>(Age::untouched)] += range->end - std::exchange(top_, range->end);
    first = std::min(first, free_.size() - 1);
  }
  const Range taken{range->first, std::min(range->first + most, range->end)};
  range->first = taken.end;
  const size_t stale_before = bytes(Age::stale);
  set_age(taken, age);
  if (is_zero != nullptr) *is_zero = bytes(Age::stale) == stale_before;
  // In steps, or each later call would have a little more to release.
  if (const size_t room = capacity - std::min(capacity, used_bytes()); bytes(Age::stale) > room + 4 * huge_page_bytes)
    release(room);
  return {start_of(taken.first), start_of(taken.end)};
}

void Space::prepare_growth() {
  constexpr size_t least_growth = (8 << 20) / card_bytes, most_ahead = (128 << 20) / card_bytes;
  const size_t growth = top_ - std::exchange(last_top_, top_),
               first = std::max(prepared_, top_) / page_cards * page_cards;
  // A large heap that grows slowly is kept ahead too, or its faults would fall into the pauses.
  const size_t ahead = std::max(growth >= least_growth ? 2 * growth : 0, growth != 0 ? top_ / 8 : 0);
  const size_t end = std::min(top_ + std::min(ahead, most_ahead), capacity / card_bytes);
  if (ahead < 2 * least_growth || first >= end) return;
  prepared_ = end;
  populate_soon({{start_of(first), start_of(end)}});
}

void Space::release(size_t kept) {
  if (const size_t first = round_up(top_, page_cards); prepared_ > first && bytes(Age::stale) > kept)
    madvise(start_of(first), (std::exchange(prepared_, 0) - first) * card_bytes, MADV_DONTNEED);
  for (auto range = free_.rbegin(); range != free_.rend() && bytes(Age::stale) > kept; ++range) {
    const size_t first = round_up(range->first, page_cards);
    for (size_t end = range->end / page_cards * page_cards; end > first && bytes(Age::stale) > kept;) {
      const Range pages{end - std::min(end - first, huge_page_bytes / card_bytes), end};
      end = pages.first;
      if (ages[pages.first] == Age::untouched && end_of_run(pages.first, pages.end) == pages.end) continue;
      madvise(start_of(pages.first), pages.size() * card_bytes, MADV_DONTNEED);
      set_age(pages, Age::untouched);
    }
  }
}

Object* Space::object_before(const char* address) const {
  size_t card = card_of(address);
  const Age age = ages[card];
  uint64_t bits = starts[card] & ~uint64_t{0} >> (card_words - 1 - word_of(address) % card_words);
  while (bits == 0 && card > 0 && ages[card - 1] == age) bits = starts[--card];
  return bits == 0 ? nullptr : reinterpret_cast<Object*>(start_of(card) + (std::bit_width(bits) - 1) * word_size);
}

std::vector<Object*> Space::objects_at(std::vector<char*> addresses) {
  std::sort(addresses.begin(), addresses.end());
  std::vector<Object*> objects;
  for (char* address : addresses) {
    if (is_free(age_of(address)) || age_of(address) == Age::eden) continue;
    if (Object* object = object_before(address); object != nullptr && address < end_of(*object))
      objects.push_back(object);
  }
  for (const Extent& run : runs_) {
    auto* object = reinterpret_cast<Object*>(run.start);
    for (auto address = std::lower_bound(addresses.begin(), addresses.end(), run.start);
         address != addresses.end() && *address < run.end; ++address) {
      while (object->klass_address != 0 && end_of(*object) <= *address)
        object = reinterpret_cast<Object*>(end_of(*object));
      if (object->klass_address != 0) objects.push_back(object);
    }
  }
  runs_.clear();
  std::sort(objects.begin(), objects.end());
  objects.erase(std::unique(objects.begin(), objects.end()), objects.end());
  return objects;
}

}  // namespace mda::jit
