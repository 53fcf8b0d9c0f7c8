// Constant folding and algebraic identities.
#include <mda/jit/ir/simplify.h>
#include <mda/jit/runtime/dispatch.h>

#include <algorithm>
#include <bit>

namespace mda::jit::ir {
namespace {

constexpr Range any_int{INT32_MIN, INT32_MAX};

int bit_width(Type type) { return type == Type::i32 ? 32 : 64; }

std::optional<int64_t> fold_integers(Op op, Type type, int64_t a, int64_t b) {
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  const int64_t distance = b & (bit_width(type) - 1);
  switch (op) {
    case Op::add: return x + y;
    case Op::sub: return x - y;
    case Op::mul: return x * y;
    case Op::div: return b == 0 ? 0 : b == -1 ? static_cast<int64_t>(0 - x) : a / b;  // a guard stops the first
    case Op::rem: return b == 0 || b == -1 ? 0 : a % b;
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shl: return x << distance;
    case Op::sar: return a >> distance;
    case Op::shr: return (type == Type::i32 ? static_cast<uint32_t>(x) : x) >> distance;
    case Op::compare: return static_cast<int>(a > b) - static_cast<int>(a < b);
    default: return std::nullopt;
  }
}

// (x << n) | (x >>> -n)
bool match_rotation(Node* node) {
  Node* left = node->in[0];
  Node* right = node->in[1];
  if (left->op == Op::shr) std::swap(left, right);
  if (left->op != Op::shl || right->op != Op::shr || left->in[0] != right->in[0]) return false;
  if (!left->in[1]->is_constant() || !right->in[1]->is_constant()) return false;
  if (left->in[1]->bits() + right->in[1]->bits() != bit_width(node->type)) return false;
  node->op = Op::rotate_left;
  std::copy(left->in.begin(), left->in.end(), node->in.begin());
  return true;
}

Node* simplify_with_constant(Graph& graph, Node* node) {
  Node* a = node->in[0];
  const int64_t b = node->in[1]->bits();
  const auto rewrite = [&](Op op, Node* left, Type type, uint64_t right) {
    node->op = op;
    node->in[0] = left;
    node->in[1] = graph.constant(type, static_cast<int64_t>(right));
    return simplify(graph, node);
  };
  const auto bits = static_cast<uint64_t>(b);
  const bool power_of_two = b > 0 && std::has_single_bit(bits);
  const auto log2 = static_cast<uint64_t>(std::countr_zero(bits));
  switch (node->op) {
    case Op::sub: return rewrite(Op::add, a, node->type, 0 - bits);
    case Op::add:
      if (a->op == Op::add && a->in[1]->is_constant())
        return rewrite(Op::add, a->in[0], node->type, bits + static_cast<uint64_t>(a->in[1]->bits()));
      [[fallthrough]];
    case Op::bit_or:
    case Op::bit_xor: return b == 0 ? a : node;
    case Op::mul: return b == 0 ? node->in[1] : power_of_two ? rewrite(Op::shl, a, Type::i32, log2) : node;
    case Op::div:
      return b == 1 ? a : power_of_two && range_of(a).min >= 0 ? rewrite(Op::sar, a, Type::i32, log2) : node;
    case Op::rem:
      if (b == 1 || b == -1) return graph.constant(node->type, 0);
      return power_of_two && range_of(a).min >= 0 ? rewrite(Op::bit_and, a, node->type, bits - 1) : node;
    case Op::bit_and: {
      const Range range = range_of(a);
      return b == -1 || (std::has_single_bit(bits + 1) && range.min >= 0 && range.max <= b) ? a
             : b == 0                                                                       ? node->in[1]
                                                                                            : node;
    }
    case Op::shl:
    case Op::sar:
    case Op::shr:
      node->in[1] = graph.int_constant(b & (bit_width(node->type) - 1));
      return node->in[1]->bits() == 0 ? a : node;
    default: return node;
  }
}

Node* simplify_binary(Graph& graph, Node* node) {
  if (has_trait(node->op, trait_commutative) && node->in[0]->is_constant()) std::swap(node->in[0], node->in[1]);
  Node* a = node->in[0];
  Node* b = node->in[1];
  if (is_float(a->type)) return node;
  if (a->is_constant() && b->is_constant()) {
    const auto folded = fold_integers(node->op, a->type, a->bits(), b->bits());
    return folded ? graph.constant(node->type, *folded) : node;
  }
  if (b->is_constant()) return simplify_with_constant(graph, node);
  if (node->op == Op::bit_or && match_rotation(node)) return node;
  if (node->op == Op::sub && a->op == Op::add && (a->in[0] == b || a->in[1] == b)) return a->in[a->in[0] == b ? 1 : 0];
  return a == b && (node->op == Op::sub || node->op == Op::bit_xor) ? graph.constant(node->type, 0) : node;
}

Node* simplify_conversion(Graph& graph, Node* node) {
  Node* from = node->in[0];
  if (is_float(from->type)) return node;
  if (from->is_constant()) {
    if (node->type == Type::f32)
      return graph.constant(Type::f32, std::bit_cast<int32_t>(static_cast<float>(from->bits())));
    if (node->type == Type::f64)
      return graph.constant(Type::f64, std::bit_cast<int64_t>(static_cast<double>(from->bits())));
    return graph.constant(node->type, from->bits());
  }
  const bool round_trip = node->type == Type::i32 && from->op == Op::convert && from->in[0]->type == Type::i32;
  return round_trip ? from->in[0] : node;
}

Node* simplify_narrowing(Graph& graph, Node* node) {
  Node* from = node->in[0];
  const Range limits = range_of(node->as<Width>());
  if (from->is_constant())
    return graph.int_constant(((from->bits() - limits.min) & (limits.max - limits.min)) + limits.min);
  return fits(from, node->as<Width>()) ? from : node;
}

// An object's class, an array's length and a class's display never change.
Node* simplify_header_load(Graph& graph, Node* node) {
  const Node* base = unchecked(node->in[0]);
  const int32_t offset = node->as<Access>().offset;
  if (base->type == Type::ref && offset == 0 && base->exact != nullptr) return graph.class_constant(*base->exact);
  if (base->op == Op::new_array && base->in[0]->type == Type::i32 && is_array_length(*node)) return base->in[0];
  if (!base->is_constant() || base->bits() == 0) return node;
  return graph.int_constant(*reinterpret_cast<const int32_t*>(base->bits() + offset));
}

Node* simplify_type_answer(Graph& graph, Node* node) {
  if (!node->in[0]->is_constant()) return node;
  Klass& klass = *reinterpret_cast<Klass*>(node->in[0]->bits());
  return graph.int_constant(is_subtype(klass, *node->as<Klass*>()) ? Klass::yes : Klass::no);
}

// No check can make null safe to load through.
Node* simplify_checked(Node* node) {
  const bool waits = !node->in[1]->is_constant() && node->in[1] != node->in[0] && !node->in[0]->is_constant(0);
  return waits ? node : node->in[0];
}

std::optional<bool> holds(Relation relation, int64_t a, int64_t b) {
  return decide(relation, Range{a, a}, Range{b, b});
}

// What a tree of selects gives when `a` is so much greater than `b`, if that settles it.
std::optional<int64_t> outcome_of(const Node* value, const Node* a, const Node* b, int64_t difference) {
  if (value->is_constant()) return value->bits();
  if (value->op != Op::select) return std::nullopt;
  const Test test = value->in[0] == a ? value->test() : value->test().swapped();
  if (test.a != a || test.b != b || test.cond.relation >= Relation::below) return std::nullopt;
  return outcome_of(value->in[*holds(test.cond.relation, difference, 0) ? 2 : 3], a, b, difference);
}

// Integer.compare and its like, whose result a later test can then skip.
Node* as_three_way(Node* select) {
  Node *a = select->in[0], *b = select->in[1];
  if (select->type != Type::i32 || (a->type != Type::i32 && a->type != Type::i64)) return select;
  for (const int64_t difference : {-1, 0, 1})
    if (outcome_of(select, a, b, difference) != difference) return select;
  select->op = Op::compare;
  select->in = select->in.first(2);
  select->detail = Unordered::less;
  return select;
}

Node* simplify_unboxing(Node* load) {
  const Node* box = unchecked(load->in[0]);
  return box->op == Op::boxed && load->is_load_of(alias_of(box->exact->declared_field("value"))) ? box->in[1] : load;
}

}  // namespace

Range range_of(Width width) {
  switch (width) {
    case Width::i8: return {INT8_MIN, INT8_MAX};
    case Width::i16: return {INT16_MIN, INT16_MAX};
    case Width::u16: return {0, UINT16_MAX};
    default: return any_int;
  }
}

bool fits(const Node* value, Width width) {
  if (size_of(width) >= 4) return true;
  const Range range = range_of(value), limits = range_of(width);
  return range.min >= limits.min && range.max <= limits.max;
}

std::optional<bool> decide(Relation relation, Range a, Range b) {
  using enum Relation;
  if (relation >= below) {
    if (a.min < 0 || b.min < 0) return std::nullopt;
    relation = static_cast<Relation>(static_cast<int>(relation) - static_cast<int>(below) + static_cast<int>(lt));
  }
  const bool negated = (static_cast<int>(relation) & 1) != 0;
  if (relation == eq || relation == ne) {
    if (a.max < b.min || b.max < a.min) return negated;
    if (a.min == a.max && b.min == b.max) return !negated;
    return std::nullopt;
  }
  if (relation == gt || relation == le) std::swap(a, b);
  if (a.max < b.min) return !negated;
  if (a.min >= b.max) return negated;
  return std::nullopt;
}

bool is_array_length(const Node& node) {
  return node.is_load_of(Alias::immutable) && node.in[0]->type == Type::ref &&
         node.as<Access>().offset == array_length_offset;
}

Range range_of(const Node* value, int depth) {
  if (value->is_constant()) return {value->bits(), value->bits()};
  if (value->op == Op::convert && value->type == Type::i64 && value->in[0]->type == Type::i32)
    return range_of(value->in[0], depth);
  if (value->type != Type::i32) return {INT64_MIN, INT64_MAX};
  if (value->op == Op::phi && value->as<Phi>().counts_up) return {0, INT32_MAX};
  if (value->op == Op::narrow) return range_of(value->as<Width>());
  if (value->op == Op::load) return is_array_length(*value) ? Range{0, INT32_MAX} : range_of(value->as<Access>().width);
  if (depth == 0) return any_int;
  if (value->op == Op::select || (value->op == Op::phi && !value->as<Phi>().grows && value->in.size() <= 4)) {
    Range range{INT32_MAX, INT32_MIN};
    for (const Node* input : value->in.subspan(value->op == Op::select ? 2 : 0)) {
      const Range part = range_of(input, depth - 1);
      range = {std::min(range.min, part.min), std::max(range.max, part.max)};
    }
    return range;
  }
  if (value->in.size() != 2 || !has_trait(value->op, trait_pure)) return any_int;
  if (value->op == Op::compare) return {-1, 1};
  const Range a = range_of(value->in[0], depth - 1);
  const Range b = range_of(value->in[1], depth - 1);
  const bool by_constant = b.min == b.max && b.min > 0;
  const auto unless_it_wraps = [](Range r) { return r.min >= INT32_MIN && r.max <= INT32_MAX ? r : any_int; };
  switch (value->op) {
    case Op::add: return unless_it_wraps({a.min + b.min, a.max + b.max});
    case Op::bit_and:
      if (a.min < 0 && b.min < 0) return any_int;
      return {0, std::min(a.min < 0 ? INT32_MAX : a.max, b.min < 0 ? INT32_MAX : b.max)};
    case Op::shl: return by_constant && b.min < 32 ? unless_it_wraps({a.min << b.min, a.max << b.min}) : any_int;
    case Op::sar: return by_constant && b.min < 32 ? Range{a.min >> b.min, a.max >> b.min} : any_int;
    case Op::shr: return by_constant && b.min < 32 ? Range{0, (a.min >= 0 ? a.max : UINT32_MAX) >> b.min} : any_int;
    case Op::rem: return by_constant ? Range{a.min >= 0 ? 0 : 1 - b.min, b.min - 1} : any_int;
    default: return any_int;
  }
}

Node* simplify(Graph& graph, Node* node) {
  switch (node->op) {
    case Op::convert: return simplify_conversion(graph, node);
    case Op::neg:  // as in Integer.rotateLeft
      return node->in[0]->is_constant() && !is_float(node->type)
                 ? graph.constant(node->type, static_cast<int64_t>(0 - static_cast<uint64_t>(node->in[0]->bits())))
                 : node;
    case Op::narrow: return simplify_narrowing(graph, node);
    case Op::load:
      return node->is_load_of(Alias::immutable) ? simplify_header_load(graph, node) : simplify_unboxing(node);
    case Op::type_answer: return simplify_type_answer(graph, node);
    case Op::checked: return simplify_checked(node);
    case Op::bit_cast: return node->in[0]->is_constant() ? graph.constant(node->type, node->in[0]->bits()) : node;
    case Op::select: {
      Test test = node->test();
      if (const auto outcome = simplify(test)) return node->in[*outcome ? 2 : 3];
      node->set_test(test);
      return as_three_way(node);
    }
    default: return node->in.size() == 2 && has_trait(node->op, trait_pure) ? simplify_binary(graph, node) : node;
  }
}

std::optional<bool> simplify(Test& test) {
  test = {test.cond, unchecked(test.a), unchecked(test.b)};
  if (test.a->is_constant() && !test.b->is_constant()) test = test.swapped();
  const Relation relation = test.cond.relation;
  Node* a = test.a;
  Node* b = test.b;
  if (is_float(a->type)) return std::nullopt;
  if (a->op == Op::compare && b->is_constant(0) && relation < Relation::below) {
    test = {{relation, *holds(relation, static_cast<int64_t>(a->as<Unordered>()), 0)}, a->in[0], a->in[1]};
    return simplify(test);
  }
  if (a->op == Op::select && b->is_constant() && a->in[2]->is_constant() && a->in[3]->is_constant()) {
    const auto if_true = holds(relation, a->in[2]->bits(), b->bits());
    const auto if_false = holds(relation, a->in[3]->bits(), b->bits());
    if (if_true && if_false) {
      if (*if_true == *if_false) return if_true;
      test = *if_true ? a->test() : a->test().negated();
      return simplify(test);
    }
  }
  if (a->op == Op::mirror && b->op == Op::mirror) {
    test = {test.cond, a->in[0], b->in[0]};
    return simplify(test);
  }
  if (a == b) return holds(relation, 0, 0);
  if (a->type == Type::ref && a->non_null && b->is_constant(0)) return relation == Relation::ne;
  return decide(relation, range_of(a), range_of(b));
}

}  // namespace mda::jit::ir
