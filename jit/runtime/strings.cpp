// Makes and reads strings.
#include <mda/jit/runtime/java.h>
#include <mda/jit/runtime/routines/short_move.h>
#include <mda/jit/runtime/strings.h>
#include <mda/layout/utf8.h>

namespace mda::jit {
namespace {

std::string encode_utf8(Object* object, Utf8Form form) {
  const String& string = *static_cast<String*>(non_null(object));
  const auto length = static_cast<size_t>(string.length());
  return string.coder == String::latin1 ? utf8_from_latin1({string.value->data<uint8_t>(), length}, form)
                                        : utf8_from_utf16({string.value->data<char16_t>(), length}, form);
}

}  // namespace

String* new_string(Array* value, String::Coder coder) {
  auto* string = static_cast<String*>(runtime().heap().new_object(known<"java/lang/String">()));
  string->value = value;
  string->coder = coder;
  return string;
}

String* new_string(std::string_view bytes, String::Coder coder) {
  Array* value = runtime().heap().new_array(known<"[B">(), static_cast<int32_t>(bytes.size()));
  move_bytes(value->data<char>(), bytes.data(), bytes.size());
  return new_string(value, coder);
}

String* new_string(std::u16string_view text) {
  if (std::any_of(text.begin(), text.end(), [](char16_t unit) { return unit > 0xff; }))
    return new_string({reinterpret_cast<const char*>(text.data()), text.size() * 2}, String::utf16);
  return new_string(std::string(text.begin(), text.end()), String::latin1);
}

String* new_string(std::string_view utf8) {
  return is_ascii(utf8) ? new_string(utf8, String::latin1) : new_string(utf16_from_utf8(utf8));
}

std::string to_utf8(Object* string) { return encode_utf8(string, Utf8Form::standard); }
std::string to_modified_utf8(Object* string) { return encode_utf8(string, Utf8Form::modified); }

bool is_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return (c & 0x80) == 0; });
}

}  // namespace mda::jit
