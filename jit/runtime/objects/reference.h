// How a field, static or not, or an element holds a reference. Registers, frames and C++ locals hold its address.
#pragma once

#include <mda/jit/runtime/objects/low_memory.h>

#include <atomic>
#include <concepts>

namespace mda::jit {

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

// It follows from where the heap lies, and is set before any class is loaded.
struct ReferenceFormat {
  uint16_t size_log2 = 3;
  uint16_t shift = 0;  // drops an address's low zeros, if only then it fits

  bool is_narrow() const { return size_log2 == 2; }
  size_t size() const { return size_t{1} << size_log2; }
  uint64_t encode(uint64_t address) const { return address >> shift; }
  uint64_t decode(uint64_t bits) const { return bits << shift; }
};
inline ReferenceFormat reference_format;

// The memory of one reference, whose size is not this type's. Assigning to it tells the collector.
template <class T>
class Ref {
 public:
  static Ref& at(const void* address) { return *static_cast<Ref*>(const_cast<void*>(address)); }
  Ref(const Ref&) = delete;

  Ref& operator=(T* object) {
    set_without_card(object);
    card_table.mark(this);
    return *this;
  }
  Ref& operator=(const Ref& other) { return *this = other.get(); }  // NOLINT(bugprone-unhandled-self-assignment)
  void set_without_card(T* object) {
    const auto address = reinterpret_cast<uintptr_t>(object);
    if (reference_format.is_narrow())
      *reinterpret_cast<Narrow*>(this) = static_cast<uint32_t>(reference_format.encode(address));
    else
      *reinterpret_cast<Wide*>(this) = address;
  }

  T* get() const {
    return from_address<T>(reference_format.is_narrow()
                               ? reference_format.decode(*reinterpret_cast<const Narrow*>(this))
                               : *reinterpret_cast<const Wide*>(this));
  }
  operator T*() const { return get(); }
  T* operator->() const { return get(); }

 private:
  using Narrow [[gnu::may_alias]] = uint32_t;
  using Wide [[gnu::may_alias]] = uint64_t;
};

// References side by side.
template <class T>
class Refs {
 public:
  struct Iterator {
    char* next;

    Ref<T>& operator*() const { return Ref<T>::at(next); }
    Iterator& operator++() { return next += reference_format.size(), *this; }
    bool operator==(const Iterator&) const = default;
  };

  Refs(void* first, size_t count) : first_(static_cast<char*>(first)), count_(count) {}

  size_t size() const { return count_; }
  bool empty() const { return count_ == 0; }
  Iterator begin() const { return {first_}; }
  Iterator end() const { return {address_of(count_)}; }
  Ref<T>& operator[](std::integral auto index) const { return Ref<T>::at(address_of(static_cast<size_t>(index))); }
  Refs first(size_t count) const { return {first_, count}; }
  Refs after(size_t count) const { return {address_of(count), count_ - count}; }
  Refs within(char* start, char* end) const {
    start = std::clamp(start, first_, address_of(count_));
    return {start,
            static_cast<size_t>(std::clamp(end, start, address_of(count_)) - start) >> reference_format.size_log2};
  }

 private:
  char* address_of(size_t index) const { return first_ + (index << reference_format.size_log2); }

  char* first_;
  size_t count_;
};

}  // namespace mda::jit
