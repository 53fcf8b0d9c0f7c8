// Takes new instances out of the phis that merge them, so that they need not be allocated. Each field gets a phi, and
// the object's own phi gets a stand-in: a blank instance that lies outside the heap. Tests of its class and for null
// then work as before, whatever else the phi merges, and a load takes the field's phi if it finds the stand-in.
#include <mda/jit/ir/virtual_shape.h>
#include <mda/jit/passes/passes.h>
#include <mda/jit/passes/rare_escapes.h>

#include <algorithm>
#include <map>

namespace mda::jit::ir {
namespace {

struct ById {
  bool operator()(const Node* a, const Node* b) const { return a->id < b->id; }
};
using Boxes = std::map<const Node*, Node*, ById>;  // the value that each is known to hold

// Whether the stand-in would do.
bool only_looks(const ObjectUses::Use& use) {
  const Node& user = *use.user;
  if (use.input == nullptr) return true;
  if (user.op == Op::load)
    return use.input == user.in.data() && !user.is_load_of(Alias::any) && !user.is_load_of(Alias::fresh);
  return has_trait(user.op, trait_tests) && use.input == user.in.data() && user.in[1]->is_constant();
}

class MergeSplitter {
 public:
  MergeSplitter(Graph& graph, const Boxes& boxes) : graph_(graph), uses_(graph), boxes_(boxes) {}

  size_t run(size_t most) {
    // The most frequent decides which escapes are rare.
    std::vector<Node*> instances(uses_.instances().begin(), uses_.instances().end());
    std::ranges::stable_sort(instances, std::greater{}, [](const Node* node) { return node->block->frequency; });
    for (Node* instance : instances) add_web_of(*instance, most);
    if (merges_.empty()) return 0;
    for (auto& [phi, merge] : merges_) add_field_phis(*phi, merge);
    find_known_fields();
    for (auto& [phi, merge] : merges_) pass_fields(*phi, merge);
    for (auto& [phi, merge] : merges_) copy_where_it_escapes(*phi, merge);
    for (auto& [phi, merge] : merges_) redirect_loads(*phi, merge);
    describe_in_states();
    apply_replacements(graph_);
    remove_trivial_phis(graph_);
    return merges_.size();
  }

 private:
  struct Web {
    Klass* klass;
    std::vector<const JavaField*> fields;
    Object* stand_in;
  };
  struct Merge {
    const Web* web;
    std::vector<Node*> escapes;
    std::vector<Node*> fields{};
    bool knows_fields = true;  // of every object that it may be
    Node* described = nullptr;
  };

  // Each phi will be an object of its own, so a value that enters one must go on under no other name.
  bool passes_whole_to_phis(const Node& object) const {
    std::vector<const Block*> edges;
    std::vector<bool> is_live;
    for (const ObjectUses::Use& use : uses_.of(object)) {
      if (use.user->op != Op::phi) continue;
      if (is_live.empty()) is_live = uses_.liveness_of(object);
      if (is_live[use.user->block->id] || std::ranges::count(edges, use.block) != 0) return false;
      edges.push_back(use.block);
    }
    return true;
  }

  // Takes the instance and all the phis that it may reach, or none of them.
  void add_web_of(Node& instance, size_t most) {
    std::vector<Node*> reached{&instance};
    const Web* web = nullptr;
    for (size_t i = 0; i < reached.size() && reached.size() <= most; ++i) {
      for (const ObjectUses::Use& use : uses_.of(*reached[i])) {
        if (use.user->op != Op::phi) {
          if (i == 0 && !ObjectUses::stays_local(instance, use)) return;
        } else if (const auto known = merges_.find(use.user); known != merges_.end()) {
          if (web != nullptr && web != known->second.web) return;
          web = known->second.web;
        } else if (std::ranges::count(reached, use.user) == 0) {
          reached.push_back(use.user);
        }
      }
    }
    if ((web != nullptr ? web->klass != instance.exact : reached.size() == 1) ||
        merges_.size() + reached.size() > most ||
        !std::ranges::all_of(reached, [&](const Node* object) { return passes_whole_to_phis(*object); }))
      return;
    std::vector<std::vector<Node*>> escapes(1);
    for (const Node* phi : std::span{reached}.subspan(1)) {
      auto found = rare_escapes(graph_, uses_, *phi, instance.block->frequency, only_looks);
      if (!found) return;
      escapes.push_back(std::move(*found));
    }
    if (web == nullptr && (web = web_for(*instance.exact)) == nullptr) return;
    for (size_t i = 1; i < reached.size(); ++i) merges_.emplace(reached[i], Merge{web, std::move(escapes[i])});
    removed_.push_back(&instance);
  }

  // All merges of one class share a stand-in, so that any two may turn out to be joined.
  const Web* web_for(Klass& klass) {
    if (const auto known = webs_.find(&klass); known != webs_.end()) return &known->second;
    auto fields = few_fields_of(klass);
    if (!fields) return nullptr;
    const auto words = graph_.data.make_array<uint64_t>(klass.instance_size / sizeof(uint64_t));
    auto* stand_in = reinterpret_cast<Object*>(words.data());
    stand_in->klass_address = low_address(&klass);
    return &webs_.emplace(&klass, Web{&klass, std::move(*fields), stand_in}).first->second;
  }

  Node* stand_in(const Web& web) { return graph_.constant(Type::ref, low_address(web.stand_in)); }
  bool is_removed(const Node* value) const { return std::ranges::count(removed_, value) != 0; }
  // Its fields can be read ahead of the merge.
  bool is_fixed(const Node* value, const Web& web) const {
    return is_removed(value) ||
           (value->is_constant() && value->exact == web.klass && std::ranges::all_of(web.fields, &JavaField::is_final));
  }
  Node* boxed_value(const Node* value, const Web& web) const {
    const auto box = boxes_.find(value);
    return box != boxes_.end() && value->exact == web.klass ? box->second : nullptr;
  }
  const Merge* merge_of(Node* value, const Web& web) const {
    const auto found = merges_.find(value);
    return found != merges_.end() && found->second.web == &web ? &found->second : nullptr;
  }

  void add_field_phis(Node& phi, Merge& merge) {
    if (Node* value = boxed_value(&phi, *merge.web)) return merge.fields.push_back(value);
    for (const JavaField* field : merge.web->fields) {
      merge.fields.push_back(graph_.new_phi(phi.block, type_of(field->kind), {}));
      merge.fields.back()->as<Phi>().grows = true;
    }
  }

  void find_known_fields() {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (auto& entry : merges_) {
        const Web& web = *entry.second.web;
        const auto is_known = [&](Node* input) {
          const Merge* other = merge_of(input, web);
          return is_fixed(input, web) || input->is_constant(0) || boxed_value(input, web) ||
                 (other && other->knows_fields);
        };
        if (!boxed_value(entry.first, web) && !std::ranges::all_of(entry.first->in, is_known))
          has_changed |= std::exchange(entry.second.knows_fields, false);
      }
    }
  }

  void pass_fields(Node& phi, const Merge& merge) {
    const Web& web = *merge.web;
    for (size_t i = 0; i < phi.in.size(); ++i) {
      Node* input = phi.in[i];
      GraphWriter out{graph_, phi.block->preds[i], input->at};
      const auto value_of = [&](size_t index) {
        const JavaField& field = *web.fields[index];
        if (const Merge* other = merge_of(input, web)) return other->fields[index];
        if (Node* value = boxed_value(input, web)) return value;
        return is_fixed(input, web) ? out.load(width_of(field.kind), alias_of(&field), input, field.offset)
                                    : graph_.constant(type_of(field.kind), 0);
      };
      for (size_t index = 0; boxed_value(&phi, web) == nullptr && index < web.fields.size(); ++index)
        graph_.add_phi_input(merge.fields[index], value_of(index));
      if (is_removed(input)) phi.in[i] = stand_in(web);
    }
  }

  // The copy is made whether or not it is the one that is meant, which takes no branch.
  void copy_where_it_escapes(Node& phi, const Merge& merge) {
    for (Node* escape : merge.escapes) {
      replace_from(graph_, escape, &phi, [&](GraphWriter& out) {
        Node* copy = write_copy(out, *merge.web->klass, merge.web->fields, merge.fields);
        return out.select({{Relation::eq}, &phi, stand_in(*merge.web)}, copy, &phi);
      });
    }
  }

  void redirect_loads(Node& phi, const Merge& merge) {
    const auto& fields = merge.web->fields;
    for (const ObjectUses::Use& use : uses_.of(phi)) {
      Node* load = use.user;
      const auto field = std::ranges::find_if(fields, [&](auto* each) { return load->is_load_of(alias_of(each)); });
      if (use.input == nullptr || field == fields.end() || load->in[0] != &phi) continue;
      Node* value = merge.fields[static_cast<size_t>(field - fields.begin())];
      load->replacement = merge.knows_fields ? value : unless_real(*load, stand_in(*merge.web), value);
    }
  }

  // A select takes only integers and references.
  Node* unless_real(Node& load, Node* blank, Node* value) {
    const auto insert = [&](Node* node) {
      node->block = load.block;
      node->at = load.at;
      return *load.block->nodes.insert(std::ranges::find(load.block->nodes, &load), node);
    };
    const Type bits = !is_float(load.type) ? load.type : is_wide(load.type) ? Type::i64 : Type::i32;
    const auto cast = [&](Type type, Node* node) {
      return node->type == type ? node : insert(graph_.new_node(Op::bit_cast, type, {node}));
    };
    Node *own = cast(bits, value), *real = cast(bits, insert(graph_.copy(load)));
    return cast(load.type,
                insert(graph_.new_node(Op::select, bits, {load.in[0], blank, own, real}, Cond{Relation::eq})));
  }

  Node* describe(Node& phi, Merge& merge) {
    if (merge.described != nullptr) return merge.described;
    auto* shape =
        graph_.make<VirtualShape>(merge.web->klass, 0, List<VirtualShape::Slot>(graph_.arena), merge.web->stand_in);
    for (const JavaField* field : merge.web->fields) shape->fields.push_back({field->offset, width_of(field->kind)});
    shape->fields.push_back({0, Width::ref});
    std::vector<Node*> inputs = merge.fields;
    inputs.push_back(&phi);
    return merge.described = graph_.new_node(Op::virtual_object, Type::ref, inputs, shape);
  }

  void describe_in_states() {
    const auto change = [&](Node* value) {
      const auto found = merges_.find(value);
      return found != merges_.end() ? describe(*value, found->second) : value;
    };
    for (const Block* block : graph_.blocks)
      for (const Node* node : block->nodes)
        if (node->site != nullptr) node->site->state = changed(graph_, node->site->state, change);
  }

  Graph& graph_;
  const ObjectUses uses_;
  const Boxes& boxes_;
  std::map<const Klass*, Web> webs_;
  std::map<Node*, Merge, ById> merges_;
  std::vector<const Node*> removed_;
};

// A box's phi learns its class from the mark, which then goes.
Boxes drop_box_marks(Graph& graph) {
  std::vector<Node*> marks;
  for (const Block* block : graph.blocks)
    std::ranges::copy_if(block->nodes, std::back_inserter(marks),
                         [](const Node* node) { return node->op == Op::boxed; });
  Boxes boxes;
  if (marks.empty()) return boxes;
  for (Node* mark : marks) mark->replacement = mark->in[0];
  apply_replacements(graph);
  for (Node* mark : marks) {
    Node *box = resolve(mark->in[0]), *value = resolve(mark->in[1]);
    const bool comes_first = value->is_constant() ||
                             (box->op == Op::phi && value->block != box->block && value->block->dominates(*box->block));
    if (box->op != Op::phi || !comes_first) continue;
    box->exact = mark->exact;
    box->non_null = true;
    boxes.emplace(box, value);
  }
  return boxes;
}

}  // namespace

size_t split_merges(Graph& graph, size_t most) {
  const Boxes boxes = drop_box_marks(graph);
  return graph.irreducible ? 0 : MergeSplitter{graph, boxes}.run(most);
}

}  // namespace mda::jit::ir
