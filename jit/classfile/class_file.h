// A parsed class file: views into bytes that the caller keeps alive.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include <mda/layout/cells.h>
#include <mda/layout/error.h>
#include <mda/layout/pool_tag.h>

namespace mda::jit {

using Bytes = std::span<const uint8_t>;

constexpr int release_of_version(uint16_t major) { return major - 44; }
constexpr int version_of_release(int release) { return release + 44; }

struct ClassFormatError : BadInput {
  using BadInput::BadInput;
};

namespace access {
inline constexpr uint16_t public_ = 0x1, private_ = 0x2, protected_ = 0x4, static_ = 0x8, final_ = 0x10,
                          synchronized = 0x20, super = 0x20, volatile_ = 0x40, native = 0x100, interface = 0x200,
                          abstract = 0x400, synthetic = 0x1000, enum_ = 0x4000;
}

inline uint16_t u2_at(const uint8_t* bytes) { return load_ordered<uint16_t>(bytes, std::endian::big); }

// Reads big-endian numbers, and throws ClassFormatError at the end of its bytes.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : rest_(bytes) {}
  Bytes take(size_t count) {
    if (count > rest_.size()) truncated();
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }
  uint8_t u1() { return take(1)[0]; }
  [[gnu::always_inline]] uint16_t u2() { return u2_at(take(2).data()); }
  uint32_t u4() {
    const uint32_t high = u2();
    return high << 16 | u2();
  }
  Bytes rest() const { return rest_; }

 private:
  [[noreturn]] static void truncated();
  Bytes rest_;
};

struct MemberRef {
  uint16_t class_index;
  std::string_view class_name, name, descriptor;
};
struct DynamicRef {
  uint16_t bootstrap_index;
  std::string_view name, descriptor;
};
struct MethodHandleRef {
  enum Action : uint8_t {
    get_field = 1,
    get_static,
    put_field,
    put_static,
    invoke_virtual,
    invoke_static,
    invoke_special,
    new_invoke_special,
    invoke_interface
  };
  Action action;
  uint16_t member_index;
};

// Every accessor but tag() throws ClassFormatError if the index is out of range or holds another kind of entry.
// After validate(), the names and descriptors that they return are valid.
class ConstantPool {
 public:
  ConstantPool() = default;
  explicit ConstantPool(ByteReader& reader);

  size_t size() const { return offsets_.size(); }
  PoolTag tag(size_t index) const {  // `invalid` out of range
    return index < size() && offsets_[index] != 0 ? PoolTag{bytes_[offsets_[index]]} : PoolTag::invalid;
  }
  std::string_view utf8(size_t index) const {
    const uint8_t* text = entry(index, PoolTag::utf8);
    return {reinterpret_cast<const char*>(text + 2), u2_at(text)};
  }
  uint64_t number_bits(size_t index) const;  // an int or float, zero-extended, or a long or double
  std::string_view class_name(size_t index) const { return named_by(index, PoolTag::class_); }
  std::string_view string(size_t index) const { return named_by(index, PoolTag::string); }  // modified UTF-8
  std::string_view method_type(size_t index) const { return named_by(index, PoolTag::method_type); }
  std::string_view module_or_package(size_t index) const;
  std::pair<std::string_view, std::string_view> name_and_type(size_t index) const;  // the descriptor is unchecked
  MemberRef field(size_t index) const;
  MemberRef method(size_t index) const;  // of a class or an interface
  MethodHandleRef method_handle(size_t index) const;
  DynamicRef invoke_dynamic(size_t index) const { return dynamic(index, PoolTag::invoke_dynamic); }
  DynamicRef dynamic_constant(size_t index) const { return dynamic(index, PoolTag::dynamic); }
  // Of the operand of any invoke.
  std::string_view call_descriptor(size_t index) const;

  // Checks every entry and what it refers to.
  void validate() const;

 private:
  // What follows the tag. The constructor has seen that all of it is there.
  const uint8_t* entry(size_t index, PoolTag expected) const {
    if (tag(index) != expected) refuse_index(index);
    return bytes_.data() + offsets_[index] + 1;
  }
  [[noreturn]] static void refuse_index(size_t index);
  std::string_view named_by(size_t index, PoolTag expected) const { return utf8(u2_at(entry(index, expected))); }
  MemberRef member(size_t index, PoolTag expected) const;
  DynamicRef dynamic(size_t index, PoolTag expected) const;

  Bytes bytes_;
  std::vector<uint32_t> offsets_;  // of each entry's tag in bytes_; 0 for an unusable index
};

// A table of attributes whose lengths have been checked.
class Attributes {
 public:
  Attributes() = default;
  explicit Attributes(ByteReader& reader);
  std::optional<Bytes> find(const ConstantPool& pool, std::string_view name) const;
  std::vector<Bytes> find_all(const ConstantPool& pool, std::string_view name) const;
  // The descriptors of the annotations that are visible at run time.
  std::vector<std::string_view> annotation_types(const ConstantPool& pool) const;

 private:
  Bytes bytes_;
};

struct MemberInfo {
  uint16_t flags = 0;
  std::string_view name, descriptor;
  Attributes attributes;
};

struct ExceptionHandler {
  uint16_t start, end, handler;  // covers [start, end)
  uint16_t catch_type;           // a class entry of the pool, or 0 for any
};
struct LineNumber {
  uint16_t bci, line;
};

// The Code attribute. Handlers lie within the code, but whether they lie on instructions is the verifier's to check.
struct CodeAttribute {
  CodeAttribute() = default;
  explicit CodeAttribute(Bytes attribute);
  size_t handler_count() const { return handler_table.size() / 8; }
  ExceptionHandler handler(size_t index) const;
  std::vector<LineNumber> lines(const ConstantPool& pool) const;  // by rising bci

  uint16_t max_stack = 0, max_locals = 0;
  Bytes bytes;
  Bytes handler_table;
  Attributes attributes;
};

struct BootstrapMethod {
  uint16_t handle_index;
  std::vector<uint16_t> arguments;
};

// An entry of InnerClasses: pool indices, of which the outer class and the name may be 0.
struct InnerClass {
  uint16_t inner, outer, simple_name, flags;
};

struct RecordComponent {
  std::string_view name, descriptor;
  Attributes attributes;
};

// The Java release that a class file is for, and whether it uses that release's preview features.
struct ClassVersion {
  explicit ClassVersion(Bytes class_file);  // throws ClassFormatError
  uint16_t major;
  bool is_preview;
};

// Throws ClassFormatError. The constructor checks the structure only, which is enough for the JDK's own classes.
struct ClassFile {
  explicit ClassFile(Bytes bytes);
  void validate() const;  // names, descriptors, flags, the pool, and the attributes that the runtime reads
  std::optional<Bytes> attribute(std::string_view attribute_name) const {
    return attributes.find(pool, attribute_name);
  }
  // What an attribute that holds one UTF-8 index, or a counted list of classes, names; empty if there is none.
  std::string_view text_attribute(const Attributes& table, std::string_view attribute_name) const;
  std::vector<std::string_view> class_list(const Attributes& table, std::string_view attribute_name) const;
  std::vector<BootstrapMethod> bootstrap_methods() const;
  std::vector<InnerClass> inner_classes() const;
  std::vector<RecordComponent> record_components() const;
  std::string_view nest_host() const;

  ClassVersion version;
  uint16_t flags = 0;
  ConstantPool pool;
  std::string_view name, super_name;  // super_name is empty for java/lang/Object
  std::vector<std::string_view> interfaces;
  std::vector<MemberInfo> fields, methods;
  Attributes attributes;
};

}  // namespace mda::jit
