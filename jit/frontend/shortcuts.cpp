// The shortcuts that make and copy arrays and objects, and that of Thread.currentThread.
#include <mda/jit/frontend/intrinsic_tables.h>
#include <mda/jit/frontend/shortcuts.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/java.h>

#include <cstring>

namespace mda::jit::ir {
namespace {

constexpr int longest_move = 32;  // of Op::move_short, in bytes

// Writes a path that goes on only while its tests hold.
struct Shortcut {
  GraphWriter& out;
  const NativeSite& site;
  Join left{out.graph.arena};  // to the native

  void require(Test test, double probability = 0.999) {
    const Path failed = out.split(test, probability);
    const Path passed = std::exchange(out.path, failed);
    out.arrive(left);
    out.path = passed;
  }
  Node* give_up() {
    out.arrive(left);
    return nullptr;
  }
  Node* require_object(Node* object) {
    require({{Relation::ne}, object, out.null()});
    return as_non_null(out, object);
  }
};

// Returns the element_size_log2 of what it requires to be an array of primitives.
Node* require_primitive_array(Shortcut& way, Node* klass) {
  GraphWriter& out = way.out;
  way.require({{Relation::ne}, klass_bits(out, klass, offsetof(Klass, element), -1), out.int_constant(0)});
  way.require({{Relation::ne}, klass_bits(out, klass, offsetof(Klass, pointer_free), 1), out.int_constant(0)}, 0.9);
  return klass_bits(out, klass, offsetof(Klass, element_size_log2), 3);
}

Node* copy_short_array(Shortcut& way, Arguments arguments) {
  GraphWriter& out = way.out;
  Node *from = arguments[1], *to = arguments[3], *count = arguments[4];
  way.require({{Relation::below_eq}, count, out.int_constant(longest_move)}, 0.8);
  Node *source = way.require_object(arguments[0]), *target = way.require_object(arguments[2]);
  Node* klass = out.class_of(out.exact_class(target) != nullptr ? target : source);
  way.require({{Relation::eq}, out.class_of(source), out.class_of(target)});
  Node* shift = require_primitive_array(way, klass);
  const auto bytes = [&](Node* elements) { return out.compute(Op::shl, out.convert(Type::i64, elements), shift); };
  way.require({{Relation::le}, bytes(count), out.long_constant(longest_move)}, 0.9);
  way.require({{Relation::ge}, out.compute(Op::bit_or, from, to), out.int_constant(0)});
  Node* are_arrays = out.reached();
  for (const auto& [array, offset] : {std::pair{source, from}, std::pair{target, to}})
    way.require({{Relation::le}, offset, out.compute(Op::sub, out.length_of(out.checked(array, are_arrays)), count)});
  out.append(Op::move_short, Type::none, {source, bytes(from), target, bytes(to), bytes(count)});
  out.fence(Fence::for_compiler);
  return nullptr;
}

void move_long(char* source, char* target, int64_t offset, size_t size) noexcept {
  std::memcpy(target + array_data_offset + offset, source + array_data_offset + offset, size);
}

// The offset is from where an array's elements begin. A new object is young, so its references need no cards.
Node* fill_new_object(GraphWriter& out, Node* source, Node* copy, int64_t from, Node* size) {
  Node* offset = out.long_constant(from);
  Join moved(out.graph.arena);
  const Path is_long = out.split({{Relation::le}, size, out.long_constant(longest_move)}, 0.5);
  out.append(Op::move_short, Type::none, {source, offset, copy, offset, size});
  out.arrive(moved);
  out.path = is_long;
  call_purely(out, reinterpret_cast<const void*>(&move_long), Type::none, std::array{source, copy, offset, size});
  out.arrive(moved);
  out.finish(moved);
  out.fence(Fence::for_compiler);
  return copy;
}

Node* copy_to_new_array(Shortcut& way, Klass& klass, Node* source, Node* length, Node* count) {
  GraphWriter& out = way.out;
  if (!out.reachable()) return nullptr;
  Node* copy = way.site.allocate(Op::new_array, &klass, {length});
  return fill_new_object(
      out, source, copy, 0,
      out.compute(Op::shl, out.convert(Type::i64, count), out.int_constant(klass.element_size_log2)));
}

Node* clone_known_class(Shortcut& way, Arguments arguments) {
  GraphWriter& out = way.out;
  Klass* klass = out.exact_class(arguments[0]);
  if (klass == nullptr || !is_subtype(*klass, known<"java/lang/Cloneable">())) return way.give_up();
  Node* source = out.recall(arguments[0]);
  if (klass->is_array()) {
    Node* length = out.length_of(source);
    return copy_to_new_array(way, *klass, source, length, length);
  }
  // With the header, so that no reference is moved in halves.
  return fill_new_object(out, source, way.site.allocate(Op::new_object, klass, {}), -int64_t{array_data_offset},
                         out.long_constant(klass->instance_size));
}

// Where the class is not known, it is mostly that of a collection's Object[].
Node* copy_references(Shortcut& way, Arguments arguments) {
  GraphWriter& out = way.out;
  Klass* exact = out.exact_class(arguments[0]);
  Klass& klass = exact != nullptr ? *exact : runtime().classes().array_of(known<"java/lang/Object">());
  if (!klass.is_array()) return way.give_up();
  Node *source = way.require_object(out.recall(arguments[0])), *length = arguments[1];
  way.require({{Relation::eq}, out.class_of(source), out.class_constant(klass)}, 0.8);
  way.require({{Relation::eq}, arguments[2], out.object_constant(mirror_of(klass))});
  way.require({{Relation::ge}, length, out.int_constant(0)});
  Node* old_length = out.length_of(source);
  return copy_to_new_array(way, klass, source, length,
                           out.select({{Relation::le}, length, old_length}, length, old_length));
}

// In each copy of the Counters, the address of JavaThread::object in the JavaThread that has that copy for ever.
Object**& thread_object_slot() {
  static std::atomic<Object***> slot;
  return *made_once(slot, [] { return threads().counters.memory().make<Object**>(); });
}

Object** fill_thread_object_slot() noexcept {
  JavaThread& thread = JavaThread::current();
  return Counters::in_copy(thread_object_slot(), thread.copy) = &thread.object;
}

Node* load_current_thread(Shortcut& way, Arguments) {
  GraphWriter& out = way.out;
  Node* slot = out.load_own(Width::i64, Alias::fresh, &thread_object_slot());
  Join filled(out.graph.arena);
  const Path is_empty = out.split({{Relation::ne}, slot, out.long_constant(0)}, 0.9999);
  out.arrive(filled, slot);
  out.path = is_empty;
  out.arrive(filled, call_purely(out, reinterpret_cast<const void*>(&fill_thread_object_slot), Type::i64, {}));
  Node* thread = out.load(Width::ref, Alias::fresh, out.finish(filled), 0);
  way.require({{Relation::ne}, thread, out.null()}, 0.9999);
  return thread;
}

// An allocation profile hears from the heap of what the VM allocates.
bool may_allocate(const BuildRequest& request) { return !request.site_counters.counts_allocations; }

}  // namespace

Node* call_with_shortcut(GraphWriter& out, const BuildRequest& request, const JavaMethod& native, Arguments arguments,
                         const NativeSite& site) {
  static constexpr struct {
    std::string_view holder, name;
    Node* (*write)(Shortcut&, Arguments);
    bool allocates;
  } shortcuts[] = {
      {"java/lang/System", "arraycopy", copy_short_array, false},
      {"java/lang/Object", "clone", clone_known_class, true},
      {"java/util/Arrays", "copyOf", copy_references, true},
      {"java/lang/Thread", "currentThread", load_current_thread, false},
      {"java/lang/Thread", "currentCarrierThread", load_current_thread, false},
  };
  for (const auto& [holder, name, write, allocates] : shortcuts) {
    if (native.name != name || native.holder->name != holder || !out.reachable()) continue;
    if (allocates && !may_allocate(request)) break;
    Shortcut way{out, site};
    Join done(out.graph.arena);
    out.arrive(done, write(way, arguments));
    out.finish(way.left);
    if (out.reachable()) out.arrive(done, site.call());
    return out.finish(done);
  }
  return site.call();
}

// With no rows, nothing would refuse a negative number of columns.
bool is_small_matrix(const BuildRequest& request, const Node* rows) {
  constexpr int64_t most_rows = 8;
  return request.kind != CodeKind::first && may_allocate(request) && rows->is_constant() && rows->bits() > 0 &&
         rows->bits() <= most_rows;
}

Node* allocate_matrix(GraphWriter& out, Klass& klass, Node* rows, Node* columns, const Allocate& allocate) {
  Node* matrix = allocate(Op::new_array, &klass, {rows});
  for (int64_t row = 0; row < rows->bits(); ++row)
    out.store(Width::ref, element_alias(Width::ref), allocate(Op::new_array, klass.element, {columns}), matrix,
              array_data_offset, out.int_constant(row));
  return matrix;
}

}  // namespace mda::jit::ir
