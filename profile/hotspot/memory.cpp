// Cached reads of a JVM's memory.
#include <fmt/core.h>
#include <mda/profile/hotspot/memory.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

// A fuzzer makes caches for each input, and large ones would take most of its time. Small ones also evict more.
#ifdef MDA_FUZZ
constexpr size_t most_blocks = 8;
#else
constexpr size_t most_blocks = SIZE_MAX;
#endif

}  // namespace

Fault::Fault(std::string_view expected, Address at)
    : BadInput(fmt::format("no {} at {:#x}", expected, at)), address(at) {}

void Memory::read_each(std::span<const Address> addresses, size_t size, std::span<uint8_t> out) const {
  for (size_t i = 0; i < addresses.size(); ++i)
    if (const std::span part = out.subspan(i * size, size); !read(addresses[i], part)) std::ranges::fill(part, 0);
}

BlockCache::BlockCache(const Memory& memory)
    : memory_(memory),
      bytes_(std::make_unique_for_overwrite<uint8_t[]>(std::min(block_count, most_blocks) * block_size)) {}

void BlockCache::copy(Address address, std::span<uint8_t> out) {
  while (!out.empty()) {
    const auto part = rest_of_block(address);
    const size_t size = std::min(part.size(), out.size());
    std::copy_n(part.data(), size, out.data());
    out = out.subspan(size);
    address += size;
  }
}

uint8_t BlockCache::fetch(Address address) {
  const auto oldest = std::min_element(blocks_.begin(), blocks_.begin() + std::min(block_count, most_blocks),
                                       [](const Block& a, const Block& b) { return a.last_use < b.last_use; });
  const auto slot = static_cast<uint8_t>(oldest - blocks_.begin());
  *oldest = {};
  for (const size_t size : {block_size, page_size}) {
    const Address start = address - address % size;
    if (!memory_.read(start, {&bytes_[slot * block_size], size})) continue;
    *oldest = {start, size};
    return slot;
  }
  throw Fault("memory", address);
}

Reader::Reader(const Memory& memory, uint8_t word_size, std::endian order)
    : memory_(memory), word_size_(word_size), order_(order), cache_(memory), symbols_(memory) {}

uint64_t Reader::sized(Address address, uint64_t size) {
  switch (size) {
    case 1: return u8(address);
    case 2: return u16(address);
    case 4: return u32(address);
    default: return u64(address);
  }
}

std::string Reader::c_string(Address address, size_t limit) {
  std::string text;
  while (text.size() < limit) {
    auto part = cache_.rest_of_block(address + text.size());
    part = part.first(std::min(part.size(), limit - text.size()));
    const auto end = std::find(part.begin(), part.end(), 0);
    text.append(part.begin(), end);
    if (end != part.end()) break;
  }
  return text;
}

void Reader::append_counted(Address length, Address bytes, std::string& text) {
  uint8_t stored[sizeof(uint16_t)];
  symbols_.copy(length, stored);
  const size_t start = text.size(), size = load_ordered<uint16_t>(stored, order_);
  text.resize(start + size);
  symbols_.copy(bytes, {reinterpret_cast<uint8_t*>(text.data()) + start, size});
}

void Reader::forget() {
  cache_.forget();
  symbols_.forget();
}

}  // namespace mda::hotspot
