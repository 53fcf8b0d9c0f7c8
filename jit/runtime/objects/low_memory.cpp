// A bump allocator over one mapping, whose pages cost nothing until they are touched.
#include <fmt/core.h>
#include <mda/jit/runtime/objects/low_memory.h>
#include <mda/layout/error.h>
#include <mda/profile/support/files.h>
#include <sys/mman.h>

#include <bit>
#include <cstring>

#ifdef __SANITIZE_ADDRESS__
// LeakSanitizer does not look into this memory, so it would take all that a class owns for lost.
extern "C" int __lsan_is_turned_off() { return 1; }
#endif

namespace mda::jit {

char* reserve_memory(size_t bytes, int extra_flags, void* at) {
  void* start =
      mmap(at, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | extra_flags, -1, 0);
  if (start == MAP_FAILED) throw_io_error("reserve", "address space");
  return static_cast<char*>(start);
}

LowMemory::LowMemory(size_t capacity)
    : start_(reserve_memory(capacity, MAP_32BIT)), next_(start_), end_(next_ + capacity) {}

std::span<char> LowMemory::used() {
  const std::lock_guard lock{mutex_};
  return {start_, next_};
}

void* LowMemory::allocate(size_t bytes, size_t alignment) {
  const std::lock_guard lock{mutex_};
  return bump(bytes, alignment);
}

void* LowMemory::bump(size_t bytes, size_t alignment) {
  const size_t padding = -reinterpret_cast<uintptr_t>(next_) & (alignment - 1);
  if (bytes + padding > static_cast<size_t>(end_ - next_))
    throw Unsupported(fmt::format(
        "the program's classes and profiles fill the {} MiB reserved for them, which unloading does not free",
        (end_ - start_) >> 20));
  return std::exchange(next_, next_ + padding + bytes) + padding;
}

void* LowMemory::Lease::take(size_t bytes) {
  constexpr size_t usual_pieces = 7;
  const auto log2 = static_cast<uint32_t>(std::bit_width(std::max(bytes, sizeof(void*)) - 1));
  const std::lock_guard lock{memory_.mutex_};
  void*& returned = memory_.returned_.at(log2);
  void* start = returned != nullptr ? std::memset(std::exchange(returned, *static_cast<void**>(returned)), 0, bytes)
                                    : memory_.bump(size_t{1} << log2, alignof(void*));
  if (taken_.empty()) taken_.reserve(usual_pieces);
  taken_.emplace_back(low_address(start), log2);
  return start;
}

LowMemory::Lease::~Lease() {
  if (taken_.empty()) return;
  const std::lock_guard lock{memory_.mutex_};
  for (const auto& [address, log2] : taken_)
    *from_address<void*>(address) = std::exchange(memory_.returned_[log2], from_address<void>(address));
}

}  // namespace mda::jit
