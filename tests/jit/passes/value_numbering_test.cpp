// What value numbering removes, and what it must leave.
#include <mda/tests/jit/passes/test_graph.h>

namespace mda::jit::ir {

TEST_CASE_FIXTURE(TestGraph, "a computation is reused where it dominates, in either order of its operands") {
  Node *a = parameter(Type::i32), *b = parameter(Type::i32);
  use(out.compute(Op::add, a, b));
  use(out.compute(Op::add, b, a));
  branch({{}, a, b}, [&] { return use(out.compute(Op::mul, a, b)), nullptr; });
  use(out.compute(Op::mul, a, b));
  run(number_values);
  CHECK(count(Op::add) == 1);
  CHECK(count(Op::mul) == 2);
}

TEST_CASE_FIXTURE(TestGraph, "a load gets the value last stored, unless another object's store may have changed it") {
  Node *a = non_null(parameter(Type::ref)), *b = non_null(parameter(Type::ref));
  put(a, int_box, number(1));
  use(get(a, int_box));
  put(b, long_box, out.long_constant(2));
  use(get(a, int_box));
  put(b, int_box, number(3));
  use(get(a, int_box));
  run(number_values);
  CHECK(used(0)->is_constant(1));
  CHECK(used(1)->is_constant(1));
  CHECK(used(2)->op == Op::load);
}

TEST_CASE_FIXTURE(TestGraph, "a value too wide for its field is not what a load gives") {
  Node* box = non_null(parameter(Type::ref));
  put(box, byte_box, number(300));
  use(get(box, byte_box));
  run(number_values);
  CHECK(used()->op == Op::load);
}

TEST_CASE_FIXTURE(TestGraph, "a guard that a branch settles goes, and its load waits for that branch") {
  Node* length = parameter(Type::i32);
  Node* array = allocate("[I", length);
  branch({{Relation::gt}, length, number(3)}, [&] { return use(element(array, number(3))), nullptr; });
  run(number_values);
  CHECK(count(Op::guard) == 0);
  const Node* proof = used()->in[0]->in[1];
  CHECK(proof->op == Op::known);
  CHECK(proof->block == used()->block);
}

TEST_CASE_FIXTURE(TestGraph, "a guard that a branch nearly settles stays") {
  Node* length = parameter(Type::i32);
  Node* array = allocate("[I", length);
  branch({{Relation::ge}, length, number(3)}, [&] { return use(element(array, number(3))), nullptr; });
  run(number_values);
  CHECK(count(Op::guard) == 1);
}

TEST_CASE_FIXTURE(TestGraph, "a guard that cannot hold ends its block, and all behind it goes") {
  Node *box = non_null(parameter(Type::ref)), *flag = parameter(Type::i32);
  put(box, int_box, number(1));
  branch({{}, flag, number(0)}, [&] {
    guard({{}, get(box, int_box), number(2)});
    loop(number(0), flag, [&](Node* i) { use(i); });
    return nullptr;
  });
  run(number_values);
  CHECK(count(Op::exit) == 1);
  CHECK(count(Op::call) == 0);
  CHECK(graph.loops.empty());
}

TEST_CASE_FIXTURE(TestGraph, "an index that is always out of range reaches the exit with its length") {
  use(element(allocate("[I", number(2)), number(5)));
  run(number_values);
  const Node* exit = all(Op::exit).at(0);
  REQUIRE(exit->in.size() == 2);
  CHECK(exit->in[0]->is_constant(5));
  CHECK(exit->in[1]->is_constant(2));
}

TEST_CASE_FIXTURE(TestGraph, "an element that is loaded again keeps the cast of its array") {
  Node* array = non_null(parameter(Type::ref));
  element(array, number(0), Width::ref);
  Node* cast = guard({{}, out.class_of(array), out.class_constant(load("[Ljava/lang/Integer;"))});
  use(element(out.checked(array, cast), number(0), Width::ref));
  run(number_values);
  REQUIRE(used()->op == Op::checked);
  CHECK(used()->in[1]->in[0]->in[1] == cast);
}

}  // namespace mda::jit::ir
