// Which numbers a loop carries from its store to its next load.
#include <mda/tests/jit/passes/test_graph.h>

namespace mda::jit::ir {

TEST_CASE_FIXTURE(TestGraph, "a sum in a field is read once ahead of its loop, and stored in every iteration") {
  Node *box = non_null(parameter(Type::ref)), *sum = nullptr;
  loop(number(0), parameter(Type::i32),
       [&](Node* i) { put(box, int_box, sum = out.compute(Op::add, get(box, int_box), i)); });
  run(carry_loads);
  CHECK(count_in_loops(Op::load) == 0);
  CHECK(count_in_loops(Op::store) == 1);
  const Node* carried = sum->in[0];
  REQUIRE(carried->op == Op::phi);
  CHECK(carried->in[0] == all(Op::load).at(0));
  CHECK(carried->in[1] == sum);
}

TEST_CASE_FIXTURE(TestGraph, "a carried field is read again after a rare store that may be to it") {
  Node *box = non_null(parameter(Type::ref)), *other = non_null(parameter(Type::ref));
  const auto carry_past = [&](double share, const std::function<void()>& disturb) {
    loop(number(0), parameter(Type::i32), [&](Node* i) {
      put(box, int_box, out.compute(Op::add, get(box, int_box), i));
      Join join{graph.arena};
      const Path usual = out.split({{}, i, number(7)}, share);
      disturb();
      out.arrive(join);
      out.path = usual;
      out.arrive(join);
      out.finish(join);
    });
    run(carry_loads);
    REQUIRE(count_in_loops(Op::load) == 1);
    const std::vector<Node*> loads = all(Op::load);
    const Block& block = **std::ranges::find_if(graph.blocks, [&](const Block* each) {
      return each->loop != nullptr && std::ranges::find_first_of(each->nodes, loads) != each->nodes.end();
    });
    return block.nodes.end()[-2]->op == Op::load;
  };
  SUBCASE("under another name") {
    CHECK(carry_past(0.01, [&] { put(other, int_box, number(1)); }));
  }
  SUBCASE("by another thread") {
    CHECK(carry_past(0.01, [&] { out.fence(Fence::for_compiler); }));
  }
  SUBCASE("but not carried past a common one") {
    CHECK_FALSE(carry_past(0.5, [&] { put(other, int_box, number(1)); }));
  }
}

TEST_CASE_FIXTURE(TestGraph, "a store that narrows its value, or one to a buffer, is no source for the next load") {
  Node *box = non_null(parameter(Type::ref)), *array = allocate("[I", number(4));
  Node *base = parameter(Type::ref), *offset = parameter(Type::i64);
  loop(number(0), parameter(Type::i32), [&](Node* i) {
    put(box, byte_box, out.compute(Op::add, get(box, byte_box), i));
    Node* first = out.load(Width::i32, element_alias(Width::i32), array, array_data_offset, number(0));
    out.store(Width::i32, element_alias(Width::i32), out.compute(Op::add, first, i), array, array_data_offset,
              number(0));
    out.store(Width::i16, Alias::buffer, i, base, 0, offset);
  });
  run(carry_loads);
  CHECK(count(Op::load) == 2);
  CHECK(count_in_loops(Op::load) == 2);
}

}  // namespace mda::jit::ir
