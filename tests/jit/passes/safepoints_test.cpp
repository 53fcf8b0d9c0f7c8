// The passes that serve the collector.
#include <mda/tests/jit/passes/test_graph.h>

namespace mda::jit::ir {

TEST_CASE_FIXTURE(TestGraph, "a loop is polled, unless it is innermost, short, and soon over") {
  Node* limit = parameter(Type::i32);
  loop(number(0), number(100), [](Node*) {});
  loop(number(0), number(100), [&](Node*) { loop(number(0), number(100), [](Node*) {}); });
  loop(number(0), limit, [](Node*) {});
  run(drop_proofs);
  run(add_polls);
  REQUIRE(count(Op::poll) == 2);
  CHECK(all(Op::poll)[0]->block->loop->size + all(Op::poll)[1]->block->loop->size == 3);
}

TEST_CASE_FIXTURE(TestGraph, "a store marks no card until the next chance of a collection") {
  constexpr std::string_view holder = "java/util/Optional";
  Node* value = parameter(Type::ref);
  Node* first = allocate(holder);
  put(first, holder, value);
  Node* second = allocate(holder);
  put(first, holder, second);
  put(second, holder, first);
  put(first, holder, value);
  allocate(holder);
  put(first, holder, value);
  run(drop_proofs);
  run(skip_needless_cards);
  std::vector<bool> marks;
  for (Node* store : all(Op::store)) marks.push_back(store->as<Access>().card != Card::none);
  CHECK(marks == std::vector{false, true, false, false, true});
}

}  // namespace mda::jit::ir
