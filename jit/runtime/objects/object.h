// How Java objects and arrays lie in memory, and the one way to store a reference into them.
#pragma once

#include <mda/jit/runtime/objects/low_memory.h>
#include <mda/layout/cells.h>

#include <atomic>

namespace mda::jit {

struct Klass;
struct Object;

// An object's size is a multiple of the first, and an array's of the second.
inline constexpr size_t word_size = 8, array_granule = 16;

// A byte for each card of the heap, set where a reference has been stored since the last collection.
struct CardTable {
  static constexpr int shift = 9;
  uintptr_t heap_start = 0;
  size_t heap_bytes = 0;
  uint8_t* dirty = nullptr;  // below 4 GiB

  void mark(const void* slot) const {
    if (const uintptr_t offset = reinterpret_cast<uintptr_t>(slot) - heap_start; offset < heap_bytes)
      std::atomic_ref{dirty[offset >> shift]}.store(1, std::memory_order_relaxed);
  }
  void mark(const void* first, size_t bytes) const {
    const auto start = reinterpret_cast<uintptr_t>(first);
    for (uintptr_t card = start >> shift; card << shift < start + bytes; ++card)
      mark(from_address<void>(card << shift));
  }
};
inline CardTable card_table;

// A reference in a field or an element. Assigning to it tells the collector.
template <class T>
class Ref {
 public:
  Ref(const Ref&) = default;
  Ref& operator=(T* object) {
    object_ = object;
    card_table.mark(this);
    return *this;
  }
  Ref& operator=(const Ref& other) { return *this = other.object_; }  // NOLINT(bugprone-unhandled-self-assignment)
  operator T*() const { return object_; }
  T* operator->() const { return object_; }

 private:
  T* object_;
};

template <class T>
using Stored = std::conditional_t<std::is_pointer_v<T> && std::is_convertible_v<T, const Object*>,
                                  Ref<std::remove_pointer_t<T>>, T>;

// Fields follow from offset 4, naturally aligned, and references are 8 bytes wide. An object moves only while no stack
// points at or into it, so C++ may hold one in a local, but not in a container or a global unless it is pinned.
struct Object {
  uint32_t klass_address;

  Klass& klass() const { return *from_address<Klass>(klass_address); }
  template <class T>
  Stored<T>& at(size_t offset) {
    return *reinterpret_cast<Stored<T>*>(reinterpret_cast<char*>(this) + offset);
  }
};

// No page is ever mapped below this, so an access to a field of null faults.
inline constexpr uint32_t null_page_bytes = 4096;

inline constexpr uint32_t first_field_offset = 4;
inline constexpr uint32_t array_length_offset = 4;
inline constexpr uint32_t array_data_offset = 8;

struct Array : Object {
  int32_t length;

  template <class T>
  Stored<T>* data() {
    return &at<T>(array_data_offset);
  }
  template <class T>
  std::span<Stored<T>> elements() {
    return {data<T>(), static_cast<size_t>(length)};
  }
};

}  // namespace mda::jit
