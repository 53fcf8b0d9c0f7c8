// Executable memory.
#include <mda/jit/x64/code_cache.h>
#include <mda/layout/error.h>

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace mda::jit::x64 {

CodeCache::CodeCache() : fd_(memfd_create("mda-code", MFD_CLOEXEC)) {
  void* base = fd_ < 0 ? MAP_FAILED : mmap(nullptr, kCapacity, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_32BIT, fd_, 0);
  if (base == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map the code cache");
  base_ = static_cast<uint8_t*>(base);
}

CodeCache::~CodeCache() {
  munmap(base_, kCapacity);
  close(fd_);
}

const uint8_t* CodeCache::install(std::span<const uint8_t> code) {
  if (code.size() + kAlignment > kCapacity - used_) throw Unsupported("more than 256 MiB of compiled code");
  if (pwrite(fd_, code.data(), code.size(), static_cast<off_t>(used_)) != static_cast<ssize_t>(code.size()))
    throw std::system_error(errno, std::generic_category(), "cannot write to the code cache");
  const uint8_t* start = next();
  used_ += (code.size() + kAlignment - 1) & ~(kAlignment - 1);
  return start;
}

}  // namespace mda::jit::x64
