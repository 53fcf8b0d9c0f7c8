// Converts between the spellings of a class.
#include <mda/layout/class_names.h>

#include <algorithm>

namespace mda {
namespace {

void append_dotted(std::string& text, std::string_view name) {
  size_t at = text.size();
  for (text += name; (at = text.find('/', at)) != std::string::npos;) text[at] = '.';
}

void append_source_name(std::string& text, std::string_view descriptor) {
  const size_t dimensions = std::min(descriptor.find_first_not_of('['), descriptor.size());
  const std::string_view element = descriptor.substr(dimensions);
  append_dotted(text, element.size() == 1 ? primitive_name(element[0]) : class_name_of(element));
  for (size_t i = 0; i < dimensions; ++i) text += "[]";
}

}  // namespace

bool is_jdk_package(std::string_view class_name) {
  constexpr std::string_view packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
  return std::any_of(std::begin(packages), std::end(packages), [&](auto p) { return class_name.starts_with(p); });
}

std::string dotted(std::string_view internal_name) {
  std::string name;
  append_dotted(name, internal_name);
  return name;
}

std::string slashed(std::string name) {
  std::replace(name.begin(), name.end(), '.', '/');
  return name;
}

std::string descriptor_of(std::string_view internal_name) {
  const std::string name{internal_name};
  return name.starts_with('[') ? name : 'L' + name + ';';
}

std::string source_name(std::string_view descriptor) {
  std::string name;
  append_source_name(name, descriptor);
  return name;
}

void append_java_class_name(std::string& text, std::string_view internal_name) {
  const size_t start = text.size();
  (internal_name.starts_with('[') ? append_source_name : append_dotted)(text, internal_name);
  if (const size_t address = text.find("+0x", start); address != std::string::npos) text[address] = '/';
}

std::string java_class_name(std::string_view internal_name) {
  std::string name;
  append_java_class_name(name, internal_name);
  return name;
}

}  // namespace mda
