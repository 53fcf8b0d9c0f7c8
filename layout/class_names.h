// The spellings of a class. Its internal name is p/A or [Lp/A; and its descriptor is Lp/A; or [Lp/A; or I.
// Any text is safe to pass.
#pragma once

#include <string>
#include <string_view>

namespace mda {

// In the order of newarray's operand, which counts from 4.
inline constexpr std::string_view primitive_letters = "ZCFDBSIJ";
constexpr std::string_view primitive_name(char letter) {
  constexpr std::string_view names[] = {"boolean", "char", "float", "double", "byte", "short", "int", "long"};
  const size_t index = primitive_letters.find(letter);
  return index < std::size(names) ? names[index] : letter == 'V' ? "void" : "?";
}

bool is_jdk_package(std::string_view class_name);  // by its dotted name alone, for sources that name no loader

std::string dotted(std::string_view internal_name);  // as Class.getName has it: p.A, [Lp.A;
std::string slashed(std::string name);               // the reverse

constexpr std::string_view class_name_of(std::string_view descriptor) {  // Lp/A; is p/A, and any other stays
  const bool is_class = descriptor.starts_with('L') && descriptor.ends_with(';');
  return is_class ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}
std::string descriptor_of(std::string_view internal_name);  // the reverse

// As Java source has them: p.A, long[]. A hidden class's address, which HotSpot puts after a +, follows a slash.
std::string java_class_name(std::string_view internal_name);
std::string source_name(std::string_view descriptor);
void append_java_class_name(std::string& text, std::string_view internal_name);

}  // namespace mda
