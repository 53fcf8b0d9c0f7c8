// Memory below 2 GiB, so that generated code can name what lives there with a 32-bit immediate.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace mda::jit {

// Maps zeroed pages, for good, without committing them.
char* reserve_memory(size_t bytes, int extra_flags = 0, void* at = nullptr);

// Zeroed, and not scanned by the collector. Only what a Lease took is ever given back.
class LowMemory {
 public:
  explicit LowMemory(size_t capacity);
  void* allocate(size_t bytes, size_t alignment = 8);
  char* start() const { return start_; }
  std::span<char> unused() const { return {next_, end_}; }  // before other threads use it
  std::span<char> used();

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

  template <class Items>
  auto copy(const Items& items) {
    const auto copied = make_array<typename Items::value_type>(items.size());
    std::copy(items.begin(), items.end(), copied.begin());
    return copied;
  }

  // Memory that lasts as long as one piece of compiled code.
  class Lease {
   public:
    explicit Lease(LowMemory& memory) : memory_(memory) {}
    Lease(Lease&&) = default;
    ~Lease();

    template <class T>
    std::span<T> make_array(size_t count) {
      static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignof(void*));
      return {static_cast<T*>(take(count * sizeof(T))), count};
    }
    template <class T>
    T* make() {
      return make_array<T>(1).data();
    }

    // Visits all that it has handed out.
    template <class Visit>
    void for_each(Visit&& visit) const {
      for (const auto& [address, log2] : taken_)
        visit(std::span{reinterpret_cast<uint64_t*>(uintptr_t{address}), (size_t{1} << log2) / sizeof(uint64_t)});
    }

   private:
    void* take(size_t bytes);

    LowMemory& memory_;
    std::vector<std::pair<uint32_t, uint32_t>> taken_;  // address, and log2 of the size
  };

 private:
  void* bump(size_t bytes, size_t alignment);

  std::mutex mutex_;
  char* const start_;
  char* next_;
  char* const end_;
  std::array<void*, 32> returned_{};  // by log2 of the size; each holds the next
};

inline uint32_t low_address(const void* pointer) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer)); }

template <class T>
T* from_address(uint64_t address) {
  return reinterpret_cast<T*>(address);
}

}  // namespace mda::jit
