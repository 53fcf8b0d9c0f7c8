// What one comparison says about another.
#include <mda/jit/ir/simplify.h>
#include <mda/jit/passes/known_tests.h>

#include <algorithm>
#include <bit>

namespace mda::jit::ir {
namespace {

// The orderings of a and b that a test allows: signed less, equal, signed greater, crossed with the unsigned ones.
unsigned outcomes(Relation relation) {
  constexpr unsigned is_equal = 1, signed_less = 0b00110, signed_greater = 0b11000, unsigned_less = 0b01010,
                     unsigned_greater = 0b10100;
  constexpr unsigned by_relation[] = {is_equal, signed_less, signed_greater, unsigned_less, unsigned_greater};
  const unsigned allowed = by_relation[static_cast<int>(relation) / 2];
  return static_cast<int>(relation) % 2 == 0 ? allowed : 0b11111 & ~allowed;
}

// What a test against a constant leaves of an int's range.
Range narrowed(Range range, const Test& known) {
  const Relation relation = known.cond.relation;
  const int64_t limit = known.b->bits();
  if (relation == Relation::eq) return {limit, limit};
  if (relation == Relation::below && limit > 0) return {0, limit - 1};
  if (relation == Relation::lt || relation == Relation::le)
    range.max = std::min(range.max, limit - (relation == Relation::lt ? 1 : 0));
  if (relation == Relation::gt || relation == Relation::ge ||
      (relation == Relation::above && range.min >= 0 && limit >= 0))
    range.min = std::max(range.min, limit + (relation == Relation::ge ? 0 : 1));
  return range;
}

// The two have the same first operand.
std::optional<bool> follows_from(const Test& known, const Test& test) {
  const Relation relation = known.cond.relation;
  if (known.b == test.b) {
    const unsigned possible = outcomes(relation);
    const unsigned passing = outcomes(test.cond.relation);
    if ((possible & ~passing) == 0) return true;
    if ((possible & passing) == 0) return false;
    if (relation == Relation::lt && test.cond.relation == Relation::below && range_of(test.a).min >= 0) return true;
  }
  if (!known.b->is_constant() || !test.b->is_constant()) return std::nullopt;
  if (relation != Relation::eq && test.a->type != Type::i32) return std::nullopt;
  return decide(test.cond.relation, narrowed(range_of(test.a), known), {test.b->bits(), test.b->bits()});
}

}  // namespace

KnownTests::KnownTests(Graph& graph) : graph_(graph), buckets_(std::bit_ceil(graph.instruction_count()), graph.arena) {}

// Tests of one term against different constants share a bucket, since one can settle another.
KnownTests::Entry*& KnownTests::bucket_of(Test& test) {
  if (test.a->is_constant() || (!test.b->is_constant() && test.a->id > test.b->id)) test = test.swapped();
  const Node* term = as_sum(test.a).first;
  const uint32_t hash = test.b->is_constant() && term != nullptr ? term->id * 31 : test.a->id * 31 + test.b->id;
  return buckets_[hash & (buckets_.size() - 1)];
}

void KnownTests::remember(Test test, Block& from, Node* proof) {
  if (is_float(test.a->type)) return;
  Entry*& bucket = bucket_of(test);
  bucket = graph_.make<Entry>(test, &from, proof, bucket);
}

std::optional<KnownTests::Outcome> KnownTests::decide(Test& test, const Block& where) {
  if (const auto holds = simplify(test)) return Outcome{*holds, nullptr};
  if (is_float(test.a->type)) return std::nullopt;
  Test ordered = test;
  for (Entry* known = bucket_of(ordered); known != nullptr; known = known->next)
    if (known->test.a == ordered.a && known->from->dominates(where))
      if (const auto holds = follows_from(known->test, ordered)) return Outcome{*holds, known};
  // No one proof could stand for several tests.
  const auto holds = graph_.has_proofs ? std::nullopt : decide_by_bounds(ordered, where);
  return holds ? std::optional{Outcome{*holds, nullptr}} : std::nullopt;
}

// For an int plus a constant against a constant, as in a table's range check behind tests of both ends.
std::optional<bool> KnownTests::decide_by_bounds(Test test, const Block& where) {
  if (test.a->type != Type::i32 || !test.b->is_constant()) return std::nullopt;
  const auto [term, added] = as_sum(test.a);
  const Node* bounded = nullptr;  // a sum of the same term
  Range range{INT32_MIN, INT32_MAX};
  for (const Entry* known = bucket_of(test); known != nullptr; known = known->next) {
    if (as_sum(known->test.a).first != term || !known->test.b->is_constant() || !known->from->dominates(where))
      continue;
    if (bounded == nullptr) range = range_of(bounded = known->test.a);
    if (bounded == known->test.a) range = narrowed(range, known->test);
  }
  if (bounded == nullptr) return std::nullopt;
  const int64_t more = added - as_sum(bounded).second;
  range = {range.min + more, range.max + more};
  if (range.min < INT32_MIN || range.max > INT32_MAX) return std::nullopt;
  return ir::decide(test.cond.relation, range, {test.b->bits(), test.b->bits()});
}

}  // namespace mda::jit::ir
