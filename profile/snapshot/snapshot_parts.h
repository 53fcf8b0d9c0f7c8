// A snapshot's FlatBuffer as parts, which two threads make. Internal to the snapshot writer.
#pragma once

#include <mda/profile/snapshot/snapshot_packing.h>
#include <mda/profile/snapshot_file.h>

namespace mda {

using SnapshotParts = std::vector<std::vector<uint8_t>>;
using ConvertPart = std::function<std::vector<uint8_t>(std::span<const uint8_t>)>;

struct PackedDescriptions {
  std::vector<uint8_t> converted;
  size_t size = 0;
  std::vector<DescriptionOffsets> offsets;
};
PackedDescriptions encode_descriptions(size_t count, const MethodAt& at, const ConvertPart& convert);

// Any descriptions must have been converted likewise. Returns what `convert` makes of each part, or without it the
// parts themselves.
SnapshotParts encode_parts(const Snapshot& snapshot, const MethodSource& methods, const ConvertPart& convert = {});
std::vector<uint8_t> join_parts(const SnapshotParts& parts);

}  // namespace mda
