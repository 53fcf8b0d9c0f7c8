// Natives on objects and arrays: Object, System.arraycopy and java.lang.reflect.Array.
#include <fmt/core.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/routines/short_move.h>
#include <mda/jit/runtime/values.h>

namespace mda::jit {
namespace {

constexpr std::string_view illegal_argument = "java/lang/IllegalArgumentException";
constexpr std::string_view array_store = "java/lang/ArrayStoreException";
constexpr std::string_view array_bounds = "java/lang/ArrayIndexOutOfBoundsException";

std::string_view element_word(const Array& array) {
  const Klass& element = *array.klass().element;
  return element.is_primitive() ? element.name : "object array";
}

void check_copy_types(Array* source, Array* target) {
  non_null(source);
  non_null(target);
  for (const Array* array : {source, target})
    if (!array->klass().is_array())
      throw_java(array_store, fmt::format("arraycopy: {} type {} is not an array",
                                          array == source ? "source" : "destination", array->klass().java_name()));
  if (source->klass().element->kind != target->klass().element->kind)
    throw_java(array_store, fmt::format("arraycopy: type mismatch: can not copy {}[] into {}[]", element_word(*source),
                                        element_word(*target)));
}

[[noreturn]] void throw_copy_bounds(Array& source, int32_t from, Array& target, int32_t to, int32_t count) {
  const auto fail = [](std::string_view what, int64_t index, const Array& array) {
    throw_java(array_bounds, fmt::format("arraycopy: {} index {} out of bounds for {}[{}]", what, index,
                                         element_word(array), array.length));
  };
  if (from < 0) fail("source", from, source);
  if (to < 0) fail("destination", to, target);
  if (count < 0) throw_java(array_bounds, fmt::format("arraycopy: length {} is negative", count));
  if (count > source.length - from) fail("last source", int64_t{from} + count, source);
  fail("last destination", int64_t{to} + count, target);
  std::abort();
}

void copy_checking_each(Array& source, int32_t from, Array& target, int32_t to, int32_t count) {
  Klass &have = *source.klass().element, &want = *target.klass().element;
  Klass* fitting = &want;
  for (int32_t i = 0; i < count; ++i) {
    Object* element = source.data<Object*>()[from + i];
    if (element && &element->klass() != fitting && !is_subtype(*(fitting = &element->klass()), want))
      throw_java(array_store,
                 is_subtype(want, have)
                     ? fmt::format("arraycopy: element type mismatch: can not cast one of the elements of {}[] to the "
                                   "type of the destination array, {}",
                                   dotted(have.name), dotted(want.name))
                     : fmt::format("arraycopy: type mismatch: can not copy {}[] into {}[]", dotted(have.name),
                                   dotted(want.name)));
    target.data<Object*>()[to + i] = element;
  }
}

inline void move_elements(Array& source, int32_t from, Array& target, int32_t to, int32_t count) {
  const auto bytes = [shift = source.klass().element_size_log2](int32_t elements) {
    return static_cast<size_t>(elements) << shift;
  };
  char *in = source.data<char>() + bytes(from), *out = target.data<char>() + bytes(to);
  const size_t size = bytes(count);
  if (!target.klass().pointer_free) card_table.mark(out, size);
  move_bytes(out, in, size);
}

bool copy_fits(Array& source, int32_t from, Array& target, int32_t to, int32_t count) {
  return (from | to | count) >= 0 && count <= source.length - from && count <= target.length - to;
}

[[gnu::noinline]] void copy_any_array(Array* source, int32_t from, Array* target, int32_t to, int32_t count) noexcept
    try {
  check_copy_types(source, target);
  if (!copy_fits(*source, from, *target, to, count)) throw_copy_bounds(*source, from, *target, to, count);
  if (is_subtype(*source->klass().element, *target->klass().element))
    move_elements(*source, from, *target, to, count);
  else
    copy_checking_each(*source, from, *target, to, count);
} catch (...) {
  leave_pending();
}

// Every call here is a tail call, so the common case needs no frame.
inline void copy_array(Array* source, int32_t from, Array* target, int32_t to, int32_t count) noexcept {
  const bool alike = source && target && source->klass_address == target->klass_address && source->klass().is_array();
  if (alike && copy_fits(*source, from, *target, to, count)) [[likely]]
    return move_elements(*source, from, *target, to, count);
  copy_any_array(source, from, target, to, count);
}

Array& as_array(Object* object) {
  if (!non_null(object)->klass().is_array()) throw_java(illegal_argument, "Argument is not an array");
  return *static_cast<Array*>(object);
}

char* element_address(Array& array, int32_t index) {
  if (index < 0 || index >= array.length) throw_java(array_bounds);
  return array.data<char>() + (static_cast<size_t>(index) << array.klass().element_size_log2);
}

Value get_element(Object* object, int32_t index) {
  char* address = element_address(as_array(object), index);
  return load_value(object->klass().element->kind, address);
}

void set_element(Object* object, int32_t index, Value value) {
  char* address = element_address(as_array(object), index);
  Klass& type = *object->klass().element;
  const auto converted =
      type.is_primitive() || value.kind == ValueKind::reference ? convert_value(value, type) : std::nullopt;
  if (!converted)
    throw_java(illegal_argument, type.is_primitive() ? "argument type mismatch" : "array element type mismatch");
  store_value(*converted, address);
}

template <class T, ValueKind kind>
void add_element_access(Natives& natives, std::string_view getter, std::string_view setter) {
  natives
      .add(getter,
           [](Object* array, int32_t index) {
             const Value value = get_element(array, index);
             if (value.kind == ValueKind::reference)
               throw_java(illegal_argument, "Argument is not an array of primitive type");
             const auto widened = convert_value(value, runtime().classes().primitive(kind));
             if (!widened) throw_java(illegal_argument, "argument type mismatch");
             return from_bits<T>(widened->bits);
           })
      .add(setter, [](Object* array, int32_t index, T value) {
        set_element(array, index, {kind, to_bits(value)});
      });
}

Klass& array_class_for(Object* component, size_t dimensions) {
  constexpr size_t max_dimensions = 255;
  Klass* klass = &klass_of(non_null(component));
  if (klass->kind == ValueKind::void_ || dimensions == 0 ||
      klass->name.find_first_not_of('[') + dimensions > max_dimensions)
    throw_java(illegal_argument);
  for (; dimensions > 0; --dimensions) klass = &runtime().classes().array_of(*klass);
  return *klass;
}

}  // namespace

void add_object_natives(Natives& natives) {
  natives.in("java/lang/Object")
      .add("getClass", [](Object* self) { return mirror_of(self->klass()); })
      .leaf("hashCode", [](Object* self) { return runtime().heap().identity_hash(self); })
      .add("clone", [](Object* self) {
        if (!self->klass().is_array() && !is_subtype(self->klass(), known<"java/lang/Cloneable">()))
          throw_java("java/lang/CloneNotSupportedException", self->klass().java_name());
        return runtime().heap().clone(*self);
      });
  natives.in("java/lang/System")
      .leaf("identityHashCode", [](Object* object) { return runtime().heap().identity_hash(object); })
      .add("arraycopy", [](Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
        copy_array(source, from, target, to, count);
      });
  natives.in("java/lang/reflect/Array")
      .add("getLength", [](Object* array) { return as_array(array).length; })
      .add("get", [](Object* array, int32_t index) { return box(get_element(array, index)); })
      .add("set",
           [](Object* array, int32_t index, Object* value) {
             set_element(array, index, {ValueKind::reference, to_bits(value)});
           })
      .add("newArray",
           [](Object* component, int32_t length) {
             // A negative length is refused ahead of an impossible class.
             Klass& klass = component != nullptr && length < 0 ? known<"[B">() : array_class_for(component, 1);
             return runtime().heap().new_array(klass, length);
           })
      .add("multiNewArray", [](Object* component, Array* dimensions) {
        const auto lengths = non_null(dimensions)->elements<int32_t>();
        return runtime().heap().new_multi_array(array_class_for(component, lengths.size()), lengths);
      });
  add_element_access<bool, ValueKind::boolean>(natives, "getBoolean", "setBoolean");
  add_element_access<int8_t, ValueKind::byte>(natives, "getByte", "setByte");
  add_element_access<uint16_t, ValueKind::char_>(natives, "getChar", "setChar");
  add_element_access<int16_t, ValueKind::short_>(natives, "getShort", "setShort");
  add_element_access<int32_t, ValueKind::int_>(natives, "getInt", "setInt");
  add_element_access<int64_t, ValueKind::long_>(natives, "getLong", "setLong");
  add_element_access<float, ValueKind::float_>(natives, "getFloat", "setFloat");
  add_element_access<double, ValueKind::double_>(natives, "getDouble", "setDouble");
}

}  // namespace mda::jit
