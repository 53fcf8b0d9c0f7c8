// The passes that keep counts exact with few probes.
#include <mda/tests/jit/passes/test_graph.h>

namespace mda::jit::ir {
namespace {

CounterPlan plan_counters(TestGraph& test) {
  test.run(drop_proofs);
  test.run(order_blocks);
  return place_counters(test.graph);
}

// Adds to each counter what it would count if its block ran `times(block)` times.
void count_runs(const TestGraph& test, const std::function<uint64_t(const Block&)>& times) {
  for (const Node* probe : test.all(Op::probe)) *probe->as<Probe>().counter += times(*probe->block);
}

}  // namespace

TEST_CASE_FIXTURE(TestGraph, "two counters give the four cells of a branch") {
  uint64_t before = 0, taken = 0, not_taken = 0, after = 0;
  probe(before);
  const Block *one = nullptr, *other = nullptr;
  branch(
      {{}, parameter(Type::i32), number(0)}, [&] { return one = probe(taken)->block, nullptr; },
      [&] { return other = probe(not_taken)->block, nullptr; });
  probe(after);
  CounterPlan plan = plan_counters(*this);
  CHECK(count(Op::probe) == 2);
  count_runs(*this, [&](const Block& block) { return &block == one ? 3U : &block == other ? 7U : 10U; });
  for (int repeat = 0; repeat < 2; ++repeat) {
    plan.publish({}, 0);
    CHECK(std::array{before, taken, not_taken, after} == std::array<uint64_t, 4>{10, 3, 7, 10});
  }
}

TEST_CASE_FIXTURE(TestGraph, "a frame that leaves at a fused null check has counted only the probes before it") {
  uint64_t before = 0, after = 0;
  Node* box = parameter(Type::ref);
  probe(before);
  box = non_null(box);
  probe(after);
  use(get(box, int_box));
  CounterPlan plan = plan_counters(*this);
  run(fuse_null_checks);
  REQUIRE(count(Op::guard) == 0);
  const auto& nodes = graph.entry()->nodes;
  const bool counts_entries = nodes.front()->op == Op::probe;
  count_runs(*this, [&](const Block&) { return counts_entries ? 10U : 9U; });
  plan.publish({{{0, used()->site->probes_before}, 1}}, 0);
  CHECK(before == 10);
  CHECK(after == 9);
}

TEST_CASE_FIXTURE(TestGraph, "a null check is not left to an access far from its object, or to another object's") {
  Node* far = non_null(parameter(Type::ref));
  use(out.load(Width::i32, Alias::any, far, null_page_bytes));
  non_null(parameter(Type::ref));
  use(get(far, int_box));
  run(drop_proofs);
  run(fuse_null_checks);
  CHECK(count(Op::guard) == 2);
}

TEST_CASE_FIXTURE(TestGraph, "a tight loop counts in a register, which its exit and its traps add to memory") {
  uint64_t cell = 0;
  Node* limit = parameter(Type::i32);
  loop(number(0), limit, [&](Node* i) {
    probe(cell);
    guard({{Relation::ne}, i, number(50)}, Guess::untaken_branch);
  });
  plan_counters(*this);
  REQUIRE(count_in_loops(Op::probe) == 1);
  run(hold_loop_counters);
  CHECK(count_in_loops(Op::probe) == 0);
  const auto held = all(Op::guard).at(0)->site->held_counts;
  REQUIRE(held.size() == 1);
  const std::vector<Node*> probes = all(Op::probe);
  CHECK(std::count_if(probes.begin(), probes.end(), [&](const Node* flush) {
          return !flush->in.empty() && flush->as<Probe>().counter == held[0].counter;
        }) == 1);
}

}  // namespace mda::jit::ir
