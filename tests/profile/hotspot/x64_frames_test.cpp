// Prologues and epilogues as C1 and C2 assemble them, for a frame of 6 words.
#include <doctest/doctest.h>
#include <mda/profile/hotspot/sampling/x64_frames.h>

#include <vector>

namespace mda::test {
namespace {

struct FramedInstruction {
  std::vector<uint8_t> bytes;
  hotspot::FrameState before;
};

void check_frame_states(const std::vector<FramedInstruction>& instructions) {
  std::vector<uint8_t> code;
  for (const auto& each : instructions) code.insert(code.end(), each.bytes.begin(), each.bytes.end());
  size_t pc = 0;
  for (const auto& [bytes, before] : instructions) {
    CAPTURE(pc);
    CHECK(hotspot::frame_state(code, instructions[0].bytes.size(), pc, 6) == before);
    pc += bytes.size();
  }
}

TEST_CASE("the return address is found at each instruction of a compiled method") {
  check_frame_states({
      {{0x44, 0x8b, 0x56, 0x08}, {0, false}},                    // mov r10d, [rsi + 8]: the inline cache's check
      {{0x89, 0x84, 0x24, 0x00, 0xc0, 0xfe, 0xff}, {0, false}},  // mov [rsp - 0x14000], eax
      {{0x55}, {0, false}},                                      // push rbp
      {{0x48, 0x83, 0xec, 0x20}, {1, true}},                     // sub rsp, 32
      {{0x48, 0x8b, 0xec}, {5, true}},                           // mov rbp, rsp: here a variable like any other
      {{0x48, 0x83, 0xc4, 0x20}, {5, true}},                     // add rsp, 32
      {{0x5d}, {1, true}},                                       // pop rbp
      {{0x49, 0x3b, 0xa7, 0x40, 0x03, 0, 0}, {0, false}},        // cmp rsp, [r15 + 0x340]
      {{0x0f, 0x87, 1, 0, 0, 0}, {0, false}},                    // ja
      {{0xc3}, {0, false}},                                      // ret
  });
  check_frame_states({
      {{0x90}, {0, false}},                             // nop
      {{0x48, 0x81, 0xec, 0x28, 0, 0, 0}, {0, false}},  // sub rsp, 40
      {{0x48, 0x89, 0x6c, 0x24, 0x20}, {5, false}},     // mov [rsp + 32], rbp
      {{0x85, 0x05, 0, 0, 0, 0}, {5, true}},            // test [page], eax: a loop's poll
      {{0x48, 0x83, 0xc4, 0x20}, {5, true}},            // add rsp, 32
      {{0x5d}, {1, true}},                              // pop rbp
      {{0x85, 0x05, 0, 0, 0, 0}, {0, false}},           // test [page], eax
      {{0xc3}, {0, false}},                             // ret
  });
}

}  // namespace
}  // namespace mda::test
