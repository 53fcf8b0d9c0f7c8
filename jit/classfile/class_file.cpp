// Reads the structure of a class file (JVMS 4).
#include <fmt/core.h>
#include <mda/jit/classfile/class_file.h>

#include <algorithm>

namespace mda::jit {
namespace {

constexpr uint32_t class_magic = 0xcafebabe;
constexpr uint16_t oldest_class_version = 45;
constexpr uint16_t preview_minor_version = 65535;
constexpr size_t class_header_bytes = 8;

std::vector<MemberInfo> read_members(ByteReader& reader, const ConstantPool& pool) {
  const uint16_t count = reader.u2();
  std::vector<MemberInfo> members;
  members.reserve(count);
  for (size_t i = 0; i < count; ++i)
    members.push_back({reader.u2(), pool.utf8(reader.u2()), pool.utf8(reader.u2()), Attributes{reader}});
  return members;
}

// Reads an attribute that is a counted list.
template <class Read>
auto read_list(std::optional<Bytes> attribute, Read read) {
  ByteReader reader{attribute.value_or(Bytes{})};
  std::vector<decltype(read(reader))> items;
  const size_t count = attribute ? reader.u2() : 0;
  items.reserve(std::min(count, reader.rest().size()));
  while (items.size() < count) items.push_back(read(reader));
  return items;
}

// JVMS 4.7.16. Only the JDK's own annotations are read, so their depth needs no limit.
uint16_t skip_annotation(ByteReader& reader);

void skip_element_value(ByteReader& reader) {
  switch (reader.u1()) {
    case '@': skip_annotation(reader); break;
    case 'e': reader.take(4); break;
    case '[':
      for (size_t left = reader.u2(); left > 0; --left) skip_element_value(reader);
      break;
    default: reader.take(2);
  }
}

// Returns the index of its type.
uint16_t skip_annotation(ByteReader& reader) {
  const uint16_t type = reader.u2();
  for (size_t left = reader.u2(); left > 0; --left) {
    reader.u2();
    skip_element_value(reader);
  }
  return type;
}

}  // namespace

void ByteReader::truncated() { throw ClassFormatError("Truncated class file"); }

ConstantPool::ConstantPool(ByteReader& reader) : bytes_(reader.rest()) {
  offsets_.resize(reader.u2());
  for (size_t index = 1; index < offsets_.size(); ++index) {
    offsets_[index] = static_cast<uint32_t>(bytes_.size() - reader.rest().size());
    const uint8_t entry_tag = reader.u1();
    switch (PoolTag{entry_tag}) {
      using enum PoolTag;
      case utf8: reader.take(reader.u2()); break;
      case class_:
      case string:
      case method_type:
      case module:
      case package: reader.take(2); break;
      case method_handle: reader.take(3); break;
      case int_:
      case float_:
      case field:
      case method:
      case interface_method:
      case name_and_type:
      case dynamic:
      case invoke_dynamic: reader.take(4); break;
      case long_:
      case double_:
        reader.take(8);
        ++index;
        break;
      default: throw ClassFormatError(fmt::format("Unknown constant tag {}", entry_tag));
    }
  }
}

void ConstantPool::refuse_index(size_t index) {
  throw ClassFormatError(fmt::format("Invalid constant pool index {}", index));
}

uint64_t ConstantPool::number_bits(size_t index) const {
  const PoolTag found = tag(index);
  if (found == PoolTag::int_ || found == PoolTag::float_)
    return load_ordered<uint32_t>(entry(index, found), std::endian::big);
  return load_ordered<uint64_t>(entry(index, found == PoolTag::long_ ? found : PoolTag::double_), std::endian::big);
}

std::string_view ConstantPool::module_or_package(size_t index) const {
  return named_by(index, tag(index) == PoolTag::module ? PoolTag::module : PoolTag::package);
}

std::pair<std::string_view, std::string_view> ConstantPool::name_and_type(size_t index) const {
  const uint8_t* parts = entry(index, PoolTag::name_and_type);
  return {utf8(u2_at(parts)), utf8(u2_at(parts + 2))};
}

MemberRef ConstantPool::member(size_t index, PoolTag expected) const {
  const uint8_t* parts = entry(index, expected);
  const auto [name, descriptor] = name_and_type(u2_at(parts + 2));
  return {u2_at(parts), class_name(u2_at(parts)), name, descriptor};
}

std::string_view ConstantPool::call_descriptor(size_t index) const {
  const PoolTag found = tag(index);
  const bool is_plain = found != PoolTag::invoke_dynamic && found != PoolTag::interface_method;
  const uint16_t name_and_type = u2_at(entry(index, is_plain ? PoolTag::method : found) + 2);
  return utf8(u2_at(entry(name_and_type, PoolTag::name_and_type) + 2));
}

MemberRef ConstantPool::field(size_t index) const { return member(index, PoolTag::field); }
MemberRef ConstantPool::method(size_t index) const {
  return member(index, tag(index) == PoolTag::interface_method ? PoolTag::interface_method : PoolTag::method);
}

MethodHandleRef ConstantPool::method_handle(size_t index) const {
  const uint8_t* parts = entry(index, PoolTag::method_handle);
  return {MethodHandleRef::Action{parts[0]}, u2_at(parts + 1)};
}

DynamicRef ConstantPool::dynamic(size_t index, PoolTag expected) const {
  const uint8_t* parts = entry(index, expected);
  const auto [name, descriptor] = name_and_type(u2_at(parts + 2));
  return {u2_at(parts), name, descriptor};
}

Attributes::Attributes(ByteReader& reader) {
  const uint16_t count = reader.u2();
  const Bytes start = reader.rest();
  for (size_t i = 0; i < count; ++i) {
    reader.u2();
    reader.take(reader.u4());
  }
  bytes_ = start.first(start.size() - reader.rest().size());
}

std::optional<Bytes> Attributes::find(const ConstantPool& pool, std::string_view name) const {
  for (ByteReader reader{bytes_}; !reader.rest().empty();) {
    const bool matches = pool.utf8(reader.u2()) == name;
    const Bytes body = reader.take(reader.u4());
    if (matches) return body;
  }
  return std::nullopt;
}

std::vector<Bytes> Attributes::find_all(const ConstantPool& pool, std::string_view name) const {
  std::vector<Bytes> found;
  Attributes rest = *this;
  while (const auto body = rest.find(pool, name)) {
    found.push_back(*body);
    rest.bytes_ = {body->data() + body->size(), bytes_.data() + bytes_.size()};
  }
  return found;
}

std::vector<std::string_view> Attributes::annotation_types(const ConstantPool& pool) const {
  return read_list(find(pool, "RuntimeVisibleAnnotations"),
                   [&](ByteReader& row) { return pool.utf8(skip_annotation(row)); });
}

CodeAttribute::CodeAttribute(Bytes attribute) {
  ByteReader reader{attribute};
  max_stack = reader.u2();
  max_locals = reader.u2();
  bytes = reader.take(reader.u4());
  handler_table = reader.take(size_t{reader.u2()} * 8);
  attributes = Attributes{reader};
}

ExceptionHandler CodeAttribute::handler(size_t index) const {
  ByteReader reader{handler_table.subspan(index * 8)};
  return {reader.u2(), reader.u2(), reader.u2(), reader.u2()};
}

std::vector<LineNumber> CodeAttribute::lines(const ConstantPool& pool) const {
  std::vector<LineNumber> all;
  for (const Bytes table : attributes.find_all(pool, "LineNumberTable")) {
    auto rows = read_list(table, [](ByteReader& row) { return LineNumber{row.u2(), row.u2()}; });
    all.empty() ? all.swap(rows) : void(all.insert(all.end(), rows.begin(), rows.end()));
  }
  if (!std::ranges::is_sorted(all, {}, &LineNumber::bci)) std::ranges::stable_sort(all, {}, &LineNumber::bci);
  return all;
}

ClassVersion::ClassVersion(Bytes class_file) {
  ByteReader reader{class_file};
  if (const uint32_t magic = reader.u4(); magic != class_magic)
    throw ClassFormatError(fmt::format("Incompatible magic value {}", magic));
  is_preview = reader.u2() == preview_minor_version;
  major = reader.u2();
  if (major < oldest_class_version) throw ClassFormatError(fmt::format("Invalid version {}", major));
}

ClassFile::ClassFile(Bytes bytes) : version(bytes) {
  ByteReader reader{bytes.subspan(class_header_bytes)};
  pool = ConstantPool{reader};
  flags = reader.u2();
  name = pool.class_name(reader.u2());
  if (const uint16_t super_index = reader.u2()) super_name = pool.class_name(super_index);
  for (size_t left = reader.u2(); left > 0; --left) interfaces.push_back(pool.class_name(reader.u2()));
  fields = read_members(reader, pool);
  methods = read_members(reader, pool);
  attributes = Attributes{reader};
  if (!reader.rest().empty()) throw ClassFormatError("Extra bytes at the end");
}

std::string_view ClassFile::text_attribute(const Attributes& table, std::string_view attribute_name) const {
  const auto body = table.find(pool, attribute_name);
  return body ? pool.utf8(ByteReader{*body}.u2()) : std::string_view{};
}

std::vector<std::string_view> ClassFile::class_list(const Attributes& table, std::string_view attribute_name) const {
  return read_list(table.find(pool, attribute_name), [&](ByteReader& row) { return pool.class_name(row.u2()); });
}

std::vector<BootstrapMethod> ClassFile::bootstrap_methods() const {
  return read_list(attribute("BootstrapMethods"), [](ByteReader& row) {
    BootstrapMethod method{row.u2(), {}};
    for (size_t left = row.u2(); left > 0; --left) method.arguments.push_back(row.u2());
    return method;
  });
}

std::vector<InnerClass> ClassFile::inner_classes() const {
  return read_list(attribute("InnerClasses"), [](ByteReader& row) {
    return InnerClass{row.u2(), row.u2(), row.u2(), row.u2()};
  });
}

std::vector<RecordComponent> ClassFile::record_components() const {
  return read_list(attribute("Record"), [&](ByteReader& row) {
    return RecordComponent{pool.utf8(row.u2()), pool.utf8(row.u2()), Attributes{row}};
  });
}

std::string_view ClassFile::nest_host() const {
  const auto body = attribute("NestHost");
  return body ? pool.class_name(ByteReader{*body}.u2()) : name;
}

}  // namespace mda::jit
