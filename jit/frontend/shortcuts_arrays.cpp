// The shortcuts that make, copy and fill arrays and objects.
#include <mda/jit/frontend/shortcut_writer.h>
#include <mda/jit/ir/virtual_shape.h>
#include <mda/jit/runtime/java.h>

#include <cstring>

namespace mda::jit::ir {
namespace {

constexpr int longest_move = 32;  // of Op::move_short, in bytes
constexpr int longest_fill = 64;  // of Op::fill_short

Node* element_shift(GraphWriter& out, Node* klass) {
  return klass_bits(out, klass, offsetof(Klass, element_size_log2), 3);
}

Node* allocate_of_class(Shortcut& way, Node* klass, Node* length) {
  if (klass->is_constant()) {
    auto* known = from_address<Klass>(static_cast<uint64_t>(klass->bits()));
    return length != nullptr ? way.site.allocate(Op::new_array, known, {length})
                             : way.site.allocate(Op::new_object, known, {});
  }
  Node* address = way.out.convert(Type::i64, klass);
  return length != nullptr ? way.site.allocate(Op::new_array, nullptr, {length, address})
                           : way.site.allocate(Op::new_object, nullptr, {address});
}

void move_long(char* source, int64_t from, char* target, int64_t to, size_t size) noexcept {
  std::memcpy(target + array_data_offset + to, source + array_data_offset + from, size);
}

// The offsets are from where an array's elements begin. A new object is young, so its references need no cards.
Node* fill_new_object(GraphWriter& out, Node* source, Node* from, Node* copy, Node* to, Node* size) {
  const std::array inputs{source, from, copy, to, size};
  Join moved(out.graph.arena);
  const Path is_long = out.split({{Relation::le}, size, out.long_constant(longest_move)}, 0.5);
  out.append(out.graph.new_node(Op::move_short, Type::none, inputs));
  out.arrive(moved);
  out.path = is_long;
  call_purely(out, reinterpret_cast<const void*>(&move_long), Type::none, inputs);
  out.arrive(moved);
  out.finish(moved);
  out.fence(Fence::for_compiler);
  return copy;
}

// Of the source's class, with as many of its elements from `from` on as there are and as fit.
Node* copy_to_new_array(Shortcut& way, Node* source, Node* from, Node* length) {
  GraphWriter& out = way.out;
  if (!out.reachable()) return nullptr;
  Node *klass = out.class_of(source), *shift = element_shift(out, klass);
  Node* left = out.compute(Op::sub, out.length_of(source), from);
  Node* count = out.select({{Relation::le}, length, left}, length, left);
  Node* copy = allocate_of_class(way, klass, length);
  const auto bytes = [&](Node* elements) { return out.compute(Op::shl, out.convert(Type::i64, elements), shift); };
  return fill_new_object(out, source, bytes(from), copy, out.long_constant(0), bytes(count));
}

// Where the copy is to be of the same class.
Node* require_own_class(Shortcut& way, Node* array, Node* mirror) {
  GraphWriter& out = way.out;
  Node *source = way.require_object(array), *type = way.require_object(mirror);
  if (out.reachable()) way.require_array_class(out.class_of(source));
  if (out.reachable()) way.require({{Relation::eq}, out.class_of(source), klass_in(out, type)}, 0.9);
  return source;
}

}  // namespace

Node* copy_short_array(Shortcut& way, Arguments arguments) {
  GraphWriter& out = way.out;
  Node *from = arguments[1], *to = arguments[3], *count = arguments[4];
  way.require({{Relation::below_eq}, count, out.int_constant(longest_move)}, 0.8);
  Node *source = way.require_object(arguments[0]), *target = way.require_object(arguments[2]);
  Node* klass = out.class_of(out.exact_class(target) != nullptr ? target : source);
  way.require({{Relation::eq}, out.class_of(source), out.class_of(target)});
  way.require_array_class(klass);
  way.require(klass_test(out, klass, offsetof(Klass, pointer_free), 1, Relation::ne), 0.9);
  Node* shift = element_shift(out, klass);
  const auto bytes = [&](Node* elements) { return out.compute(Op::shl, out.convert(Type::i64, elements), shift); };
  if (!shift->is_constant(0)) way.require({{Relation::le}, bytes(count), out.long_constant(longest_move)}, 0.9);
  way.require({{Relation::ge}, out.compute(Op::bit_or, from, to), out.int_constant(0)});
  Node* are_arrays = out.reached();
  for (const auto& [array, offset] : {std::pair{source, from}, std::pair{target, to}})
    way.require({{Relation::le}, offset, out.compute(Op::sub, out.length_of(out.checked(array, are_arrays)), count)});
  out.append(Op::move_short, Type::none, {source, bytes(from), target, bytes(to), bytes(count)});
  out.fence(Fence::for_compiler);
  return nullptr;
}

// Of references only null, which needs neither a check nor cards.
Node* fill_short_array(Shortcut& way, Arguments arguments) {
  GraphWriter& out = way.out;
  const int size_log2 = info(way.native.signature().arguments().back()).size_log2;
  Node *value = arguments.back(), *zero = out.int_constant(0);
  if (value->type == Type::ref) way.require({{Relation::eq}, value, out.null()}, 0.8);
  Node* array = way.require_object(arguments[0]);
  if (!out.reachable()) return nullptr;
  const bool is_range = arguments.size() == 4;
  Node *length = out.length_of(array), *from = is_range ? arguments[1] : zero, *to = is_range ? arguments[2] : length;
  way.require({{Relation::below_eq}, to, length});
  if (is_range) way.require({{Relation::below_eq}, from, to});
  Node* count = out.compute(Op::sub, to, from);
  way.require({{Relation::le}, count, out.int_constant(longest_fill >> size_log2)}, 0.6);

  if (value->type == Type::ref) value = zero;
  if (is_float(value->type)) value = out.compute(Op::bit_cast, is_wide(value->type) ? Type::i64 : Type::i32, {value});
  if (value->type == Type::i32) value = out.convert(Type::i64, value);
  const uint64_t mask = UINT64_MAX >> (64 - (8 << size_log2));
  const auto number = [&](uint64_t bits) { return out.long_constant(static_cast<int64_t>(bits)); };
  Node* pattern = out.compute(Op::mul, out.compute(Op::bit_and, value, number(mask)), number(UINT64_MAX / mask));
  const auto bytes = [&](Node* elements) {
    return out.compute(Op::shl, out.convert(Type::i64, elements), out.int_constant(size_log2));
  };
  out.append(Op::fill_short, Type::none, {array, bytes(from), bytes(count), pattern});
  out.fence(Fence::for_compiler);
  return nullptr;
}

Node* clone_object(Shortcut& way, Arguments arguments) {
  GraphWriter& out = way.out;
  Node* source = out.recall(arguments[0]);
  const Klass* exact = out.exact_class(source);
  if (exact != nullptr && exact->is_array())
    return copy_to_new_array(way, source, out.int_constant(0), out.length_of(source));
  Node *klass = out.class_of(source), *zero = out.int_constant(0);
  way.require(klass_test(out, klass, offsetof(Klass, element), -1, Relation::eq));
  if (!out.reachable()) return nullptr;
  way.require({{Relation::ne}, way.site.is_subtype(klass, out.class_constant(known<"java/lang/Cloneable">())), zero});
  if (!out.reachable()) return nullptr;
  Node* copy = allocate_of_class(way, klass, nullptr);
  // Field by field, neither object need be made.
  if (const auto fields = exact != nullptr ? few_fields_of(*exact) : std::nullopt) {
    for (const JavaField* field : *fields) out.store_field(*field, out.load_field(*field, source), copy);
    return copy;
  }
  // With the header, so that no reference is moved in halves.
  Node* start = out.long_constant(-int64_t{array_data_offset});
  Node* size = out.convert(Type::i64, klass_bits(out, klass, offsetof(Klass, instance_size), -1));
  return fill_new_object(out, source, start, copy, start, size);
}

Node* copy_references(Shortcut& way, Arguments arguments) {
  Node *source = require_own_class(way, arguments[0], arguments[2]), *zero = way.out.int_constant(0);
  way.require({{Relation::ge}, arguments[1], zero});
  return copy_to_new_array(way, source, zero, arguments[1]);
}

Node* copy_reference_range(Shortcut& way, Arguments arguments) {
  GraphWriter& out = way.out;
  Node *source = require_own_class(way, arguments[0], arguments[3]), *from = arguments[1], *to = arguments[2];
  if (!out.reachable()) return nullptr;
  way.require({{Relation::below_eq}, from, out.length_of(source)});
  way.require({{Relation::le}, from, to});
  return copy_to_new_array(way, source, from, out.compute(Op::sub, to, from));
}

// Only a class that has arrays already.
Node* new_reflected_array(Shortcut& way, Arguments arguments) {
  GraphWriter& out = way.out;
  Node* mirror = way.require_object(arguments[0]);
  if (!out.reachable()) return nullptr;
  Node* element = klass_in(out, mirror);
  const bool is_settled =
      element->is_constant() && from_address<Klass>(static_cast<uint64_t>(element->bits()))->array_class != nullptr;
  Node* klass =
      out.load(Width::i32, is_settled ? Alias::immutable : Alias::fresh, element, offsetof(Klass, array_class));
  way.require({{Relation::ne}, klass, out.int_constant(0)});
  way.require({{Relation::ge}, arguments[1], out.int_constant(0)});
  if (!out.reachable()) return nullptr;
  Node* array = allocate_of_class(way, klass, arguments[1]);
  if (!is_settled) out.append(Op::keep, Type::none, {mirror});  // or the class could be unloaded meanwhile
  return array;
}

Node* reflected_length(Shortcut& way, Arguments arguments) {
  GraphWriter& out = way.out;
  Node* object = way.require_object(arguments[0]);
  if (out.reachable()) way.require_array_class(out.class_of(object));
  return out.reachable() ? out.length_of(out.checked(object, out.reached())) : nullptr;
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
