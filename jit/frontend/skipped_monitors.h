// A synchronized method is inlined without its monitor where the thread holds that already, or where no other thread
// can know the object. Frame states name such a monitor, and the VM enters it before it resumes the frame.
#pragma once

#include <mda/jit/ir/graph.h>

namespace mda::jit::ir {

struct SkippedMonitor {
  using CallSite = std::pair<const JavaMethod*, uint32_t>;
  CallSite site;
  Node* object;
  bool is_held;  // if not, the object is new
  // Where it would have been entered, and the ids of the nodes that would have run under it.
  const Block* block;
  size_t nodes_before;
  uint32_t first_id, end_id = UINT32_MAX;
  // The VM can only add to the top of a thread's stack of monitors.
  bool encloses_real_monitor = false;

  // The parser guesses so, and asks once the graph is whole.
  bool was_needless(const Graph& graph) const;
};

}  // namespace mda::jit::ir
