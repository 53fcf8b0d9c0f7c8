// Which objects are kept off the heap.
#include <mda/jit/ir/virtual_shape.h>
#include <mda/tests/jit/passes/test_graph.h>

namespace mda::jit::ir {

TEST_CASE_FIXTURE(TestGraph, "a removed object's field becomes a phi, and a frame state can rebuild it") {
  Node *box = allocate(long_box), *flag = parameter(Type::i32);
  branch({{}, flag, number(0)}, [&] { return put(box, long_box, out.long_constant(-1)), nullptr; });
  guard({{Relation::ne}, flag, number(7)}, Guess::untaken_branch, {box});
  use(get(box, long_box));
  run(drop_proofs);
  run(replace_scalars);
  CHECK(count(Op::new_object) == 0);
  REQUIRE(used()->op == Op::phi);
  CHECK(used()->in[0]->bits() + used()->in[1]->bits() == -1);
  const Node* described = all(Op::guard).at(0)->site->state->values[0].value;
  CHECK(described->as<const VirtualShape*>()->klass == &load(long_box));
  CHECK(described->in[0] == used());
}

TEST_CASE_FIXTURE(TestGraph, "a removed object's narrow field still cuts its value") {
  Node* box = allocate(byte_box);
  put(box, byte_box, number(300));
  use(get(box, byte_box));
  run(drop_proofs);
  run(replace_scalars);
  CHECK(used()->is_constant(300 - 256));
}

TEST_CASE_FIXTURE(TestGraph, "an object stays if it is passed on, kept, or read as one of another class") {
  use(allocate(int_box));
  out.append(Op::keep, Type::none, {allocate(int_box)});
  use(get(allocate(long_box), int_box));
  use(element(allocate("[J", number(2)), number(1), Width::i32));
  run(number_values);
  run(drop_proofs);
  run(replace_scalars);
  CHECK(count(Op::new_object) == 3);
  CHECK(count(Op::new_array) == 1);
}

TEST_CASE_FIXTURE(TestGraph, "the count of a removed allocation goes to its site's other counter") {
  SiteCounters counters{bare_runtime().low()};
  counters.counts_allocations = true;
  for (const uint32_t bci : {0U, 1U}) {
    out.at.bci = bci;
    Node* box = allocate(int_box);
    out.append(Op::probe, Type::none, {},
               Probe{&counters.allocations_at({&profile().method, bci}).on_heap.objects, Probe::Of::allocation});
    if (bci == 0) use(box);
  }
  run(remove_dead_code);
  run(count_removed_allocations);
  CHECK(all(Op::probe).at(0)->as<Probe>().counter == &counters.allocations_at({&profile().method, 0}).on_heap.objects);
  CHECK(all(Op::probe).at(1)->as<Probe>().counter == &counters.allocations_at({&profile().method, 1}).removed.objects);
}

}  // namespace mda::jit::ir
