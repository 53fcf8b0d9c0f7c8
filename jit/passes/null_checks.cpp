// Lets a memory access stand in for the null check before it, by faulting.
#include <mda/jit/passes/passes.h>

namespace mda::jit::ir {
namespace {

constexpr int64_t unmapped_bytes = 4096;

bool faults_if_null(const Node& node, const Node* object) {
  return (node.op == Op::load || node.op == Op::store) && node.address().size() == 1 && node.address()[0] == object &&
         node.imm >= 0 && node.imm < unmapped_bytes;
}

}  // namespace

void fuse_null_checks(Graph& graph) {
  for (Block* block : graph.blocks) {
    auto& nodes = block->nodes;
    size_t kept = 0;
    for (size_t i = 0; i < nodes.size(); ++i) {
      const Node* check = nodes[i];
      if (check->is_null_check() && check->may_fault() && faults_if_null(*nodes[i + 1], check->in[0])) {
        Node* access = nodes[i + 1];
        access->trap = check->trap;
        access->guess = check->guess;
        access->state = check->state;
        access->held_counts = check->held_counts;
        access->at = check->at;
        access->origin = check->origin;
      } else {
        nodes[kept++] = nodes[i];
      }
    }
    nodes.resize(kept);
  }
}

}  // namespace mda::jit::ir
