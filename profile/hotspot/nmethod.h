// A copy of one compiled method's machine code and debug information. Whatever meets bad bytes throws Fault.
#pragma once

#include <mda/profile/hotspot/code_layout.h>

#include <vector>

namespace mda::hotspot {

// A place in the machine code, and the innermost Scope that it belongs to.
struct PcDesc {
  uint32_t pc_offset;
  uint32_t scope;  // 0 for none
};

struct Scope {
  uint32_t caller;  // 0 in the compiled method itself
  Address method;
  int32_t bci;  // -1 before the method's first instruction
};

struct Relocation {
  enum Type : uint8_t { virtual_call = 2, bound_virtual_call = 3, static_call = 4, runtime_call = 6 };
  Type type;
  Address address;
};

class Nmethod {
 public:
  explicit Nmethod(const CodeLayout& layout) : layout_(layout) {}
  void load(Reader& reader, const NmethodHeader& header);  // over the last, whose storage it reuses

  const NmethodHeader& header() const { return header_; }
  std::span<const uint8_t> code() const { return code_; }
  size_t scope_bytes() const { return scopes_.size(); }  // every scope's number is below this

  std::span<const PcDesc> pc_descs() const { return pc_descs_; }  // by rising pc
  const PcDesc* pc_desc_at(Address pc) const;                     // a call's is at its return address
  Scope scope(uint32_t number) const;
  std::span<const Relocation> calls() const { return calls_; }  // by rising address; only on x86-64

 private:
  void decode_pc_descs();
  void decode_relocations();

  const CodeLayout& layout_;
  NmethodHeader header_;
  std::vector<uint8_t> code_, scopes_, metadata_, raw_;
  std::vector<PcDesc> pc_descs_;
  std::vector<Relocation> calls_;
};

}  // namespace mda::hotspot
