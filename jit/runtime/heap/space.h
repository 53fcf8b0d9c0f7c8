// The heap's memory: one range of addresses, handed out in cards, each of which belongs to a generation or is free.
#pragma once

#include <mda/jit/runtime/objects/klass.h>

#include <vector>

namespace mda::jit {

inline constexpr size_t card_bytes = size_t{1} << CardTable::shift;
inline constexpr size_t card_words = card_bytes / word_size;  // so that a word of a bitmap covers a card

enum class Age : uint8_t {
  untouched,  // free, zero, and not resident
  stale,      // free
  eden,
  survivor,
  next_survivor,  // only during a collection
  old,
};
constexpr bool is_young(Age age) { return age == Age::eden || age == Age::survivor; }

struct Extent {
  char *start = nullptr, *end = nullptr;
  size_t size() const { return static_cast<size_t>(end - start); }
};

class Space {
 public:
  // What is in use and what is stale stay within `capacity` together.
  explicit Space(size_t capacity);

  bool holds(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(base) < top_ * card_bytes;
  }
  size_t word_of(const void* address) const {
    return static_cast<size_t>(static_cast<const char*>(address) - base) / word_size;
  }
  size_t card_of(const void* address) const { return word_of(address) / card_words; }
  char* start_of(size_t card) const { return base + card * card_bytes; }
  Age age_of(const void* address) const { return ages[card_of(address)]; }
  size_t end_of_run(size_t card, size_t limit) const;  // of cards of its age
  size_t top() const { return top_; }                  // no card from here on has been used
  size_t bytes(Age age) const { return cards_[static_cast<size_t>(age)] * card_bytes; }
  size_t used_bytes() const { return top_ * card_bytes - bytes(Age::untouched) - bytes(Age::stale); }

  // Whole cards, as low as can be had. Empty if the addresses are used up. `is_zero` says whether they all were.
  Extent take(size_t least, size_t most, Age age, bool* is_zero = nullptr);
  // Of the cards that the extent touches.
  void set_age(Extent extent, Age age);
  void change_all(Age from, Age to);
  // After a collection, for take().
  void find_free_ranges();
  // Returns stale memory to the system, from the top down, until at most `kept` bytes of it are left.
  void release(size_t kept);

  // After a collection: if the heap is growing, has another core fault in the pages that it will need next.
  void prepare_growth();

  // Notes an extent of eden, in which objects lie back to back and zeros follow them.
  void add_run(Extent run) { runs_.push_back(run); }
  void note_start(const Object* object) { starts[card_of(object)] |= uint64_t{1} << word_of(object) % card_words; }
  // The last object outside eden that starts at or before the address, and may reach it; or null.
  Object* object_before(const char* address) const;
  // The objects that these words point at or into, each once. Forgets the runs.
  std::vector<Object*> objects_at(std::vector<char*> addresses);

  const size_t capacity, reserved_cards;
  char* const base;
  Age* const ages;
  uint64_t* const starts;  // a bit for each word where an object outside eden starts

 private:
  struct Range {
    size_t first, end;
    size_t size() const { return end - first; }
  };
  void set_age(Range range, Age age);

  size_t top_ = 0, last_top_ = 0;
  size_t prepared_ = 0;                                   // cards from `top_` to here may be resident
  size_t cards_[static_cast<size_t>(Age::old) + 1] = {};  // below `top_`, by age
  std::vector<Range> free_;                               // rising
  size_t first_for_eden_ = 0, first_for_survivors_ = 0;
  std::vector<Extent> runs_;
};

}  // namespace mda::jit
