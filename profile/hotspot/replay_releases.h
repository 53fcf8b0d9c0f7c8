// What each JDK writes into a replay file, and which of them a given file could be from.
#pragma once

#include <mda/profile/hotspot/jdk_releases.h>
#include <mda/profile/hotspot/replay_text.h>

namespace mda::hotspot {

// An MDO is rebuilt as this many bytes of our own sizes, the header from the file, then the cells.
inline constexpr uint32_t replay_own_fields = 16;

// By its version line and the classes that it lists.
bool could_be_from(const ReplayText& text, uint32_t jdk);

// One for each build of that JDK whose header is like the profile's. Byte order and row count are left to the cells.
std::vector<Layout> replay_layouts(const ReplayProfile& profile, uint32_t jdk);

}  // namespace mda::hotspot
