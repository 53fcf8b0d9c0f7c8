// A mark-and-sweep collector that never moves an object and allocates by bumping a pointer through the gaps between
// survivors. It reads objects precisely and the stack conservatively, so compiled code needs no stack maps.
#pragma once

#include <mda/jit/runtime/objects/klass.h>
#include <mda/jit/runtime/objects/vm_state.h>

#include <unordered_set>
#include <vector>

namespace mda::jit {

// One bit for each word of the heap.
class WordBitmap {
 public:
  explicit WordBitmap(size_t heap_words) : bits_(reinterpret_cast<uint64_t*>(reserve_memory(heap_words / 8 + 16))) {}

  bool test(size_t word) const { return (bits_[word / 64] >> word % 64 & 1) != 0; }
  void set(size_t word) { bits_[word / 64] |= uint64_t{1} << word % 64; }
  inline void set_range(size_t first, size_t count);
  void clear(size_t words);
  size_t next(size_t from, size_t end, bool value) const;  // `end` if there is none before it
  size_t previous_set(size_t from) const;                  // there must be one

 private:
  uint64_t* bits_;
};

class Collector {
 public:
  Collector(VmState& state, size_t max_bytes);

  // Zeroed memory, or null if a collection is due first. With `over_limit` only a lack of address space gives null.
  // The caller must write the object's header before the next call.
  void* allocate(size_t bytes, bool over_limit = false) {
    if (bytes > static_cast<size_t>(state_.allocation_end - state_.allocation_top))
      return allocate_slowly(bytes, over_limit);
    return std::exchange(state_.allocation_top, state_.allocation_top + bytes);
  }

  // `wanted` is the size of an allocation that is waiting.
  void collect(std::span<const uintptr_t> stack, std::vector<std::span<Object* const>> roots, size_t wanted);

  // Each holds the complement of an object's address, and is zeroed and forgotten when that object dies.
  std::unordered_set<uintptr_t*> weak_slots;

  bool allocates_singly = false;  // so that generated code asks for every object

  size_t collections() const { return collections_; }
  size_t used_bytes() const {
    return live_bytes_ + taken_bytes_ - static_cast<size_t>(state_.allocation_end - state_.allocation_top);
  }
  size_t planned_bytes() const { return live_bytes_ + std::max(budget_, taken_bytes_); }
  uint64_t allocated_bytes() const { return allocated_earlier_ + used_bytes() - live_bytes_; }

 private:
  struct Span {
    char *start, *end;
    size_t size() const { return static_cast<size_t>(end - start); }
  };

  void* allocate_slowly(size_t bytes, bool over_limit);
  Span take(size_t least, size_t most);
  void close_run();

  size_t word_of(const void* address) const {
    return static_cast<size_t>(static_cast<const char*>(address) - base_) / word_size;
  }
  bool holds(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(base_) <
           static_cast<size_t>(top_ - base_);
  }
  std::vector<Object*> objects_on(std::span<const uintptr_t> stack);
  void trace(std::span<const std::span<Object* const>> roots);
  void clear_weak_slots();
  void sweep();
  void plan(size_t wanted);

  VmState& state_;
  const size_t max_bytes_, reserved_bytes_;
  char* const base_;
  char* top_;                                  // nothing above it is in use
  char* untouched_;                            // nothing above it has been written
  WordBitmap starts_, occupied_;               // of the last collection's survivors
  Object** const unscanned_;                   // a stack with room for every object
  std::vector<Span> small_gaps_, large_gaps_;  // by falling address
  std::vector<Span> runs_;                     // allocated since then; each is objects back to back
  char* run_start_ = nullptr;                  // of the one that VmState::allocation_top is extending
  size_t live_bytes_ = 0, taken_bytes_ = 0, budget_ = 0, collections_ = 0;
  uint64_t allocated_earlier_ = 0;
};

}  // namespace mda::jit
