// Turns division by a constant into multiplication by its reciprocal (Granlund and Montgomery, 1994).
#include <mda/jit/ir/graph_writer.h>
#include <mda/jit/passes/passes.h>

#include <bit>

namespace mda::jit::ir {
namespace {

class Expansion {
 public:
  Expansion(Graph& graph, const Node& division)
      : out_(graph, division.block, division.at),
        division_(division),
        x_(division.in[0]),
        divisor_(static_cast<uint64_t>(division.in[1]->bits())),
        bits_(division.type == Type::i32 ? 32 : 64),
        log2_(static_cast<int>(std::bit_width(divisor_ - 1))) {}

  Node* result() {
    Node* q = quotient();
    return division_.op == Op::div ? q : out_.compute(Op::sub, x_, out_.compute(Op::mul, q, division_.in[1]));
  }

 private:
  Node* quotient() {
    Node* sign = range_of(x_).min >= 0 ? out_.graph.constant(x_->type, 0) : shift(Op::sar, x_, bits_ - 1);
    if (std::has_single_bit(divisor_))
      return shift(Op::sar, out_.compute(Op::add, x_, shift(Op::shr, sign, bits_ - log2_)), log2_);
    Node* reciprocal = out_.long_constant(static_cast<int64_t>((__uint128_t{1} << (bits_ - 1 + log2_)) / divisor_ + 1));
    // For a long the reciprocal has its top bit set and reads as negative, which adding x undoes.
    Node* rounded_down =
        bits_ == 32
            ? out_.convert(Type::i32,
                           shift(Op::sar, out_.compute(Op::mul, out_.convert(Type::i64, x_), reciprocal), 31 + log2_))
            : shift(Op::sar, out_.compute(Op::add, out_.compute(Op::mul_high, x_, reciprocal), x_), log2_ - 1);
    return out_.compute(Op::sub, rounded_down, sign);
  }

  Node* shift(Op op, Node* value, int distance) { return out_.compute(op, value, out_.int_constant(distance)); }

  GraphWriter out_;
  const Node& division_;
  Node* x_;
  uint64_t divisor_;
  int bits_, log2_;
};

}  // namespace

void expand_divisions(Graph& graph) {
  List<Node*> nodes(graph.arena);
  for (Block* block : graph.blocks) {
    nodes.assign(block->nodes.begin(), block->nodes.end());
    block->nodes.clear();
    for (Node* node : nodes) {
      const bool divides = (node->op == Op::div || node->op == Op::rem) && !is_float(node->type);
      if (divides && node->in[1]->is_constant() && node->in[1]->bits() > 1)
        node->replacement = Expansion{graph, *node}.result();
      else
        block->nodes.push_back(node);
    }
  }
  apply_replacements(graph);
}

}  // namespace mda::jit::ir
