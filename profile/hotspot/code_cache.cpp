// Finds blocks by each heap's segment map. Following their lengths instead would let one block that changed under the
// read lose all that come after it.
#include <mda/profile/hotspot/code_cache.h>
#include <mda/profile/support/parallel.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

constexpr uint32_t max_code_heaps = 16, max_blob_name = 80;
constexpr uint64_t max_code_heap_size = uint64_t{2} << 30;
constexpr size_t headers_at_once = 512;

BlobKind blob_kind(std::string_view name) {
  const auto has = [&](std::string_view part) { return name.find(part) != name.npos; };
  if (name == "nmethod" || name == "native nmethod") return BlobKind::nmethod;
  if (name == "vtable chunks") return BlobKind::dispatch_stubs;
  if (name == "InlineCacheBuffer") return BlobKind::cache_buffer;
  if (has("I2C/C2I adapters")) return BlobKind::adapter;
  if (has("UncommonTrapBlob")) return BlobKind::uncommon_trap;
  return has("resolve_") ? BlobKind::resolver : BlobKind::other;
}

}  // namespace

// Calls visit(index, bytes) with the start of each block: zeros if it cannot be read.
void CodeCache::for_each_header(std::span<const Address> starts, const auto& visit) const {
  const size_t size = layout_.block.size + layout_.nmethod_size;
  std::vector<uint8_t> bytes(size * std::min(starts.size(), headers_at_once));
  for (size_t first = 0; first < starts.size(); first += headers_at_once) {
    const std::span batch = starts.subspan(first, std::min(headers_at_once, starts.size() - first));
    reader_.memory().read_each(batch, size, bytes);
    for (size_t i = 0; i < batch.size(); ++i) visit(first + i, std::span{bytes}.subspan(i * size, size));
  }
}

CodeCache::CodeCache(const VmTables& tables, Reader& reader, const CodeLayout& layout)
    : tables_(tables), reader_(reader), layout_(layout) {
  reader.forget();
  for (const Address heap : heaps()) read_heap(heap);
}

std::vector<Address> CodeCache::heaps() const {
  if (const auto only = tables_.find_address("CodeCache::_heap")) return {reader_.word(*only)};  // JDK 8
  const Address array = reader_.word(tables_.address("CodeCache::_heaps"));
  const uint32_t count = reader_.u32(array);
  if (count > max_code_heaps) throw Fault("list of code heaps", array);
  const Address first = reader_.word(array + tables_.offset("GrowableArray<int>::_data"));
  std::vector<Address> heaps;
  for (uint64_t i = 0; i < count; ++i) heaps.push_back(reader_.word(first + i * reader_.word_size()));
  const auto low = [&](Address heap) { return reader_.word(heap + layout_.heap.memory + layout_.heap.low); };
  std::ranges::sort(heaps, {}, low);
  return heaps;
}

void CodeCache::read_heap(Address heap) {
  const auto& at = layout_.heap;
  const AddressRange committed{reader_.word(heap + at.memory + at.low), reader_.word(heap + at.memory + at.high)};
  const AddressRange reserved{committed.begin, reader_.word(heap + at.memory + at.high_boundary)};
  const uint32_t shift = reader_.u32(heap + at.log2_segment_size);
  if (reserved.end < reserved.begin || reserved.size() > max_code_heap_size || committed.size() > reserved.size() ||
      shift < 4 || shift > 12 || committed.begin < bounds_.end)
    throw Fault("code heap", heap);
  reserved_ += reserved.size();
  bounds_ = {std::min(bounds_.begin, reserved.begin), reserved.end};

  // A segment's byte is 0 where a block starts. A heap that is growing commits its map after its memory.
  const AddressRange map_range{reader_.word(heap + at.segment_map + at.low),
                               reader_.word(heap + at.segment_map + at.high)};
  std::vector<uint8_t> map(static_cast<size_t>(std::min(committed.size() >> shift, map_range.size())));
  reader_.copy(map_range.begin, map);
  std::vector<Address> starts;
  for (size_t segment = 0; segment < map.size(); ++segment)
    if (map[segment] == 0) starts.push_back(committed.begin + (uint64_t{segment} << shift));

  for_each_header(starts, [&](size_t i, std::span<uint8_t> bytes) {
    // A short block at the end of the heap is followed by nothing that can be read.
    if (const uint64_t room = committed.end - starts[i]; room < bytes.size())
      reader_.memory().read(starts[i], bytes.first(static_cast<size_t>(room)));
    try {
      add_block(bytes, starts[i], reserved.end - starts[i], shift);
    } catch (const Fault&) {
      ++unreadable_;
    }
  });
}

void CodeCache::add_block(std::span<const uint8_t> bytes, Address start, uint64_t room, uint32_t log2_segment_size) {
  const uint64_t segments = layout_.get(bytes, layout_.block.segments), used = layout_.get(bytes, layout_.block.used);
  if (segments == 0 || segments > room >> log2_segment_size || used > 1) throw Fault("block of code", start);
  if (used == 0) return;
  const uint64_t block_size = segments << log2_segment_size;
  bytes = bytes.subspan(layout_.block.size);
  const uint64_t size = layout_.get(bytes, layout_.blob.size);
  if (size + layout_.block.size > block_size || (!blobs_.empty() && start < blobs_.back().range.end))
    throw Fault("block of code", start);
  used_ += block_size;

  start += layout_.block.size;
  const Address name = layout_.get(bytes, layout_.blob.name);
  Blob blob{{start, start + size}, kind_named(name), name, std::nullopt};
  if (blob.kind == BlobKind::nmethod) {
    if (const NmethodHeader header = layout_.parse_nmethod(bytes, start); header.is_alive()) {
      blob.nmethod = static_cast<uint32_t>(nmethods_.size());
      nmethods_.push_back(header);
    }
  }
  blobs_.push_back(blob);
}

BlobKind CodeCache::kind_named(Address name) {
  if (const auto known = kinds_.find(name); known != kinds_.end()) return known->second;
  return kinds_[name] = blob_kind(reader_.c_string(name, max_blob_name));
}

const Blob* CodeCache::blob_at(Address address) const {
  const auto at = std::ranges::partition_point(blobs_, [&](const Blob& blob) { return blob.range.end <= address; });
  return at != blobs_.end() && at->range.contains(address) ? &*at : nullptr;
}

void CodeCache::mark_survivors(std::span<const NmethodHeader> headers, std::span<uint8_t> alive) const {
  std::vector<Address> starts;
  starts.reserve(headers.size());
  for (const NmethodHeader& header : headers) starts.push_back(header.start - layout_.block.size);
  for_each_header(starts, [&](size_t i, std::span<const uint8_t> bytes) {
    const NmethodHeader& then = headers[i];
    try {
      const NmethodHeader now = layout_.parse_nmethod(bytes.subspan(layout_.block.size), then.start);
      alive[i] = layout_.get(bytes, layout_.block.used) == 1 && now.is_alive() && now.id == then.id &&
                 now.method == then.method && now.level == then.level && now.osr_bci == then.osr_bci &&
                 now.code.end == then.code.end && now.pc_descs.end == then.pc_descs.end;
    } catch (const Fault&) {
      alive[i] = false;
    }
  });
}

std::vector<uint8_t> CodeCache::survivors() const {
  std::vector<uint8_t> alive(nmethods_.size(), 1);
  if (!reader_.memory().is_running()) return alive;
  const size_t half = alive.size() / 2;
  in_parallel(
      half >= headers_at_once, [&] { mark_survivors(std::span{nmethods_}.first(half), std::span{alive}.first(half)); },
      [&] { mark_survivors(std::span{nmethods_}.subspan(half), std::span{alive}.subspan(half)); });
  return alive;
}

}  // namespace mda::hotspot
