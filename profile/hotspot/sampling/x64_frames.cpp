// Matches the few instructions that C1 and C2 put in a prologue or an epilogue, on JDK 8 and later.
#include <mda/profile/hotspot/sampling/x64_frames.h>

#include <algorithm>
#include <optional>
#include <string_view>

namespace mda::hotspot {
namespace {

using namespace std::string_view_literals;

enum class FrameStep : uint8_t { none, push_rbp, allocate, store_rbp, pop_rbp, leave_method };

struct FrameInstruction {
  std::string_view opcode;
  size_t operand_size;
  FrameStep step = FrameStep::none;
};

constexpr FrameInstruction prologue_instructions[] = {
    {"\x89\x84\x24"sv, 4},                            // mov [rsp - n], eax: probes the stack
    {"\x0f\x1f\x44\x00"sv, 1},                        // nop
    {"\x55"sv, 0, FrameStep::push_rbp},               // push rbp
    {"\x48\x8b\xec"sv, 0},                            // mov rbp, rsp
    {"\x48\x83\xec"sv, 1, FrameStep::allocate},       // sub rsp, n
    {"\x48\x81\xec"sv, 4, FrameStep::allocate},       // sub rsp, n
    {"\x48\x89\x6c\x24"sv, 1, FrameStep::store_rbp},  // mov [rsp + n], rbp
    {"\x48\x89\xac\x24"sv, 4, FrameStep::store_rbp},  // mov [rsp + n], rbp
    {"\xe9"sv, 4},                                    // the jump that is put over a probe when the code is dropped
};

constexpr FrameInstruction epilogue_instructions[] = {
    {"\x5d"sv, 0, FrameStep::pop_rbp},       // pop rbp
    {"\x49\x3b\xa7"sv, 4},                   // cmp rsp, [r15 + n]: polls for a safepoint, from JDK 16
    {"\x49\x3b\x67"sv, 1},                   // cmp rsp, [r15 + n]
    {"\x0f\x87"sv, 4},                       // ja
    {"\x4d\x8b\x97"sv, 4},                   // mov r10, [r15 + n]: the polling page, from JDK 10
    {"\x49\xba"sv, 8},                       // mov r10, page
    {"\x41\x85\x02"sv, 0},                   // test [r10], eax
    {"\x85\x05"sv, 4},                       // test [page], eax
    {"\xc3"sv, 0, FrameStep::leave_method},  // ret
};

// Moves `at` past the instruction, if it is one of these.
std::optional<FrameStep> take_instruction(std::span<const uint8_t> code, size_t& at,
                                          std::span<const FrameInstruction> known) {
  const std::string_view rest =
      std::string_view{reinterpret_cast<const char*>(code.data()), code.size()}.substr(std::min(at, code.size()));
  const auto found = std::ranges::find_if(known, [&](const auto& each) { return rest.starts_with(each.opcode); });
  if (found == known.end()) return std::nullopt;
  at += found->opcode.size() + found->operand_size;
  return found->step;
}

std::optional<FrameState> state_in_prologue(std::span<const uint8_t> code, size_t at, size_t pc, uint32_t frame_words) {
  FrameState state{0, false};
  while (at < pc) {
    const std::optional<FrameStep> step = take_instruction(code, at, prologue_instructions);
    if (!step || (state.return_word == frame_words - 1 && state.rbp_is_saved)) return std::nullopt;
    if (step == FrameStep::push_rbp) state = {1, true};
    if (step == FrameStep::allocate) state.return_word = frame_words - 1;
    if (step == FrameStep::store_rbp) state.rbp_is_saved = true;
  }
  return state;
}

std::optional<FrameState> state_in_epilogue(std::span<const uint8_t> code, size_t at) {
  FrameState state{0, false};
  while (const std::optional<FrameStep> step = take_instruction(code, at, epilogue_instructions)) {
    if (step == FrameStep::pop_rbp) state = {1, true};
    if (step == FrameStep::leave_method) return state;
  }
  return std::nullopt;
}

}  // namespace

FrameState frame_state(std::span<const uint8_t> code, size_t entry, size_t pc, uint32_t frame_words) {
  if (frame_words < 2) return {0, false};
  if (const std::optional<FrameState> state = state_in_prologue(code, entry, pc, frame_words)) return *state;
  return state_in_epilogue(code, pc).value_or(FrameState{frame_words - 1, true});
}

}  // namespace mda::hotspot
