// Profiles from real HotSpot JVMs, JDK 8 to 28: a running process, a core, a replay file or an AOT cache.
#pragma once

#include <mda/profile/snapshot/snapshot.h>
#include <mda/profile/source.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace mda::hotspot {

// Neither stops nor signals the process, so the counts are from a span of milliseconds, not from one instant.
Snapshot read_process(uint32_t pid, const SourceOptions& options = {});
Snapshot read_core(const std::string& path, const SourceOptions& options = {});

inline constexpr uint64_t max_replay_size = 256u << 20;
Snapshot read_replay(const std::string& path, const SourceOptions& options = {});
Snapshot parse_replay(std::string_view text, const SourceOptions& options = {});

class Memory;
Snapshot read_aot_cache(const std::string& path);  // or the configuration file that one is made from
Snapshot parse_aot_cache(const Memory& file);      // whose addresses are offsets

}  // namespace mda::hotspot
