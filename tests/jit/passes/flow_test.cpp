// The passes that reshape control flow, or only drop what is not needed.
#include <mda/tests/jit/passes/test_graph.h>

namespace mda::jit::ir {

TEST_CASE_FIXTURE(TestGraph, "dead code goes, but not what a frame state names") {
  Node* x = parameter(Type::i32);
  out.compute(Op::mul, x, x);
  guard({{}, x, number(0)}, Guess::untaken_branch, {out.compute(Op::neg, Type::i32, {x})});
  run(remove_dead_code);
  CHECK(count(Op::mul) == 0);
  CHECK(count(Op::neg) == 1);
}

TEST_CASE_FIXTURE(TestGraph, "a phi of itself and one value is that value") {
  Node* x = parameter(Type::i32);
  loop(number(0), x, [&](Node* i) {
    Node* same = graph.new_phi(i->block, Type::i32, {&x, 1});
    graph.add_phi_input(same, same);
    use(same);
  });
  run(remove_trivial_phis);
  CHECK(used() == x);
  CHECK(count(Op::phi) == 1);
}

TEST_CASE_FIXTURE(TestGraph, "a branch on a phi of constants goes, and each path keeps the probes that it passed") {
  uint64_t cell = 0;
  Node* answer = branch(
      {{}, parameter(Type::i32), number(0)}, [&] { return number(1); }, [&] { return number(0); });
  probe(cell);
  branch({{Relation::ne}, answer, number(0)}, [&] { return use(number(7)), nullptr; });
  run(thread_jumps);
  REQUIRE(count(Op::branch) == 1);
  CHECK(all(Op::call).at(0)->block == graph.entry()->succs[0]);
  CHECK(count(Op::probe) == 2);
}

TEST_CASE_FIXTURE(TestGraph, "an even branch over little work becomes a select, unless a side loads") {
  Node *x = parameter(Type::i32), *box = allocate(int_box);
  use(branch(
      {{Relation::lt}, x, number(0)}, [&] { return out.compute(Op::neg, Type::i32, {x}); }, [&] { return x; }));
  use(branch(
      {{Relation::gt}, x, number(9)}, [&] { return get(box, int_box); }, [&] { return x; }));
  run(drop_proofs);
  run(convert_branches);
  CHECK(used(0)->op == Op::select);
  CHECK(used(0)->in[2]->op == Op::neg);
  CHECK(used(1)->op == Op::phi);
}

TEST_CASE_FIXTURE(TestGraph, "a reference is selected by an order, but not by a test for one value") {
  Node *x = parameter(Type::i32), *left = parameter(Type::ref), *right = parameter(Type::ref);
  for (const Relation relation : {Relation::lt, Relation::eq})
    use(branch(
        {{relation}, x, number(5)}, [&] { return left; }, [&] { return right; }));
  run(drop_proofs);
  run(convert_branches);
  CHECK(used(0)->op == Op::select);
  CHECK(used(0)->in[2] == left);
  CHECK(used(1)->op == Op::phi);
}

TEST_CASE("a division by a constant gives the quotient and remainder of arithmetic") {
  const std::function<int64_t(const Node*, int64_t)> evaluate = [&](const Node* node, int64_t x) -> int64_t {
    if (node->op == Op::parameter || node->is_constant()) return node->is_constant() ? node->bits() : x;
    const __int128_t a = evaluate(node->in[0], x), b = node->in.size() > 1 ? evaluate(node->in[1], x) : 0;
    const __int128_t as_unsigned = node->type == Type::i32 ? static_cast<uint32_t>(a) : static_cast<uint64_t>(a);
    const __int128_t result = node->op == Op::add        ? a + b
                              : node->op == Op::sub      ? a - b
                              : node->op == Op::mul      ? a * b
                              : node->op == Op::mul_high ? a * b >> 64
                              : node->op == Op::shl      ? a << b
                              : node->op == Op::sar      ? a >> b
                              : node->op == Op::shr      ? as_unsigned >> b
                                                         : a;
    return node->type == Type::i32 ? static_cast<int32_t>(result) : static_cast<int64_t>(result);
  };
  for (const auto& [type, most] : {std::pair<Type, int64_t>{Type::i32, INT32_MAX}, {Type::i64, INT64_MAX}}) {
    for (const int64_t divisor : {int64_t{2}, int64_t{3}, int64_t{7}, int64_t{10}, int64_t{1024}, most / 3, most}) {
      TestGraph test;
      Node* x = test.parameter(type);
      for (const Op op : {Op::div, Op::rem}) test.use(test.out.compute(op, x, test.graph.constant(type, divisor)));
      test.run(expand_divisions);
      REQUIRE(test.count(Op::div) + test.count(Op::rem) == 0);
      for (const int64_t value :
           {-most - 1, -most, -divisor, 1 - divisor, int64_t{-1}, int64_t{0}, divisor - 1, divisor, most}) {
        CHECK(evaluate(test.used(0), value) == value / divisor);
        CHECK(evaluate(test.used(1), value) == value % divisor);
      }
    }
  }
}

TEST_CASE_FIXTURE(TestGraph, "tests of both ends settle a table's range check, and then decide nothing") {
  Node* x = parameter(Type::i32);
  const auto look_up = [&](int64_t length) {
    branch({{Relation::ge}, x, number(-128)}, [&] {
      return branch({{Relation::le}, x, number(127)}, [&] {
        return guard({{Relation::below}, out.compute(Op::add, x, number(128)), number(length)}, Guess::in_bounds),
               nullptr;
      });
    });
  };
  look_up(256);
  look_up(255);
  run(drop_proofs);
  run(number_values);
  run(remove_dead_code);
  run(remove_idle_branches);
  REQUIRE(count(Op::guard) == 1);
  CHECK(all(Op::guard)[0]->in[1]->is_constant(255));
  CHECK(count(Op::branch) == 2);
}

TEST_CASE_FIXTURE(TestGraph, "a test of a three-way comparison tests its operands") {
  Node *a = parameter(Type::i32), *b = parameter(Type::i32);
  const auto order = [&](int64_t if_greater) {
    return out.select({{Relation::lt}, a, b}, number(-1), out.select({{}, b, a}, number(0), number(if_greater)));
  };
  guard({{Relation::gt}, order(1), number(0)});
  use(order(2));
  run(number_values);
  CHECK(all(Op::guard).at(0)->in[0] == a);
  CHECK(all(Op::guard).at(0)->in[1] == b);
  CHECK(used()->op == Op::select);
}

TEST_CASE_FIXTURE(TestGraph, "a byte is loaded unsigned only if nothing needs its sign") {
  Node* array = non_null(parameter(Type::ref));
  Node *masked = element(array, number(0), Width::i8), *both = element(array, number(1), Width::i8);
  for (Node* byte : {masked, both}) use(out.compute(Op::bit_and, byte, number(255)));
  use(both);
  run(drop_proofs);
  run(load_unsigned_bytes);
  CHECK(used(0) == masked);
  CHECK(masked->as<Access>().is_unsigned);
  CHECK_FALSE(both->as<Access>().is_unsigned);
}

}  // namespace mda::jit::ir
