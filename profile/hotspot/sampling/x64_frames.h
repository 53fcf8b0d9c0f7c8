// How much of a compiled method's frame exists at an instruction, judged by the code that builds and removes it.
#pragma once

#include <cstdint>
#include <span>

namespace mda::hotspot {

struct FrameState {
  uint32_t return_word;  // how many words above rsp the return address is
  bool rbp_is_saved;     // just below the return address; else the register still, or again, has the caller's
  bool operator==(const FrameState&) const = default;
};

// `entry` and `pc` are offsets in the code. Before `entry` comes the check of an inline cache, which needs no frame.
FrameState frame_state(std::span<const uint8_t> code, size_t entry, size_t pc, uint32_t frame_words);

}  // namespace mda::hotspot
