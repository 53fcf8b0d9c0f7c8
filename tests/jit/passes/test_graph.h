// A graph written by hand, for one pass to work on. The verifier runs before and after the pass.
#pragma once

#include <doctest/doctest.h>
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/ir/graph_writer.h>
#include <mda/jit/ir/verifier.h>
#include <mda/jit/passes/passes.h>
#include <mda/jit/runtime/java.h>
#include <mda/tests/jit/bare_runtime.h>

#include <functional>

namespace mda::jit::ir {

class TestGraph {
 public:
  TestGraph() { out.at = {graph.make<Scope>(&profile().method, nullptr, 0U, 0U), 0}; }

  // The method that all nodes claim to come from.
  static MethodProfile& profile() {
    static MethodProfile& shared = []() -> MethodProfile& {
      JavaMethod& method = method_named(load("java/lang/Integer"), "signum");
      MdoBuilder builder{native_layout()};
      return *static_cast<MethodProfile*>(method.compiled = new MethodProfile{method, builder, threads().counters});
    }();
    return shared;
  }

  Node* number(int64_t value) { return out.int_constant(value); }
  Node* parameter(Type type) { return out.append(Op::parameter, type, {}, Parameter{parameters_++}); }
  void use(Node* value) { out.append(Op::call, Type::none, {value}, Call{CallKind::pure, nullptr}); }
  Node* probe(uint64_t& counter) { return out.append(Op::probe, Type::none, {}, Probe{&counter}); }

  FrameState* state(std::initializer_list<Node*> values = {}) {
    const auto slots = graph.make_array<SlotValue>(values.size());
    for (uint32_t slot = 0; slot < slots.size(); ++slot) slots[slot] = {slot, std::data(values)[slot]};
    return graph.make<FrameState>(out.at, 0U, slots, nullptr);
  }
  Node* guard(Test test, Guess guess = Guess::none, std::initializer_list<Node*> live = {}) {
    const TrapKind kind = guess == Guess::in_bounds ? TrapKind::out_of_bounds : TrapKind::deoptimize;
    return out.may_trap(out.append(graph.new_test(Op::guard, Type::proof, test)), kind, state(live), guess);
  }
  Node* non_null(Node* object) {
    return out.checked(object, guard({{Relation::ne}, unchecked(object), out.null()}, Guess::never_null));
  }

  Node* allocate(std::string_view class_name, Node* length = nullptr) {
    Klass* klass = &load(class_name);
    Node* node = length != nullptr ? out.append(Op::new_array, Type::ref, {length}, klass)
                                   : out.append(Op::new_object, Type::ref, {}, klass);
    node->exact = klass;
    node->non_null = true;
    return out.may_trap(node, TrapKind::allocate);
  }
  // The field `value` of a box.
  Node* get(Node* object, std::string_view box) {
    const JavaField& field = *load(box).declared_field("value");
    return out.load(width_of(field.kind), alias_of(&field), object, field.offset);
  }
  void put(Node* object, std::string_view box, Node* value) {
    const JavaField& field = *load(box).declared_field("value");
    out.store(width_of(field.kind), alias_of(&field), value, object, field.offset);
  }
  Node* element(Node* array, Node* index, Width width = Width::i32) {
    Node* in_bounds = guard({{Relation::below}, index, out.length_of(array)}, Guess::in_bounds);
    return out.load(width, element_alias(width), out.checked(array, in_bounds), array_data_offset, index);
  }

  // Returns the value that the two sides yield, if they do.
  Node* branch(Test test, const std::function<Node*()>& if_true, const std::function<Node*()>& if_false = {}) {
    Join join{graph.arena};
    const Path other = out.split(test, 0.5);
    out.arrive(join, if_true());
    out.path = other;
    out.arrive(join, if_false ? if_false() : nullptr);
    return out.finish(join);
  }
  // for (i = first; i < limit; i++) body(i);
  void loop(Node* first, Node* limit, const std::function<void(Node*)>& body, int64_t step = 1) {
    constexpr double iterations = 100;
    Block* before = out.path.block;
    before->loop_entry = state();
    Block* header = graph.new_block(before->frequency * iterations);
    graph.end_with_jump(before, header);
    out.path.block = header;
    Node* counter = graph.new_phi(header, Type::i32, {&first, 1});
    counter->as<Phi>().grows = true;
    const Path after = out.split({{Relation::lt}, counter, limit}, 1 - 1 / iterations);
    body(counter);
    graph.add_phi_input(counter, out.compute(Op::add, counter, number(step)));
    graph.end_with_jump(out.path.block, header);
    out.path = after;
  }

  template <class Pass, class... Arguments>
  void run(Pass pass, Arguments&... arguments) {
    if (out.reachable()) {
      out.end(graph.new_node(Op::ret, Type::none));
      analyze_control_flow(graph);
    }
    verify(graph, "building");
    pass(graph, arguments...);
    verify(graph, "the pass");
  }

  std::vector<Node*> all(Op op) const {
    std::vector<Node*> found;
    for (const Block* block : graph.blocks)
      for (const List<Node*>* nodes : {&block->phis, &block->nodes})
        std::copy_if(nodes->begin(), nodes->end(), std::back_inserter(found),
                     [&](Node* node) { return node->op == op; });
    return found;
  }
  size_t count(Op op) const { return all(op).size(); }
  size_t count_in_loops(Op op) const {
    const std::vector<Node*> nodes = all(op);
    return static_cast<size_t>(
        std::count_if(nodes.begin(), nodes.end(), [](Node* node) { return node->block->loop != nullptr; }));
  }
  // What the nth use() is given by now.
  Node* used(size_t nth = 0) const { return all(Op::call).at(nth)->in[0]; }

  std::pmr::monotonic_buffer_resource arena;
  LowMemory::Lease data{bare_runtime().low()};
  Graph graph{CodeKind::hot, &arena, data, data};
  GraphWriter out{graph, graph.new_block(1)};
  const Speculation speculation{CodeKind::hot, {}, &profile()};

 private:
  uint32_t parameters_ = 0;
};

inline constexpr std::string_view int_box = "java/lang/Integer", long_box = "java/lang/Long",
                                  byte_box = "java/lang/Byte";

}  // namespace mda::jit::ir
