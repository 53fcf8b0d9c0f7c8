// A synchronized block or inlined method goes without its monitor where the thread holds that already, or where no
// other thread can know the object. Frame states name such a monitor, and the VM enters it before it resumes the frame.
#pragma once

#include <mda/jit/ir/graph.h>

namespace mda::jit::ir {

struct SkippedMonitor {
  using Site = std::pair<const JavaMethod*, uint32_t>;  // of the call, or of monitorenter
  Site site;
  Node* object;
  bool is_held;  // if not, the object is new
  // Where it would have been entered, and the ids of the nodes that would have run under it.
  const Block* block;
  size_t nodes_before;
  uint32_t first_id, end_id = UINT32_MAX;
  // It encloses a real one, and the VM can only add to the top of a thread's stack of monitors. Or paths disagree on
  // it.
  bool is_needed = false;

  // The parser guesses so, and asks once the graph is whole.
  bool was_needless(const Graph& graph) const;
};

}  // namespace mda::jit::ir
