// Format checking (JVMS 4.8): once it passes, the runtime can read the class file without further checks.
#include <fmt/core.h>
#include <mda/jit/classfile/class_file.h>
#include <mda/jit/classfile/descriptor.h>
#include <mda/layout/bytecode.h>

#include <algorithm>
#include <bit>

namespace mda::jit {
namespace {

template <class... Args>
void expect(bool holds, fmt::format_string<Args...> message, Args&&... args) {
  if (!holds) throw ClassFormatError(fmt::format(message, std::forward<Args>(args)...));
}

bool is_modified_utf8(std::string_view text) {
  uint8_t all_bits = 0;
  for (const char c : text) all_bits |= static_cast<uint8_t>(c | (c - 1));
  if (all_bits < 0x80) return true;  // ASCII without a zero
  int continuations = 0;
  for (const char c : text) {
    const int leading_ones = std::countl_one(static_cast<uint8_t>(c));
    if (c == 0 || leading_ones > 3 || (leading_ones == 1) != (continuations > 0)) return false;
    continuations = leading_ones == 1 ? continuations - 1 : std::max(leading_ones - 1, 0);
  }
  return continuations == 0;
}

// Unlike find_first_of, it makes no call for each character.
bool is_plain_name(std::string_view name, bool of_method) {
  return !name.empty() && std::ranges::none_of(name, [&](char c) {
    return c == '.' || c == ';' || c == '[' || c == '/' || (of_method && (c == '<' || c == '>'));
  });
}

void check_field(std::string_view name, std::string_view descriptor) {
  expect(is_plain_name(name, false), "Illegal field name \"{}\"", name);
  expect(is_field_descriptor(descriptor), "Field \"{}\" has illegal signature \"{}\"", name, descriptor);
}

void check_method(std::string_view name, std::string_view descriptor) {
  const bool initializer = name == "<init>" || name == "<clinit>";
  expect(initializer || is_plain_name(name, true), "Illegal method name \"{}\"", name);
  expect(is_method_descriptor(descriptor) && (!initializer || descriptor.ends_with(")V")),
         "Method \"{}\" has illegal signature \"{}\"", name, descriptor);
}

void check_unique(const std::vector<MemberInfo>& members) {
  std::vector<std::pair<std::string_view, std::string_view>> keys;
  keys.reserve(members.size());
  for (const MemberInfo& member : members) keys.emplace_back(member.name, member.descriptor);
  std::sort(keys.begin(), keys.end());
  if (const auto twice = std::adjacent_find(keys.begin(), keys.end()); twice != keys.end())
    throw ClassFormatError(fmt::format("Duplicate member \"{}\" with signature \"{}\"", twice->first, twice->second));
}

bool has_one_visibility(uint16_t flags) {
  return std::popcount(static_cast<unsigned>(flags & (access::public_ | access::private_ | access::protected_))) <= 1;
}

PoolTag constant_tag(std::string_view descriptor) {
  switch (kind_of(descriptor)) {
    case ValueKind::long_: return PoolTag::long_;
    case ValueKind::float_: return PoolTag::float_;
    case ValueKind::double_: return PoolTag::double_;
    case ValueKind::reference: return PoolTag::string;
    default: return PoolTag::int_;
  }
}

void validate_field(const ClassFile& file, const MemberInfo& field) {
  check_field(field.name, field.descriptor);
  const bool is_static = field.flags & access::static_;
  expect(has_one_visibility(field.flags) && (is_static || !(file.flags & access::interface)),
         "Illegal field modifiers 0x{:X} of {}", field.flags, field.name);
  if (const auto constant = field.attributes.find(file.pool, "ConstantValue"); constant && is_static) {
    const PoolTag tag = file.pool.tag(ByteReader{*constant}.u2());
    expect(
        tag == constant_tag(field.descriptor) && (tag != PoolTag::string || field.descriptor == "Ljava/lang/String;"),
        "Inconsistent constant value type of {}", field.name);
  }
  file.text_attribute(field.attributes, "Signature");
}

void validate_code(const ConstantPool& pool, const MemberInfo& method, const CodeAttribute& code) {
  const size_t size = code.bytes.size();
  expect(size > 0 && size <= max_code_size, "Invalid method Code length {}", size);
  expect(Signature{method.descriptor, !(method.flags & access::static_)}.argument_slots() <= code.max_locals,
         "Arguments of {} can't fit into locals", method.name);
  for (size_t i = 0; i < code.handler_count(); ++i) {
    const ExceptionHandler row = code.handler(i);
    expect(row.start < row.end && row.end <= size && row.handler < size, "Illegal exception table of {}", method.name);
    if (row.catch_type != 0) pool.class_name(row.catch_type);
  }
  for (const LineNumber row : code.lines(pool)) expect(row.bci < size, "Invalid pc in LineNumberTable");
}

void validate_method(const ClassFile& file, const MemberInfo& method) {
  using namespace access;
  check_method(method.name, method.descriptor);
  uint16_t forbidden = 0;
  if (method.flags & abstract) forbidden |= private_ | static_ | final_ | native | synchronized;
  if (method.name == "<init>") forbidden |= static_ | abstract | native;
  expect(has_one_visibility(method.flags) && !(method.flags & forbidden), "Method {} has illegal modifiers 0x{:X}",
         method.name, method.flags);
  expect(method.name != "<clinit>" || (method.flags & static_), "Method <clinit> is not static");
  const auto code = method.attributes.find(file.pool, "Code");
  if (method.flags & (abstract | native)) {
    expect(!code, "Code attribute in native or abstract method {}", method.name);
  } else {
    expect(code.has_value(), "Absent Code attribute in method {}", method.name);
    validate_code(file.pool, method, CodeAttribute{code.value_or(Bytes{})});
  }
  file.text_attribute(method.attributes, "Signature");
  file.class_list(method.attributes, "Exceptions");
}

void validate_attributes(const ClassFile& file) {
  const ConstantPool& pool = file.pool;
  for (const char* name : {"SourceFile", "Signature"}) file.text_attribute(file.attributes, name);
  for (const char* name : {"NestMembers", "PermittedSubclasses"}) file.class_list(file.attributes, name);
  file.nest_host();
  for (const InnerClass& row : file.inner_classes()) {
    pool.class_name(row.inner);
    if (row.outer != 0) pool.class_name(row.outer);
    if (row.simple_name != 0) pool.utf8(row.simple_name);
  }
  for (const RecordComponent& component : file.record_components()) {
    check_field(component.name, component.descriptor);
    file.text_attribute(component.attributes, "Signature");
  }
  const auto bootstraps = file.bootstrap_methods();
  for (const BootstrapMethod& bootstrap : bootstraps) pool.method_handle(bootstrap.handle_index);
  for (size_t index = 1; index < pool.size(); ++index) {
    const PoolTag tag = pool.tag(index);
    if (tag != PoolTag::invoke_dynamic && tag != PoolTag::dynamic) continue;
    const DynamicRef entry = tag == PoolTag::dynamic ? pool.dynamic_constant(index) : pool.invoke_dynamic(index);
    expect(entry.bootstrap_index < bootstraps.size(), "Missing bootstrap method");
  }
}

}  // namespace

void ConstantPool::validate() const {
  for (size_t index = 1; index < size(); ++index) {
    switch (tag(index)) {
      case PoolTag::utf8: expect(is_modified_utf8(utf8(index)), "Illegal UTF8 string in constant pool"); break;
      case PoolTag::string: string(index); break;
      case PoolTag::name_and_type: name_and_type(index); break;
      case PoolTag::method_type: check_method("type", method_type(index)); break;
      case PoolTag::field: check_field(field(index).name, field(index).descriptor); break;
      case PoolTag::method:
      case PoolTag::interface_method:
        check_method(method(index).name, method(index).descriptor);
        expect(method(index).name != "<clinit>", "Bad method name at constant pool index {}", index);
        break;
      case PoolTag::invoke_dynamic: check_method(invoke_dynamic(index).name, invoke_dynamic(index).descriptor); break;
      case PoolTag::dynamic: check_field(dynamic_constant(index).name, dynamic_constant(index).descriptor); break;
      case PoolTag::class_: {
        const std::string_view name = class_name(index);
        expect(name.starts_with('[') ? is_field_descriptor(name) : is_class_name(name), "Illegal class name \"{}\"",
               name);
        break;
      }
      case PoolTag::method_handle: {
        const auto [action, member_index] = method_handle(index);
        expect(action >= MethodHandleRef::get_field && action <= MethodHandleRef::invoke_interface,
               "Bad method handle kind at constant pool index {}", index);
        action <= MethodHandleRef::put_static ? field(member_index) : method(member_index);
        break;
      }
      default: break;
    }
  }
}

void ClassFile::validate() const {
  pool.validate();
  expect(is_class_name(name), "Bad class name");
  expect(is_class_name(super_name) || (name == "java/lang/Object" && super_name.empty()), "Invalid superclass");
  expect(!(flags & access::interface) || super_name == "java/lang/Object",
         "Interfaces must have java.lang.Object as superclass");
  expect(!(flags & access::final_) || !(flags & (access::abstract | access::interface)),
         "Illegal class modifiers 0x{:X}", flags);
  for (const std::string_view interface : interfaces) expect(is_class_name(interface), "Bad interface name");
  for (const MemberInfo& field : fields) validate_field(*this, field);
  for (const MemberInfo& method : methods) validate_method(*this, method);
  check_unique(fields);
  check_unique(methods);
  validate_attributes(*this);
}

}  // namespace mda::jit
