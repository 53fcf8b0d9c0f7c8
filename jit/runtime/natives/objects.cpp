// Natives on objects and arrays: Object, System.arraycopy, the loops of Arrays, and java.lang.reflect.Array.
#include <fmt/core.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/values.h>

#include <cstring>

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
  for (int32_t i = 0; i < count; ++i) {
    Object* element = source.data<Object*>()[from + i];
    if (element && !is_subtype(element->klass(), want))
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

// Moves `size` bytes, which is from one to two Ts, with two loads and two stores that may overlap.
template <class T>
void move_both_ends(char* target, const char* source, size_t size) {
  T head, tail;
  std::memcpy(&head, source, sizeof(T));
  std::memcpy(&tail, source + size - sizeof(T), sizeof(T));
  std::memcpy(target, &head, sizeof(T));
  std::memcpy(target + size - sizeof(T), &tail, sizeof(T));
}

inline void move_elements(Array& source, int32_t from, Array& target, int32_t to, int32_t count) {
  const auto bytes = [shift = source.klass().element_size_log2](int32_t elements) {
    return static_cast<size_t>(elements) << shift;
  };
  char *in = source.data<char>() + bytes(from), *out = target.data<char>() + bytes(to);
  const size_t size = bytes(count);
  // Most copies are a few characters of a string, for which the call would cost more than the move.
  if (!target.klass().pointer_free) card_table.mark(out, size);
  if (size > 16)
    std::memmove(out, in, size);
  else if (size >= 8)
    move_both_ends<uint64_t>(out, in, size);
  else if (size >= 4)
    move_both_ends<uint32_t>(out, in, size);
  else if (size >= 2)
    move_both_ends<uint16_t>(out, in, size);
  else if (size == 1)
    *out = *in;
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

// In blocks of a fixed size, which the compiler turns into vector stores at -O2.
template <class T>
void fill_elements(T* first, int32_t count, T value) {
  constexpr int32_t block = 64 / sizeof(T);
  for (; count >= block; count -= block, first += block) std::fill_n(first, block, value);
  std::fill_n(first, count, value);
}

// Where it would throw, the JDK's own method runs instead.
template <class T, Literal whole, Literal range>
void add_fill(Natives& natives) {
  natives
      .wrap(whole.text,
            [](Array* array, T value) {
              if (!array) return call<void>(original<"java/util/Arrays", whole>(), array, value);
              fill_elements(array->data<T>(), array->length, value);
            })
      .wrap(range.text, [](Array* array, int32_t from, int32_t to, T value) {
        if (!array || from < 0 || from > to || to > array->length)
          return call<void>(original<"java/util/Arrays", range>(), array, from, to, value);
        fill_elements(array->data<T>() + from, to - from, value);
      });
}

// One call in place of the three or four that the JDK's method makes.
Object* copy_of(Array* source, int32_t length, Object* type) {
  if (!source || length < 0 || type != source->klass().mirror || !type)
    return call(original<"java/util/Arrays", "copyOf([Ljava/lang/Object;IL">(), source, length, type);
  Array* copy = runtime().heap().new_array(source->klass(), length);
  // The copy is young, so its references need no cards.
  std::copy_n(source->data<uint64_t>(), std::min(length, source->length), copy->data<uint64_t>());
  return copy;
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
        if (!is_subtype(self->klass(), known<"java/lang/Cloneable">()))
          throw_java("java/lang/CloneNotSupportedException", self->klass().java_name());
        return runtime().heap().clone(*self);
      });
  natives.in("java/lang/System")
      .leaf("identityHashCode", [](Object* object) { return runtime().heap().identity_hash(object); })
      .add("arraycopy", [](Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
        copy_array(source, from, target, to, count);
      });
  natives.in("java/util/Arrays").wrap("copyOf([Ljava/lang/Object;IL", [](Array* source, int32_t length, Object* type) {
    return copy_of(source, length, type);
  });
  add_fill<bool, "fill([ZZ", "fill([ZIIZ">(natives);
  add_fill<int8_t, "fill([BB", "fill([BIIB">(natives);
  add_fill<uint16_t, "fill([CC", "fill([CIIC">(natives);
  add_fill<int16_t, "fill([SS", "fill([SIIS">(natives);
  add_fill<int32_t, "fill([II)", "fill([IIII">(natives);
  add_fill<int64_t, "fill([JJ", "fill([JIIJ">(natives);
  add_fill<float, "fill([FF", "fill([FIIF">(natives);
  add_fill<double, "fill([DD", "fill([DIID">(natives);
  natives.in("java/lang/reflect/Array")
      .add("getLength", [](Object* array) { return as_array(array).length; })
      .add("get", [](Object* array, int32_t index) { return box(get_element(array, index)); })
      .add("set",
           [](Object* array, int32_t index, Object* value) {
             set_element(array, index, {ValueKind::reference, to_bits(value)});
           })
      .add("newArray", [](Object* component,
                          int32_t length) { return runtime().heap().new_array(array_class_for(component, 1), length); })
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
