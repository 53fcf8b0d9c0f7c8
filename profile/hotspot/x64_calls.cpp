// Matches the few fixed instruction patterns that HotSpot itself patches.
#include <mda/profile/hotspot/x64_calls.h>

namespace mda::hotspot {
namespace {

constexpr uint8_t call_rel32 = 0xe8, rex_w = 0x48, rex_b = 0x41, mov_to_rax = 0xb8, mov_to_rbx = 0xbb,
                  mov_to_esi = 0xbe;
constexpr uint64_t call_length = 5, mov64_length = 10;

// Empty unless all of it is in the code.
std::span<const uint8_t> instruction_bytes(const Nmethod& code, Address address, uint64_t length) {
  const uint64_t offset = address - code.header().code.begin, size = code.code().size();
  if (offset > size || length > size - offset) return {};
  return code.code().subspan(static_cast<size_t>(offset), static_cast<size_t>(length));
}

Address constant_moved(const Nmethod& code, Address instruction, uint8_t opcode) {
  const auto bytes = instruction_bytes(code, instruction, mov64_length);
  return !bytes.empty() && bytes[0] == rex_w && bytes[1] == opcode
             ? load_ordered<uint64_t>(&bytes[2], std::endian::little)
             : 0;
}

}  // namespace

std::optional<MachineCall> call_at(const Nmethod& code, const Relocation& relocation) {
  const auto bytes = instruction_bytes(code, relocation.address, call_length);
  if (bytes.empty() || bytes[0] != call_rel32) return std::nullopt;
  const int64_t distance = static_cast<int32_t>(load_ordered<uint32_t>(&bytes[1], std::endian::little));
  const Address next = relocation.address + call_length;
  return MachineCall{next + static_cast<uint64_t>(distance), next};
}

CallState state_of_call(const Nmethod& code, const CodeCache& cache, const Relocation& relocation, MachineCall call) {
  const Blob* blob = cache.blob_at(call.destination);
  const BlobKind kind = blob ? blob->kind : BlobKind::other;
  if (relocation.type != Relocation::virtual_call) {
    if (kind == BlobKind::resolver) return {.linked = false};
    // An interpreted target is reached through a stub of the caller's own, which loads its Method.
    if (const Address method = constant_moved(code, call.destination, mov_to_rbx)) return {.method = method};
    return {.nmethod = blob ? blob->nmethod : std::nullopt};
  }
  switch (kind) {
    case BlobKind::resolver: return {.dispatch = Dispatch::clean, .linked = false};
    case BlobKind::dispatch_stubs: return {.dispatch = Dispatch::megamorphic};
    case BlobKind::nmethod: return {.dispatch = Dispatch::monomorphic, .nmethod = blob->nmethod};
    case BlobKind::adapter:
      return {.dispatch = Dispatch::monomorphic,
              .method_holder = constant_moved(code, relocation.address - mov64_length, mov_to_rax)};
    default: return {.dispatch = Dispatch::changing};
  }
}

// Spills may lie between the load and the call, and x86 cannot be decoded backwards. So the bytes are searched, first
// for the commoner and more telling of the two patterns.
std::optional<int32_t> trap_request(const Nmethod& code, Address earliest, Address call) {
  const auto bytes = instruction_bytes(code, earliest, call - earliest);
  std::optional<int32_t> pool_index;
  for (size_t end = bytes.size(); end >= call_length; --end) {
    const size_t at = end - call_length;
    if (bytes[at] != mov_to_esi || (at != 0 && bytes[at - 1] == rex_b)) continue;
    const auto value = static_cast<int32_t>(load_ordered<uint32_t>(&bytes[at + 1], std::endian::little));
    if (value < 0 && value >= -256) return value;
    if (value > 0 && value <= 0xffff && !pool_index) pool_index = value;
  }
  return pool_index;
}

}  // namespace mda::hotspot
