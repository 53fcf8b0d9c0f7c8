// java.lang.String from C++.
#pragma once

#include <mda/jit/runtime/objects/object.h>

#include <string>

namespace mda::jit {

// As class layout places String's fields; booting checks that.
struct String : Object {
  enum Coder : uint8_t { latin1, utf16 };
  int32_t hash;
  Ref<Array> value;
  Coder coder;

  int32_t length() const { return value->length >> coder; }
};

String* new_string(std::string_view utf8);  // standard or modified UTF-8
String* new_string(std::u16string_view text);
String* new_string(std::string_view bytes, String::Coder coder);
String* new_string(Array* value, String::Coder coder);

std::string to_utf8(Object* string);           // standard UTF-8; throws NullPointerException
std::string to_modified_utf8(Object* string);  // as class files spell names

bool is_ascii(std::string_view text);

// Each is a safepoint.
String* intern(std::string_view utf8);
String* intern(String* string);

}  // namespace mda::jit
