// Makes, reads and interns strings.
#include <mda/jit/runtime/java.h>
#include <mda/jit/runtime/strings.h>

#include <bit>

namespace mda::jit {
namespace {

constexpr char32_t first_supplementary = 0x10000;
constexpr char16_t high_surrogate = 0xd800, low_surrogate = 0xdc00, replacement_character = 0xfffd;

bool is_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return (c & 0x80) == 0; });
}

void append_utf8(std::string& out, char32_t code, int continuations) {
  constexpr uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
  out += static_cast<char>(leads[continuations] | code >> 6 * continuations);
  while (continuations-- > 0) out += static_cast<char>(0x80 | (code >> 6 * continuations & 0x3f));
}

std::string encode_utf8(Object* object, bool modified) {
  const String& string = *static_cast<String*>(non_null(object));
  const auto unit = [&](int32_t i) -> char32_t {
    return string.coder == String::latin1 ? string.value->data<uint8_t>()[i] : string.value->data<char16_t>()[i];
  };
  const auto is_surrogate = [&](int32_t i, char32_t kind) { return i < string.length() && (unit(i) & 0xfc00) == kind; };
  std::string out;
  for (int32_t i = 0; i < string.length(); ++i) {
    const char32_t code = unit(i);
    if (!modified && is_surrogate(i, high_surrogate) && is_surrogate(i + 1, low_surrogate))
      append_utf8(out, first_supplementary + ((code & 0x3ff) << 10 | (unit(++i) & 0x3ff)), 3);
    else
      append_utf8(out, code, code >= 0x800 ? 2 : code >= 0x80 || (modified && code == 0) ? 1 : 0);
  }
  return out;
}

// By coder. The keys view the strings' own bytes, which never move.
std::unordered_map<std::string_view, String*> interned_strings[2];

}  // namespace

std::u16string decode_utf8(std::string_view utf8) {
  std::u16string text;
  for (size_t at = 0; at < utf8.size();) {
    const auto lead = static_cast<uint8_t>(utf8[at++]);
    const int ones = std::countl_one(lead);
    char32_t code = lead & 0x7fU >> ones;
    int missing = std::max(ones - 1, 0);
    for (; missing > 0 && at < utf8.size() && (utf8[at] & 0xc0) == 0x80; --missing)
      code = code << 6 | (utf8[at++] & 0x3f);
    if (missing > 0 || ones == 1 || ones > 4 || code > 0x10ffff) code = replacement_character;
    if (code >= first_supplementary) {
      text += static_cast<char16_t>(high_surrogate | (code - first_supplementary) >> 10);
      code = low_surrogate | (code & 0x3ff);
    }
    text += static_cast<char16_t>(code);
  }
  return text;
}

String* new_string(Array* value, String::Coder coder) {
  auto* string = static_cast<String*>(runtime().heap().new_object(known<"java/lang/String">()));
  string->value = value;
  string->coder = coder;
  return string;
}

String* new_string(std::u16string_view text) {
  if (std::any_of(text.begin(), text.end(), [](char16_t unit) { return unit > 0xff; }))
    return new_string(new_byte_array({reinterpret_cast<const uint8_t*>(text.data()), text.size() * 2}), String::utf16);
  return new_string(new_byte_array(std::string(text.begin(), text.end())), String::latin1);
}

String* new_string(std::string_view utf8) {
  return is_ascii(utf8) ? new_string(new_byte_array(utf8), String::latin1) : new_string(decode_utf8(utf8));
}

std::string to_utf8(Object* string) { return encode_utf8(string, false); }
std::string to_modified_utf8(Object* string) { return encode_utf8(string, true); }

String* intern(String* string) {
  const std::string_view bytes{string->value->data<char>(), static_cast<size_t>(string->value->length)};
  const auto [entry, added] = interned_strings[string->coder].emplace(bytes, string);
  if (added) runtime().heap().new_root(string);
  return entry->second;
}

String* intern(std::string_view utf8) {
  const auto& table = interned_strings[String::latin1];
  if (const auto found = table.find(utf8); found != table.end() && is_ascii(utf8)) return found->second;
  return intern(new_string(utf8));
}

}  // namespace mda::jit
