// The intrinsics that compare, hash and read strings and arrays. As in HotSpot, those that are not public trust their
// callers to have checked for null and for the bounds.
#include <mda/jit/frontend/intrinsic_tables.h>
#include <mda/jit/runtime/objects/object.h>
#include <mda/jit/runtime/routines/array_loops.h>

#include <bit>

namespace mda::jit::ir {
namespace {

// It may be wider than the array's own elements, so it is no load that the passes could match with a store.
Node* load_unit(GraphWriter& out, Width width, Node* array, Node* index) {
  return out.load(width, Alias::fresh, out.checked(array, out.reached()), array_data_offset, index);
}

Node* shifted(GraphWriter& out, Op op, Node* value, int distance) {
  return out.compute(op, value, out.int_constant(distance));
}

Node* first_differing_byte(GraphWriter& out, Node* a, Node* b, Node* size) {
  return out.append(Op::mismatch, Type::i64, {a, b, size});
}

Node* strings_equal(GraphWriter& out, Arguments arguments) {
  Node *a = as_non_null(out, arguments[0]), *b = as_non_null(out, arguments[1]), *length = out.length_of(a);
  Join answer(out.graph.arena);
  const Path lengths_differ = out.split({{Relation::eq}, length, out.length_of(b)}, 0.6);
  Node* size = out.convert(Type::i64, length);
  out.arrive(answer, as_boolean(out, {{Relation::ge}, first_differing_byte(out, a, b, size), size}));
  out.path = lengths_differ;
  out.arrive(answer, out.int_constant(0));
  return out.finish(answer);
}

template <int unit_log2>
Node* compare_strings(GraphWriter& out, Arguments arguments) {
  Node *a = as_non_null(out, arguments[0]), *b = as_non_null(out, arguments[1]);
  Node *a_size = out.length_of(a), *b_size = out.length_of(b);
  Node* common = out.convert(Type::i64, out.select({{Relation::le}, a_size, b_size}, a_size, b_size));
  Node* at = first_differing_byte(out, a, b, common);
  Join answer(out.graph.arena);
  const Path is_prefix = out.split({{Relation::lt}, at, common}, 0.8);
  Node* index = shifted(out, Op::shr, out.convert(Type::i32, at), unit_log2);
  const auto unit = [&](Node* array) {
    return unit_log2 != 0 ? load_unit(out, Width::u16, array, index)
                          : out.compute(Op::bit_and, load_unit(out, Width::i8, array, index), out.int_constant(0xff));
  };
  Node* first = unit(a);
  out.arrive(answer, out.compute(Op::sub, first, unit(b)));
  out.path = is_prefix;
  out.arrive(answer, shifted(out, Op::sar, out.compute(Op::sub, a_size, b_size), unit_log2));
  return out.finish(answer);
}

// Arrays.equals, compare and mismatch rest on this.
template <int element_log2>
Node* arrays_mismatch(GraphWriter& out, Arguments arguments) {
  Node* size = shifted(out, Op::shl, out.convert(Type::i64, arguments[2]), element_log2);
  Node* at = first_differing_byte(out, arguments[0], arguments[1], size);
  Node* index = out.convert(Type::i32, shifted(out, Op::shr, at, element_log2));
  return out.select({{Relation::lt}, at, size}, index, out.int_constant(-1));
}

template <class T>
uint32_t hash_long_array(Array* array, uint32_t count, uint32_t seed) noexcept {
  return polynomial_hash(array->data<T>(), count, seed);
}

template <class T>
Node* hash_elements(GraphWriter& out, Node* array, Node* count, int seed) {
  constexpr int longest_inline = 16;
  constexpr Width width = sizeof(T) == 1 ? Width::i8 : sizeof(T) == 2 ? Width::i16 : Width::i32;
  Node* mask = out.int_constant(std::is_signed_v<T> ? -1 : std::numeric_limits<T>::max());
  Node* inputs[] = {array, count, out.int_constant(seed), mask};
  Join hash(out.graph.arena);
  const Path is_long = out.split({{Relation::le}, count, out.int_constant(longest_inline)}, 0.8);
  out.arrive(hash, out.append(out.graph.new_node(Op::hash_elements, Type::i32, inputs, width)));
  out.path = is_long;
  out.arrive(hash, call_purely(out, reinterpret_cast<const void*>(&hash_long_array<T>), Type::i32, {inputs, 3}));
  return out.finish(hash);
}

template <class Unit>
Node* hash_string(GraphWriter& out, Arguments arguments) {
  Node* size = out.length_of(as_non_null(out, arguments[0]));
  return hash_elements<Unit>(out, arguments[0], shifted(out, Op::shr, size, std::countr_zero(sizeof(Unit))), 0);
}

template <class T>
Node* hash_array(GraphWriter& out, Arguments arguments) {
  Join hash(out.graph.arena);
  const Path is_null = out.split({{Relation::ne}, arguments[0], out.null()}, 0.99);
  out.arrive(hash, hash_elements<T>(out, arguments[0], out.length_of(as_non_null(out, arguments[0])), 1));
  out.path = is_null;
  out.arrive(hash, out.int_constant(0));
  return out.finish(hash);
}

constexpr int marked_bytes = 16;  // by Op::byte_marks

// How many of the `count` bytes from `from` on come before the first that is `wanted`, or else is negative.
template <class Search>
Node* bytes_before(GraphWriter& out, Node* array, Node* from, Node* count, Node* wanted, Search* search) {
  Node* inputs[] = {array, from, count, wanted};
  const auto call = [&] {
    return call_purely(out, reinterpret_cast<const void*>(search), Type::i32, {inputs, wanted != nullptr ? 4U : 3U});
  };
  if (out.graph.kind == CodeKind::first) return call();
  Join answer(out.graph.arena);
  const Path is_long = out.split({{Relation::below_eq}, count, out.int_constant(marked_bytes)}, 0.8);
  Node* marks = wanted != nullptr ? out.append(Op::byte_marks, Type::i32, {array, from, wanted})
                                  : out.append(Op::byte_marks, Type::i32, {array, from});
  Node* with_end = out.compute(Op::bit_or, marks, out.compute(Op::shl, out.int_constant(1), count));
  out.arrive(answer, out.compute(Op::trailing_zeros, Type::i32, {with_end}));
  out.path = is_long;
  out.arrive(answer, call());
  return out.finish(answer);
}

int32_t search_negative(Array* bytes, int32_t from, int32_t count) noexcept {
  if (count <= 0) return count;
  return static_cast<int32_t>(
      first_above<uint8_t>(bytes->data<uint8_t>() + from, static_cast<size_t>(count), INT8_MAX));
}

int32_t search_byte(Array* bytes, int32_t from, int32_t count, uint8_t wanted) noexcept {
  if (count <= 0) return count;
  return static_cast<int32_t>(first_equal(bytes->data<uint8_t>() + from, static_cast<size_t>(count), wanted));
}

Node* count_positives(GraphWriter& out, Arguments arguments) {
  return bytes_before(out, arguments[0], arguments[1], arguments[2], nullptr, search_negative);
}

Node* has_negatives(GraphWriter& out, Arguments arguments) {
  return as_boolean(out, {{Relation::lt}, count_positives(out, arguments), arguments[2]});
}

Node* index_of_latin1(GraphWriter& out, Arguments arguments) {
  Node *from = arguments[2], *count = out.compute(Op::sub, arguments[3], from);
  Node* before = bytes_before(out, arguments[0], from, count, arguments[1], search_byte);
  return out.select({{Relation::lt}, before, count}, out.compute(Op::add, from, before), out.int_constant(-1));
}

int32_t search_text(Array* text, int32_t from, int32_t end, Array* pattern, uint32_t length) noexcept {
  const auto count = static_cast<size_t>(end - from);
  const size_t at = first_match(text->data<uint8_t>() + from, count, pattern->data<uint8_t>(), length);
  return at < count ? from + static_cast<int32_t>(at) : -1;
}

// In a short text, the pattern's two ends mostly settle it. A StringBuilder that several threads change may give a
// length that its array no longer has.
Node* index_of_latin1_text(GraphWriter& out, Arguments arguments) {
  Node *text = as_non_null(out, arguments[0]), *pattern = as_non_null(out, arguments[2]);
  Node *length = arguments[3], *from = arguments[4], *zero = out.int_constant(0), *one = out.int_constant(1);
  Node* room = out.length_of(text);
  Node* end = out.select({{Relation::le}, arguments[1], room}, arguments[1], room);
  Node* last = out.compute(Op::sub, length, one);
  Node* places = out.compute(Op::sub, out.compute(Op::sub, end, from), last);
  Join index(out.graph.arena), absent(out.graph.arena), unsettled(out.graph.arena);
  go_on_if(out, {{Relation::gt}, places, zero}, 0.9, absent);
  if (out.graph.kind == CodeKind::first) out.arrive(unsettled);
  go_on_if(out, {{Relation::le}, places, out.int_constant(marked_bytes)}, 0.7, unsettled);
  if (out.reachable()) {
    Node* marks = out.compute(Op::sub, out.compute(Op::shl, one, places), one);
    for (Node* at : {zero, last}) {
      Node* byte = load_unit(out, Width::i8, pattern, at);
      marks = out.compute(Op::bit_and, marks,
                          out.append(Op::byte_marks, Type::i32, {text, out.compute(Op::add, from, at), byte}));
    }
    go_on_if(out, {{Relation::ne}, marks, zero}, 0.3, absent);
    go_on_if(out, {{Relation::le}, last, one}, 0.5, unsettled);
    out.arrive(index, out.compute(Op::add, from, out.compute(Op::trailing_zeros, Type::i32, {marks})));
  }
  out.finish(unsettled);
  out.arrive(index, call_purely(out, reinterpret_cast<const void*>(&search_text), Type::i32,
                                std::array{text, from, end, pattern, length}));
  out.finish(absent);
  out.arrive(index, out.int_constant(-1));
  return out.finish(index);
}

Node* get_utf16_unit(GraphWriter& out, Arguments arguments) {
  return load_unit(out, Width::u16, as_non_null(out, arguments[0]), arguments[1]);
}

Node* put_utf16_unit(GraphWriter& out, Arguments arguments) {
  out.store(Width::u16, Alias::buffer, arguments[2], arguments[0], array_data_offset, arguments[1]);
  return nullptr;
}

constexpr Intrinsic of_latin1[] = {
    {"equals", "([B[B)Z", strings_equal},
    {"compareTo", "([B[B)I", compare_strings<0>},
    {"hashCode", "([B)I", hash_string<uint8_t>},
    {"indexOfChar", "([BIII)I", index_of_latin1},
    {"indexOf", "([BI[BII)I", index_of_latin1_text},
};
constexpr Intrinsic of_utf16[] = {
    {"getChar", "([BI)C", get_utf16_unit},
    {"putChar", "([BII)V", put_utf16_unit},
    {"compareTo", "([B[B)I", compare_strings<1>},
    {"hashCode", "([B)I", hash_string<uint16_t>},
};
constexpr Intrinsic of_string_coding[] = {
    {"hasNegatives", "([BII)Z", has_negatives},
    {"countPositives", "([BII)I", count_positives},
};
constexpr Intrinsic of_arrays[] = {
    {"hashCode", "([B)I", hash_array<int8_t>},
    {"hashCode", "([C)I", hash_array<uint16_t>},
    {"hashCode", "([S)I", hash_array<int16_t>},
    {"hashCode", "([I)I", hash_array<int32_t>},
};
constexpr Intrinsic of_arrays_support[] = {
    {"vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I", as_pure_call},
    {"mismatch", "([Z[ZI)I", arrays_mismatch<0>},
    {"mismatch", "([B[BI)I", arrays_mismatch<0>},
    {"mismatch", "([C[CI)I", arrays_mismatch<1>},
    {"mismatch", "([S[SI)I", arrays_mismatch<1>},
    {"mismatch", "([I[II)I", arrays_mismatch<2>},
    {"mismatch", "([J[JI)I", arrays_mismatch<3>},
};

}  // namespace

std::span<const IntrinsicTable> array_intrinsics() {
  static constexpr IntrinsicTable tables[] = {
      {"java/lang/StringLatin1", of_latin1},
      {"java/lang/StringUTF16", of_utf16},
      {"java/lang/StringCoding", of_string_coding},
      {"java/util/Arrays", of_arrays},
      {"jdk/internal/util/ArraysSupport", of_arrays_support},
  };
  return tables;
}

}  // namespace mda::jit::ir
