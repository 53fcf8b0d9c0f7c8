// Memory below 2 GiB, so that generated code can name what lives there with a 32-bit immediate.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

namespace mda::jit {

// Maps zeroed pages, for good, without committing them.
char* reserve_memory(size_t bytes, int extra_flags = 0);

// Zeroed, never freed, and not scanned by the collector.
class LowMemory {
 public:
  explicit LowMemory(size_t capacity);
  void* allocate(size_t bytes, size_t alignment = 8);

  template <class T, class... Args>
  T* make(Args&&... args) {
    return new (allocate(sizeof(T), alignof(T))) T(std::forward<Args>(args)...);
  }
  template <class T>
  std::span<T> make_array(size_t count) {
    T* first = static_cast<T*>(allocate(count * sizeof(T), alignof(T)));  // NOLINT(bugprone-sizeof-expression)
    std::uninitialized_default_construct_n(first, count);
    return {first, count};
  }

 private:
  char* next_;
  char* end_;
};

inline uint32_t low_address(const void* pointer) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer)); }

template <class T>
T* from_address(uint64_t address) {
  return reinterpret_cast<T*>(address);
}

}  // namespace mda::jit
