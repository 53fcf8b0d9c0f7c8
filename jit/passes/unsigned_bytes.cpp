// Lets a load of a byte do the masking that follows it.
#include <mda/jit/passes/passes.h>

namespace mda::jit::ir {

void load_unsigned_bytes(Graph& graph) {
  std::vector<uint32_t> uses;
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (node->op != Op::bit_and || !node->in[1]->is_constant(UINT8_MAX)) continue;
      Node* load = node->in[0];
      if (load->op != Op::load || load->as<Access>().width != Width::i8) continue;
      if (uses.empty()) uses = count_uses(graph);
      if (uses[load->id] != 1) continue;
      load->as<Access>().is_unsigned = true;
      node->replacement = load;
    }
  }
  if (!uses.empty()) apply_replacements(graph);
}

}  // namespace mda::jit::ir
