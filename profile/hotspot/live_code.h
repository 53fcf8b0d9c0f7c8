// What is at an address in a running VM's generated code, and which pointers are to methods. Code is freed and its
// room used again, so the answers hold only for samples taken shortly before refresh().
#pragma once

#include <mda/profile/hotspot/code_cache.h>
#include <mda/profile/hotspot/nmethod.h>

#include <map>
#include <unordered_map>

namespace mda::hotspot {

struct LiveMethod {
  MethodRef names;
  Address const_method, loader;
  AddressRange bytecode;
};

class LiveCode {
 public:
  explicit LiveCode(AttachedVm& vm);  // throws Unsupported
  void refresh();                     // before anything else; throws Fault

  AttachedVm& vm() const { return vm_; }
  bool contains(Address pc) const { return cache_->bounds().contains(pc); }
  bool is_interpreter(Address pc) const { return interpreter_.contains(pc); }
  Address call_stub_return() const { return call_stub_return_; }  // where a call from C++ into Java returns to
  const Blob* blob_at(Address pc) const { return cache_->blob_at(pc); }

  // These throw Fault.
  const Nmethod& nmethod_of(const Blob& blob);
  uint32_t frame_words(const Blob& stub) const;  // 0 if it has no frame of a fixed size
  std::string stub_name(const Blob& stub, Address pc);

  // A number that stays the method's, even once it is unloaded. Empty if the address is not a Method's.
  std::optional<uint32_t> method_number(Address method);
  const std::vector<LiveMethod>& methods() const { return methods_; }

 private:
  std::optional<uint32_t> read_method(Address method);
  void read_stub_names();

  AttachedVm& vm_;
  const CodeLayout layout_;
  AddressRange interpreter_;
  Address call_stub_return_;
  std::optional<CodeCache> cache_;
  std::unordered_map<Address, Nmethod> nmethods_;
  std::vector<LiveMethod> methods_;
  std::unordered_map<Address, uint32_t> numbers_;
  std::unordered_map<Address, std::optional<uint32_t>> checked_;  // since the last refresh
  std::map<Address, std::pair<Address, std::string>> stubs_;      // by their end: their start and name
};

}  // namespace mda::hotspot
