// What the copies of an unrolled loop do, which loops stay as they are, and the constants that loops hold.
#include <mda/tests/jit/passes/test_graph.h>

namespace mda::jit::ir {
namespace {

struct ShortLoop : TestGraph {
  ShortLoop() { graph.has_proofs = false; }
  Node* read(Node* index) { return out.load(Width::i32, element_alias(Width::i32), array, array_data_offset, index); }
  void write(Node* index, Node* value) {
    out.store(Width::i32, element_alias(Width::i32), value, array, array_data_offset, index);
  }

  Node* array = parameter(Type::ref);
  uint64_t cell = 0;
};

}  // namespace

TEST_CASE_FIXTURE(ShortLoop, "four copies share one index and one test, and pass on what they stored") {
  loop(number(1), number(100), [&](Node* i) {
    write(i, out.compute(Op::mul, read(out.compute(Op::add, i, number(-1))), number(3)));
    probe(cell);
  });
  run(unroll_loops);
  const std::vector<Node*> stores = all(Op::store);
  REQUIRE(stores.size() == 5);
  CHECK(count(Op::load) == 2);
  CHECK(count(Op::probe) == 5);
  CHECK(all(Op::branch).at(0)->in[1]->is_constant(97));
  const auto last = std::ranges::max(stores, {}, [](Node* store) { return store->as<Access>().offset; });
  CHECK(last->as<Access>().offset == array_data_offset + 3 * sizeof(int32_t));
  CHECK(last->in[2] == all(Op::phi).at(0));
}

TEST_CASE_FIXTURE(ShortLoop, "each copy of a guard resumes with its own counter") {
  loop(number(0), parameter(Type::i32), [&](Node* i) {
    guard({{Relation::ne}, read(i), number(0)}, Guess::none, {i})->type = Type::none;
  });
  run(unroll_loops);
  int64_t offsets = 0;
  for (const Node* check : all(Op::guard))
    if (const Node* counter = check->site->state->values[0].value; counter->op == Op::add)
      offsets += counter->in[1]->bits();
  CHECK(offsets == 1 + 2 + 3);
}

TEST_CASE_FIXTURE(ShortLoop, "a bound that would wrap lets no copy run") {
  loop(parameter(Type::i32), number(INT32_MIN + 2), [&](Node* i) { write(number(0), i); });
  run(unroll_loops);
  CHECK(all(Op::branch).at(0)->in[1]->is_constant(INT32_MIN));
}

TEST_CASE_FIXTURE(ShortLoop, "the address of a constant array is loaded once, ahead of the loop") {
  array = graph.constant(Type::ref, int64_t{1} << 40);
  loop(number(0), number(100), [&](Node* i) { write(i, read(i)); });
  run(hold_loop_constants);
  REQUIRE(count(Op::bit_cast) == 1);
  CHECK(count_in_loops(Op::bit_cast) == 0);
  for (const Op op : {Op::load, Op::store}) CHECK(all(op).at(0)->address()[0] == all(Op::bit_cast)[0]);
}

TEST_CASE_FIXTURE(ShortLoop, "a loop that calls is not unrolled") {
  loop(number(0), number(100), [&](Node* i) { use(i); });
  run(unroll_loops);
  CHECK(count(Op::call) == 1);
}

}  // namespace mda::jit::ir
