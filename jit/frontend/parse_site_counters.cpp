// The Parser's counting of allocations and classes, in every tier. Like a probe, each count follows the guards of its
// instruction, so a deoptimization never counts twice.
#include <mda/jit/frontend/parser.h>
#include <mda/jit/runtime/runtime.h>

namespace mda::jit::ir {
namespace {

void add_to_site_counter(GraphWriter& out, uint64_t* counter, std::initializer_list<Node*> amount = {}) {
  Node* node = out.append(out.make(Op::probe, Type::none, amount));
  node->imm = reinterpret_cast<intptr_t>(counter);
  node->of_site = true;
}

// As array_size() has it. A length that was allocated is not negative.
Node* array_bytes(GraphWriter& out, const Klass& klass, Node* length) {
  const auto number = [&](size_t value) { return out.graph.constant(Type::i64, static_cast<int64_t>(value)); };
  Node* elements =
      out.compute(Op::shl, out.compute(Op::convert, Type::i64, {length}), out.int_constant(klass.element_size_log2));
  return out.compute(Op::bit_and, out.compute(Op::add, elements, number(array_data_offset + array_granule - 1)),
                     number(~(array_granule - 1)));
}

Node* class_or_zero(GraphWriter& out, Node* object) {
  if (out.is_non_null(object)) return out.class_of(object);
  static const Object* const classless = runtime().low().make<Object>();
  Node* stand_in = out.graph.constant(Type::ref, reinterpret_cast<intptr_t>(classless));
  return out.class_of(out.select({{}, object, out.null()}, stand_in, object));
}

}  // namespace

void Parser::count_allocation(Node* object) {
  SiteCounters& counters = *build_.request.site_counters;
  graph_.allocates_in_vm = counters.allocates_in_vm;
  // The heap reports the arrays of a multianewarray, as it does what natives allocate.
  if (!counters.counts_allocations || map_->at(bci_).opcode == Opcode::multianewarray) return;
  SiteCounters::Allocations*& site = counters.allocations[{&method_, bci_}];
  if (site == nullptr) site = runtime().low().make<SiteCounters::Allocations>();
  if (counters.allocates_in_vm) out_.append(out_.make(Op::keep, Type::none, {object}));
  add_to_site_counter(out_, &site->on_heap.objects);
  if (object->op != Op::new_array) return;
  // An array class that is not linked yet holds references, and any such class gives the size.
  Classes& classes = runtime().classes();
  const Klass& klass = object->exact != nullptr ? *object->exact : classes.array_of(*classes.peek("java/lang/Object"));
  add_to_site_counter(out_, &site->on_heap.array_bytes, {array_bytes(out_, klass, object->in[0])});
}

// No pass parts an allocation from the probes that follow it.
void count_removed_allocations(Graph& graph, const SiteCounters& counters) {
  if (!counters.counts_allocations) return;
  for (Block* block : graph.blocks) {
    const Node* allocation = nullptr;
    bool removed = false;
    for (Node* node : block->nodes) {
      if (node->op == Op::new_object || node->op == Op::new_array) allocation = node;
      if (!node->of_site) continue;
      const auto site = counters.allocations.find({node->at.scope->method, node->at.bci});
      if (site == counters.allocations.end()) continue;
      const bool counts_objects = node->in.empty();
      if (counts_objects) {
        removed = allocation == nullptr || allocation->at.scope != node->at.scope || allocation->at.bci != node->at.bci;
        allocation = nullptr;
      }
      SiteCounters::Allocated& into = removed ? site->second->removed : site->second->on_heap;
      node->imm = reinterpret_cast<intptr_t>(counts_objects ? &into.objects : &into.array_bytes);
    }
  }
}

void Parser::count_classes(std::span<Node* const> values) {
  SiteCounters& counters = *build_.request.site_counters;
  if (!counters.counts_classes || !out_.reachable()) return;
  List<Node*> classes(graph_.arena);
  ClassTally::ClassList constants;
  for (Node* value : values) {
    if (value == nullptr || value->type != Type::ref) continue;
    classes.push_back(class_or_zero(out_, value));
    if (classes.back()->is_constant()) constants.push_back(static_cast<uint32_t>(classes.back()->imm));
  }
  ClassTally*& tally = counters.tallies[{&method_, bci_}];
  if (tally == nullptr) tally = runtime().low().make<ClassTally>(classes.size());
  if (constants.size() == classes.size()) return add_to_site_counter(out_, tally->counter(constants));
  Node* node = out_.append(graph_.new_node(Op::tally, Type::none, classes));
  node->imm = reinterpret_cast<intptr_t>(tally);
  node->trap = TrapKind::tally;
}

}  // namespace mda::jit::ir
