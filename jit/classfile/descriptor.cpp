// Parses and checks descriptors (JVMS 4.3).
#include <mda/jit/classfile/descriptor.h>

#include <algorithm>

namespace mda::jit {
namespace {

constexpr size_t max_dimensions = 255;
constexpr size_t max_argument_slots = 255;

// The length of the field descriptor that begins `text`, which is known to be valid.
size_t type_length(std::string_view text) {
  size_t at = 0;
  while (text[at] == '[') ++at;
  return (text[at] == 'L' ? text.find(';', at) : at) + 1;
}

// Likewise for any text: 0 if no field descriptor begins it.
size_t checked_type_length(std::string_view text) {
  const size_t at = text.find_first_not_of('[');
  if (at > max_dimensions) return 0;
  if (text[at] != 'L') return std::string_view{"ZCFDBSIJ"}.find(text[at]) == text.npos ? 0 : at + 1;
  const size_t end = text.find(';', at);
  return end != text.npos && is_class_name(text.substr(at + 1, end - at - 1)) ? end + 1 : 0;
}

}  // namespace

Signature::Signature(std::string_view descriptor, bool has_receiver) {
  const auto add = [&](ValueKind kind) {
    kinds_[count_++] = kind;
    slots_ += info(kind).slots;
  };
  if (has_receiver) add(ValueKind::reference);
  for (descriptor.remove_prefix(1); descriptor[0] != ')'; descriptor.remove_prefix(type_length(descriptor)))
    add(kind_of(descriptor));
  result_ = kind_of(descriptor.substr(1));
}

std::vector<std::string_view> parameter_types(std::string_view descriptor) {
  std::vector<std::string_view> types;
  for (descriptor.remove_prefix(1); descriptor[0] != ')'; descriptor.remove_prefix(types.back().size()))
    types.push_back(descriptor.substr(0, type_length(descriptor)));
  return types;
}

std::string_view result_type(std::string_view descriptor) {
  descriptor.remove_prefix(1);
  while (descriptor[0] != ')') descriptor.remove_prefix(type_length(descriptor));
  return descriptor.substr(1);
}

bool is_class_name(std::string_view name) {
  char previous = '/';
  for (const char c : name) {
    if (c <= '[' && (c == '.' || c == ';' || c == '[' || c == '\0' || (c == '/' && previous == '/'))) return false;
    previous = c;
  }
  return previous != '/';
}

bool is_field_descriptor(std::string_view descriptor) {
  return !descriptor.empty() && checked_type_length(descriptor) == descriptor.size();
}

bool is_method_descriptor(std::string_view descriptor) {
  if (!descriptor.starts_with('(')) return false;
  descriptor.remove_prefix(1);
  size_t slots = 0;
  while (!descriptor.starts_with(')')) {
    const size_t length = checked_type_length(descriptor);
    if (length == 0) return false;
    slots += info(kind_of(descriptor)).slots;
    descriptor.remove_prefix(length);
  }
  return slots <= max_argument_slots && (descriptor == ")V" || is_field_descriptor(descriptor.substr(1)));
}

std::string source_parameters(std::string_view descriptor) {
  std::string list;
  for (const std::string_view type : parameter_types(descriptor))
    list += (list.empty() ? "" : ", ") + source_name(type);
  return list;
}

std::string source_signature(std::string_view class_name, std::string_view name, std::string_view descriptor) {
  return source_name(result_type(descriptor)) + ' ' + dotted(class_name) + '.' + std::string{name} + '(' +
         source_parameters(descriptor) + ')';
}

}  // namespace mda::jit
