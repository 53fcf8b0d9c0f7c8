// The Parser's constants: those of the pool, and what fields and elements hold for good.
#include <mda/jit/frontend/parser.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/linker.h>
#include <mda/jit/runtime/values.h>

namespace mda::jit::ir {
namespace {

// Reflection can set any other final field of an instance.
bool has_trusted_finals(const Klass& klass) {
  if (klass.hidden || (klass.super != nullptr && klass.super->name == "java/lang/Record")) return true;
  const std::string_view package = klass.package();
  return klass.origin == Klass::Origin::jdk &&
         (package == "java/lang/invoke" || package == "jdk/internal/foreign" || package == "jdk/internal/reflect" ||
          klass.name == "java/lang/String" ||
          (package == "java/lang" && klass.is_final() && klass.super->name == "java/lang/Number"));
}

// These two are final, and yet are set again.
bool is_call_site_target(const JavaField& field) {
  return field.name == "target" && field.holder->name == "java/lang/invoke/CallSite";
}
bool is_handle_form(const JavaField& field) {
  return field.name == "form" && field.holder->name == "java/lang/invoke/MethodHandle";
}

bool is_unset(Width width, const void* address) {
  const auto* bytes = static_cast<const uint8_t*>(address);
  return std::all_of(bytes, bytes + size_of(width), [](uint8_t byte) { return byte == 0; });
}

}  // namespace

Object* constant_object(const Node* value) {
  value = unchecked(value);
  return value->is_constant() && value->exact != nullptr ? from_address<Object>(static_cast<uint64_t>(value->bits()))
                                                         : nullptr;
}

void Parser::parse_constant(uint16_t index, bool wide) {
  const ConstantPool& pool = holder_.pool();
  Type type = Type::ref;
  switch (pool.tag(index)) {
    case PoolTag::int_: type = Type::i32; break;
    case PoolTag::long_: type = Type::i64; break;
    case PoolTag::float_: type = Type::f32; break;
    case PoolTag::double_: type = Type::f64; break;
    case PoolTag::dynamic: type = type_of(kind_of(pool.dynamic_constant(index).descriptor)); break;
    case PoolTag::string:
    case PoolTag::class_:
    case PoolTag::method_handle:
    case PoolTag::method_type: break;
    default: reject("wrong kind of constant");
  }
  if (wide != (slot_count(type) == 2)) reject("wrong kind of constant");
  const bool is_dynamic = pool.tag(index) == PoolTag::dynamic;
  if (const auto bits = type != Type::ref && !is_dynamic ? pool.number_bits(index) : peek_constant(holder_, index))
    return push(type == Type::ref ? out_.object_constant(from_address<Object>(*bits))
                                  : graph_.constant(type, static_cast<int64_t>(*bits)));
  if (leaves_unlinked()) return;
  Node* value = link(is_float(type) ? wide ? Type::i64 : Type::i32 : type);
  value->non_null = !is_dynamic;
  push(is_float(type) ? out_.compute(Op::bit_cast, type, {value}) : value);
}

Node* Parser::constant_value(Width width, const void* address) {
  constexpr ValueKind kinds[] = {ValueKind::byte,  ValueKind::short_, ValueKind::char_, ValueKind::int_,
                                 ValueKind::long_, ValueKind::int_,   ValueKind::long_, ValueKind::reference};
  const uint64_t bits = load_value(kinds[static_cast<size_t>(width)], address).bits;
  // Other code is dropped when one of its objects dies.
  const auto pin = [&](Object* object) {
    Heap& heap = build_.request.heap;
    return kind_ == CodeKind::first ? heap.pin(object, holder_.roots) : heap.pin_weakly(object);
  };
  if (width != Width::ref) return graph_.constant(type_of(width), static_cast<int64_t>(bits));
  return out_.object_constant(bits != 0 ? pin(from_address<Object>(bits)) : nullptr);
}

// `base` is null for a static field.
Node* Parser::constant_field(const JavaField& field, Node* base) {
  Object* object = base != nullptr && kind_ != CodeKind::first ? constant_object(base) : nullptr;
  if (base != nullptr && (object == nullptr || !is_subtype(object->klass(), *field.holder))) return nullptr;
  const Width width = width_of(field.kind);
  const void* address = &field.in<char>(object);
  // System.in, out and err are final, and yet can be set.
  const bool is_final = field.is_final() && (object != nullptr ? has_trusted_finals(*field.holder)
                                                               : field.holder->is_initialized() &&
                                                                     field.holder->name != "java/lang/System");
  if (!is_final && (!field.is_stable || kind_ == CodeKind::first || is_unset(width, address))) return nullptr;
  // An earlier form does what the present one does, but would count in other methods.
  if (is_handle_form(field) && counts()) return nullptr;
  const bool may_change = is_call_site_target(field) && object->klass().name != "java/lang/invoke/ConstantCallSite";
  if (may_change && !allows(Guess::same_target)) return nullptr;
  Node* value = constant_value(width, address);
  if (may_change)
    guard({{}, out_.load(width, Alias::fresh, base, field.offset), value}, TrapKind::deoptimize, Guess::same_target);
  if (field.is_stable && field.descriptor.starts_with('[')) build_.stable_arrays.push_back(constant_object(value));
  return value;
}

Node* Parser::constant_element(Width width, Node* array, Node* index) {
  auto* known = static_cast<Array*>(constant_object(array));
  auto& stable = build_.stable_arrays;
  if (known == nullptr || !index->is_constant() || std::find(stable.begin(), stable.end(), known) == stable.end())
    return nullptr;
  const Klass& element = *known->klass().element;
  if (width != width_of(element.kind) || index->bits() < 0 || index->bits() >= known->length) return nullptr;
  const void* address = known->data<char>() + index->bits() * size_of(width);
  if (is_unset(width, address)) return nullptr;
  Node* value = constant_value(width, address);
  if (element.is_array()) stable.push_back(constant_object(value));
  return value;
}

}  // namespace mda::jit::ir
