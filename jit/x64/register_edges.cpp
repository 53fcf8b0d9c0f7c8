// Register allocation across edges: where a block's values are on entry, and the moves that put them there.
#include <mda/jit/x64/register_allocator.h>

#include <algorithm>
#include <bit>

namespace mda::jit::x64 {
namespace {

// Registers that a crowded loop leaves to the values computed inside it.
constexpr int fewest_loop_temporaries = 2, most_loop_temporaries = 5;

// Claims the first of the choices that is free, else any that is.
Reg claim(RegSet& taken, ir::Type type, std::initializer_list<Reg> choices) {
  const RegSet free = allocatable(type) & ~taken;
  if (free == 0) return no_reg;
  const auto* choice =
      std::find_if(choices.begin(), choices.end(), [&](Reg reg) { return reg != no_reg && (free & bit(reg)) != 0; });
  const Reg reg = choice != choices.end() ? *choice : static_cast<Reg>(std::bit_width(free) - 1);
  taken |= bit(reg);
  return reg;
}

}  // namespace

void RegisterAllocator::enter(const Block& successor) {
  auto& entries = entries_[successor.order];
  entries.reserve(liveness_.live_in(successor).size());
  for (const Node* value : liveness_.live_in(successor))
    entries.push_back({value, state(value).reg, state(value).saved});
  planned_[successor.order] = true;
}

void RegisterAllocator::plan_merge(const Block& from, const Block& to) {
  auto& entries = entries_[to.order];
  entries.reserve(to.phis.size() + liveness_.live_in(to).size());
  entries.resize(to.phis.size());
  RegSet taken = 0;
  for (const Node* value : liveness_.live_in(to)) {
    const ValueState& known = state(value);
    // To promise a copy in the frame that other paths lack would make them all store it.
    const bool saved = known.reg == no_reg || (known.saved && known.saved_in->dominates(to));
    entries.push_back({value, known.reg, saved});
    if (known.reg != no_reg) taken |= bit(known.reg);
  }
  const size_t index = to.pred_index(&from);
  for (size_t i = 0; i < to.phis.size(); ++i) {
    const Node* phi = to.phis[i];
    state(phi).home = claim(taken, phi->type, {register_of(phi->in[index]), hint(phi)});
    entries[i] = {phi, state(phi).home, state(phi).home == no_reg};
  }
}

void RegisterAllocator::plan_loop(const Block& from, const Block& header) {
  const Liveness::LoopFacts& loop = liveness_.of(*header.loop);
  auto& entries = entries_[header.order];
  entries.reserve(header.phis.size() + liveness_.live_in(header).size());
  for (const Node* phi : header.phis) entries.push_back({phi, no_reg, true});
  for (const Node* value : liveness_.live_in(header)) entries.push_back({value, no_reg, true});

  const size_t index = header.pred_index(&from);
  const auto is_phi = [&](const Node* value) { return value->block == &header; };
  const auto present = [&](const Node* value) { return register_of(is_phi(value) ? value->in[index] : value); };
  List<std::pair<double, Entry*>> ranking(entries.get_allocator());
  int crossing[2] = {};
  for (Entry& entry : entries) {
    ++crossing[ir::is_float(entry.value->type)];
    double weight = 0;
    for (const Liveness::Use& use : liveness_.of(entry.value).uses)
      if (use.position >= loop.in_line.first && use.position <= loop.in_line.last) weight += use.frequency;
    // A phi in the frame costs a store as well as loads. A call would only push an invariant out again.
    if (is_phi(entry.value))
      ranking.emplace_back(weight + 2 * header.frequency, &entry);
    else if (!loop.calls && (weight > 0 || present(entry.value) != no_reg))
      ranking.emplace_back(weight, &entry);
  }
  std::stable_sort(ranking.begin(), ranking.end(), [](const auto& a, const auto& b) { return a.first > b.first; });

  // One more register than the values need serves constants and scratch.
  int room[2], spare[2];
  bool crowded[2];
  for (const int kind : {0, 1}) {
    const int registers = std::popcount(allocatable(kind == 0 ? ir::Type::i64 : ir::Type::f64));
    const int temporaries = std::max(static_cast<int>(loop.pressure[kind]) - crossing[kind], 0) + 1;
    crowded[kind] = crossing[kind] + temporaries > registers;
    room[kind] = registers - std::clamp(temporaries, fewest_loop_temporaries, most_loop_temporaries);
    spare[kind] = registers - temporaries - 1;
  }
  std::erase_if(ranking, [&](const auto& ranked) {
    const bool kind = ir::is_float(ranked.second->value->type);
    const bool fits = ranked.first > 0 ? room[kind] > 0 : spare[kind] > 0;
    --room[kind], --spare[kind];
    return !fits;
  });

  // Values stay where they are if they can. Division needs rdx, so it is given out last.
  RegSet taken = 0;
  for (const auto& [weight, entry] : ranking)
    if (const Reg reg = present(entry->value); reg != no_reg && reg != reg_rdx && (taken & bit(reg)) == 0)
      entry->reg = claim(taken, entry->value->type, {reg});
  taken |= bit(reg_rdx);
  for (const auto& [weight, entry] : ranking) {
    const Node* value = entry->value;
    if (entry->reg == no_reg) entry->reg = claim(taken, value->type, {});
    if (is_phi(value)) state(value).home = entry->reg;
    entry->saved =
        entry->reg == no_reg || (!is_phi(value) && (state(value).saved || crowded[ir::is_float(value->type)]));
  }
}

void RegisterAllocator::collect_moves(const Block& from, const Block& to) {
  if (!planned_[to.order]) {
    planned_[to.order] = true;
    if (to.is_loop_header())
      plan_loop(from, to);
    else
      plan_merge(from, to);
  }
  const size_t index = to.phis.empty() ? 0 : to.pred_index(&from);
  const auto& entries = entries_[to.order];
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto [value, reg, saved] = entries[i];
    const Node* source = i < to.phis.size() ? value->in[index] : value;
    if (reg != no_reg && reg != register_of(source)) moves_.push_back(move_from(source, reg));
    if (saved && (source != value || !state(value).saved))
      moves_.push_back(move_from(source, in_frame(word_of(value))));
  }
}

void RegisterAllocator::jump(const Block& from) {
  collect_moves(from, *from.succs[0]);
  emit_moves(a_, moves_);
}

bool RegisterAllocator::is_free_jump(const Block& from) {
  // A rare path must not be the one that decides where a block's values are.
  if (!planned_[from.succs[0]->order] && from.out_of_line) return false;
  collect_moves(from, *from.succs[0]);
  const bool is_free = moves_.empty();
  moves_.clear();
  return is_free;
}

}  // namespace mda::jit::x64
