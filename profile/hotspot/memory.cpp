// Cached reads of a JVM's memory.
#include <fmt/core.h>
#include <mda/profile/hotspot/memory.h>

#include <algorithm>

namespace mda::hotspot {

Fault::Fault(std::string_view expected, Address at)
    : BadInput(fmt::format("no {} at {:#x}", expected, at)), address(at) {}

void Memory::read_each(std::span<const Address> addresses, size_t size, std::span<uint8_t> out) const {
  for (size_t i = 0; i < addresses.size(); ++i)
    if (const std::span part = out.subspan(i * size, size); !read(addresses[i], part)) std::ranges::fill(part, 0);
}

Reader::Reader(const Memory& memory, uint8_t word_size, std::endian order)
    : memory_(memory),
      word_size_(word_size),
      order_(order),
      bytes_(std::make_unique_for_overwrite<uint8_t[]>(block_count * block_size)) {}

uint64_t Reader::sized(Address address, uint64_t size) {
  switch (size) {
    case 1: return u8(address);
    case 2: return u16(address);
    case 4: return u32(address);
    default: return u64(address);
  }
}

void Reader::copy(Address address, std::span<uint8_t> out) {
  while (!out.empty()) {
    const auto part = rest_of_block(address);
    const size_t size = std::min(part.size(), out.size());
    std::copy_n(part.data(), size, out.data());
    out = out.subspan(size);
    address += size;
  }
}

std::string Reader::c_string(Address address, size_t limit) {
  std::string text;
  while (text.size() < limit) {
    auto part = rest_of_block(address + text.size());
    part = part.first(std::min(part.size(), limit - text.size()));
    const auto end = std::find(part.begin(), part.end(), 0);
    text.append(part.begin(), end);
    if (end != part.end()) break;
  }
  return text;
}

void Reader::append(Address address, size_t size, std::string& text) {
  while (size != 0) {
    const auto part = rest_of_block(address);
    const size_t length = std::min(part.size(), size);
    text.append(reinterpret_cast<const char*>(part.data()), length);
    size -= length;
    address += length;
  }
}

void Reader::forget() { blocks_.fill({}); }

uint8_t Reader::fetch(Address address) {
  const auto oldest = std::min_element(blocks_.begin(), blocks_.end(),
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

}  // namespace mda::hotspot
