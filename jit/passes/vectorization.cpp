// Lets a vector_loop ahead of a counted loop run its iterations: all with AVX-512, or else as many as fill whole
// vectors. The loop stays, for the rest, and for all of them where its stores would overlap what it reads.
// Vectors always rise through memory, so a loop that counts down must not care about the order of its iterations.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/ir/graph_writer.h>
#include <mda/jit/passes/passes.h>
#include <mda/jit/passes/vector_steps.h>

#include <algorithm>
#include <bit>
#include <functional>

namespace mda::jit::ir {
namespace {

constexpr size_t longest_vector_body = 100;
constexpr double fewest_vector_trips = 12;                                 // on average, that repay setting up
constexpr double fewest_aligned_vectors = 24, fewest_aligned_by_mask = 8;  // likewise

bool counts_trips(const Node* node) {
  const auto* probe = std::get_if<Probe>(&node->detail);
  return probe != nullptr && node->in.empty() && probe->of == Probe::Of::cell && probe->step == 1 &&
         probe->counted_in == nullptr;
}

// One in the loop that stays is enough.
bool stands_for_total(const Node* node) { return node->op == Op::probe && node->as<Probe>().counted_in != nullptr; }

// From the counter, if that is a constant.
std::optional<int64_t> fixed_offset(const CountedLoop& counted, const Node& access) {
  const std::optional<LinearIndex> index = counted.follows(access.address()[1]);
  if (!index) return std::nullopt;
  int64_t offset = 0;
  for (const auto& [op, invariant] : index->terms) {
    if (!invariant->is_constant()) return std::nullopt;
    offset += op == Op::add ? invariant->bits() : -invariant->bits();
  }
  return offset;
}

// Visits each two steps, in their order, that could touch the same element, and not just to read it. A step runs for
// all its lanes before the next one does. That goes wrong only where the later one gets there in an earlier lane.
template <class Visit>
void for_each_conflict(const VectorLoop& steps, Visit&& visit) {
  for (auto early = steps.body.begin(); early != steps.body.end(); ++early)
    for (auto late = early + 1; early->has_address() && late != steps.body.end(); ++late)
      if (late->has_address() && early->from == late->from &&
          (early->kind == VectorStep::Kind::store || late->kind == VectorStep::Kind::store))
        visit(*early, *late);
}

bool always_overlaps(const CountedLoop& counted, const VectorPlan& plan) {
  bool overlaps = false;
  for_each_conflict(*plan.steps, [&](const VectorStep& early, const VectorStep& late) {
    const Node &first = *plan.operands[early.operand], &second = *plan.operands[late.operand];
    const std::optional<int64_t> from = fixed_offset(counted, first), to = fixed_offset(counted, second);
    overlaps |= first.address()[0] == second.address()[0] && from && to &&
                (counted.step < 0 ? *to != *from : *to > *from && *to - *from < plan.steps->lanes);
  });
  return overlaps;
}

// AVX2's vectors may keep clear of an overlap. They also suit a short loop, as a load must wait for a masked store.
std::optional<VectorPlan> choose_plan(Graph& graph, const CountedLoop& counted, std::span<Node* const> body) {
  const auto plan = [&](bool has_masks) {
    std::optional<VectorPlan> made = plan_vectors(graph, counted, body, has_masks);
    return made && !always_overlaps(counted, *made) ? made : std::nullopt;
  };
  std::optional<VectorPlan> wide = graph.has_avx512 ? plan(true) : std::nullopt;
  if (wide && counted.trips() >= 2 * wide->steps->lanes) return wide;
  std::optional<VectorPlan> narrow = plan(false);
  return narrow && counted.trips() >= narrow->steps->lanes ? narrow : wide;
}

// An access that straddles two lines of the cache takes twice as long, a store above all. The iterations ahead of the
// first whole vector need a mask. Or else they run singly, in all lanes at once, where the index rises and no lane
// differs from the others or changes its size.
const VectorStep* access_to_align(const VectorLoop& steps, const CountedLoop& counted) {
  using enum VectorStep::Kind;
  const auto resizes = [](const VectorStep& step) { return step.has_address() && step.is_resized(); };
  if (counted.trips() < steps.lanes * (steps.has_masks ? fewest_aligned_by_mask : fewest_aligned_vectors) ||
      std::ranges::count(steps.before, count, &VectorStep::kind) != 0 ||
      (!steps.has_masks &&
       (counted.step < 0 || steps.fold || !steps.tallies.empty() || std::ranges::any_of(steps.body, resizes))))
    return nullptr;
  for (const VectorStep::Kind kind : {store, load})
    if (const auto found = std::ranges::find(steps.body, kind, &VectorStep::kind); found != steps.body.end())
      return &*found;
  return nullptr;
}

class VectorPrelude {
 public:
  VectorPrelude(Graph& graph, const CountedLoop& counted, const VectorPlan& plan)
      : out_(graph, preheader(*counted.loop), counted.loop->header->last()->at),
        counted_(counted),
        plan_(plan),
        entry_(counted.loop->header->pred_index(out_.path.block)),
        inputs_(plan.operands) {}

  void write(std::span<Node* const> probes) {
    Node* most_trips = falls() ? trips_in_vectors(number(0)) : nullptr;
    if (falls()) lowest_ = out_.compute(Op::add, counter_after(most_trips), out_.int_constant(1));
    for (Node*& input : std::span{inputs_}.subspan(1)) input = first_value_of(input);
    Node* trips = inputs_[0] = unless_overlapping(falls() ? most_trips : trips_in_vectors(single_trips()));
    const Type type = plan_.sum != nullptr ? plan_.sum->type : Type::none;
    const VectorLoop* steps = plan_.steps;
    Node* result = out_.append(out_.graph.new_node(Op::vector_loop, type, inputs_, steps));
    if (plan_.sum != nullptr) plan_.sum->in[entry_] = result;
    counted_.counter->in[entry_] = counter_after(trips);
    if (!probes.empty()) count(probes, trips);
  }

 private:
  // In a counter of their own. Added to the cells, they would run ahead of the counts that wait for a snapshot, and
  // mislead the next compilation.
  void count(std::span<Node* const> probes, Node* trips) {
    auto* total = out_.graph.edge_counters.make<uint64_t>();
    out_.append(Op::probe, Type::none, {trips}, Probe{total, Probe::Of::edge});
    for (const Node* probe : probes) {
      out_.at = probe->at;
      out_.append(out_.graph.copy(*probe))->as<Probe>().counted_in = total;
    }
  }

  Node* number(int64_t value) { return out_.long_constant(value); }

  bool falls() const { return counted_.step < 0; }
  Node* counter_after(Node* trips) {
    return out_.compute(falls() ? Op::sub : Op::add, counted_.first, out_.convert(Type::i32, trips));
  }

  Node* first_value_of(Node* operand) {
    if (is_invariant(operand, *counted_.loop)) return operand;
    return operand->is_access() ? address_of(*operand) : operand == counted_.counter ? lowest_ : operand->in[entry_];
  }

  Node* single_trips() {
    const VectorLoop& steps = *plan_.steps;
    if (steps.aligned == nullptr || steps.has_masks) return number(0);
    Node* bytes = out_.compute(Op::sub, number(0), inputs_[steps.aligned->operand]);
    Node* size_log2 = out_.int_constant(std::countr_zero(static_cast<uint32_t>(size_of(steps.aligned->from))));
    return out_.compute(Op::bit_and, out_.compute(Op::shr, bytes, size_log2), number(steps.lanes - 1));
  }

  Node* trips_in_vectors(Node* singles) {
    Node* end = out_.compute(Op::add, out_.convert(Type::i64, counted_.limit), number(counted_.gap + counted_.step));
    Node* first = out_.convert(Type::i64, counted_.first);
    Node* trips = falls() ? out_.compute(Op::sub, first, end) : out_.compute(Op::sub, end, first);
    const int64_t group = plan_.steps->has_masks ? 1 : plan_.steps->lanes;
    Node* grouped = out_.compute(Op::bit_and, out_.compute(Op::sub, trips, singles), number(-group));
    return out_.select({{Relation::gt}, trips, singles}, out_.compute(Op::add, grouped, singles), number(0));
  }

  // For the lowest counter. No collection can come between this and the vector_loop.
  Node* address_of(const Node& access) {
    Node* index = access.address()[1];
    if (const std::optional<LinearIndex> linear = counted_.follows(index)) {
      index = lowest_;
      for (const auto& [op, invariant] : linear->terms) index = out_.compute(op, index, invariant);
    }
    Node* bytes = out_.compute(Op::mul, out_.convert(Type::i64, index), number(access.as<Access>().scale));
    return out_.compute(Op::add, out_.compute(Op::bit_cast, Type::i64, {access.address()[0]}),
                        out_.compute(Op::add, bytes, number(access.as<Access>().offset)));
  }

  Node* unless_overlapping(Node* trips) {
    for_each_conflict(*plan_.steps, [&](const VectorStep& early, const VectorStep& late) {
      const auto avoid = [&](const VectorStep& from, const VectorStep& to) {
        if (const std::optional<Test> overlaps = overlap(from, to, trips))
          trips = out_.select(*overlaps, number(0), trips);
      };
      avoid(early, late);
      if (falls()) avoid(late, early);
    });
    return trips;
  }

  std::optional<Test> overlap(const VectorStep& early, const VectorStep& late, Node* trips) {
    using enum VectorStep::Kind;
    const auto distance = [&](const VectorStep& from, const VectorStep& to) {
      return out_.compute(Op::sub, inputs_[to.operand], inputs_[from.operand]);
    };
    const int64_t size = size_of(early.from);
    if (early.kind == load_spread || late.kind == load_spread)
      return Test{{Relation::below},
                  early.kind == store ? distance(early, late) : distance(late, early),
                  out_.compute(Op::mul, trips, number(size))};
    // Two arrays never overlap, so with one index the element is the same or another array's.
    if (plan_.operands[early.operand]->address()[1] == plan_.operands[late.operand]->address()[1]) return std::nullopt;
    Node* reach = out_.compute(Op::mul, falls() ? trips : number(plan_.steps->lanes), number(size));
    return Test{{Relation::below},
                out_.compute(Op::add, distance(early, late), number(-1)),
                out_.compute(Op::add, reach, number(-1))};
  }

  GraphWriter out_;
  const CountedLoop& counted_;
  const VectorPlan& plan_;
  const size_t entry_;
  std::vector<Node*> inputs_;
  Node* lowest_ = counted_.first;  // the counter in the first lane of the first vector
};

}  // namespace

void vectorize_loops(Graph& graph) {
  if (graph.irreducible) return;
  for (const Loop* loop : graph.loops) {
    const std::optional<CountedLoop> counted = as_counted(*loop);
    if (!counted || std::abs(counted->step) != 1 || counted->trips() < fewest_vector_trips) continue;
    std::optional<std::vector<Node*>> body = counted->straight_body();
    if (!body || body->size() > longest_vector_body || std::ranges::any_of(*body, &Node::site)) continue;
    std::erase_if(*body, stands_for_total);
    const auto probes = std::stable_partition(body->begin(), body->end(), std::not_fn(counts_trips));
    const std::optional<VectorPlan> plan = choose_plan(graph, *counted, {body->begin(), probes});
    if (!plan) continue;
    VectorLoop& steps = *plan->steps;
    steps.aligned = access_to_align(steps, *counted);
    VectorPrelude{graph, *counted, *plan}.write({probes, body->end()});
    counted->expect_trips(steps.has_masks ? 1 : std::min(steps.lanes / 2.0, fewest_vector_trips));
  }
}

}  // namespace mda::jit::ir
