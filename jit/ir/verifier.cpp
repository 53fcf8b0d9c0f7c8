// The rules of the graph's shape, of its types, and of what a load must depend on.
#include <mda/jit/ir/printer.h>
#include <mda/jit/ir/simplify.h>
#include <mda/jit/ir/vector_loop.h>
#include <mda/jit/ir/verifier.h>
#include <mda/jit/ir/virtual_shape.h>
#include <mda/jit/runtime/objects/invariant.h>

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace mda::jit::ir {
namespace {

bool is_value(Type type) { return type != Type::none && type != Type::proof; }

// Matches a node against the letters of its row in MDA_IR_OPS.
class SignatureMatch {
 public:
  bool operator()(const Node& node) {
    std::string_view letters = info(node.op).signature;
    if (!accepts(letters[0], node.type)) return false;
    letters.remove_prefix(2);
    bool optional = false;
    for (const Node* input : node.in) {
      if (letters.starts_with('?')) optional = true, letters.remove_prefix(1);
      if (letters.empty() || !accepts(letters[0], input->type)) return false;
      if (letters != "*") letters.remove_prefix(1);
    }
    return optional || letters.empty() || letters[0] == '?' || letters == "*";
  }

 private:
  bool accepts(char letter, Type type) {
    const bool is_integer = type == Type::i32 || type == Type::i64;
    switch (letter) {
      case '-': return type == Type::none;
      case 'i': return type == Type::i32;
      case 'l': return type == Type::i64;
      case 'r': return type == Type::ref;
      case 'p': return type == Type::proof;
      case 'a': return is_integer || type == Type::ref;
      case 'z': return is_integer && binds(letter, type);
      case 'f': return is_float(type) && binds(letter, type);
      case 'n':
      case 'm': return (is_integer || is_float(type)) && binds(letter, type);
      case 'v':
      case 'w': return is_value(type) && binds(letter, type);
      case 't': return true;
      default: return is_value(type);
    }
  }
  bool binds(char letter, Type type) {
    Type& bound = bound_[static_cast<size_t>(letter - 'a')];
    return bound == Type::none ? (bound = type, true) : bound == type;
  }

  std::array<Type, 26> bound_{};
};

// Whether `wanted` holds for one of the proofs that a reference is checked by.
template <class Wanted>
bool depends_on(const Node* value, const Wanted& wanted) {
  for (; value->op == Op::checked; value = value->in[0])
    if (const Node* proof = value->in[1]; proof->type == Type::proof ? wanted(*proof) : depends_on(proof, wanted))
      return true;
  return false;
}

bool tests_object(const Node& proof, const Node* object) {
  return has_trait(proof.op, trait_tests) && (unchecked(proof.in[0]) == object || unchecked(proof.in[1]) == object);
}

// Only then can a range check go for no other reason than its operands.
bool has_known_elements(const Node* array) {
  constexpr int thorough = 8;
  return array->is_constant() ||
         (array->op == Op::new_array && array->in[0]->type == Type::i32 && range_of(array->in[0], thorough).min > 0);
}

class Verifier {
 public:
  Verifier(const Graph& graph, std::string_view after)
      : graph_(graph), after_(after), placed_(graph.node_count()), seen_(graph.node_count()) {}

  void run() {
    for (const Block* block : graph_.blocks)
      for (const List<Node*>* nodes : {&block->phis, &block->nodes})
        for (const Node* node : *nodes) placed_[node->id] = true;
    for (const Block* block : graph_.blocks) {
      block_ = block;
      node_ = nullptr;
      check_edges();
      for (const Node* phi : block->phis) check_phi(*(node_ = phi));
      for (const Node* node : block->nodes) check_node(*(node_ = node));
    }
  }

 private:
  void require(bool holds, std::string_view rule) const {
    if (holds) return;
    const std::string where = node_ == nullptr ? fmt::format("B{}", block_->id)
                              : node_->at.scope == nullptr
                                  ? fmt::format("`{}`", to_text(*node_))
                                  : fmt::format("`{}` at {}", to_text(*node_), to_text(node_->at));
    throw BrokenInvariant(fmt::format("after {}, {} breaks the rule that {}", after_, where, rule));
  }

  void require_defined(const Node* value, const Block* where) const {
    require(value->replacement == nullptr && value->type != Type::none, "inputs are values");
    require(value->is_constant() || (placed_[value->id] && value->block->dominates(*where)),
            "definitions dominate uses");
  }

  void check_edges() const {
    require(!block_->nodes.empty() && has_trait(block_->last()->op, trait_ends_block),
            "a block ends in a jump, branch, return or exit");
    const Op end = block_->last()->op;
    const size_t successors = end == Op::jump           ? 1
                              : end == Op::branch       ? 2
                              : end == Op::multi_branch ? block_->keys.size() + 1
                                                        : 0;
    require(block_->succs.size() == successors, "a block has the successors that its end names");
    for (const Block* succ : block_->succs) {
      require(succ->pred_index(block_) < succ->preds.size(), "edges are recorded at both ends");
      require(successors == 1 || (succ->preds.size() == 1 && succ->phis.empty()), "no edge is critical");
    }
  }

  void check_phi(const Node& phi) {
    seen_[phi.id] = true;
    require(phi.block == block_ && phi.in.size() == block_->preds.size(), "a phi has an input for each predecessor");
    for (size_t i = 0; i < phi.in.size(); ++i) {
      require(phi.in[i]->type == phi.type, "a phi merges one type");
      require_defined(phi.in[i], block_->preds[i]);
    }
  }

  void check_node(const Node& node) {
    require(node.block == block_, "nodes know their block");
    require(&node == block_->last() || !has_trait(node.op, trait_ends_block), "a block has one end");
    const auto use = [&](const Node* value) {
      require_defined(value, block_);
      require(value->block != block_ || seen_[value->id], "definitions come before uses");
    };
    std::for_each(node.in.begin(), node.in.end(), use);
    for_each_kept_value(node, use);
    check_types(node);
    if (node.op == Op::vector_loop) check_vectors(node, *node.as<const VectorLoop*>());
    if (node.site != nullptr) check_site(*node.site);
    if (node.op == Op::load && graph_.has_proofs) check_proofs(node);
    seen_[node.id] = true;
  }

  void check_types(const Node& node) const {
    require(SignatureMatch{}(node), "operands have the types that their operation takes");
    if (node.is_access())
      require((node.op == Op::load ? node : *node.in[0]).type == type_of(node.as<Access>().width),
              "a load or store moves the type of its width");
    if (node.op == Op::guard)
      require(node.site != nullptr && node.type == graph_.guard_type(), "a guard is a proof that can trap");
    if (node.op == Op::checked)
      require(node.in[1]->type == Type::proof || node.in[1]->type == Type::ref, "a check waits for a proof");
    require(graph_.has_proofs || (node.op != Op::checked && node.type != Type::proof),
            "proofs are gone once loads are fixed");
  }

  void check_vectors(const Node& node, const VectorLoop& loop) const {
    require(node.type == (loop.fold ? type_of(loop.fold->lane) : Type::none), "a vector loop yields what it folds");
    for (const List<VectorStep>* steps : {&loop.before, &loop.body}) {
      for (const VectorStep& step : *steps) {
        require(step.to < loop.vectors && std::ranges::max(step.in) < loop.vectors && loop.vectors <= most_vectors &&
                    loop.bytes_of(step.lane) <= loop.vector_bytes(),
                "vectors fit their registers");
        const Type wanted = step.has_address() ? Type::i64 : type_of(step.lane);
        require(!step.names_input() || (step.operand < node.in.size() && node.in[step.operand]->type == wanted),
                "a vector step names an input of its type");
      }
    }
  }

  void check_site(const TrapSite& site) const {
    require(site.kind != TrapKind::deoptimize || site.state != nullptr, "a deoptimization has a frame state");
    for_each_state_value(site.state, [&](const Node* value) { check_fields(*value); });
  }

  void check_fields(const Node& value) const {
    for (size_t i = 0; value.op == Op::virtual_object && i < value.in.size(); ++i) {
      require(value.in[i]->type == type_of(value.as<const VirtualShape*>()->fields[i].width),
              "a removed object's fields keep their types");
      check_fields(*value.in[i]);
    }
  }

  // A load of Alias::any never moves.
  void check_proofs(const Node& load) const {
    const Node* object = unchecked(load.in[0]);
    if (object->type != Type::ref || object->is_constant(0) || load.is_load_of(Alias::any)) return;
    require(object->non_null || depends_on(load.in[0], [&](const Node& proof) { return tests_object(proof, object); }),
            "a load depends on the null check of its object");
    if (load.in.size() == 1 || has_known_elements(object)) return;
    require(
        depends_on(load.in[0], [&](const Node& proof) { return !proof.is_constant() && !tests_object(proof, object); }),
        "a load of an element depends on the check of its index");
  }

  const Graph& graph_;
  std::string_view after_;
  std::vector<bool> placed_, seen_;
  const Block* block_ = nullptr;
  const Node* node_ = nullptr;
};

}  // namespace

void verify(const Graph& graph, std::string_view after) { Verifier{graph, after}.run(); }

}  // namespace mda::jit::ir
