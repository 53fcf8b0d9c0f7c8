// The history of HotSpot's MDO header and well-known classes, as far as a replay file shows it.
#include <mda/layout/cells.h>
#include <mda/profile/hotspot/replay_releases.h>
#include <mda/profile/support/files.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

constexpr Releases no_release = {0, 0};

// A file that names a class is from a JDK that has it. A whole file also lists each of its JDK's well-known classes.
struct ReleaseMarker {
  std::string_view class_name;
  Releases exists, well_known = exists;
};
constexpr ReleaseMarker release_markers[] = {{"java/lang/Module", {9}},
                                             {"java/lang/invoke/ResolvedMethodName", {10}},
                                             {"java/io/File", {}, {8, 10}},
                                             {"java/lang/AssertionStatusDirectives", {}, {11}},
                                             {"jdk/internal/misc/UnsafeConstants", {13}},
                                             {"java/lang/Record", {14}},
                                             {"jdk/internal/vm/vector/VectorSupport", {16}},
                                             {"java/util/HexFormat", {17}, no_release},
                                             {"java/util/random/RandomGenerator", {17}, no_release},
                                             {"java/lang/ClassFrameInfo", {22}},
                                             {"jdk/internal/reflect/MagicAccessorImpl", {9, 23}},
                                             {"java/net/URLClassLoader", {}, {22, 24}},
                                             {"java/lang/invoke/MethodHandleImpl", {}, {25}},
                                             {"jdk/internal/vm/PreemptedException", {26}}};

constexpr uint32_t trap_counts_size = 12;

// All but where the header's counts are.
Layout layout_of_build(uint32_t jdk, uint8_t word_size, bool jvmci, size_t header_size) {
  Layout layout = layout_of_release(jdk, word_size, jvmci);
  layout.header.data_size = 4;
  if (jdk >= 22) layout.header.handlers_index = 8;
  layout.header.data = replay_own_fields + static_cast<uint32_t>(header_size);
  return layout;
}

// Returns where the history ends, in the file's header.
uint32_t place_trap_counts(Layout& layout, uint32_t start) {
  const uint32_t history = round_up(start + trap_counts_size, layout.word_size);
  layout.header.decompiles = replay_own_fields + start;
  layout.header.overflow_recompiles = replay_own_fields + start + 4;
  layout.header.overflow_traps = replay_own_fields + start + 8;
  layout.header.trap_history = replay_own_fields + history;
  return round_up(history + layout.trap_history_length * (layout.has_osr_history ? 2u : 1u), layout.word_size);
}

// Up to JDK 15 the header is the whole MethodData. The lock in it differs with the system, but ends in its name.
std::optional<uint32_t> end_of_lock(const ReplayProfile& profile) {
  constexpr uint32_t name_size = 64;
  const size_t name = as_text(profile.header).find("MDO extra data lock");
  return name == std::string_view::npos ? std::nullopt : std::optional{static_cast<uint32_t>(name) + name_size};
}

uint32_t size_of_whole_header(uint32_t history_end, uint32_t jdk, uint32_t word, bool jvmci, bool has_rtm) {
  uint32_t end = history_end + 4 * word + 20;  // escape analysis, the mileage, two counters and their starts
  if (jdk >= 9) end += 12;                     // tenure traps and two masks
  end += has_rtm ? 12 : 8;                     // loops and blocks, and whether to profile
  if (jvmci) end += 4;                         // the IR size
  if (jvmci && jdk >= 13) end = round_up(end, word) + word;  // failed speculations
  return round_up(end + 8, word) + word;                     // two indices, and the first cell
}

}  // namespace

bool could_be_from(const ReplayText& text, uint32_t jdk) {
  if (text.version ? jdk < 18 || (*text.version >= 3) != (jdk >= 28) : text.has_first_lines && jdk >= 18) return false;
  const bool is_whole = text.has_first_lines && text.known_classes.contains("java/lang/Object");
  return std::all_of(std::begin(release_markers), std::end(release_markers), [&](const ReleaseMarker& marker) {
    const bool is_known = text.known_classes.contains(marker.class_name);
    if (is_whole && !is_known && marker.well_known.has(jdk)) return false;
    return marker.exists.has(jdk) || !(is_known || text.loaded_classes.contains(marker.class_name));
  });
}

std::vector<Layout> replay_layouts(const ReplayProfile& profile, uint32_t jdk) {
  std::vector<Layout> layouts;
  if (profile.has_extra_data == (jdk == 8)) return layouts;
  const size_t size = profile.header.size();
  const std::optional<uint32_t> lock_end = end_of_lock(profile);
  for (const auto& [word, jvmci] : {std::pair<uint8_t, bool>{8, true}, {8, false}, {4, false}}) {
    if (jvmci && !jvmci_releases.has(jdk)) continue;
    Layout layout = layout_of_build(jdk, word, jvmci, size);
    if (lock_end && jdk <= 15) {
      const uint32_t end = place_trap_counts(layout, *lock_end);
      if (size == size_of_whole_header(end, jdk, word, jvmci, true) ||
          size == size_of_whole_header(end, jdk, word, jvmci, false))
        layouts.push_back(layout);
    } else if (!lock_end) {
      // JDK 16 kept only the counts. Updates of 11 took that over with a mileage before them; those of 13 and 15 may
      // have taken either form.
      const bool long_lived = jdk == 13 || jdk == 15;
      if ((jdk >= 16 || long_lived) && place_trap_counts(layout, 0) == size) layouts.push_back(layout);
      if ((jdk == 11 || long_lived) && place_trap_counts(layout, 4) == size) layouts.push_back(layout);
    }
  }
  return layouts;
}

}  // namespace mda::hotspot
