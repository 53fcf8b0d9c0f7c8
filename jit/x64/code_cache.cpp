// Executable memory.
#include <mda/jit/x64/code_cache.h>
#include <mda/layout/error.h>

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace mda::jit::x64 {

namespace {

constexpr size_t code_page_bytes = 4096;
constexpr int read_and_execute = PROT_READ | PROT_EXEC;

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot make memory for compiled code");
}

}  // namespace

CodeCache::CodeCache(bool anonymous) : fd_(anonymous ? -1 : memfd_create("mda-code", MFD_CLOEXEC)) {
  require(anonymous || fd_ >= 0);
  void* base = mmap(nullptr, most_bytes, read_and_execute,
                    MAP_32BIT | (anonymous ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED), fd_, 0);
  require(base != MAP_FAILED);
  base_ = static_cast<uint8_t*>(base);
}

CodeCache::~CodeCache() {
  munmap(base_, most_bytes);
  if (fd_ >= 0) close(fd_);
}

void CodeCache::write(std::span<const uint8_t> code) {
  if (fd_ >= 0)
    return require(pwrite(fd_, code.data(), code.size(), static_cast<off_t>(used_)) ==
                   static_cast<ssize_t>(code.size()));
  const size_t lead = used_ % code_page_bytes;
  require(mprotect(base_ + used_ - lead, lead + code.size(), PROT_READ | PROT_WRITE) == 0);
  std::copy(code.begin(), code.end(), base_ + used_);
  require(mprotect(base_ + used_ - lead, lead + code.size(), read_and_execute) == 0);
}

const uint8_t* CodeCache::install(std::span<const uint8_t> code) {
  if (code.size() + code_alignment > most_bytes - used_) throw Unsupported("more than 256 MiB of compiled code");
  write(code);
  const uint8_t* start = next();
  used_ += (code.size() + code_alignment - 1) & ~(code_alignment - 1);
  return start;
}

}  // namespace mda::jit::x64
