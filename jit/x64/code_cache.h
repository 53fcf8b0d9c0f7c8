// Executable memory. It is never writable: code gets there through a second address, which is never executable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>

namespace mda::jit::x64 {

class CodeCache {
 public:
  static constexpr size_t code_alignment = 64;

  CodeCache(size_t capacity, bool for_perf);
  ~CodeCache();
  CodeCache(const CodeCache&) = delete;
  CodeCache& operator=(const CodeCache&) = delete;

  // Room below 2 GiB, or null if there is none.
  const uint8_t* allocate(size_t bytes);
  void write(const uint8_t* start, std::span<const uint8_t> code);
  void release(const uint8_t* start, size_t bytes);

  size_t offset_of(uintptr_t address) const { return address - reinterpret_cast<uintptr_t>(base_); }
  bool contains(uintptr_t address) const { return offset_of(address) < capacity_; }
  size_t capacity() const { return capacity_; }
  size_t used() const { return used_; }

 private:
  void populate_until(size_t end);
  void add_gap(size_t offset, size_t bytes);
  void remove_gap(size_t offset, size_t bytes);

  const size_t capacity_;
  const bool for_perf_;
  uint8_t *base_, *writable_;
  size_t top_ = 0, used_ = 0, populated_ = 0;
  std::map<size_t, size_t> gaps_;                     // offset and size, below `top_`
  std::set<std::pair<size_t, size_t>> gaps_by_size_;  // the same, the other way round
};

}  // namespace mda::jit::x64
