// Each kind of broken graph is refused, under the rule that it breaks.
#include <mda/jit/runtime/objects/invariant.h>
#include <mda/tests/jit/passes/test_graph.h>

namespace mda::jit::ir {
namespace {

void check_refused(TestGraph& test, const char* rule) {
  CHECK_THROWS_WITH_AS(test.run(remove_trivial_phis), doctest::Contains(rule), BrokenInvariant);
}

}  // namespace

TEST_CASE_FIXTURE(TestGraph, "the verifier refuses operands of two types") {
  out.append(Op::add, Type::i32, {parameter(Type::i32), parameter(Type::f32)});
  check_refused(*this, "operands have the types");
}

TEST_CASE_FIXTURE(TestGraph, "the verifier refuses a store of another width's type") {
  put(allocate(long_box), long_box, parameter(Type::i32));
  check_refused(*this, "moves the type of its width");
}

TEST_CASE_FIXTURE(TestGraph, "the verifier refuses a load that does not depend on its null check") {
  Node* object = parameter(Type::ref);
  non_null(object);
  get(object, int_box);
  check_refused(*this, "depends on the null check");
}

TEST_CASE_FIXTURE(TestGraph, "the verifier refuses a load of an element that does not depend on its range check") {
  Node* array = allocate("[I", parameter(Type::i32));
  guard({{Relation::below}, number(3), out.length_of(array)}, Guess::in_bounds);
  out.load(Width::i32, element_alias(Width::i32), array, array_data_offset, number(3));
  check_refused(*this, "depends on the check of its index");
}

TEST_CASE_FIXTURE(TestGraph, "the verifier refuses a load that has moved above its proof") {
  Node* value = get(non_null(parameter(Type::ref)), int_box);
  auto& nodes = graph.entry()->nodes;
  std::rotate(nodes.begin() + 1, std::find(nodes.begin(), nodes.end(), value), nodes.end());
  check_refused(*this, "definitions come before uses");
}

}  // namespace mda::jit::ir
