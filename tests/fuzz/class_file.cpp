// Fuzzes the class file parser. Whatever passes validation must be readable, as the runtime reads it, without an error.
#include <mda/jit/classfile/class_file.h>
#include <mda/jit/classfile/descriptor.h>

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace mda::jit;
  std::optional<ClassFile> file;
  try {
    file.emplace(Bytes{data, size}).validate();
  } catch (const ClassFormatError&) {
    return 0;
  }

  for (const MemberInfo& field : file->fields) mda::source_name(field.descriptor);
  for (const MemberInfo& method : file->methods) {
    source_signature(file->name, method.name, method.descriptor);
    const Signature signature{method.descriptor, true};
    if (signature.arguments().size() != parameter_types(method.descriptor).size() + 1) std::abort();
    if (const auto attribute = method.attributes.find(file->pool, "Code")) {
      const CodeAttribute code{*attribute};
      code.lines(file->pool);
      for (size_t i = 0; i < code.handler_count(); ++i)
        if (code.handler(i).handler >= code.bytes.size()) std::abort();
    }
  }
  for (size_t index = 0; index <= file->pool.size(); ++index) {
    if (file->pool.tag(index) == mda::PoolTag::method) result_type(file->pool.method(index).descriptor);
    if (file->pool.tag(index) == mda::PoolTag::field) mda::source_name(file->pool.field(index).descriptor);
  }
  return 0;
}
