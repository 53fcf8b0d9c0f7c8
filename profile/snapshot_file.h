// The .mda file: a Snapshot as a FlatBuffer in checksummed zstd frames. docs/format.md describes it.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

#include <cstdint>
#include <functional>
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

// Methods that are made as they are written, and so are never all in memory. They take the place of a Snapshot's own.
struct MethodSource {
  static MethodSource of(const Snapshot& snapshot);

  size_t count = 0;
  // Two threads call it at once. It may make the method in `spare`.
  std::function<const Method&(size_t index, Method& spare)> at;
  // Runs on the calling thread while the other starts on the methods. It may fill in all of the Snapshot but its
  // layout.
  std::function<void()> meanwhile = [] {};
};
std::vector<uint8_t> encode_snapshot(const Snapshot& snapshot, const MethodSource& methods);

// The FlatBuffer alone, without the frames and unchecked.
std::vector<uint8_t> encode_snapshot_contents(const Snapshot& snapshot);
Snapshot decode_snapshot_contents(std::span<const uint8_t> contents);

}  // namespace mda
