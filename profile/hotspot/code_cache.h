// A list of what is in a VM's code cache, made from the headers alone.
#pragma once

#include <mda/profile/hotspot/code_layout.h>

#include <vector>

namespace mda::hotspot {

enum class BlobKind : uint8_t { nmethod, dispatch_stubs, adapter, resolver, uncommon_trap, cache_buffer, other };

struct Blob {
  AddressRange range;
  BlobKind kind;
  Address name;                     // of a C string
  std::optional<uint32_t> nmethod;  // in CodeCache::nmethods(), if it is one and is alive
};

class CodeCache {
 public:
  // Throws UnknownLayout, or Fault if the heaps themselves cannot be read.
  CodeCache(const VmTables& tables, Reader& reader, const CodeLayout& layout);

  const std::vector<NmethodHeader>& nmethods() const { return nmethods_; }  // by rising address
  const Blob* blob_at(Address address) const;
  AddressRange bounds() const { return bounds_; }
  uint64_t used() const { return used_; }
  uint64_t reserved() const { return reserved_; }
  uint64_t unreadable_blocks() const { return unreadable_; }

  // For each nmethod, whether it is still there. What was read of one that is not may have been overwritten.
  std::vector<uint8_t> survivors() const;

 private:
  std::vector<Address> heaps() const;
  void read_heap(Address heap);
  void add_block(std::span<const uint8_t> bytes, Address start, uint64_t room, uint32_t log2_segment_size);
  BlobKind kind_named(Address name);
  void mark_survivors(std::span<const NmethodHeader> headers, std::span<uint8_t> alive) const;
  void for_each_header(std::span<const Address> starts, const auto& visit) const;

  const VmTables& tables_;
  Reader& reader_;
  const CodeLayout& layout_;
  std::vector<Blob> blobs_;
  std::vector<NmethodHeader> nmethods_;
  std::unordered_map<Address, BlobKind> kinds_;  // by name
  AddressRange bounds_{UINT64_MAX, 0};
  uint64_t used_ = 0, reserved_ = 0, unreadable_ = 0;
};

}  // namespace mda::hotspot
