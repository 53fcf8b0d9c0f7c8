// Names and look-ups of classes and methods.
#include <mda/jit/runtime/objects/klass.h>

namespace mda::jit {

std::vector<LineNumber> JavaMethod::lines() const { return code.lines(holder->pool()); }

int JavaMethod::line_at(int bci) const {
  int line = -1, start = -1;
  for (const LineNumber row : lines()) {
    if (row.bci > bci || start == bci) break;
    line = row.line;
    start = row.bci;
  }
  return line;
}

std::string JavaMethod::java_name() const { return source_signature(holder->name, name, descriptor); }

std::string_view Klass::package() const {
  if (element) return element->package();
  const size_t slash = name.rfind('/');
  return name.substr(0, slash == name.npos ? 0 : slash);
}

std::string Klass::descriptor() const {
  return is_primitive() ? std::string(1, info(kind).letter) : descriptor_of(name);
}
std::string Klass::java_name() const { return is_array() ? source_name(name) : dotted(name); }

std::string Klass::binary_name() const {
  std::string text = dotted(name);
  if (const size_t suffix = text.rfind("+0x"); hidden && suffix != text.npos) text[suffix] = '/';
  return text;
}

JavaMethod* Klass::declared_method(std::string_view method_name, std::string_view method_descriptor) const {
  const uint32_t key = method_key(method_name, method_descriptor);
  for (size_t i = 0; i < method_keys.size(); ++i)
    if (method_keys[i] == key && methods[i].name == method_name && methods[i].descriptor == method_descriptor)
      return &methods[i];
  return nullptr;
}

JavaField* Klass::declared_field(std::string_view field_name) const {
  for (JavaField& field : fields)
    if (field.name == field_name) return &field;
  return nullptr;
}

}  // namespace mda::jit
