// String natives, and the loops under String and the charsets that HotSpot also replaces. The callers of a leaf check
// its ranges.
#include <mda/jit/runtime/natives/routines.h>
#include <mda/jit/runtime/routines/array_loops.h>
#include <mda/jit/runtime/routines/short_move.h>

namespace mda::jit {
namespace {

using Latin1Unit = uint8_t;
using Utf16Unit = uint16_t;  // in a char[], or in a byte[] of twice the length

constexpr Literal latin1_class = "java/lang/StringLatin1";
constexpr Literal utf16_class = "java/lang/StringUTF16";
constexpr Utf16Unit last_ascii = 0x7f, last_latin1 = 0xff;
constexpr int32_t fewest_for_vectors = 32;

// Converts four at a time, the last four overlapping, so that a short string takes few branches. Stops, and returns
// false, before it would store a unit with one of the `refused` bits.
template <class From, class To>
bool convert_few(const From* source, To* target, int32_t count, From refused = 0) {
  if (count < 4) {
    if (count <= 0) return true;
    if (((source[0] | source[count / 2] | source[count - 1]) & refused) != 0) return false;
    for (const int32_t at : {0, count / 2, count - 1}) target[at] = static_cast<To>(source[at]);
    return true;
  }
  using Froms [[gnu::vector_size(4 * sizeof(From))]] = From;
  using Tos [[gnu::vector_size(4 * sizeof(To))]] = To;
  const auto convert_four = [&](int32_t at) {
    Froms units;
    std::memcpy(&units, source + at, sizeof units);
    if constexpr (sizeof(From) > sizeof(To))
      if (std::bit_cast<uint64_t>(units & refused) != 0) return false;
    const auto converted = __builtin_convertvector(units, Tos);
    return std::memcpy(target + at, &converted, sizeof converted), true;
  };
  for (int32_t at = 0; at < count - 4; at += 4)
    if (!convert_four(at)) return false;
  return convert_four(count - 4);
}

template <class Unit>
bool has_units(const Array* array, int32_t from, int32_t count) {
  return array != nullptr && (from | count) >= 0 &&
         (int64_t{from} + count) * int64_t{sizeof(Unit)} <= int64_t{array->length} << array->klass().element_size_log2;
}

// Copies until a unit is past `limit`, and returns how many it copied.
template <Utf16Unit limit>
int32_t narrow_units(Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
  const Utf16Unit* units = source->data<Utf16Unit>() + from;
  Latin1Unit* out = target->data<Latin1Unit>() + to;
  if (count < fewest_for_vectors && convert_few<Utf16Unit>(units, out, count, Utf16Unit{UINT16_MAX - limit}))
    return std::max(count, 0);
  const size_t fitting = first_above(units, static_cast<size_t>(count), limit);
  convert_units(units, out, fitting);
  return static_cast<int32_t>(fitting);
}

template <Utf16Unit limit>
constexpr auto encode_units = [](Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
  return narrow_units<limit>(source, from, target, to, count);
};

template <Literal selector>
void add_compress(Natives& natives) {
  natives.wrap(selector.text, [](Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
    if (!has_units<Utf16Unit>(source, from, count) || !in_range(target, to, count) || source == target)
      return call_original<utf16_class, selector, int32_t>(source, from, target, to, count);
    const int32_t copied = narrow_units<last_latin1>(source, from, target, to, count);
    return copied == count || runtime().release() >= 21 ? copied : 0;
  });
}

template <Literal selector>
void add_inflate(Natives& natives) {
  natives.wrap(selector.text, [](Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
    if (!in_range(source, from, count) || !has_units<Utf16Unit>(target, to, count) || source == target)
      return call_original<latin1_class, selector>(source, from, target, to, count);
    const Latin1Unit* units = source->data<Latin1Unit>() + from;
    if (count < fewest_for_vectors)
      convert_few(units, target->data<Utf16Unit>() + to, count);
    else
      convert_units(units, target->data<Utf16Unit>() + to, static_cast<size_t>(count));
  });
}

int32_t count_ascii(Array* bytes, int32_t from, int32_t count) {
  if (count <= 0) return count;
  return static_cast<int32_t>(
      first_above<Latin1Unit>(bytes->data<Latin1Unit>() + from, static_cast<size_t>(count), last_ascii));
}

void copy_utf16(Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
  const auto bytes = [](int32_t units) { return static_cast<size_t>(units) * sizeof(Utf16Unit); };
  move_bytes(target->data<char>() + bytes(to), source->data<char>() + bytes(from), bytes(count));
}

template <class A, class B>
int32_t compare_units(Array* a, Array* b, int32_t a_length, int32_t b_length) {
  const auto common = static_cast<size_t>(std::min(a_length, b_length));
  const size_t at = first_difference(a->data<A>(), b->data<B>(), common);
  return at < common ? a->data<A>()[at] - b->data<B>()[at] : a_length - b_length;
}

// `search` takes the units from `from` to `end`, and returns their number if it finds nothing.
template <class Unit, class Search>
int32_t index_by(Array* text, int32_t from, int32_t end, Search search) {
  if (from >= end) return -1;
  const auto count = static_cast<size_t>(end - from);
  const size_t at = search(text->data<Unit>() + from, count);
  return at < count ? from + static_cast<int32_t>(at) : -1;
}

template <class Unit>
constexpr auto index_of_unit = [](Array* text, uint32_t wanted, int32_t from, int32_t end) {
  if (wanted > std::numeric_limits<Unit>::max()) return -1;
  return index_by<Unit>(text, from, end, [=](const Unit* units, size_t count) {
    return first_equal(units, count, static_cast<Unit>(wanted));
  });
};

// A StringBuilder that several threads change may give a length that its array no longer has.
template <class Unit, class PatternUnit>
constexpr auto index_of_text = [](Array* text, int32_t length, Array* pattern, uint32_t pattern_length, int32_t from) {
  const int32_t end = std::min(length, text->length / int32_t{sizeof(Unit)});
  return index_by<Unit>(text, from, end, [=](const Unit* units, size_t count) {
    return first_match(units, count, pattern->data<PatternUnit>(), pattern_length);
  });
};

void add_latin1_natives(Natives& natives) {
  natives.in(latin1_class.text)
      .leaf("indexOfChar", index_of_unit<Latin1Unit>)
      .leaf("indexOf([BI[BII)", index_of_text<Latin1Unit, Latin1Unit>)
      .leaf("compareToUTF16Values",
            [](Array* a, Array* b, int32_t a_length, int32_t b_length) {
              return -compare_units<Utf16Unit, Latin1Unit>(b, a, b_length, a_length);
            })
      .wrap("compareTo([B[BII)", [](Array* a, Array* b, int32_t a_length, int32_t b_length) {
        return in_range(a, 0, a_length) && in_range(b, 0, b_length)
                   ? compare_units<Latin1Unit, Latin1Unit>(a, b, a_length, b_length)
                   : call_original<latin1_class, "compareTo([B[BII)", int32_t>(a, b, a_length, b_length);
      });
  add_inflate<"inflate([BI[CII)">(natives);
  add_inflate<"inflate([BI[BII)">(natives);
}

void add_utf16_natives(Natives& natives) {
  natives.in(utf16_class.text)
      .no_op("isBigEndian")
      .until(21)
      .leaf("indexOfCharUnsafe", index_of_unit<Utf16Unit>)
      .until(21)
      .leaf("indexOfChar", index_of_unit<Utf16Unit>)
      .since(25)
      .leaf("indexOfUnsafe", index_of_text<Utf16Unit, Utf16Unit>)
      .leaf("indexOfLatin1Unsafe", index_of_text<Utf16Unit, Latin1Unit>)
      .leaf("compareValues",
            [](Array* a, Array* b, int32_t a_length, int32_t b_length) {
              return compare_units<Utf16Unit, Utf16Unit>(a, b, a_length, b_length);
            })
      .wrap("getChars([BII[CI)",
            [](Array* source, int32_t from, int32_t end, Array* target, int32_t to) {
              if (from < 0 || end < from || !has_units<Utf16Unit>(source, from, end - from) ||
                  !in_range(target, to, end - from))
                return call_original<utf16_class, "getChars([BII[CI)">(source, from, end, target, to);
              copy_utf16(source, from, target, to, end - from);
            })
      .wrap("toBytes([CII)", [](Array* source, int32_t from, int32_t count) {
        if (!in_range(source, from, count) || count >= INT32_MAX / 2)
          return call_original<utf16_class, "toBytes([CII)", Array*>(source, from, count);
        Array* bytes = runtime().heap().new_array(known<"[B">(), 2 * count);
        copy_utf16(source, from, bytes, 0, count);
        return bytes;
      });
  add_compress<"compress([CI[BII)">(natives);
  add_compress<"compress([BI[BII)">(natives);
}

}  // namespace

void add_string_natives(Natives& natives) {
  natives.in("java/lang/String").add("intern", [](String* self) { return intern(self); });
  add_latin1_natives(natives);
  add_utf16_natives(natives);
  natives.in("java/lang/StringCoding")
      .leaf("hasNegatives",
            [](Array* bytes, int32_t from, int32_t count) { return count_ascii(bytes, from, count) < count; })
      .until(17)
      .leaf("countPositives", [](Array* bytes, int32_t from, int32_t count) { return count_ascii(bytes, from, count); })
      .since(21)
      .leaf("implEncodeAsciiArray", encode_units<last_ascii>)
      .leaf("implEncodeISOArray", encode_units<last_latin1>);
  natives.in("sun/nio/cs/ISO_8859_1$Encoder").leaf("implEncodeISOArray", encode_units<last_latin1>);
}

}  // namespace mda::jit
