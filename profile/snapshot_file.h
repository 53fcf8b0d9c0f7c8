// The .mda file: a Snapshot as a FlatBuffer in a checksummed zstd frame. docs/format.md describes it.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace mda {

inline constexpr uint32_t snapshot_format = 2;
inline constexpr uint64_t max_snapshot_size = 1u << 30;  // once decompressed

// A snapshot that was read has passed Snapshot::check(). Errors name the file.
Snapshot read_snapshot(const std::string& path);
void write_snapshot(const Snapshot& snapshot, const std::string& path);  // whole, or not at all

// The same, in memory.
bool looks_like_snapshot(std::span<const uint8_t> start_of_file);
Snapshot decode_snapshot(std::span<const uint8_t> file);
std::vector<uint8_t> encode_snapshot(const Snapshot& snapshot);

// The FlatBuffer alone, without the frame.
struct SnapshotContents {
  std::unique_ptr<uint8_t[]> storage;
  std::span<const uint8_t> bytes;  // at its end, where FlatBuffers builds
};
Snapshot decode_snapshot_contents(std::span<const uint8_t> contents);
SnapshotContents encode_snapshot_contents(const Snapshot& snapshot);

}  // namespace mda
