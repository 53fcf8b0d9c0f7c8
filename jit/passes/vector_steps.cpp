// A loop over bytes or shorts alone is tried in lanes of that size, which serves while no high bit reaches a low one.
// Otherwise each value has lanes of its type, and the widest decides how many there are.
#include <mda/jit/passes/vector_steps.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

namespace mda::jit::ir {
namespace {

using StepKind = VectorStep::Kind;

// Of ints: whether a select is the smaller or the larger of the two that it compares.
std::optional<StepKind> as_extreme(const Node& node) {
  if (node.op != Op::select || node.type != Type::i32) return std::nullopt;
  const Test test = node.in[2] == node.in[0] ? node.test() : node.test().swapped();
  const Relation relation = test.cond.relation;
  if (test.a != node.in[2] || test.b != node.in[3]) return std::nullopt;
  if (relation == Relation::lt || relation == Relation::le) return StepKind::minimum;
  if (relation == Relation::gt || relation == Relation::ge) return StepKind::maximum;
  return std::nullopt;
}

// The step that joins two partial results, if the order in which `node` takes in values does not matter.
std::optional<VectorStep> fold_for(const Node& node) {
  const Width lane = width_of(node.type);
  if (const auto extreme = as_extreme(node)) return VectorStep{*extreme, lane};
  const Op op = node.op == Op::sub ? Op::add : node.op;
  if (is_float(node.type) || (op != Op::add && op != Op::bit_and && op != Op::bit_or && op != Op::bit_xor))
    return std::nullopt;
  return VectorStep{.kind = StepKind::compute, .lane = lane, .op = op};
}

// As convert_branches() leaves it.
bool counts_outcomes(const Node& node) {
  return node.op == Op::probe && !node.in.empty() && node.in[0]->op == Op::select &&
         node.in[0]->in[2]->is_constant(1) && node.in[0]->in[3]->is_constant(0);
}

// A floating-point constant other than NaN.
bool is_number(const Node& value) {
  return value.is_constant() &&
         !(value.type == Type::f64 ? std::isnan(std::bit_cast<double>(value.bits()))
                                   : std::isnan(std::bit_cast<float>(static_cast<uint32_t>(value.bits()))));
}

bool has_instruction(Op op, Width lane, bool has_avx512) {
  switch (op) {
    case Op::add:
    case Op::sub:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return true;
    case Op::mul: return lane != Width::i8 && (lane != Width::i64 || has_avx512);
    case Op::div:
    case Op::sqrt:
    case Op::round:
    case Op::fma: return is_float(type_of(lane));
    case Op::shl: return lane != Width::i8;
    case Op::shr:
    case Op::rotate_left: return size_of(lane) >= 4;
    case Op::sar: return lane == Width::i32 || (lane == Width::i64 && has_avx512);
    default: return false;
  }
}

class VectorPlanner {
 public:
  // `narrow` is the lane of every int, or i32.
  VectorPlanner(Graph& graph, const CountedLoop& counted, std::span<Node* const> body, Width narrow, bool has_masks)
      : graph_(graph),
        counted_(counted),
        body_(body),
        narrow_(narrow),
        plan_{graph.make<VectorLoop>(0U, List<VectorStep>(graph.arena), List<VectorStep>(graph.arena),
                                     List<VectorLoop::Tally>(graph.arena), has_masks)} {}

  std::optional<VectorPlan> run() {
    if (!find_sum()) return std::nullopt;
    find_needed();
    if (plan_.sum != nullptr) start_sum();
    for (Node* node : body_)
      if (uses_.contains(node) && !translate(*node)) return std::nullopt;
    if (vectors_.contains(counted_.counter)) advance_counter();
    const bool fits = steps().vectors <= most_vectors && addresses_ != 0 && addresses_ <= most_vector_addresses;
    return fits ? std::optional{std::move(plan_)} : std::nullopt;
  }

 private:
  VectorLoop& steps() const { return *plan_.steps; }
  bool is_narrow() const { return narrow_ != Width::i32; }
  bool is_outside(const Node* value) const { return is_invariant(value, *counted_.loop); }
  Width lane_of(const Node* value) const { return value->type == Type::i32 ? narrow_ : width_of(value->type); }
  static std::span<Node*> values_of(const Node& node) {
    if (counts_outcomes(node)) return node.in[0]->in.first(2);
    return node.op == Op::store ? node.in.first(1) : node.op == Op::load ? node.in.first(0) : node.in;
  }
  Node* next_sum() const { return plan_.sum->in[is_outside_edge(0) ? 1 : 0]; }
  bool is_outside_edge(size_t index) const { return !counted_.loop->contains(*counted_.loop->header->preds[index]); }

  // The sum must pass through one chain of like operations, and nothing else in the loop may look at it.
  bool find_sum() {
    for (Node* phi : counted_.loop->header->phis)
      if (phi != counted_.counter && std::exchange(plan_.sum, phi) != nullptr) return false;
    if (plan_.sum == nullptr) return true;
    const Node* link = plan_.sum;
    chain_.push_back(link);
    for (const Node* node : body_) {
      const auto is_link = [&](const Node* input) { return std::ranges::count(chain_, input) != 0; };
      const auto links = std::ranges::count_if(node->in, is_link);
      if (links == 0) continue;
      const std::optional<VectorStep> fold = node->type == link->type ? fold_for(*node) : std::nullopt;
      if (!fold || links != (node->op == Op::select ? 2 : 1) || std::ranges::count(node->in, link) != links ||
          (node->op == Op::sub && node->in[0] != link))
        return false;
      if (steps().fold && (steps().fold->kind != fold->kind || steps().fold->op != fold->op)) return false;
      steps().fold = fold;
      chain_.push_back(link = node);
    }
    return !is_narrow() && steps().fold && link == next_sum();
  }

  // What only makes an index, or is wanted only after the loop, is left to the loop itself.
  void find_needed() {
    int widest = 1;
    if (plan_.sum != nullptr) uses_[next_sum()] = 1;
    for (auto node = body_.rbegin(); node != body_.rend(); ++node) {
      if (has_trait((*node)->op, trait_effect)) uses_[*node] = 0;
      if (!uses_.contains(*node)) continue;
      if ((*node)->type != Type::none) widest = std::max(widest, size_of(lane_of(*node)));
      for (const Node* value : values_of(**node)) {
        ++uses_[value];
        widest = std::max(widest, size_of(lane_of(value)));
      }
    }
    steps().lanes = static_cast<uint32_t>(steps().vector_bytes() / widest);
  }

  uint8_t new_vector() { return static_cast<uint8_t>(std::min<size_t>(steps().vectors++, most_vectors)); }
  uint8_t name(Node* operand) {
    plan_.operands.push_back(operand);
    return static_cast<uint8_t>(plan_.operands.size() - 1);
  }

  // One that is filled ahead of the loop.
  uint8_t lasting(StepKind kind, Node* value) {
    steps().before.push_back({.kind = kind, .lane = lane_of(value), .to = new_vector(), .operand = name(value)});
    return vectors_[value] = steps().before.back().to;
  }

  void start_sum() {
    const Op op = steps().fold->op;
    steps().fold->to = lasting(op == Op::add || op == Op::bit_xor ? StepKind::first_lane : StepKind::spread, plan_.sum);
  }

  void advance_counter() {
    const uint8_t counter = vector_of(counted_.counter), step = vector_of(graph_.int_constant(steps().lanes));
    steps().body.push_back({StepKind::compute, Width::i32, counter, {counter, step}, Op::add});
  }

  uint8_t vector_of(Node* value) {
    if (const auto known = vectors_.find(value); known != vectors_.end()) return known->second;
    return lasting(value == counted_.counter ? StepKind::count : StepKind::spread, value);
  }

  // Adds the step that makes the value of `node`. It may land in the vector of an input that is done with.
  bool define(const Node& node, VectorStep step) {
    for (const Node* value : values_of(node))
      if (--uses_[value] == 0 && !is_outside(value) && value != counted_.counter && !is_in_chain(*value))
        unused_.push_back(vectors_.at(value));
    if (is_in_chain(node)) {
      step.to = steps().fold->to;
      step.accumulates = true;
    } else if (node.type != Type::none) {
      step.to = unused_.empty() ? new_vector() : unused_.back();
      if (!unused_.empty()) unused_.pop_back();
    }
    vectors_[&node] = step.to;
    steps().body.push_back(step);
    return true;
  }
  bool is_in_chain(const Node& node) const { return std::ranges::count(chain_, &node) != 0; }

  bool compute(const Node& node, Op op, std::initializer_list<Node*> inputs) {
    VectorStep step{.kind = StepKind::compute, .lane = lane_of(&node), .op = op};
    std::ranges::transform(inputs, step.in.begin(), [&](Node* input) { return vector_of(input); });
    return has_instruction(op, step.lane, steps().has_masks) && define(node, step);
  }

  bool translate(Node& node) {
    const auto suits = [&](const Node* value) {
      return is_narrow() ? value->type == Type::i32 && value != counted_.counter : value->type != Type::ref;
    };
    if (!std::ranges::all_of(values_of(node), suits) || (node.type != Type::none && !suits(&node))) return false;
    const int64_t sign = node.type == Type::f64 ? INT64_MIN : INT32_MIN;
    switch (node.op) {
      case Op::load:
      case Op::store: return translate_access(node);
      case Op::shl:
      case Op::shr:
      case Op::rotate_left:
      case Op::sar: return translate_shift(node);
      case Op::narrow: return translate_narrowing(node);
      case Op::convert: return translate_conversion(node);
      case Op::neg:
        return is_float(node.type) ? compute(node, Op::bit_xor, {node.in[0], graph_.constant(node.type, sign)})
                                   : compute(node, Op::sub, {graph_.constant(node.type, 0), node.in[0]});
      case Op::abs: return compute(node, Op::bit_and, {node.in[0], graph_.constant(node.type, ~sign)});
      case Op::sqrt: return compute(node, node.op, {node.in[0]});
      case Op::round: return translate_rounding(node);
      case Op::float_min:
      case Op::float_max: return translate_float_extreme(node);
      case Op::fma: return compute(node, node.op, {node.in[0], node.in[1], node.in[2]});
      case Op::select: return translate_select(node);
      case Op::probe: return counts_outcomes(node) && translate_tally(node);
      default: return node.in.size() == 2 && compute(node, node.op, {node.in[0], node.in[1]});
    }
  }

  bool translate_access(Node& node) {
    const Access& access = node.as<Access>();
    const auto address = node.address();
    if (address.size() != 2 || access.alias != element_alias(access.width) || !is_outside(address[0])) return false;
    const bool is_store = node.op == Op::store, is_fixed = is_outside(address[1]);
    const std::optional<LinearIndex> index = counted_.follows(address[1]);
    const Width lane = lane_of(is_store ? node.in[0] : &node);
    const bool is_resized = size_of(access.width) != size_of(lane);
    if (is_fixed ? is_store || is_resized : !index || index->direction != 1) return false;
    const bool can_pack = steps().has_masks || steps().bytes_of(Width::i32) == steps().vector_bytes();
    if (is_resized && (is_narrow() || (is_store && !can_pack))) return false;
    ++addresses_;
    const StepKind kind = is_store ? StepKind::store : is_fixed ? StepKind::load_spread : StepKind::load;
    const uint8_t value = is_store ? vector_of(node.in[0]) : uint8_t{0};
    return define(node, {.kind = kind, .lane = lane, .in = {value}, .from = access.width, .operand = name(&node)});
  }

  // Leaves ones in the lanes of `outcomes_` where the test holds. Returns their width, as integers.
  std::optional<Width> compare(Test test) {
    using enum Relation;
    if (test.cond.relation == lt || test.cond.relation == ge) test = test.swapped();
    const Relation relation = test.cond.relation;
    if (is_narrow() || relation > le) return std::nullopt;
    const Width lane = lane_of(test.a);
    if (!outcomes_) outcomes_ = new_vector();
    if (is_float(test.a->type)) {
      steps().body.push_back({.kind = StepKind::float_test,
                              .lane = lane,
                              .to = *outcomes_,
                              .in = {vector_of(test.a), vector_of(test.b)},
                              .cond = test.cond});
      return lane == Width::f64 ? Width::i64 : Width::i32;
    }
    const StepKind kind = relation == eq || relation == ne ? StepKind::equal : StepKind::greater;
    steps().body.push_back({kind, lane, *outcomes_, {vector_of(test.a), vector_of(test.b)}});
    if (relation == ne || relation == le)
      steps().body.push_back({StepKind::compute,
                              lane,
                              *outcomes_,
                              {*outcomes_, vector_of(graph_.constant(test.a->type, -1))},
                              Op::bit_xor});
    return lane;
  }

  bool translate_select(const Node& node) {
    const Width lane = lane_of(&node);
    const uint8_t first = vector_of(node.in[2]), second = vector_of(node.in[3]);
    if (const auto extreme = as_extreme(node))
      return !is_narrow() && define(node, {*extreme, lane, 0, {first, second}});
    const std::optional<Width> tested = compare(node.test());
    if (!tested || size_of(*tested) > size_of(lane)) return false;
    if (size_of(*tested) < size_of(lane))
      steps().body.push_back({StepKind::compute, Width::i64, *outcomes_, {*outcomes_}, Op::convert, Width::i32});
    return define(node, {StepKind::blend, lane, 0, {*outcomes_, first, second}});
  }

  bool translate_tally(const Node& probe) {
    const std::optional<Width> lane = compare(probe.in[0]->test());
    if (!lane) return false;
    const uint8_t total = new_vector();
    steps().before.push_back(
        {.kind = StepKind::spread, .lane = *lane, .to = total, .operand = name(graph_.constant(type_of(*lane), 0))});
    steps().tallies.push_back(
        {{.kind = StepKind::compute, .lane = *lane, .to = total, .op = Op::add}, probe.as<Probe>().counter});
    return define(probe, {.kind = StepKind::compute,
                          .lane = *lane,
                          .to = total,
                          .in = {total, *outcomes_},
                          .op = Op::sub,
                          .accumulates = true});
  }

  // The step's own result is right unless an input is NaN, which then takes its place.
  bool translate_float_extreme(const Node& node) {
    const Width lane = lane_of(&node);
    if (!extreme_) extreme_ = new_vector();
    steps().body.push_back(
        {StepKind::compute, lane, *extreme_, {vector_of(node.in[0]), vector_of(node.in[1])}, node.op});
    for (Node* input : {node.in[1], node.in[0]}) {
      if (is_number(*input)) continue;
      compare({{Relation::ne, true}, input, input});
      steps().body.push_back({StepKind::blend, lane, *extreme_, {*outcomes_, vector_of(input), *extreme_}});
    }
    return define(node, {StepKind::compute, lane, 0, {*extreme_, *extreme_}, Op::bit_or});
  }

  bool translate_rounding(const Node& node) {
    if (!compute(node, node.op, {node.in[0]})) return false;
    steps().body.back().operand = static_cast<uint8_t>(node.as<Rounding>());
    return true;
  }

  bool translate_shift(const Node& node) {
    if (!node.in[1]->is_constant() || !compute(node, node.op, {node.in[0]})) return false;
    steps().body.back().operand = static_cast<uint8_t>(node.in[1]->bits() & (is_wide(node.type) ? 63 : 31));
    return true;
  }

  bool translate_narrowing(const Node& node) {
    const Width width = node.as<Width>();
    if (is_narrow()) return size_of(width) >= size_of(narrow_) && compute(node, Op::bit_or, {node.in[0], node.in[0]});
    if (width == Width::u16) return compute(node, Op::bit_and, {node.in[0], graph_.int_constant(UINT16_MAX)});
    compute(node, Op::shl, {node.in[0]});
    VectorStep& up = steps().body.back();
    up.operand = static_cast<uint8_t>(32 - 8 * size_of(width));
    VectorStep down = up;
    down.op = Op::sar;
    down.in[0] = down.to;
    steps().body.push_back(down);
    return true;
  }

  // The processor's conversions to integers are not Java's, and it has none from longs.
  bool translate_conversion(const Node& node) {
    const Type from = node.in[0]->type;
    return (from == Type::i32 || (is_float(from) && is_float(node.type))) &&
           define(node, {StepKind::compute, lane_of(&node), 0, {vector_of(node.in[0])}, node.op, width_of(from)});
  }

  Graph& graph_;
  const CountedLoop& counted_;
  std::span<Node* const> body_;
  const Width narrow_;
  VectorPlan plan_;
  std::vector<const Node*> chain_;             // from the sum to its next value
  std::unordered_map<const Node*, int> uses_;  // that are still to come, of each node that is needed
  std::unordered_map<const Node*, uint8_t> vectors_;
  std::vector<uint8_t> unused_;
  std::optional<uint8_t> outcomes_;  // of the latest test
  std::optional<uint8_t> extreme_;   // of floats, while it is worked out
  size_t addresses_ = 0;
};

}  // namespace

std::optional<VectorPlan> plan_vectors(Graph& graph, const CountedLoop& counted, std::span<Node* const> body,
                                       bool has_masks) {
  const auto store = std::ranges::find(body, Op::store, &Node::op);
  if (store != body.end() && size_of((*store)->as<Access>().width) < 4)
    if (auto plan = VectorPlanner{graph, counted, body, (*store)->as<Access>().width, has_masks}.run()) return plan;
  return VectorPlanner{graph, counted, body, Width::i32, has_masks}.run();
}

}  // namespace mda::jit::ir
