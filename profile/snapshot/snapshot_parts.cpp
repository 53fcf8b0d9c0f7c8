// A FlatBuffer's offsets are relative, so parts that are built apart can be joined. First comes the head, then the list
// of methods, and then a part for each few hundred of them. Descriptions that were packed
// earlier lie right behind the part that points at them.
#include <mda/profile/snapshot/snapshot_parts.h>
#include <mda/profile/snapshot/unpacker.h>
#include <mda/profile/support/parallel.h>
#include <snapshot_generated.h>

#include <algorithm>
#include <atomic>

namespace mda {
namespace {

using flatbuffers::FlatBufferBuilder;

constexpr size_t methods_in_a_part = 384, usual_part_size = 1 << 20;
constexpr size_t offset_size = sizeof(flatbuffers::uoffset_t), widest_alignment = 8;

// A little too much, so that the buffer seldom has to grow: the pages that stay unused cost nothing.
size_t likely_head_size(const Snapshot& snapshot, size_t methods) {
  size_t size = (1 << 18) + 128 * snapshot.classes.size() + offset_size * methods;
  if (snapshot.events.compiler) size += 256 * snapshot.events.compiler->compilations.size();
  if (snapshot.code) {
    size += 256 * snapshot.code->methods.size();
    for (const CompiledMethod& code : snapshot.code->compilations)
      size += 128 + sizeof(schema::CompiledCall) * (code.scopes.size() + code.calls.size() + code.traps.size());
  }
  return std::min<size_t>(size, max_snapshot_size) / 8 * 8;
}

class PartEncoder {
 public:
  PartEncoder(const MethodSource& methods, const ConvertPart& convert) : methods_(methods), convert_(convert) {
    size_t first = 0;
    for (const MethodSource::Described& described : methods.described) {
      parts_.push_back({first, described.indices.size(), &described});
      first += described.indices.size();
      total_size_ += described.packed->size;
    }
    if (first > methods.count) throw UsageError("there are more descriptions than methods");
    for (; first < methods.count; first += methods_in_a_part)
      parts_.push_back({first, std::min(methods_in_a_part, methods.count - first)});
  }

  SnapshotParts encode(const Snapshot& snapshot) {
    SnapshotParts all;
    in_parallel(
        parts_.size() > 1,
        [&] {
          all.push_back(encode_head(snapshot));
          encode_methods();
        },
        [&] { encode_methods(); });
    all.push_back(encode_list());
    for (Part& part : parts_) {
      all.push_back(std::move(part.converted));
      if (part.described != nullptr) all.push_back(part.described->packed->converted);
    }
    return all;
  }

 private:
  struct Part {
    size_t first, count;
    const MethodSource::Described* described = nullptr;
    std::vector<uint8_t> converted = {};
    size_t size = 0;                      // with its descriptions
    std::vector<uint32_t> from_end = {};  // of each method's table
  };

  std::vector<uint8_t> convert(std::span<const uint8_t> bytes) {
    check_packed_size(total_size_ += bytes.size());
    return convert_ ? convert_(bytes) : std::vector(bytes.begin(), bytes.end());
  }

  std::vector<uint8_t> encode_head(const Snapshot& snapshot) {
    methods_.meanwhile();
    FlatBufferBuilder out{likely_head_size(snapshot, methods_.count)};
    out.Align(widest_alignment);
    pack_head(out, snapshot, methods_.count);
    return convert({out.GetBufferPointer(), out.GetSize() - offset_size * methods_.count});
  }

  // The last parts come first, since they take longest where they have no descriptions yet.
  void encode_methods() {
    FlatBufferBuilder out{usual_part_size};
    Method spare;
    for (size_t taken = 0; (taken = ++parts_taken_) <= parts_.size(); out.Clear()) {
      Part& part = parts_[parts_.size() - taken];
      const PackedDescriptions* packed = part.described != nullptr ? part.described->packed.get() : nullptr;
      const size_t packed_size = packed != nullptr ? packed->size : 0;
      out.Pad(packed_size);
      for (size_t i = 0; i < part.count; ++i) {
        const Method& method = methods_.at(part.first + i, spare);
        const DescriptionOffsets description =
            packed != nullptr ? packed->offsets.at(part.described->indices[i]) : pack_description(out, method);
        part.from_end.push_back(pack_method(out, method, description).o);
        check_packed_size(out.GetSize());
      }
      out.Align(widest_alignment);
      part.size = out.GetSize();
      part.converted = convert({out.GetCurrentBufferPointer(), part.size - packed_size});
    }
  }

  std::vector<uint8_t> encode_list() {
    std::vector<uint8_t> list(offset_size * methods_.count);
    size_t at = 0, part_end = list.size();
    for (const Part& part : parts_) {
      part_end += part.size;
      for (const uint32_t from_end : part.from_end) {
        store_ordered(&list[at], static_cast<uint32_t>(part_end - from_end - at), std::endian::little);
        at += offset_size;
      }
    }
    return convert(list);
  }

  const MethodSource& methods_;
  const ConvertPart& convert_;
  std::vector<Part> parts_;
  std::atomic<size_t> parts_taken_ = 0, total_size_ = 0;
};

}  // namespace

MethodSource MethodSource::of(const Snapshot& snapshot) {
  return {snapshot.methods.size(), [&](size_t index, Method&) -> const Method& { return snapshot.methods[index]; }};
}

PackedDescriptions encode_descriptions(size_t count, const MethodAt& at, const ConvertPart& convert) {
  FlatBufferBuilder out{usual_part_size};
  PackedDescriptions packed;
  Method spare;
  for (size_t i = 0; i < count; ++i) {
    packed.offsets.push_back(pack_description(out, at(i, spare)));
    check_packed_size(out.GetSize());
  }
  out.Align(widest_alignment);
  packed.size = out.GetSize();
  packed.converted = convert({out.GetCurrentBufferPointer(), packed.size});
  return packed;
}

SnapshotParts encode_parts(const Snapshot& snapshot, const MethodSource& methods, const ConvertPart& convert) {
  return PartEncoder{methods, convert}.encode(snapshot);
}

std::vector<uint8_t> join_parts(const SnapshotParts& parts) {
  size_t size = 0;
  for (const std::vector<uint8_t>& part : parts) size += part.size();
  std::vector<uint8_t> all;
  all.reserve(size);
  for (const std::vector<uint8_t>& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

std::vector<uint8_t> encode_snapshot_contents(const Snapshot& snapshot) {
  return join_parts(encode_parts(snapshot, MethodSource::of(snapshot)));
}

}  // namespace mda
