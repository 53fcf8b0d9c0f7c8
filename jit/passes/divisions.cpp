// Turns division by a constant into multiplication by its reciprocal (Granlund and Montgomery, 1994).
#include <mda/jit/passes/passes.h>
#include <mda/jit/ir/simplify.h>

#include <bit>

namespace mda::jit::ir {
namespace {

class Expansion {
 public:
  Expansion(Graph& graph, const Node& division, List<Node*>& nodes)
      : graph_(graph),
        division_(division),
        nodes_(nodes),
        x_(division.in[0]),
        divisor_(static_cast<uint64_t>(division.in[1]->imm)),
        bits_(division.type == Type::i32 ? 32 : 64),
        log2_(static_cast<int>(std::bit_width(divisor_ - 1))) {}

  Node* result() {
    Node* q = quotient();
    return division_.op == Op::div ? q : compute(Op::sub, x_, compute(Op::mul, q, division_.in[1]));
  }

 private:
  Node* quotient() {
    Node* sign = range_of(x_).min >= 0 ? graph_.constant(x_->type, 0) : shift(Op::sar, x_, bits_ - 1);
    if (std::has_single_bit(divisor_))
      return shift(Op::sar, compute(Op::add, x_, shift(Op::shr, sign, bits_ - log2_)), log2_);
    Node* reciprocal =
        graph_.constant(Type::i64, static_cast<int64_t>((__uint128_t{1} << (bits_ - 1 + log2_)) / divisor_ + 1));
    // For a long the reciprocal has its top bit set and reads as negative, which adding x undoes.
    Node* rounded_down =
        bits_ == 32
            ? convert(Type::i32, shift(Op::sar, compute(Op::mul, convert(Type::i64, x_), reciprocal), 31 + log2_))
            : shift(Op::sar, compute(Op::add, compute(Op::mul_high, x_, reciprocal), x_), log2_ - 1);
    return compute(Op::sub, rounded_down, sign);
  }

  Node* compute(Op op, Node* a, Node* b) { return place(graph_.new_node(op, a->type, {a, b})); }
  Node* shift(Op op, Node* value, int distance) { return compute(op, value, graph_.int_constant(distance)); }
  Node* convert(Type type, Node* value) { return place(graph_.new_node(Op::convert, type, {value})); }
  Node* place(Node* node) {
    if (Node* simpler = simplify(graph_, node); simpler != node) return simpler;
    node->block = division_.block;
    node->at = division_.at;
    return nodes_.emplace_back(node);
  }

  Graph& graph_;
  const Node& division_;
  List<Node*>& nodes_;
  Node* x_;
  uint64_t divisor_;
  int bits_, log2_;
};

}  // namespace

void expand_divisions(Graph& graph) {
  List<Node*> nodes(graph.arena);
  for (Block* block : graph.blocks) {
    nodes.clear();
    for (Node* node : block->nodes) {
      const bool divides = (node->op == Op::div || node->op == Op::rem) && !is_float(node->type);
      if (divides && node->in[1]->is_constant() && node->in[1]->imm > 1)
        node->replacement = Expansion{graph, *node, nodes}.result();
      else
        nodes.push_back(node);
    }
    block->nodes.assign(nodes.begin(), nodes.end());
  }
  apply_replacements(graph);
}

}  // namespace mda::jit::ir
