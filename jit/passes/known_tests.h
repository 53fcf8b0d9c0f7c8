// The tests that have passed on the way to a block, and what they settle.
#pragma once

#include <mda/jit/ir/graph.h>

#include <optional>

namespace mda::jit::ir {

class KnownTests {
 public:
  explicit KnownTests(Graph& graph);

  struct Entry {
    Test test;
    Block* from;
    Node* proof;  // null if a branch showed it, and nothing has needed one yet
    Entry* next;
  };
  // It holds from the current node of `from` on.
  void remember(Test test, Block& from, Node* proof);

  struct Outcome {
    bool holds;
    Entry* because;  // null if the operands alone settle it
  };
  // Also rewrites the test in its plainest form.
  std::optional<Outcome> decide(Test& test, const Block& where);

 private:
  Entry*& bucket_of(Test& test);
  std::optional<bool> decide_by_bounds(Test test, const Block& where);

  Graph& graph_;
  List<Entry*> buckets_;
};

}  // namespace mda::jit::ir
