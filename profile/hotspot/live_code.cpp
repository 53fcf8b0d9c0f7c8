// Lists the code cache anew at each refresh, but decodes a compilation or a method only once.
#include <mda/profile/hotspot/live_code.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

constexpr size_t most_stub_names = 4096, longest_stub_name = 80;

AddressRange interpreter_range(AttachedVm& vm) {
  const Address queue = vm.reader.word(vm.tables.address("AbstractInterpreter::_code"));
  const Address start = vm.reader.word(queue + vm.tables.offset("StubQueue::_stub_buffer"));
  return {start, start + vm.reader.u32(queue + vm.tables.offset("StubQueue::_buffer_limit"))};
}

}  // namespace

LiveCode::LiveCode(AttachedVm& vm)
    : vm_(vm),
      layout_(vm),
      interpreter_(interpreter_range(vm)),
      call_stub_return_(vm.reader.word(vm.tables.address("StubRoutines::_call_stub_return_address"))) {
  if (!layout_.is_x86_64) throw Unsupported("only x86-64 stacks can be unwound");
}

void LiveCode::refresh() {
  cache_.emplace(vm_.tables, vm_.reader, layout_);
  checked_.clear();
  std::erase_if(nmethods_, [&](const auto& entry) {
    const Blob* blob = blob_at(entry.first);
    return !blob || !blob->nmethod || cache_->nmethods()[*blob->nmethod].id != entry.second.header().id;
  });
}

const Nmethod& LiveCode::nmethod_of(const Blob& blob) {
  if (const auto known = nmethods_.find(blob.range.begin); known != nmethods_.end()) return known->second;
  if (!blob.nmethod) throw Fault("compiled method", blob.range.begin);
  Nmethod code{layout_};
  code.load(vm_.reader, cache_->nmethods()[*blob.nmethod]);
  return nmethods_.emplace(blob.range.begin, std::move(code)).first->second;
}

uint32_t LiveCode::frame_words(const Blob& stub) const {
  return static_cast<uint32_t>(
      std::max(vm_.reader.s32(stub.range.begin + vm_.tables.offset("CodeBlob::_frame_size")), 0));
}

// No table has StubCodeDesc: a link, a group, a name, on JDK 8 an index, and the range.
void LiveCode::read_stub_names() {
  const std::optional<Address> list = vm_.private_symbol("_ZN12StubCodeDesc5_listE");
  const uint64_t range = vm_.release == 8 ? 32 : 24;
  Reader& reader = vm_.reader;
  Address each = list ? reader.word(*list) : 0;
  for (size_t i = 0; each != 0 && i < most_stub_names; ++i, each = reader.word(each))
    stubs_[reader.word(each + range + 8)] = {reader.word(each + range),
                                             reader.c_string(reader.word(each + 16), longest_stub_name)};
}

std::string LiveCode::stub_name(const Blob& stub, Address pc) {
  if (stubs_.empty()) read_stub_names();
  const auto named = stubs_.upper_bound(pc);
  if (named != stubs_.end() && stub.range.contains(named->second.first) && named->second.first <= pc)
    return named->second.second;
  return vm_.reader.c_string(stub.name, longest_stub_name);
}

std::optional<uint32_t> LiveCode::method_number(Address method) {
  if (method % 8 != 0 || method == 0) return std::nullopt;
  const auto [entry, is_new] = checked_.try_emplace(method);
  try {
    if (is_new) entry->second = read_method(method);
  } catch (const Fault&) {
    return std::nullopt;
  }
  return entry->second;
}

std::optional<uint32_t> LiveCode::read_method(Address method) {
  auto& [reader, at] = vm_.metadata;
  const Address const_method = reader.word(method + at.method.const_method), holder = vm_.metadata.holder_of(method);
  // A real method's pool and class point at each other, unless the class has been redefined.
  const Address pool = reader.word(const_method + at.const_method.pool);
  const Address class_pool = reader.word(holder + vm_.tables.offset("InstanceKlass::_constants"));
  if (pool == 0 || reader.word(class_pool + at.pool.holder) != holder) return std::nullopt;

  const Address code = const_method + at.const_method.size;
  LiveMethod read{vm_.metadata.method_names(method),
                  const_method,
                  reader.word(holder + at.klass.loader),
                  {code, code + reader.u16(const_method + at.const_method.code_size)}};
  if (read.names.name.empty() || !read.names.descriptor.starts_with('(')) return std::nullopt;
  const auto known = numbers_.find(method);
  if (known != numbers_.end() && methods_[known->second].const_method == const_method &&
      methods_[known->second].names == read.names)
    return known->second;
  methods_.push_back(std::move(read));
  return numbers_[method] = static_cast<uint32_t>(methods_.size() - 1);
}

}  // namespace mda::hotspot
