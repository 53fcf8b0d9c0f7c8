// The Emitter's switches: a tree of tests, shortest for the likeliest keys, with tables where many keys lie close.
#include <mda/jit/x64/emitter.h>

#include <algorithm>

namespace mda::jit::x64 {

using namespace Xbyak::util;

namespace {

constexpr size_t most_keys_in_a_row = 3;
// Processors predict a few tests better than one jump through a table.
constexpr size_t fewest_keys_in_a_table = 6;
constexpr double dominant_key_share = 0.6;
constexpr double least_key_share = 1e-6;  // it bounds the depth of the tree

}  // namespace

void Emitter::emit_multi_branch(const Node& node) {
  const Reg key = registers_.use(node.in[0]);
  const Label otherwise = labels_[edge_to(*block_->succs[0]).order];
  List<Case> cases(graph_.arena);
  cases.reserve(block_->keys.size());
  for (const Block* arm : std::span{block_->succs}.subspan(1))
    cases.push_back({block_->keys[cases.size()], labels_[edge_to(*arm).order],
                     std::max(least_key_share, arm->frequency / block_->frequency)});
  if (const auto likeliest = std::ranges::max_element(cases, {}, &Case::share); likeliest->share > dominant_key_share) {
    emit_case_test(key, *likeliest);
    cases.erase(likeliest);
  }
  emit_search(key, cases, otherwise);
}

void Emitter::emit_case_test(Reg key, const Case& tested) {
  a_.cmp(gpr(key, false), static_cast<uint32_t>(tested.key));
  a_.jump(Flag::e, tested.target);
}

void Emitter::emit_search(Reg key, std::span<Case> cases, Label otherwise) {
  if (cases.size() <= most_keys_in_a_row) {
    std::ranges::stable_sort(cases, std::greater{}, &Case::share);
    for (const Case& each : cases) emit_case_test(key, each);
    return a_.jump(Flag::always, otherwise);
  }
  const auto span = static_cast<size_t>(int64_t{cases.back().key} - cases.front().key) + 1;
  if (cases.size() >= fewest_keys_in_a_table && span <= 8 * cases.size() + 64)
    return emit_table_jump(key, cases, span, otherwise);

  double excess = -cases.front().share;  // of the keys from `middle` on, over those before it
  for (const Case& each : cases.subspan(1)) excess += each.share;
  size_t middle = 1;
  for (; middle + 1 < cases.size() && excess > cases[middle].share; ++middle) excess -= 2 * cases[middle].share;
  const Label upper = a_.new_label();
  a_.cmp(gpr(key, false), static_cast<uint32_t>(cases[middle].key));
  a_.jump(Flag::ge, upper);
  emit_search(key, cases.first(middle), otherwise);
  a_.bind(upper);
  emit_search(key, cases.subspan(middle), otherwise);
}

void Emitter::emit_table_jump(Reg key, std::span<const Case> cases, size_t span, Label otherwise) {
  const int32_t lowest = cases.front().key;
  JumpTable& table = jump_tables_.emplace_back(JumpTable{a_.new_label(), List<Label>(span, otherwise, graph_.arena)});
  for (const Case& each : cases) table.targets[static_cast<size_t>(int64_t{each.key} - lowest)] = each.target;
  a_.mov(eax, gpr(key, false));
  if (lowest != 0) a_.sub(eax, static_cast<uint32_t>(lowest));
  a_.cmp(eax, static_cast<uint32_t>(span));
  a_.jump(Flag::ae, otherwise);
  a_.mov(eax, a_.dword[rax * 4 + size_unknown]);
  a_.point_at(table.start);
  a_.jmp(rax);
}

}  // namespace mda::jit::x64
