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

TEST_CASE_FIXTURE(TestGraph, "objects that merge are removed, and a null among them stays null") {
  Node* flag = parameter(Type::i32);
  const auto box_of = [&](int64_t value) {
    Node* box = allocate(int_box);
    return put(box, int_box, number(value)), box;
  };
  Node* either = branch({{}, flag, number(0)}, std::bind_front(box_of, 4), std::bind_front(box_of, 5));
  Node* maybe = branch(
      {{}, flag, number(1)}, [&] { return either; }, [&] { return out.null(); });
  guard({{Relation::ne}, flag, number(7)}, Guess::untaken_branch, {maybe});
  use(get(non_null(maybe), int_box));
  run(drop_proofs);
  run(replace_scalars);
  CHECK(count(Op::new_object) + count(Op::load) == 0);
  REQUIRE(used()->op == Op::phi);
  CHECK(used()->in[0]->in[0]->bits() * used()->in[0]->in[1]->bits() == 4 * 5);
  const Node* described = all(Op::guard).at(0)->site->state->values[0].value;
  CHECK(described->in.back() == all(Op::guard).at(1)->in[0]);
  CHECK(described->in.back()->in[0]->bits() == low_address(described->as<const VirtualShape*>()->stand_in));
  CHECK(described->in.back()->in[1]->is_constant(0));
}

TEST_CASE_FIXTURE(TestGraph, "an object that merges stays if it goes on under its own name too") {
  Node *flag = parameter(Type::i32), *other = parameter(Type::ref), *box = allocate(int_box);
  Node* either = branch(
      {{}, flag, number(0)}, [&] { return box; }, [&] { return other; });
  put(box, int_box, number(3));
  use(get(non_null(either), int_box));
  run(drop_proofs);
  run(replace_scalars);
  CHECK(count(Op::new_object) == 1);
  CHECK(used()->op == Op::load);
}

TEST_CASE_FIXTURE(TestGraph,
                  "an object is made only on the rare path where it escapes, unless it is needed after that") {
  Node *flag = parameter(Type::i32), *sunk = allocate(int_box), *shared = allocate(long_box);
  put(sunk, int_box, flag);
  branch({{}, flag, number(0)}, [&] {
    return branch({{Relation::lt}, flag, number(9)}, [&] { return use(sunk), use(shared), nullptr; });
  });
  use(get(shared, long_box));
  run(drop_proofs);
  run(replace_scalars);
  CHECK(used(0)->block == all(Op::call).at(0)->block);
  CHECK(all(Op::store).at(0)->in[0] == flag);
  CHECK(used(1) == shared);
  CHECK(count(Op::new_object) == 2);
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
