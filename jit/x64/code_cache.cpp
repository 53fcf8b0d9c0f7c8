// Executable memory, handed out by best fit.
#include <mda/jit/runtime/objects/pages.h>
#include <mda/jit/x64/code_cache.h>
#include <mda/layout/cells.h>
#include <mda/layout/error.h>
#include <mda/profile/support/files.h>

#include <sys/mman.h>

#include <cerrno>
#include <cstring>
#include <utility>
#include <vector>

namespace mda::jit::x64 {
namespace {

constexpr size_t populated_at_once = 64 << 10, populated_ahead = 256 << 10;
constexpr uint8_t breakpoint = 0xcc;

void require(bool succeeded) {
  if (!succeeded) throw_io_error("make", "memory for compiled code");
}

size_t aligned(size_t bytes) { return round_up(bytes, CodeCache::code_alignment); }

}  // namespace

CodeCache::CodeCache(size_t capacity, bool for_perf) : capacity_(capacity), for_perf_(for_perf) {
  void* base =
      mmap(nullptr, capacity, PROT_READ | PROT_EXEC, MAP_32BIT | MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(base != MAP_FAILED);
  base_ = static_cast<uint8_t*>(base);
  void* again = mremap(base, 0, capacity, MREMAP_MAYMOVE);
  require(again != MAP_FAILED && mprotect(again, capacity, PROT_READ | PROT_WRITE) == 0);
  writable_ = static_cast<uint8_t*>(again);
}

CodeCache::~CodeCache() {
  munmap(base_, capacity_);
  munmap(writable_, capacity_);
}

const uint8_t* CodeCache::allocate(size_t bytes) {
  bytes = aligned(bytes);
  const auto gap = gaps_by_size_.lower_bound({bytes, 0});
  // perf has one name for each address, so there a gap is the last resort.
  const bool at_top = bytes <= capacity_ - top_ && (gap == gaps_by_size_.end() || for_perf_);
  if (!at_top && gap == gaps_by_size_.end()) return nullptr;
  used_ += bytes;
  if (at_top) return base_ + std::exchange(top_, top_ + bytes);
  const auto [size, offset] = *gap;
  remove_gap(offset, size);
  if (size > bytes) add_gap(offset + bytes, size - bytes);
  return base_ + offset;
}

// One call costs less than a fault for each page. Once the run is no short one, another core makes it ahead of time.
void CodeCache::populate_until(size_t end) {
  const auto next = [&](uint8_t* mapping, size_t bytes) {
    return std::span{reinterpret_cast<char*>(mapping + populated_), std::min(bytes, capacity_ - populated_)};
  };
  for (; populated_ < end; populated_ += populated_at_once)
    madvise(writable_ + populated_, next(writable_, populated_at_once).size(), MADV_POPULATE_WRITE);
  if (end < populated_ahead || populated_ >= std::min(capacity_, end + populated_ahead / 2)) return;
  populate_soon({next(writable_, populated_ahead), next(base_, populated_ahead)}, Touch::read);
  populated_ += populated_ahead;
}

void CodeCache::write(const uint8_t* start, std::span<const uint8_t> code) {
  const auto offset = static_cast<size_t>(start - base_);
  populate_until(offset + code.size());
  std::copy(code.begin(), code.end(), writable_ + offset);
}

void CodeCache::release(const uint8_t* start, size_t bytes) {
  // Should anything still lead there, it stops at once.
  write(start, std::vector<uint8_t>(bytes, breakpoint));
  size_t first = static_cast<size_t>(start - base_), end = first + aligned(bytes);
  used_ -= end - first;
  if (const auto after = gaps_.find(end); after != gaps_.end()) {
    end += after->second;
    remove_gap(after->first, after->second);
  }
  if (auto before = gaps_.lower_bound(first);
      before != gaps_.begin() && (--before, before->first + before->second == first)) {
    first = before->first;
    remove_gap(first, before->second);
  }
  if (end == top_ && !for_perf_)
    top_ = first;
  else
    add_gap(first, end - first);
}

void CodeCache::add_gap(size_t offset, size_t bytes) {
  gaps_.emplace(offset, bytes);
  gaps_by_size_.emplace(bytes, offset);
}

void CodeCache::remove_gap(size_t offset, size_t bytes) {
  gaps_.erase(offset);
  gaps_by_size_.erase({bytes, offset});
}

}  // namespace mda::jit::x64
