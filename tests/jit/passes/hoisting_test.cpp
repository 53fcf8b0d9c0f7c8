// What leaves a loop: invariants and range checks.
#include <mda/tests/jit/passes/test_graph.h>

namespace mda::jit::ir {

TEST_CASE_FIXTURE(TestGraph, "an invariant load leaves its loop behind its null check") {
  Node* box = parameter(Type::ref);
  loop(number(0), parameter(Type::i32), [&](Node* i) { use(out.compute(Op::add, get(non_null(box), int_box), i)); });
  run(hoist_invariants, speculation);
  CHECK(count_in_loops(Op::load) == 0);
  CHECK(count_in_loops(Op::guard) == 0);
  CHECK(all(Op::guard).at(0)->site->guess == Guess::hoisted_null_check);
}

TEST_CASE_FIXTURE(TestGraph, "a load stays with a check that has failed before") {
  Node* box = parameter(Type::ref);
  loop(number(0), parameter(Type::i32), [&](Node*) {
    Node* checked = non_null(box);
    checked->in[1]->site->has_failed = true;
    use(get(checked, int_box));
  });
  run(hoist_invariants, speculation);
  CHECK(count_in_loops(Op::load) == 1);
}

TEST_CASE_FIXTURE(TestGraph, "a load stays under the branch that took the place of its range check") {
  Node* length = parameter(Type::i32);
  Node* array = allocate("[I", length);
  loop(number(0), parameter(Type::i32), [&](Node*) {
    branch({{Relation::gt}, length, number(3)}, [&] { return use(element(array, number(1))), nullptr; });
  });
  run(number_values);
  REQUIRE(count(Op::guard) == 0);
  run(hoist_invariants, speculation);
  CHECK(count_in_loops(Op::load) == 1);
}

TEST_CASE_FIXTURE(TestGraph, "a guard for the second of two classes stays behind the branch on the first") {
  Node *klass = parameter(Type::i32), *other = parameter(Type::i32);
  loop(number(0), parameter(Type::i32), [&](Node*) {
    branch({{Relation::ne}, klass, number(1)}, [&] {
      guard({{}, klass, number(2)}, Guess::two_classes);
      return guard({{}, other, number(2)}, Guess::one_class), nullptr;
    });
  });
  run(hoist_invariants, speculation);
  REQUIRE(count_in_loops(Op::guard) == 1);
  for (const Node* each : all(Op::guard)) CHECK((each->block->loop != nullptr) == (each->in[0] == klass));
}

TEST_CASE_FIXTURE(TestGraph, "a load of what the loop stores stays, as does a division that may trap") {
  Node *a = non_null(parameter(Type::ref)), *b = non_null(parameter(Type::ref)), *divisor = parameter(Type::i32);
  loop(number(0), divisor, [&](Node* i) {
    use(get(a, int_box));
    use(get(a, long_box));
    use(out.compute(Op::div, number(100), divisor));
    put(b, int_box, i);
  });
  run(hoist_invariants, speculation);
  CHECK(used(0)->block->loop != nullptr);
  CHECK(used(1)->block->loop == nullptr);
  CHECK(count_in_loops(Op::div) == 1);
}

TEST_CASE_FIXTURE(TestGraph, "a store to a buffer may change an element of any width, but no field") {
  Node *box = non_null(parameter(Type::ref)), *array = allocate("[I", number(4));
  Node *base = parameter(Type::ref), *offset = parameter(Type::i64);
  loop(number(0), parameter(Type::i32), [&](Node* i) {
    for (int twice = 0; twice < 2; ++twice) {
      use(get(box, int_box));
      use(element(array, number(1)));
      out.store(Width::i16, Alias::buffer, i, base, 0, offset);
    }
  });
  run(number_values);
  run(hoist_invariants, speculation);
  CHECK(used(0)->block->loop == nullptr);
  CHECK(count_in_loops(Op::load) == 2);
  CHECK(count_in_loops(Op::store) == 2);
}

TEST_CASE_FIXTURE(TestGraph, "a loop over a whole array needs no range check") {
  Node* length = parameter(Type::i32);
  Node* array = allocate("[I", length);
  loop(number(0), length, [&](Node* i) { use(element(array, i)); });
  run(hoist_range_checks, speculation);
  CHECK(count(Op::guard) == 0);
}

TEST_CASE_FIXTURE(TestGraph, "a counted loop's range check becomes tests of both ends, unless the index jumps") {
  Node* array = allocate("[I", parameter(Type::i32));
  Node* offset = parameter(Type::i32);
  loop(parameter(Type::i32), parameter(Type::i32), [&](Node* i) {
    use(element(array, out.compute(Op::add, i, offset)));
    use(element(array, out.compute(Op::mul, i, i)));
  });
  run(hoist_range_checks, speculation);
  CHECK(count_in_loops(Op::guard) == 1);
  CHECK(count(Op::guard) == 3);
}

TEST_CASE_FIXTURE(TestGraph, "an index that falls as the counter rises is lowest in the last iteration") {
  Node* array = allocate("[I", number(10));
  const auto guards_left_by = [&](int64_t top) {
    loop(number(0), number(10), [&](Node* i) { use(element(array, out.compute(Op::sub, number(top), i))); });
    run(hoist_range_checks, speculation);
    CHECK(count_in_loops(Op::guard) == 0);
    return count(Op::guard);
  };
  SUBCASE("from 9 to 0") { CHECK(guards_left_by(9) == 0); }
  SUBCASE("from 8 to -1") { CHECK(guards_left_by(8) == 1); }
  SUBCASE("from 10 to 1") { CHECK(guards_left_by(10) == 1); }
}

TEST_CASE_FIXTURE(TestGraph, "a program's own test of an index is made for the first and last that its loop reaches") {
  const auto guards_left_by = [&](Relation relation, int64_t offset, int64_t bound) {
    const auto body = [&](Node* i) { guard({{relation}, out.compute(Op::add, i, number(offset)), number(bound)}); };
    loop(number(0), number(20), body, 6);  // up to 18
    run(hoist_range_checks, speculation);
    CHECK(count_in_loops(Op::guard) == 0);
    return count(Op::guard);
  };
  SUBCASE("19 < 20") { CHECK(guards_left_by(Relation::lt, 1, 20) == 0); }
  SUBCASE("20 < 20") { CHECK(guards_left_by(Relation::lt, 2, 20) == 1); }
  SUBCASE("20 <= 20") { CHECK(guards_left_by(Relation::le, 2, 20) == 0); }
  SUBCASE("2 >= 2") { CHECK(guards_left_by(Relation::ge, 2, 2) == 0); }
  SUBCASE("2 > 2") { CHECK(guards_left_by(Relation::gt, 2, 2) == 1); }
  SUBCASE("the last wraps") { CHECK(guards_left_by(Relation::gt, INT32_MAX - 17, 2) == 1); }
  SUBCASE("the last is the largest int") { CHECK(guards_left_by(Relation::gt, INT32_MAX - 18, 2) == 0); }
}

TEST_CASE_FIXTURE(TestGraph, "once the proofs are dropped, a load names its object, and hoisting is refused") {
  Node* box = parameter(Type::ref);
  use(get(non_null(box), int_box));
  run(drop_proofs);
  CHECK(used()->in[0] == box);
  CHECK(count(Op::guard) == 1);
  CHECK_THROWS(hoist_invariants(graph, speculation));
}

TEST_CASE_FIXTURE(TestGraph, "a loop that branches on an invariant becomes two that do not, and both go on as one") {
  Node *flag = parameter(Type::i32), *limit = parameter(Type::i32), *last = nullptr;
  loop(number(0), limit, [&](Node* i) {
    use(branch(
        {{}, flag, number(0)}, [&] { return i; }, [&] { return limit; }));
    last = i;
  });
  guard({{Relation::ne}, limit, number(7)}, Guess::untaken_branch, {last});
  run(unswitch_loop);
  run(number_values);
  CHECK(graph.loops.size() == 2);
  CHECK(count_in_loops(Op::branch) == 2);
  CHECK((used(0) == limit) != (used(1) == limit));
  const Node* kept = all(Op::guard).at(0)->site->state->values[0].value;
  CHECK(kept->block->loop == nullptr);
  CHECK(kept->in[0]->block->loop != kept->in[1]->block->loop);
  CHECK_FALSE(unswitch_loop(graph));
}

}  // namespace mda::jit::ir
