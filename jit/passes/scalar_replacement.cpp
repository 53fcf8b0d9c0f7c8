// Keeps the fields of objects that never leave the compiled code in SSA values. A frame state that names such an
// object gets a virtual_object, from which the VM makes the real one if the frame is ever resumed.
#include <mda/jit/ir/simplify.h>
#include <mda/jit/ir/virtual_shape.h>
#include <mda/jit/passes/object_uses.h>
#include <mda/jit/passes/passes.h>
#include <mda/jit/runtime/objects/invariant.h>
#include <mda/jit/runtime/objects/klass.h>

#include <algorithm>
#include <bitset>

namespace mda::jit::ir {
namespace {

constexpr int64_t longest_array = 16;
constexpr size_t most_fields = 256;
// Each round frees the objects that were stored only in those of the round before.
constexpr int most_rounds = 4;

struct Candidate {
  Node* allocation;
  VirtualShape* shape;
  bool escapes = false;
  size_t first_field = 0;  // among the fields of all candidates
  // By a field's index. One that points at its own object must not be loaded, or that load would be an unseen use.
  std::bitset<most_fields> is_loaded{}, points_at_itself{};
};

// Of a load or store whose place in the object is fixed. One that was written for another class has none: it lies
// behind a test that always fails, which need not be known yet.
std::optional<uint32_t> field_offset(const Node& node, const VirtualShape& shape) {
  const Access& access = node.as<Access>();
  const auto address = node.address();
  if (address.size() == 1)
    return has_field(shape.klass, access.alias) ? std::optional<uint32_t>{access.offset} : std::nullopt;
  if (!shape.klass->is_array() || access.alias != element_alias(width_of(shape.klass->element->kind)) ||
      !address[1]->is_constant() || address[1]->bits() < 0 || address[1]->bits() >= shape.length)
    return std::nullopt;
  return static_cast<uint32_t>(access.offset + address[1]->bits() * access.scale);
}

size_t field_index(const VirtualShape& shape, uint32_t offset) {
  const auto found =
      std::find_if(shape.fields.begin(), shape.fields.end(), [&](const auto& field) { return field.offset == offset; });
  return static_cast<size_t>(found - shape.fields.begin());
}

class Round {
 public:
  explicit Round(Graph& graph) : graph_(graph), by_node_(graph.node_count()), fields_out_(graph.block_count()) {}

  // Returns how many objects it replaced.
  size_t run(size_t most) {
    find_candidates(most);
    if (candidates_.empty()) return 0;
    for (Block* block : graph_.blocks) visit(*block);
    for (const auto& [phi, field] : phis_)
      for (const Block* pred : phi->block->preds) graph_.add_phi_input(phi, fields_out_[pred->id][field]);
    apply_replacements(graph_);
    remove_trivial_phis(graph_);
    remove_dead_code(graph_);
    return candidates_.size();
  }

 private:
  Candidate* candidate(const Node* value) const { return value->id < by_node_.size() ? by_node_[value->id] : nullptr; }

  void find_candidates(size_t most) {
    for (const Block* block : graph_.blocks) {
      for (Node* node : block->nodes) {
        const bool is_small_array = node->op == Op::new_array && node->in[0]->is_constant() &&
                                    node->in[0]->bits() >= 0 && node->in[0]->bits() <= longest_array;
        if (node->exact == nullptr || (node->op != Op::new_object && !is_small_array)) continue;
        const auto length = static_cast<int32_t>(is_small_array ? node->in[0]->bits() : 0);
        auto* shape = graph_.make<VirtualShape>(node->exact, length, List<VirtualShape::Slot>(graph_.arena));
        candidates_.push_back(by_node_[node->id] = graph_.make<Candidate>(node, shape));
      }
    }
    for (const Block* block : graph_.blocks)
      for (const List<Node*>* nodes : {&block->phis, &block->nodes})
        for (const Node* node : *nodes) note_uses(*node);
    size_t kept = 0;
    std::erase_if(candidates_, [&](Candidate* object) {
      if (object->escapes || ++kept > most) return by_node_[object->allocation->id] = nullptr, true;
      object->first_field = field_count_;
      field_count_ += object->shape->fields.size();
      return false;
    });
  }

  void note_uses(const Node& node) {
    for (Node* const& input : node.in) {
      Candidate* object = candidate(input);
      if (object == nullptr || (node.is_store_into_itself() && &input == node.in.data())) continue;
      const bool is_base = node.is_access() && &input == node.address().data();
      const std::optional<uint32_t> offset = is_base ? field_offset(node, *object->shape) : std::nullopt;
      const size_t field = offset ? field_index(*object->shape, *offset) : most_fields;
      if (field == most_fields) {
        object->escapes = true;
        continue;
      }
      if (field == object->shape->fields.size()) object->shape->fields.push_back({*offset, node.as<Access>().width});
      if (node.op == Op::load) object->is_loaded.set(field);
      if (node.is_store_into_itself()) object->points_at_itself.set(field);
      object->escapes |= object->is_loaded[field] && object->points_at_itself[field];
    }
  }

  template <class Visit>
  void for_each_field(const Candidate& object, Visit&& visit) {
    for (size_t i = 0; i < object.shape->fields.size(); ++i)
      visit(object.first_field + i, type_of(object.shape->fields[i].width));
  }

  void visit(Block& block) {
    fields_ = block.preds.size() == 1 ? fields_out_[block.preds[0]->id] : std::vector<Node*>(field_count_);
    for (const Candidate* object : candidates_) {
      const Block* home = object->allocation->block;
      if (block.preds.size() < 2 || home == &block || !home->dominates(block)) continue;
      for_each_field(*object, [&](size_t field, Type type) {
        fields_[field] = phis_.emplace_back(graph_.new_phi(&block, type, {}), field).first;
        fields_[field]->as<Phi>().grows = true;
      });
    }
    std::erase_if(block.nodes, [&](Node*& node) { return absorb(node); });
    fields_out_[block.id] = fields_;
  }

  // Whether the node is gone.
  bool absorb(Node*& node) {
    if (const Candidate* object = candidate(node)) {
      for_each_field(*object, [&](size_t field, Type type) { fields_[field] = graph_.constant(type, 0); });
      return true;
    }
    const Candidate* object = node->is_access() ? candidate(node->address()[0]) : nullptr;
    if (object == nullptr) {
      if (node->site != nullptr)
        node->site->state = changed(graph_, node->site->state, [this](Node* value) { return describe(value); });
      return false;
    }
    Node*& field = fields_[object->first_field + field_index(*object->shape, *field_offset(*node, *object->shape))];
    if (node->op == Op::load) return node->replacement = field, true;
    field = node->is_store_into_itself() ? graph_.constant(Type::ref, own_address) : node->in[0];
    const Width width = node->as<Access>().width;
    if (size_of(width) >= 4) return true;
    // The store becomes what it did to the value.
    node->op = Op::narrow;
    node->type = Type::i32;
    node->in = node->in.first(1);
    node->detail = width;
    field = node;
    return false;
  }

  Node* describe(Node* value) {
    const Candidate* object = candidate(value);
    if (object == nullptr) return value;
    const auto fields = std::span{fields_}.subspan(object->first_field, object->shape->fields.size());
    return graph_.new_node(Op::virtual_object, Type::ref, fields, object->shape);
  }

  Graph& graph_;
  std::vector<Candidate*> candidates_, by_node_;
  size_t field_count_ = 0;
  std::vector<Node*> fields_;
  std::vector<std::vector<Node*>> fields_out_;
  std::vector<std::pair<Node*, size_t>> phis_;
};

}  // namespace

void replace_scalars(Graph& graph) {
  ensure(!graph.has_proofs, "scalars were replaced while loads could still move");
  remove_dead_code(graph);
  size_t room = most_virtual_objects;
  for (int round = 0; round < most_rounds; ++round) {
    const size_t room_before = room;
    room -= split_merges(graph, room / 2);
    sink_allocations(graph);
    room -= Round{graph}.run(room);
    if (room == room_before) return;
    number_values(graph);
  }
}

}  // namespace mda::jit::ir
