// The lines of a compiler replay file that hold profiles, parsed but not yet given a layout.
#pragma once

#include <mda/profile/events/site.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace mda::hotspot {

// One ciMethodData line.
struct ReplayProfile {
  struct Name {
    size_t cell;
    std::string text;
  };

  MethodRef method;
  bool mature = false;
  std::optional<uint64_t> invocations;  // from the method's ciMethod line
  std::vector<uint8_t> header;          // the whole MDO header in older JDKs, its trap counts in newer
  std::vector<uint64_t> cells;
  std::vector<Name> classes, trap_methods;
  bool has_extra_data = false;  // JDK 8 writes only the normal records
};

// The compile line: the method that was being compiled, and each that had been inlined, callers first.
struct ReplayCompilation {
  struct Inlined {
    MethodRef method;
    uint32_t depth, bci;  // depth 1 is a call in the compiled method
  };

  MethodRef method;
  std::optional<uint32_t> osr_bci;
  uint32_t level = 0;
  std::optional<std::vector<Inlined>> inlined;
};

// Its views are of the text that was parsed.
struct ReplayText {
  std::vector<ReplayProfile> profiles;
  std::optional<ReplayCompilation> compilation;
  std::optional<uint64_t> version;                      // of the file's format; from JDK 18 on
  bool has_first_lines = false;                         // so it is no excerpt
  std::unordered_set<std::string_view> known_classes;   // those that the compiler had met, or holds from the start
  std::unordered_set<std::string_view> loaded_classes;  // their direct subclasses
  uint64_t unloaded_profiles = 0;                       // named, but never copied by the compiler
};

// Throws BadInput with the line's number.
ReplayText parse_replay_text(std::string_view text);

}  // namespace mda::hotspot
