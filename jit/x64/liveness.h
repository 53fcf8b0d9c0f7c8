// Where each value is live and used, over the blocks in their order of emission.
#pragma once

#include <mda/jit/ir/graph.h>
#include <mda/jit/x64/registers.h>

namespace mda::jit::x64 {

using ir::Block;
using ir::List;
using ir::Node;

// Each node has a position; a block's phis share the one before its first node.
class Liveness {
 public:
  explicit Liveness(const ir::Graph& graph);

  struct Use {
    uint32_t position;
    float frequency;
  };
  struct Value {
    std::span<Use> uses;          // as an input, by rising position; a frame state can make do with any location
    uint32_t defined = 0;         // position
    uint32_t last_live = 0;       // the highest position at which it is live
    uint32_t use_count = 0;       // frame states included
    const Node* feeds = nullptr;  // a phi that it is an input of
    Reg wanted_in = no_reg;       // where a call takes it
  };
  struct Span {
    uint32_t first = UINT32_MAX, last = 0;
  };
  struct LoopFacts {
    Span in_line;               // its blocks that are not out of line
    bool calls = false;         // on a path that most iterations take
    uint32_t pressure[2] = {};  // the most values live at once, by is_float()
  };

  const Value& of(const Node* value) const { return values_[value->id]; }
  const LoopFacts& of(const ir::Loop& loop) const { return loops_[loop.index]; }
  Span of(const Block& block) const { return spans_[block.order]; }
  // Its own phis aside.
  std::span<const Node* const> live_in(const Block& block) const { return live_in_[block.order]; }
  uint32_t outgoing_words() const { return outgoing_words_; }

  template <class Visit>
  void for_each_live_out(const Block& block, Visit&& visit) const {
    for (const Block* succ : block.succs) {
      for (const Node* value : live_in(*succ)) visit(value);
      if (succ->phis.empty()) continue;
      const size_t index = succ->pred_index(&block);
      for (const Node* phi : succ->phis) visit(phi->in[index]);
    }
  }

 private:
  struct RemoteUse {
    const Block* block;
    const RemoteUse* next;
  };
  template <class Visit>
  void for_each_use(Visit&& visit) const;
  void number_positions();
  void find_uses();
  void spread(const Node* value, const RemoteUse* uses, List<const Block*>& work);
  void measure_loops();

  const ir::Graph& graph_;
  List<Value> values_;
  List<Span> spans_;
  List<List<const Node*>> live_in_;
  List<LoopFacts> loops_;
  uint32_t outgoing_words_ = 0;
};

}  // namespace mda::jit::x64
