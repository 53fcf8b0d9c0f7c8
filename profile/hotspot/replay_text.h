// The lines of a compiler replay file that hold profiles, parsed but not yet given a layout.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace mda::hotspot {

// One ciMethodData line.
struct ReplayProfile {
  struct Name {
    size_t cell;
    std::string text;
  };

  std::string class_name, name, descriptor;
  bool mature = false;
  std::optional<uint64_t> invocations;  // from the method's ciMethod line
  std::vector<uint8_t> header;          // the whole MDO header in older JDKs, its trap counts in newer
  std::vector<uint64_t> cells;
  std::vector<Name> classes, trap_methods;
  bool has_extra_data = false;  // JDK 8 writes only the normal records
};

struct ReplayText {
  std::vector<ReplayProfile> profiles;
  bool has_version_line = false;                     // from JDK 18 on
  std::set<std::string, std::less<>> known_classes;  // those that the compiler had met, or holds from the start
  uint64_t unloaded_profiles = 0;                    // named, but never copied by the compiler
};

// Throws BadInput with the line's number.
ReplayText parse_replay_text(std::string_view text);

}  // namespace mda::hotspot
