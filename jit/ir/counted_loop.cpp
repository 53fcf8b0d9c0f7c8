// Recognizes counted loops.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/ir/counted_loop.h>

namespace mda::jit::ir {
namespace {

constexpr int64_t largest_step = 1 << 16;

std::optional<int64_t> step_of(const Node* phi, size_t entry) {
  std::optional<int64_t> step;
  for (size_t i = 0; i < phi->in.size(); ++i) {
    const Node* next = phi->in[i];
    if (i == entry) continue;
    if (next->op != Op::add || next->in[0] != phi || !next->in[1]->is_constant() ||
        step.value_or(next->in[1]->bits()) != next->in[1]->bits())
      return std::nullopt;
    step = next->in[1]->bits();
  }
  return step;
}

}  // namespace

std::optional<LinearIndex> CountedLoop::follows(const Node* index, int depth) const {
  if (index == counter) return LinearIndex{};
  const Op op = index->op;
  const bool is_sum = op == Op::add || op == Op::sub;
  if (depth == 0 || !(is_sum || op == Op::mul || op == Op::shl || op == Op::convert)) return std::nullopt;
  const size_t varying = op != Op::convert && op != Op::shl && is_invariant(index->in[0], *loop) ? 1 : 0;
  if (op != Op::convert && !is_invariant(index->in[1 - varying], *loop)) return std::nullopt;
  std::optional<LinearIndex> linear = follows(index->in[varying], depth - 1);
  if (!linear) return std::nullopt;
  const bool negates = op == Op::sub && varying == 1;
  for (LinearIndex::Term& term : linear->terms)
    if (negates) term.op = term.op == Op::add ? Op::sub : Op::add;
  if (is_sum) linear->terms.push_back({negates ? Op::add : op, index->in[1 - varying]});
  linear->direction *= negates ? -1 : is_sum ? 1 : 0;
  return linear;
}

double CountedLoop::trips() const { return loop->header->frequency / loop->header->dominator->frequency; }

void CountedLoop::expect_trips(double expected) const {
  const double scale = expected / trips();
  for (Block* block : loop->blocks) block->frequency *= scale;
}

std::optional<std::vector<Node*>> CountedLoop::straight_body() const {
  if (loop->size != 1 || loop->header->preds.size() != 2) return std::nullopt;
  std::vector<Node*> nodes;
  for (const Block* block : loop->blocks) {
    if (block != loop->header && (block->last()->op != Op::jump || !block->phis.empty())) return std::nullopt;
    nodes.insert(nodes.end(), block->nodes.begin(), block->nodes.end() - 1);
  }
  return nodes;
}

std::optional<CountedLoop> as_counted(const Loop& loop) {
  const Block& header = *loop.header;
  if (preheader(loop) == nullptr || header.last()->op != Op::branch ||
      loop.contains(*header.succs[0]) == loop.contains(*header.succs[1]))
    return std::nullopt;
  const bool stays_if_true = loop.contains(*header.succs[0]);
  Test stays = stays_if_true ? header.last()->test() : header.last()->test().negated();
  if (is_invariant(stays.a, loop)) stays = stays.swapped();
  if (stays.a->op != Op::phi || stays.a->block != &header || stays.a->type != Type::i32 || !is_invariant(stays.b, loop))
    return std::nullopt;
  const size_t entry = header.pred_index(preheader(loop));
  const std::optional<int64_t> step = step_of(stays.a, entry);
  const Relation relation = stays.cond.relation;
  const bool rises = relation == Relation::lt || relation == Relation::le;
  const bool falls = relation == Relation::gt || relation == Relation::ge;
  if (!step || *step == 0 || std::abs(*step) > largest_step || !(*step > 0 ? rises : falls)) return std::nullopt;
  return CountedLoop{stays.a,
                     stays.a->in[entry],
                     stays.b,
                     *step,
                     relation == Relation::lt   ? -1
                     : relation == Relation::gt ? 1
                                                : 0,
                     header.succs[stays_if_true ? 0 : 1],
                     &loop};
}

}  // namespace mda::jit::ir
