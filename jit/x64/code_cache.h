// Executable memory. It is never mapped writable: code gets there through a file descriptor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace mda::jit::x64 {

class CodeCache {
 public:
  static constexpr size_t most_bytes = size_t{256} << 20;
  static constexpr size_t code_alignment = 32;

  // perf looks names up only for anonymous memory. That is made writable, and not executable, for each copy instead.
  explicit CodeCache(bool anonymous);
  ~CodeCache();
  CodeCache(const CodeCache&) = delete;
  CodeCache& operator=(const CodeCache&) = delete;

  // Where the next install() will put its code. It is below 2 GiB.
  const uint8_t* next() const { return base_ + used_; }
  const uint8_t* install(std::span<const uint8_t> code);
  bool contains(uintptr_t address) const { return address - reinterpret_cast<uintptr_t>(base_) < used_; }

 private:
  void write(std::span<const uint8_t> code);

  int fd_;  // -1 for anonymous memory
  uint8_t* base_;
  size_t used_ = 0;
};

}  // namespace mda::jit::x64
