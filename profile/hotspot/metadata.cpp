// Reads symbols, class names and constant-pool entries.
#include <mda/profile/hotspot/metadata.h>
#include <mda/profile/snapshot/snapshot.h>

namespace mda::hotspot {
namespace {

constexpr uint8_t utf8_tag = 1;
constexpr uint32_t max_array_length = 1u << 17;  // a class file counts in 16 bits, and the VM adds a few

// Turns the class name at the end of `text` from the VM's form into Java's.
void make_external(std::string& text, size_t start) {
  if (text[start] == '[') text.replace(start, std::string::npos, java_class_name(text.substr(start)));
  for (size_t at = start; (at = text.find('/', at)) != std::string::npos;) text[at] = '.';
  if (const size_t address = text.find("+0x", start); address != std::string::npos) text[address] = '/';
}

}  // namespace

std::string from_modified_utf8(std::string text) {
  const auto byte = [&](size_t i) -> uint32_t { return static_cast<uint8_t>(text[i]); };
  size_t to = text.find('\xed');
  if (to == std::string::npos) return text;
  for (size_t from = to; from < text.size();) {
    if (from + 6 > text.size() || byte(from) != 0xed || byte(from + 1) >> 4 != 0xa || byte(from + 3) != 0xed ||
        byte(from + 4) >> 4 != 0xb) {
      text[to++] = text[from++];
      continue;
    }
    const auto ten_bits = [&](size_t i) { return (byte(i + 1) & 0xf) << 6 | (byte(i + 2) & 0x3f); };
    const uint32_t point = 0x10000 + (ten_bits(from) << 10 | ten_bits(from + 3));
    text[to++] = static_cast<char>(0xf0 | point >> 18);
    for (const int shift : {12, 6, 0}) text[to++] = static_cast<char>(0x80 | (point >> shift & 0x3f));
    from += 6;
  }
  text.resize(to);
  return text;
}

std::string external_class_name(std::string symbol) {
  make_external(symbol, 0);
  return symbol;
}

void Metadata::append_symbol(Address symbol, std::string& text) const {
  const size_t start = text.size(), length = reader.u16(symbol + at.symbol.length);
  reader.append(symbol + at.symbol.body, length, text);
  if (length == 0 || text.find('\0', start) != std::string::npos)  // modified UTF-8 has no zero byte
    throw Fault("symbol", symbol);
}

std::string Metadata::symbol(Address symbol) const {
  std::string text;
  append_symbol(symbol, text);
  return from_modified_utf8(std::move(text));
}

std::string Metadata::class_name(Address klass) const {
  return external_class_name(symbol(reader.word(klass + at.klass.name)));
}

std::string Metadata::method_signature(Address method) const {
  const Address constant = reader.word(method + at.method.const_method);
  const ConstantPool pool{*this, reader.word(constant + at.const_method.pool)};
  return class_name(pool.holder()) + "::" + pool.text(reader.u16(constant + at.const_method.name)) +
         pool.text(reader.u16(constant + at.const_method.descriptor));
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
  if (!at_.pool.class_slots_are_pointers) return text_symbol(reader_.u32(slot(index)) >> 16);
  const Address target = reader_.word(slot(index));  // a tagged Symbol until the class is resolved
  return (target & 1) != 0 ? target - 1 : reader_.word(target + at_.klass.name);
}

std::string ConstantPool::text(uint32_t index) const { return metadata_.symbol(text_symbol(index)); }
std::string ConstantPool::class_name(uint32_t index) const {
  return external_class_name(metadata_.symbol(class_symbol(index)));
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
      metadata_.append_symbol(class_symbol(class_and_member & 0xffff), spelt_);
      make_external(spelt_, start);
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

uint16_t ConstantPool::index_in(const VmOffsets::Entries& entries, uint32_t entry) const {
  const Address start = entries.array ? reader_.word(cache_ + *entries.array) : cache_;
  if (entry >= reader_.u32(start)) throw Fault("such entry in the constant pool cache", cache_);  // both start so
  const Address place = start + entries.first + uint64_t{entry} * entries.stride + entries.index;
  return static_cast<uint16_t>(reader_.sized(place, entries.index_size));
}

uint16_t ConstantPool::index_of_reference(uint32_t reference) const {
  const Address map = reader_.word(at_.pool.reference_map ? pool_ + *at_.pool.reference_map
                                                          : cache_ + at_.cache.reference_map.value_or(0));
  if (reference >= reader_.u32(map)) throw Fault("such entry in the reference map", map);
  return reader_.u16(map + at_.byte_array_data + 2 * uint64_t{reference});
}

}  // namespace mda::hotspot
