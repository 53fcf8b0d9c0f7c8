// Building and editing the graph.
#include <mda/jit/ir/graph.h>
#include <mda/jit/runtime/objects/invariant.h>

#include <algorithm>
#include <bit>

namespace mda::jit::ir {

namespace {

void resolve_deeply(Node*& value) {
  if (resolve(value)->op == Op::virtual_object) std::for_each(value->in.begin(), value->in.end(), resolve_deeply);
}

}  // namespace

size_t Block::pred_index(const Block* pred) const {
  const auto is_known = [&] { return pred->last_pred_index < preds.size() && preds[pred->last_pred_index] == pred; };
  if (!is_known())
    for (uint32_t i = 0; i < preds.size(); ++i) preds[i]->last_pred_index = i;
  return is_known() ? pred->last_pred_index : preds.size();
}

void Graph::take_chunk(size_t fewest_words) {
  constexpr size_t usual_words = 512;
  const size_t words = std::max(fewest_words, usual_words);
  chunk_ = {static_cast<void**>(arena->allocate(words * sizeof(void*), alignof(void*))), words};
}

Block* Graph::new_block(double frequency) {
  constexpr size_t usual_nodes = 16;
  if (blocks.empty()) blocks.reserve(usual_nodes);
  Block* block = make<Block>(block_count_++, arena);
  block->nodes.reserve(usual_nodes);
  block->frequency = frequency;
  blocks.push_back(block);
  return block;
}

Node* Graph::new_node(Op op, Type type, std::span<Node* const> inputs, Detail detail) {
  Node* node = make<Node>(op, type);
  node->id = node_count_++;
  node->detail = detail;
  if (op >= Op::checked && op <= Op::reached) ++proof_count_;
  if (inputs.empty()) return node;
  // A phi's capacity is a power of two, so that it can grow without keeping the figure.
  node->in = make_array<Node*>(op == Op::phi ? std::bit_ceil(inputs.size()) : inputs.size()).first(inputs.size());
  std::copy(inputs.begin(), inputs.end(), node->in.begin());
  return node;
}

Node* Graph::copy(const Node& original) {
  ensure(original.site == nullptr, "a node that can trap was copied");
  Node* node = new_node(original.op, original.type, original.in);
  const auto [id, inputs] = std::pair{node->id, node->in};
  *node = original;
  node->id = id;
  node->in = inputs;
  return node;
}

Node* Graph::copy_with_site(Node original) {
  const TrapSite* site = std::exchange(original.site, nullptr);
  Node* node = copy(original);
  if (site != nullptr) node->site = make<TrapSite>(*site);
  return node;
}

Node*& Graph::place_of_constant(Type type, int64_t bits) {
  constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  const uint64_t key = static_cast<uint64_t>(bits) + static_cast<uint64_t>(type);
  for (size_t i = key * golden_ratio >> std::countl_zero(constants_.size() - 1);; i = (i + 1) & (constants_.size() - 1))
    if (Node*& node = constants_[i]; node == nullptr || (node->type == type && node->bits() == bits)) return node;
}

Node* Graph::constant(Type type, int64_t bits) {
  constexpr size_t smallest_table = 32;
  if (!is_wide(type)) bits = static_cast<int32_t>(bits);
  if (2 * constant_count_ >= constants_.size())
    for (Node* known : std::exchange(constants_, make_array<Node*>(std::max(smallest_table, 4 * constants_.size()))))
      if (known != nullptr) place_of_constant(known->type, known->bits()) = known;
  Node*& node = place_of_constant(type, bits);
  if (node == nullptr) {
    ++constant_count_;
    node = new_node(Op::constant, type, {}, Constant{bits});
    node->non_null = bits != 0;
  }
  return node;
}

Node* Graph::class_constant(const Klass& klass) {
  Node* node = int_constant(low_address(&klass));
  node->as<Constant>().is_class = true;
  return node;
}

Node* Graph::new_phi(Block* block, Type type, std::span<Node* const> inputs) {
  Node* phi = new_node(Op::phi, type, inputs, Phi{});
  phi->block = block;
  block->phis.push_back(phi);
  return phi;
}

void Graph::add_phi_input(Node* phi, Node* input) {
  const size_t size = phi->in.size();
  Node** inputs = phi->in.data();
  if (size == 0 || std::has_single_bit(size)) {
    inputs = make_array<Node*>(std::max<size_t>(1, 2 * size)).data();
    std::copy(phi->in.begin(), phi->in.end(), inputs);
  }
  inputs[size] = input;
  phi->in = {inputs, size + 1};
}

void Graph::append(Block* block, Node* node) {
  node->block = block;
  auto& nodes = block->nodes;
  if (nodes.empty() || !has_trait(block->last()->op, trait_ends_block)) return nodes.push_back(node);
  nodes.insert(nodes.end() - 1, node);
}

void Graph::end_with_jump(Block* from, Block* to) {
  Node* jump = new_node(Op::jump, Type::none);
  jump->block = from;
  from->nodes.push_back(jump);
  from->succs.push_back(to);
  to->preds.push_back(from);
}

void Graph::remove_edge(Block* from, Block* to) {
  const auto index = static_cast<ptrdiff_t>(to->pred_index(from));
  ensure(index < std::ssize(to->preds), "an edge that does not exist was removed");
  to->preds.erase(to->preds.begin() + index);
  for (Node* phi : to->phis) {
    std::copy(phi->in.begin() + index + 1, phi->in.end(), phi->in.begin() + index);
    phi->in = phi->in.first(phi->in.size() - 1);
  }
  std::erase(from->succs, to);
}

void Graph::keep_only_successor(Block* block, size_t index) {
  Block* kept = block->succs[index];
  for (Block* succ : block->succs)
    if (succ != kept) succ->preds.clear();
  block->succs.assign(1, kept);
  block->last()->op = Op::jump;
  block->last()->in = {};
  block->last()->detail = {};
  kept->frequency = block->frequency;
}

void Graph::end_at(Node* guard) {
  Block* block = guard->block;
  while (!block->succs.empty()) remove_edge(block, block->succs.back());
  block->loop_entry = nullptr;
  guard->in = guard->trap_operands();
  guard->op = Op::exit;
  guard->type = Type::none;
  guard->detail = {};
}

size_t Graph::size() const {
  size_t size = 0;
  for (const Block* block : blocks) size += block->phis.size() + block->nodes.size();
  return size;
}

void apply_replacements(Graph& graph) {
  const StateWalk states{graph};
  for (Block* block : graph.blocks) {
    for (List<Node*>* nodes : {&block->phis, &block->nodes}) {
      std::erase_if(*nodes, [](const Node* node) { return node->replacement != nullptr; });
      for (Node* node : *nodes) {
        for (Node*& input : node->in) resolve(input);
        if (node->site == nullptr) continue;
        states.visit_once(node->site->state, resolve_deeply);
        for (HeldCount& held : node->site->held_counts) resolve(held.value);
      }
    }
    states.visit_once(block->loop_entry, resolve_deeply);
  }
}

std::vector<uint32_t> count_uses(const Graph& graph) {
  std::vector<uint32_t> uses(graph.node_count());
  const auto count = [&](const Node* value) { ++uses[value->id]; };
  const auto count_parts = [&](Node* value) { for_each_part(value, count); };
  const StateWalk states{graph};
  for (const Block* block : graph.blocks) {
    for (const List<Node*>* nodes : {&block->phis, &block->nodes}) {
      for (const Node* node : *nodes) {
        for (const Node* input : node->in) count(input);
        if (node->site == nullptr) continue;
        states.visit_once(node->site->state, count_parts);
        for (const HeldCount& held : node->site->held_counts) count(held.value);
      }
    }
    states.visit_once(block->loop_entry, count_parts);
  }
  return uses;
}

}  // namespace mda::jit::ir
