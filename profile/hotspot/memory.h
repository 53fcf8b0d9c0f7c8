// The memory of a JVM, whether it is a process or a core, and cached reads of values from it.
#pragma once

#include <mda/layout/cells.h>
#include <mda/layout/error.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace mda::hotspot {

using Address = uint64_t;

// An address that cannot be read, or that does not hold what a pointer to it promised.
struct Fault : BadInput {
  Fault(std::string_view expected, Address at);
  Address address;
};

struct FilePlace {
  std::string path;  // as we can open it
  uint64_t offset;
};

class Memory {
 public:
  virtual ~Memory() = default;
  // False unless every byte is there: missing memory is never passed off as zeros.
  virtual bool read(Address address, std::span<uint8_t> out) const = 0;
  // `size` bytes from each address, one after another, in far less time. Here, what is missing does read as zeros.
  virtual void read_each(std::span<const Address> addresses, size_t size, std::span<uint8_t> out) const;
  virtual bool is_running() const { return false; }  // it may change between reads, and two threads may read it
  // Where the byte was mapped from, if that file is still to be had.
  virtual std::optional<FilePlace> file_at(Address) const { return std::nullopt; }
};

// HotSpot allocates a class's metadata together, so one block serves many reads. The size is fixed, whatever the
// target's.
class BlockCache {
 public:
  explicit BlockCache(const Memory& memory);

  // These throw Fault.
  std::span<const uint8_t> rest_of_block(Address address) {
    uint8_t& slot = index_[address / block_size % index_size];
    if (address - blocks_[slot].start >= blocks_[slot].size) [[unlikely]]
      slot = fetch(address);
    Block& block = blocks_[slot];
    block.last_use = ++clock_;
    const auto offset = static_cast<size_t>(address - block.start);
    return {&bytes_[slot * block_size + offset], block.size - offset};
  }
  void copy(Address address, std::span<uint8_t> out);
  void forget() { blocks_.fill({}); }

 private:
  // Reading four pages costs half as much again as reading one.
  static constexpr size_t page_size = 4096, block_size = 4 * page_size, block_count = 256, index_size = 16384;
  struct Block {
    Address start = 0;
    size_t size = 0;  // one page if a mapping starts or ends within the block
    uint64_t last_use = 0;
  };

  uint8_t fetch(Address address);  // over the block that was used longest ago

  const Memory& memory_;
  std::array<Block, block_count> blocks_{};
  std::array<uint8_t, index_size> index_{};  // where each block was last put
  uint64_t clock_ = 0;
  std::unique_ptr<uint8_t[]> bytes_;
};

// Reads in the target's word size and byte order, and throws Fault.
class Reader {
 public:
  Reader(const Memory& memory, uint8_t word_size, std::endian order);
  // For another thread.
  Reader another() const { return {memory_, word_size_, order_}; }

  const Memory& memory() const { return memory_; }
  uint8_t word_size() const { return word_size_; }
  std::endian order() const { return order_; }

  uint8_t u8(Address address) { return value<uint8_t>(address); }
  uint16_t u16(Address address) { return value<uint16_t>(address); }
  uint32_t u32(Address address) { return value<uint32_t>(address); }
  int32_t s32(Address address) { return static_cast<int32_t>(u32(address)); }
  uint64_t u64(Address address) { return value<uint64_t>(address); }
  uint64_t word(Address address) { return word_size_ == 8 ? u64(address) : u32(address); }
  uint64_t sized(Address address, uint64_t size);  // 1, 2, 4 or 8 bytes
  void copy(Address address, std::span<uint8_t> out) { cache_.copy(address, out); }
  std::string c_string(Address address, size_t limit = 1024);  // cut at the limit
  // A Symbol's bytes. Symbols are scattered and wanted again and again, so they have a cache that no walk sweeps
  // through.
  void append_counted(Address length, Address bytes, std::string& text);

  // Drops the cache, so that later reads see a running target as it is now.
  void forget();

 private:
  template <typename T>
  T value(Address address) {
    if (const auto rest = cache_.rest_of_block(address); rest.size() >= sizeof(T)) [[likely]]
      return load_ordered<T>(rest.data(), order_);
    uint8_t bytes[sizeof(T)];
    copy(address, bytes);
    return load_ordered<T>(bytes, order_);
  }
  const Memory& memory_;
  uint8_t word_size_;
  std::endian order_;
  BlockCache cache_, symbols_;
};

}  // namespace mda::hotspot
