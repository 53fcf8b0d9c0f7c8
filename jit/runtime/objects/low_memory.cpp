// A bump allocator over one mapping, whose pages cost nothing until they are touched.
#include <mda/jit/runtime/objects/low_memory.h>
#include <sys/mman.h>

#include <system_error>

namespace mda::jit {

char* reserve_memory(size_t bytes, int extra_flags) {
  void* start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | extra_flags, -1, 0);
  if (start == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot reserve address space");
  return static_cast<char*>(start);
}

LowMemory::LowMemory(size_t capacity) : next_(reserve_memory(capacity, MAP_32BIT)), end_(next_ + capacity) {}

void* LowMemory::allocate(size_t bytes, size_t alignment) {
  const size_t padding = -reinterpret_cast<uintptr_t>(next_) & (alignment - 1);
  if (bytes + padding > static_cast<size_t>(end_ - next_))
    throw std::runtime_error("the program's classes and profiles fill the memory reserved for them");
  return std::exchange(next_, next_ + padding + bytes) + padding;
}

}  // namespace mda::jit
