// Puts ahead of a short counted loop another, which runs several of its iterations for each test of the counter. The
// loop stays, for the rest, so the code after it still finds its values there.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/ir/counted_loop.h>
#include <mda/jit/ir/frame_states.h>
#include <mda/jit/ir/graph_writer.h>
#include <mda/jit/passes/known_memory.h>
#include <mda/jit/passes/passes.h>

#include <algorithm>
#include <unordered_map>

namespace mda::jit::ir {
namespace {

constexpr int64_t unrolled_copies = 4;
constexpr double fewest_unrolled_trips = 16;
constexpr ptrdiff_t longest_unrolled_body = 16;  // probes aside

bool adds_amount(const Node* node) { return node->op == Op::probe && !node->in.empty(); }

bool repays_unrolling(std::span<Node* const> body) {
  const auto is_slow = [](const Node* node) {
    return node->op == Op::call || node->clobbers_memory() || (node->site != nullptr && node->op != Op::guard);
  };
  // The amounts of all the copies are added at once, so no trap may come between them.
  return std::ranges::none_of(body, is_slow) &&
         (std::ranges::none_of(body, adds_amount) || std::ranges::none_of(body, &Node::site)) &&
         std::ssize(body) - std::ranges::count(body, Op::probe, &Node::op) <= longest_unrolled_body;
}

class Unroller {
 public:
  Unroller(Graph& graph, const CountedLoop& counted, std::span<Node* const> body)
      : graph_(graph),
        out_(graph, preheader(*counted.loop), counted.loop->header->last()->at),
        counted_(counted),
        body_(body),
        header_(*counted.loop->header),
        entry_(header_.pred_index(out_.path.block)) {}

  void run() {
    Node* bound = bound_for_all_copies();
    const double rounds = counted_.trips() / unrolled_copies;
    Block* before = out_.path.block;
    Block* start = out_.path.block = graph_.new_block(before->frequency * rounds);
    before->succs[0] = start;
    start->preds.push_back(before);
    for (const Node* phi : header_.phis) {
      Node* own = copies_[phi] = graph_.new_phi(start, phi->type, phi->in.subspan(entry_, 1));
      own->as<Phi>() = {.grows = true, .counts_up = phi->as<Phi>().counts_up};
    }
    Node* counter = counter_ = copies_[counted_.counter];
    const Path rest = out_.split({{counted_.step > 0 ? Relation::lt : Relation::gt}, counter, bound}, 1 - 1 / rounds);
    for (int64_t copy = 0; copy < unrolled_copies; ++copy) {
      for (const Node* node : body_) append_copy(*node, copy);
      advance_phis();
      copies_[counted_.counter] = shared(out_.compute(Op::add, counter, out_.int_constant((copy + 1) * counted_.step)));
    }
    graph_.end_with_jump(out_.path.block, start);
    for (size_t i = 0; i < header_.phis.size(); ++i) {
      graph_.add_phi_input(start->phis[i], copies_[header_.phis[i]]);
      header_.phis[i]->in[entry_] = start->phis[i];
    }
    graph_.end_with_jump(rest.block, &header_);
    header_.preds[entry_] = header_.preds.back();
    header_.preds.pop_back();
    counted_.expect_trips(unrolled_copies / 2.0);
  }

 private:
  // A counter that is short of this passes the loop's test in every copy. Where it would wrap, none is short of it.
  Node* bound_for_all_copies() {
    const bool rises = counted_.step > 0;
    const int64_t shift = counted_.gap - (unrolled_copies - 1) * counted_.step + (rises ? 1 : -1);
    const int64_t edge = rises ? INT32_MIN : INT32_MAX;
    out_.folds_branches = false;
    return out_.select({{rises ? Relation::lt : Relation::gt}, counted_.limit, out_.int_constant(edge - shift)},
                       out_.int_constant(edge), out_.compute(Op::add, counted_.limit, out_.int_constant(shift)));
  }

  // One node for each constant that is added to the counter, so that equal indices are seen to be.
  Node* shared(Node* value) {
    if (value->op != Op::add || value->in[0] != counter_ || !value->in[1]->is_constant()) return value;
    return counter_sums_.try_emplace(value->in[1], value).first->second;
  }

  void advance_phis() {
    std::vector<Node*> next;
    for (const Node* phi : header_.phis) next.push_back(copy_of(phi->in[1 - entry_]));
    for (size_t i = 0; i < next.size(); ++i) copies_[header_.phis[i]] = next[i];
  }

  Node* copy_of(Node* value) {
    const auto found = copies_.find(value);
    return found != copies_.end() ? found->second : value;
  }

  void append_copy(const Node& original, int64_t copy) {
    // One that stands for another counter's total must stay the only one.
    if (original.op == Op::probe && original.as<Probe>().counted_in != nullptr) return;
    Node* node = graph_.copy_with_site(original);
    for (Node*& input : node->in) input = copy_of(input);
    out_.at = original.at;
    if (node->site != nullptr)
      node->site->state = changed(graph_, node->site->state, [this](Node* value) { return copy_of(value); });
    if (adds_amount(node)) {
      if (copy != 0) node->in[0] = out_.compute(Op::add, copies_[&original], node->in[0]);
      copies_[&original] = node->in[0];
      if (copy + 1 == unrolled_copies) out_.append(node);
    } else if (node->is_access()) {
      copies_[&original] = append_access(original, node, copy);
    } else {
      copies_[&original] = has_trait(node->op, trait_pure) ? shared(out_.compute(node)) : out_.append(node);
    }
  }

  // An element is addressed from the first copy's index, which is as much within the array as its own.
  Node* append_access(const Node& original, Node* node, int64_t copy) {
    const bool is_known_load = node->op == Op::load && !node->is_load_of(Alias::fresh);
    Node* known = is_known_load ? memory_.load(*node) : nullptr;
    if (node->op == Op::store) memory_.store(*node);
    const auto index = node->address().size() == 2 ? counted_.follows(original.in.back()) : std::nullopt;
    if (index && index->direction != 0) {
      Access& access = node->as<Access>();
      node->in.back() = first_indices_.try_emplace(&original, node->in.back()).first->second;
      access.offset += static_cast<int32_t>(copy * counted_.step * index->direction * access.scale);
    }
    return known != nullptr ? known : out_.append(node);
  }

  Graph& graph_;
  GraphWriter out_;
  const CountedLoop& counted_;
  std::span<Node* const> body_;
  Block& header_;
  const size_t entry_;
  Node* counter_ = nullptr;  // of the new loop
  std::unordered_map<const Node*, Node*> copies_, first_indices_, counter_sums_;
  KnownMemory memory_;
};

}  // namespace

void unroll_loops(Graph& graph) {
  if (graph.irreducible) return;
  bool any = false;
  for (const Loop* loop : graph.loops) {
    const std::optional<CountedLoop> counted = as_counted(*loop);
    const auto body = counted && counted->trips() >= fewest_unrolled_trips ? counted->straight_body() : std::nullopt;
    if (!body || !repays_unrolling(*body)) continue;
    Unroller{graph, *counted, *body}.run();
    any = true;
  }
  if (!any) return;
  analyze_control_flow(graph);
  remove_dead_code(graph);
}

}  // namespace mda::jit::ir
