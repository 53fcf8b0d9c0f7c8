// String concatenation: one native measures the pieces, then copies each once into a string of the exact size.

#include <mda/jit/runtime/indy/call_sites.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/routines/array_loops.h>
#include <mda/jit/runtime/routines/short_move.h>
#include <mda/jit/runtime/values.h>
#include <mda/layout/utf8.h>

#include <charconv>
#include <cstring>

namespace mda::jit {
namespace {

constexpr char16_t argument_tag = 1, constant_tag_in_recipe = 2;
constexpr size_t max_concat_arguments = 200;

struct ConcatPart {
  String* constant;  // null for an argument
  const JavaField* argument;
  ValueKind kind = argument != nullptr ? argument->kind : ValueKind::reference;
  // Saves following a constant, which is pinned.
  std::span<const uint8_t> latin1{};
};
using Recipe = std::vector<ConcatPart>;

// The text of one part, which for a primitive lies in `digits`.
struct ConcatPiece {
  const void* text;
  size_t length;
  bool wide;
  alignas(2) char digits[22];

  void set(std::string_view latin1) {
    text = latin1.data();
    length = latin1.size();
    wide = false;
  }

  void set(const String* string) {
    if (!string) return set("null");
    text = string->value->data<char>();
    length = static_cast<size_t>(string->length());
    wide = string->coder == String::utf16;
  }

  void set(const JavaField& argument) {
    const uint64_t bits = take_spilled(argument).bits;
    if (argument.kind == ValueKind::reference) return set(from_address<const String>(bits));
    if (argument.kind == ValueKind::boolean) return set(bits ? "true" : "false");
    if (argument.kind == ValueKind::char_) {
      std::memcpy(digits, &bits, sizeof(char16_t));
      set(std::string_view{digits, 1});
      wide = bits > 0xff;
    } else {
      set(std::string_view{digits, std::to_chars(digits, std::end(digits), static_cast<int64_t>(bits)).ptr});
    }
  }
};

// Most strings are short. Such a one is put together where the next array will be, in one pass and by whole vectors,
// which may read beyond a piece but not beyond the heap's addresses. Null if it is long, or the buffer is nearly full.
template <class Unit>
Object* concatenate_short(const Recipe& recipe) {
  constexpr bool is_wide = sizeof(Unit) > 1;
  constexpr size_t longest = 256, step = 32 / sizeof(Unit), most_digits = 20;
  Heap& heap = runtime().heap();
  Klass& of_bytes = known<"[B">();
  Unit* const text = reinterpret_cast<Unit*>(heap.next_elements((longest + most_digits + step) * sizeof(Unit)));
  if (text == nullptr) return nullptr;
  Unit* next = text;
  const auto give_up = [&] { return std::fill(text, next + step, 0), nullptr; };
  const auto add = [&](const auto* units, size_t count) {
    if constexpr (sizeof *units == sizeof(Unit))
      for (size_t at = 0; at < count; at += step) std::memmove(next + at, units + at, step * sizeof(Unit));
    else
      std::copy_n(units, count, next);
    next += count;
  };
  const auto add_word = [&](std::string_view word) { next = std::copy(word.begin(), word.end(), next); };
  const auto add_number = [&](auto number) {
    if constexpr (char digits[most_digits]; is_wide)
      add_word({digits, std::to_chars(digits, std::end(digits), number).ptr});
    else
      next = std::to_chars(next, next + most_digits, number).ptr;
  };
  uint64_t *const spilled = JavaThread::current().state.spilled, *unread = spilled;
  for (const auto& [constant, argument, kind, latin1] : recipe) {
    if (!latin1.empty()) {
      if (latin1.size() > static_cast<size_t>(text + longest - next)) return give_up();
      add(latin1.data(), latin1.size());
      continue;
    }
    const uint64_t bits = constant != nullptr ? to_bits(constant) : *unread++;
    if (kind == ValueKind::reference && bits != 0) {
      const auto* string = from_address<const String>(bits);
      if (!is_wide && string->coder != String::latin1) return give_up(), concatenate_short<char16_t>(recipe);
      const auto length = static_cast<size_t>(is_wide ? string->length() : string->value->length);
      if (length > static_cast<size_t>(text + longest - next)) return give_up();
      string->coder == String::latin1 ? add(string->value->data<uint8_t>(), length)
                                      : add(string->value->data<Unit>(), length);
    } else if (kind == ValueKind::int_) {
      add_number(static_cast<int32_t>(bits));
    } else if (kind == ValueKind::char_) {
      if (!is_wide && static_cast<uint16_t>(bits) > UINT8_MAX) return give_up(), concatenate_short<char16_t>(recipe);
      *next++ = static_cast<Unit>(bits);
    } else if (kind == ValueKind::reference || kind == ValueKind::boolean) {
      add_word(kind == ValueKind::reference ? "null" : (bits & 1) != 0 ? "true" : "false");
    } else {
      add_number(static_cast<int64_t>(value_from_bits(kind, bits).bits));
    }
    if (next > text + longest) return give_up();
  }
  // Lest they keep garbage alive. Plain stores would become a call.
  for (uint64_t* word = spilled; word != unread; ++word) std::atomic_ref{*word}.store(0, std::memory_order_relaxed);
  std::fill_n(next, step, 0);
  Array* value = heap.new_array(of_bytes, static_cast<int32_t>(static_cast<size_t>(next - text) * sizeof(Unit)));
  return new_string(value, is_wide ? String::utf16 : String::latin1);
}

[[gnu::noinline]] Object* concatenate(const Recipe* recipe) {
  // On the stack, where the collector sees what the pieces point into.
  ConcatPiece storage[2 * max_concat_arguments + 1];
  const std::span pieces{storage, recipe->size()};
  size_t length = 0;
  bool wide = false;
  for (size_t i = 0; i < pieces.size(); ++i) {
    const ConcatPart& part = (*recipe)[i];
    part.constant ? pieces[i].set(part.constant) : pieces[i].set(*part.argument);
    length += pieces[i].length;
    wide |= pieces[i].wide;
  }
  if (length << wide > INT32_MAX) throw JavaException(make_out_of_memory("Overflow: String length out of range"));
  Array* value = runtime().heap().new_array(known<"[B">(), static_cast<int32_t>(length << wide));
  char* next = value->data<char>();
  for (const ConcatPiece& piece : pieces) {
    if (piece.wide == wide)
      move_bytes(next, static_cast<const char*>(piece.text), piece.length << wide);
    else
      convert_units(static_cast<const uint8_t*>(piece.text), reinterpret_cast<uint16_t*>(next), piece.length);
    next += piece.length << wide;
  }
  return new_string(value, wide ? String::utf16 : String::latin1);
}

}  // namespace

JavaMethod& link_concat(const Bootstrap& bootstrap, bool has_recipe) {
  const ConstantPool& pool = bootstrap.host.pool();
  const size_t count = parameter_types(bootstrap.site.descriptor).size();
  const std::u16string text =
      has_recipe ? utf16_from_utf8(pool.string(bootstrap.argument(0))) : std::u16string(count, argument_tag);
  if (count > max_concat_arguments ||
      std::count(text.begin(), text.end(), argument_tag) != static_cast<ptrdiff_t>(count) ||
      kind_of(result_type(bootstrap.site.descriptor)) != ValueKind::reference)
    throw ClassFormatError("a concatenation that does not fit its recipe");

  Recipe& recipe = *runtime().low().make<Recipe>();
  const auto native = [](const Recipe* context) {
    Object* string = concatenate_short<char>(*context);
    return string != nullptr ? string : concatenate(context);
  };
  const SpillingSite site = make_spilling_site(bootstrap.host, "Concat", bootstrap.site.descriptor, Spill::as_strings,
                                               native_entry(native), &recipe);
  std::u16string constant;
  const auto end_constant = [&] {
    if (constant.empty()) return;
    String* string = runtime().heap().pin(new_string(constant), bootstrap.host.roots);
    ConcatPart& part = recipe.emplace_back(ConcatPart{string, nullptr});
    if (string->coder == String::latin1)
      part.latin1 = runtime().heap().pin<Array>(string->value, bootstrap.host.roots)->elements<uint8_t>();
    constant.clear();
  };
  size_t next_argument = 0, next_constant = 1;
  for (const char16_t unit : text) {
    if (unit == argument_tag) {
      end_constant();
      recipe.push_back({nullptr, &site.arguments[next_argument++]});
    } else if (unit == constant_tag_in_recipe) {
      constant += utf16_from_utf8(pool.string(bootstrap.argument(next_constant++)));
    } else {
      constant += unit;
    }
  }
  end_constant();
  return *site.entry;
}

}  // namespace mda::jit
