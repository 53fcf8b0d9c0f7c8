// Names in a VM's metadata: symbols, classes, and what a constant pool refers to. Everything here may throw Fault.
#pragma once

#include <mda/profile/events/site.h>
#include <mda/profile/hotspot/memory.h>
#include <mda/profile/hotspot/vm_layout.h>

#include <string>
#include <vector>

namespace mda::hotspot {

struct Metadata {
  Reader& reader;
  const VmOffsets& at;

  std::string symbol(Address symbol) const;  // as UTF-8
  void append_symbol(Address symbol, std::string& text) const;
  std::string class_name(Address klass) const;
  std::string method_signature(Address method) const;  // pkg.Class::name(I)I
  uint32_t array_length(Address array) const;

  std::vector<Address> methods_of(Address klass) const;  // none while it is being defined
  Address holder_of(Address method) const;
  MethodRef method_names(Address method) const;
  uint32_t access_flags(Address method) const;  // those that a class file may set
  // Compiled code may be freed at any moment, and its level is then unknown.
  std::optional<uint32_t> level_of(Address code, Address method) const;
};

class ConstantPool {
 public:
  ConstantPool(const Metadata& metadata, Address pool);

  Address address() const { return pool_; }
  Address holder() const { return reader_.word(pool_ + at_.pool.holder); }
  std::string text(uint32_t index) const;
  std::string class_name(uint32_t index) const;
  Address resolved_class(uint32_t index) const;        // 0 until the entry has been used
  std::string field_name(uint32_t index) const;        // pkg.Class::name
  std::string method_signature(uint32_t index) const;  // pkg.Class::name(I)I
  std::string dynamic_call(uint32_t index) const;      // name(I)I
  std::optional<uint32_t> constant_digest(uint32_t index) const;

  // The pool indices behind operands that the VM rewrote.
  Address cache_entry(const VmOffsets::Entries& entries, uint32_t entry) const;
  uint16_t index_in(const VmOffsets::Entries& entries, uint32_t entry) const;
  uint16_t index_of_reference(uint32_t reference) const;

 private:
  Address slot(uint32_t index) const;
  Address text_symbol(uint32_t index) const;
  Address class_symbol(uint32_t index) const;
  std::string member(uint32_t index, bool with_class, bool with_descriptor) const;

  const Metadata& metadata_;
  Reader& reader_;
  const VmOffsets& at_;
  Address pool_, cache_, tags_;
  uint32_t length_;

  // A class's methods name the same members again and again, so each is spelt once.
  struct Spelling {
    uint32_t start = 0, size = 0;
  };
  mutable std::vector<Spelling> spellings_;  // by pool index
  mutable std::string spelt_, holder_name_;
};

bool is_jdk_class(const std::optional<std::string>& loader, std::string_view class_name);

}  // namespace mda::hotspot
