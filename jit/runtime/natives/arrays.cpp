// The loops of java.util.Arrays.
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/natives/routines.h>
#include <mda/jit/runtime/routines/array_loops.h>

namespace mda::jit {
namespace {

constexpr Literal arrays_class = "java/util/Arrays";

// False where the JDK's method might throw.
template <class Bits, class T>
bool try_fill(Array* array, int32_t from, int32_t to, T value) {
  if (array == nullptr || from < 0 || from > to || to > array->length) return false;
  Bits* first = array->data<Bits>() + from;
  const auto count = static_cast<size_t>(to - from);
  if constexpr (std::is_pointer_v<T>) {
    if (value != nullptr && !is_subtype(value->klass(), *array->klass().element)) return false;
    if (value != nullptr) card_table.mark(first, count * sizeof(Bits));
  }
  fill_elements(first, count, static_cast<Bits>(to_bits(value)));
  return true;
}

template <class T, class Bits, Literal whole, Literal range>
void add_fill(Natives& natives) {
  natives
      .wrap(whole.text,
            [](Array* array, T value) {
              if (array == nullptr || !try_fill<Bits>(array, 0, array->length, value))
                call_original<arrays_class, whole>(array, value);
            })
      .wrap(range.text, [](Array* array, int32_t from, int32_t to, T value) {
        if (!try_fill<Bits>(array, from, to, value)) call_original<arrays_class, range>(array, from, to, value);
      });
}

// One call in place of the three or four that the JDK's methods make. Null where they might throw.
Object* try_copy(Array* source, int32_t from, int32_t to, Object* type) {
  if (source == nullptr || type == nullptr || from < 0 || from > to || from > source->length) return nullptr;
  Klass& klass = klass_of(type);
  if (!klass.is_array() || klass.element->is_primitive()) return nullptr;
  Array* copy = runtime().heap().new_array(klass, to - from);
  // The copy is young, so its references need no cards.
  const int32_t count = std::min(to, source->length) - from;
  std::copy_n(source->data<uint64_t>() + from, count, copy->data<uint64_t>());
  if (&klass == &source->klass() || is_subtype(source->klass(), klass)) return copy;
  // No other thread can change the copy.
  Klass* fitting = klass.element;
  for (const Object* element : copy->elements<Object*>().first(static_cast<size_t>(count)))
    if (element != nullptr && &element->klass() != fitting &&
        !is_subtype(*(fitting = &element->klass()), *klass.element))
      return nullptr;
  return copy;
}

}  // namespace

void add_array_natives(Natives& natives) {
  static constexpr Literal copy_of = "copyOf([Ljava/lang/Object;IL";
  static constexpr Literal copy_of_range = "copyOfRange([Ljava/lang/Object;IIL";
  natives.in(arrays_class.text)
      .wrap(copy_of.text,
            [](Array* source, int32_t length, Object* type) {
              Object* copy = try_copy(source, 0, length, type);
              return copy != nullptr ? copy : call_original<arrays_class, copy_of, Object*>(source, length, type);
            })
      .wrap(copy_of_range.text, [](Array* source, int32_t from, int32_t to, Object* type) {
        Object* copy = try_copy(source, from, to, type);
        return copy != nullptr ? copy : call_original<arrays_class, copy_of_range, Object*>(source, from, to, type);
      });
  add_fill<bool, uint8_t, "fill([ZZ", "fill([ZIIZ">(natives);
  add_fill<int8_t, uint8_t, "fill([BB", "fill([BIIB">(natives);
  add_fill<uint16_t, uint16_t, "fill([CC", "fill([CIIC">(natives);
  add_fill<int16_t, uint16_t, "fill([SS", "fill([SIIS">(natives);
  add_fill<int32_t, uint32_t, "fill([II)", "fill([IIII">(natives);
  add_fill<int64_t, uint64_t, "fill([JJ", "fill([JIIJ">(natives);
  add_fill<float, uint32_t, "fill([FF", "fill([FIIF">(natives);
  add_fill<double, uint64_t, "fill([DD", "fill([DIID">(natives);
  add_fill<Object*, uint64_t, "fill([Ljava/lang/Object;L", "fill([Ljava/lang/Object;IIL">(natives);
  natives.in("jdk/internal/util/ArraysSupport")
      .leaf("vectorizedMismatch",
            [](Object* a, uint64_t a_offset, Object* b, uint64_t b_offset, uint32_t count, int32_t size_log2) {
              const size_t size = size_t{count} << size_log2;
              const size_t at = first_difference(from_address<const uint8_t>(to_bits(a) + a_offset),
                                                 from_address<const uint8_t>(to_bits(b) + b_offset), size);
              return at < size ? static_cast<int32_t>(at >> size_log2)
                               : ~0;  // the complement of how many are left to compare
            });
}

}  // namespace mda::jit
