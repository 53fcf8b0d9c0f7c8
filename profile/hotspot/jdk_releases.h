// What mda knows of each JDK by its number, for the sources that have no tables to say it.
#pragma once

#include <mda/layout/layout.h>

namespace mda::hotspot {

inline constexpr uint32_t oldest_jdk = 8, newest_jdk = 28;

struct Releases {
  uint32_t first = oldest_jdk, last = newest_jdk;
  constexpr bool has(uint32_t jdk) const { return jdk >= first && jdk <= last; }
};
inline constexpr Releases jvmci_releases = {9, 26};

int feature_release(std::string_view version);  // 8 for 1.8.0_472; 0 if it is no version

// Its records and trap reasons, behind a header with no fields.
Layout layout_of_release(uint32_t jdk, uint8_t word_size, bool jvmci_build);

// Laid out as the C++ compiler would. Each MDO that is read checks the sizes and indices at both ends, and the counters
// between them.
HeaderOffsets mdo_header_since_jdk25(const Layout& layout);

}  // namespace mda::hotspot
