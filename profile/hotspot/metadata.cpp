// Reads symbols, class names and constant-pool entries.
#include <mda/layout/class_names.h>
#include <mda/layout/utf8.h>
#include <mda/profile/hotspot/metadata.h>
#include <mda/profile/snapshot/constants.h>
#include <mda/profile/tiering/policy.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

constexpr uint8_t utf8_tag = 1, resolved_class_tag = 7;
// HotSpot's tags for an entry that is not yet resolved, or that failed to resolve.
constexpr uint8_t unresolved_class_tag = 100, failed_class_tag = 103, failed_handle_tag = 104, failed_type_tag = 105,
                  failed_dynamic_tag = 106;
constexpr uint32_t last_field_action = 4;        // of a method handle
constexpr uint32_t max_array_length = 1u << 17;  // a class file counts in 16 bits, and the VM adds a few

PoolTag kind_of_constant(uint8_t tag) {
  switch (tag) {
    case unresolved_class_tag:
    case failed_class_tag: return PoolTag::class_;
    case failed_handle_tag: return PoolTag::method_handle;
    case failed_type_tag: return PoolTag::method_type;
    case failed_dynamic_tag: return PoolTag::dynamic;
    default: return PoolTag{tag};
  }
}

}  // namespace

void Metadata::append_symbol(Address symbol, std::string& text) const {
  const size_t start = text.size();
  reader.append_counted(symbol + at.symbol.length, symbol + at.symbol.body, text);
  if (text.size() == start || text.find('\0', start) != std::string::npos)  // modified UTF-8 has no zero byte
    throw Fault("symbol", symbol);
}

std::string Metadata::symbol(Address symbol) const {
  std::string text;
  append_symbol(symbol, text);
  return from_modified_utf8(std::move(text));
}

std::string Metadata::class_name(Address klass) const {
  return java_class_name(symbol(reader.word(klass + at.klass.name)));
}

bool is_jdk_class(const std::optional<std::string>& loader, std::string_view class_name) {
  return loader == "bootstrap" || loader == "platform" || class_name.starts_with("jdk.internal.reflect.") ||
         class_name.starts_with("sun.reflect.");
}

std::vector<Address> Metadata::methods_of(Address klass) const {
  const Address array = reader.word(klass + at.klass.methods);
  std::vector<Address> methods(array == 0 ? 0 : array_length(array));
  for (size_t i = 0; i < methods.size(); ++i)
    methods[i] = reader.word(array + at.pointer_array_data + i * reader.word_size());
  std::erase(methods, 0);
  return methods;
}

Address Metadata::holder_of(Address method) const {
  return reader.word(reader.word(reader.word(method + at.method.const_method) + at.const_method.pool) + at.pool.holder);
}

MethodRef Metadata::method_names(Address method) const {
  const Address constant = reader.word(method + at.method.const_method);
  const ConstantPool pool{*this, reader.word(constant + at.const_method.pool)};
  return {class_name(pool.holder()), pool.text(reader.u16(constant + at.const_method.name)),
          pool.text(reader.u16(constant + at.const_method.descriptor))};
}

std::string Metadata::method_signature(Address method) const { return method_names(method).signature(); }

uint32_t Metadata::access_flags(Address method) const {
  return static_cast<uint32_t>(reader.sized(method + at.method.access_flags, at.method.access_flags_size)) & 0x1dff;
}

std::optional<uint32_t> Metadata::level_of(Address code, Address method) const {
  if (reader.word(code + at.code.method) != method) return std::nullopt;
  const uint64_t level = reader.sized(code + at.code.level, at.code.level_size);
  return level <= tiering::optimized ? std::optional{static_cast<uint32_t>(level)} : std::nullopt;
}

uint32_t Metadata::array_length(Address array) const {
  const uint32_t length = reader.u32(array);
  if (length > max_array_length) throw Fault("array", array);
  return length;
}

ConstantPool::ConstantPool(const Metadata& metadata, Address pool)
    : metadata_(metadata),
      reader_(metadata.reader),
      at_(metadata.at),
      pool_(pool),
      cache_(reader_.word(pool + at_.pool.cache)),
      tags_(reader_.word(pool + at_.pool.tags) + at_.byte_array_data),
      length_(metadata.array_length(pool + at_.pool.length)) {}

Address ConstantPool::slot(uint32_t index) const {
  if (index == 0 || index >= length_) throw Fault("such entry in the constant pool", pool_);
  return pool_ + at_.pool.size + uint64_t{index} * reader_.word_size();
}

Address ConstantPool::text_symbol(uint32_t index) const {
  const Address entry = slot(index);
  if (reader_.u8(tags_ + index) != utf8_tag) throw Fault("name in the constant pool", entry);
  return reader_.word(entry);
}

Address ConstantPool::class_symbol(uint32_t index) const {
  if (at_.pool.resolved_classes) return text_symbol(reader_.u32(slot(index)) >> 16);
  const Address target = reader_.word(slot(index));  // a tagged Symbol until the class is resolved
  return (target & 1) != 0 ? target - 1 : reader_.word(target + at_.klass.name);
}

std::string ConstantPool::text(uint32_t index) const { return metadata_.symbol(text_symbol(index)); }
std::string ConstantPool::class_name(uint32_t index) const {
  return java_class_name(metadata_.symbol(class_symbol(index)));
}

std::string ConstantPool::member(uint32_t index, bool with_class, bool with_descriptor) const {
  const Address entry = slot(index);
  spellings_.resize(length_);
  Spelling& spelling = spellings_[index];
  if (spelling.size == 0) {
    const uint32_t class_and_member = reader_.u32(entry);
    const uint32_t name_and_type = reader_.u32(slot(class_and_member >> 16));
    const size_t start = spelt_.size();
    if (with_class) {
      holder_name_.clear();
      metadata_.append_symbol(class_symbol(class_and_member & 0xffff), holder_name_);
      append_java_class_name(spelt_, holder_name_);
      spelt_ += "::";
    }
    metadata_.append_symbol(text_symbol(name_and_type & 0xffff), spelt_);
    if (with_descriptor) metadata_.append_symbol(text_symbol(name_and_type >> 16), spelt_);
    spelling = {static_cast<uint32_t>(start), static_cast<uint32_t>(spelt_.size() - start)};
  }
  return from_modified_utf8(spelt_.substr(spelling.start, spelling.size));
}

std::string ConstantPool::field_name(uint32_t index) const { return member(index, true, false); }
std::string ConstantPool::method_signature(uint32_t index) const { return member(index, true, true); }
std::string ConstantPool::dynamic_call(uint32_t index) const { return member(index, false, true); }

std::optional<uint32_t> ConstantPool::constant_digest(uint32_t index) const {
  const Address entry = slot(index);
  const PoolTag kind = kind_of_constant(reader_.u8(tags_ + index));
  switch (kind) {
    case PoolTag::int_:
    case PoolTag::float_: return number_digest(kind, reader_.u32(entry));
    case PoolTag::long_:
    case PoolTag::double_: return number_digest(kind, reader_.u64(entry));
    case PoolTag::class_: return text_digest(kind, class_name(index));
    case PoolTag::method_type: return text_digest(kind, text(reader_.u32(entry)));
    case PoolTag::dynamic: return text_digest(kind, dynamic_call(index));
    case PoolTag::method_handle: {
      const uint32_t handle = reader_.u32(entry), target = handle >> 16;
      return text_digest(kind, (handle & 0xffff) <= last_field_action ? field_name(target) : method_signature(target));
    }
    case PoolTag::string: {
      // An anonymous class may have an object in a string's place: the symbol is then null (JDK 8) or tagged.
      const Address symbol = reader_.word(entry);
      if (symbol == 0 || (symbol & 1) != 0) break;
      std::string literal;
      reader_.append_counted(symbol + at_.symbol.length, symbol + at_.symbol.body, literal);
      return text_digest(kind, literal);
    }
    default: break;
  }
  return std::nullopt;
}

Address ConstantPool::resolved_class(uint32_t index) const {
  const Address entry = slot(index);
  if (reader_.u8(tags_ + index) != resolved_class_tag) return 0;
  if (!at_.pool.resolved_classes) return reader_.word(entry);
  const Address classes = reader_.word(pool_ + *at_.pool.resolved_classes);
  return reader_.word(classes + at_.pointer_array_data + uint64_t{reader_.u32(entry) & 0xffff} * reader_.word_size());
}

Address ConstantPool::cache_entry(const VmOffsets::Entries& entries, uint32_t entry) const {
  const Address start = entries.array ? reader_.word(cache_ + *entries.array) : cache_;
  if (entry >= reader_.u32(start)) throw Fault("such entry in the constant pool cache", cache_);  // both start so
  return start + entries.first + uint64_t{entry} * entries.stride;
}

uint16_t ConstantPool::index_in(const VmOffsets::Entries& entries, uint32_t entry) const {
  return static_cast<uint16_t>(reader_.sized(cache_entry(entries, entry) + entries.index, entries.index_size));
}

uint16_t ConstantPool::index_of_reference(uint32_t reference) const {
  const Address map = reader_.word(at_.pool.reference_map ? pool_ + *at_.pool.reference_map
                                                          : cache_ + at_.cache.reference_map.value_or(0));
  if (reference >= reader_.u32(map)) throw Fault("such entry in the reference map", map);
  return reader_.u16(map + at_.byte_array_data + 2 * uint64_t{reference});
}

}  // namespace mda::hotspot
