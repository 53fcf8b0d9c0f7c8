// Lets a memory access stand in for the null check before it, by faulting.
#include <mda/jit/passes/passes.h>

namespace mda::jit::ir {
namespace {

bool faults_if_null(const Node& node, const Node* object) {
  return node.is_access() && node.address().size() == 1 && node.address()[0] == object &&
         static_cast<uint32_t>(node.as<Access>().offset) < null_page_bytes;
}

}  // namespace

void fuse_null_checks(Graph& graph) {
  for (Block* block : graph.blocks) {
    auto& nodes = block->nodes;
    size_t kept = 0;
    for (size_t i = 0; i < nodes.size(); ++i) {
      const Node* check = nodes[i];
      if (check->is_faulting_null_check() && faults_if_null(*nodes[i + 1], check->in[0]))
        nodes[i + 1]->site = check->site;
      else
        nodes[kept++] = nodes[i];
    }
    nodes.resize(kept);
  }
}

}  // namespace mda::jit::ir
