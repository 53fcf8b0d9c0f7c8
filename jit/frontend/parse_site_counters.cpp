// The Parser's counting of allocations and classes, in every tier. Like a probe, each count follows the guards of its
// instruction, so a deoptimization never counts twice.
#include <mda/jit/frontend/parser.h>
#include <mda/jit/runtime/heap/heap.h>

namespace mda::jit::ir {
namespace {

// As array_size() has it. A length that was allocated is not negative.
Node* array_bytes(GraphWriter& out, const Klass& klass, Node* length) {
  const auto number = [&](size_t value) { return out.long_constant(static_cast<int64_t>(value)); };
  Node* elements = out.compute(Op::shl, out.convert(Type::i64, length), out.int_constant(klass.element_size_log2));
  return out.compute(Op::bit_and, out.compute(Op::add, elements, number(array_data_offset + array_granule - 1)),
                     number(~(array_granule - 1)));
}

Node* class_or_zero(GraphWriter& out, Node* object, const Object* classless) {
  if (out.is_non_null(object)) return out.class_of(out.recall(object));
  Node* stand_in = out.graph.constant(Type::ref, reinterpret_cast<intptr_t>(classless));
  Node* either = out.select({{}, object, out.null()}, stand_in, unchecked(object));
  either->non_null = true;
  return out.class_of(either);
}

}  // namespace

void Parser::count_allocation(Node* object) {
  SiteCounters& counters = build_.request.site_counters;
  graph_.allocates_in_vm = counters.allocates_in_vm;
  // The heap reports the arrays of a multianewarray, as it does what natives allocate.
  if (!counters.counts_allocations || map_->at(bci_).opcode == Opcode::multianewarray) return;
  SiteCounters::Allocated& site = counters.allocations_at({&method_, bci_}).on_heap;
  if (counters.allocates_in_vm) out_.append(Op::keep, Type::none, {object});
  out_.append(Op::probe, Type::none, {}, Probe{&site.objects, Probe::Of::allocation});
  if (object->op != Op::new_array) return;
  // An array class that is not linked yet holds references, and any such class gives the size.

  const Klass& klass =
      object->exact != nullptr ? *object->exact : classes_.array_of(*classes_.peek("java/lang/Object"));
  out_.append(Op::probe, Type::none, {array_bytes(out_, klass, object->in[0])},
              Probe{&site.array_bytes, Probe::Of::allocation});
}

void Parser::count_classes(std::span<Node* const> values) {
  SiteCounters& counters = build_.request.site_counters;
  if (!counters.counts_classes || !out_.reachable()) return;
  List<Node*> classes(graph_.arena);
  ClassTally::ClassList constants;
  for (Node* value : values) {
    if (value == nullptr || value->type != Type::ref) continue;
    classes.push_back(class_or_zero(out_, value, counters.classless));
    if (classes.back()->is_constant()) constants.push_back(static_cast<uint32_t>(classes.back()->bits()));
  }
  ClassTally& tally = counters.tally_at({&method_, bci_}, classes.size());
  if (constants.size() == classes.size())
    return void(out_.append(Op::probe, Type::none, {}, Probe{tally.counter(constants), Probe::Of::classes}));
  out_.may_trap(out_.append(graph_.new_node(Op::tally, Type::none, classes, &tally)), TrapKind::tally);
}

}  // namespace mda::jit::ir
