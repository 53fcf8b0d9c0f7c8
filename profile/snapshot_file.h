// The .mda file: a Snapshot as a FlatBuffer in checksummed zstd frames. docs/format.md describes it.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace mda {

inline constexpr uint32_t snapshot_format = 2;
inline constexpr uint64_t max_snapshot_size = 1u << 30;  // once decompressed

// `profiles` takes half the time. It leaves out events, compiled code, samples, and each method's lines and operands.
enum class Reading : bool { whole, profiles };

// A snapshot that was read has passed Snapshot::check(). Errors name the file.
Snapshot read_snapshot(const std::string& path, Reading reading = Reading::whole);
void write_snapshot(const Snapshot& snapshot, const std::string& path);  // whole, or not at all

// The same, in memory.
bool looks_like_snapshot(std::span<const uint8_t> start_of_file);
Snapshot decode_snapshot(std::span<const uint8_t> file, Reading reading = Reading::whole);
std::vector<uint8_t> encode_snapshot(const Snapshot& snapshot);

// It may make the method in `spare`.
using MethodAt = std::function<const Method&(size_t index, Method& spare)>;

// A method's description never changes: its names, loader, source file, bytecode, lines, references and constants.
// Those of a few hundred methods can thus be made ready for a file long before it is written.
struct PackedDescriptions;
std::shared_ptr<const PackedDescriptions> pack_descriptions(size_t count, const MethodAt& at);

// Methods that are made as they are written, and so are never all in memory. They take the place of a Snapshot's own.
struct MethodSource {
  static MethodSource of(const Snapshot& snapshot);

  size_t count = 0;
  MethodAt at;  // two threads call it at once
  // Runs on the calling thread while the other starts on the methods. It may fill in all of the Snapshot but its
  // layout.
  std::function<void()> meanwhile = [] {};

  struct Described {
    std::shared_ptr<const PackedDescriptions> packed;
    std::vector<uint32_t> indices;  // into those, for each method in turn
  };
  std::vector<Described> described = {};  // the first methods, to which `at` need not give a description
};
std::vector<uint8_t> encode_snapshot(const Snapshot& snapshot, const MethodSource& methods);

// The FlatBuffer alone, without the frames and unchecked.
std::vector<uint8_t> encode_snapshot_contents(const Snapshot& snapshot);
Snapshot decode_snapshot_contents(std::span<const uint8_t> contents, Reading reading = Reading::whole);

}  // namespace mda
