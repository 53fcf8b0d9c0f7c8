// Decodes PcDescs, scopes and relocations.
#include <mda/profile/hotspot/nmethod.h>
#include <mda/profile/hotspot/varint.h>

#include <algorithm>

namespace mda::hotspot {

void Nmethod::load(Reader& reader, const NmethodHeader& header) {
  header_ = header;
  const auto copy = [&](AddressRange part, std::vector<uint8_t>& bytes) {
    bytes.resize(static_cast<size_t>(part.size()));
    reader.copy(part.begin, bytes);
  };
  calls_.clear();
  if (layout_.is_x86_64) {
    copy(header.relocations, raw_);
    decode_relocations();
    copy(header.code, code_);
  }
  copy(header.metadata, metadata_);
  copy(header.scopes, scopes_);
  copy(header.pc_descs, raw_);
  decode_pc_descs();
}

// The first and the last are sentinels, with no scope.
void Nmethod::decode_pc_descs() {
  pc_descs_.clear();
  for (std::span<const uint8_t> rest = raw_; rest.size() >= layout_.pc_desc_size;
       rest = rest.subspan(layout_.pc_desc_size)) {
    const PcDesc each{static_cast<uint32_t>(layout_.get(rest, layout_.pc_offset)),
                      static_cast<uint32_t>(layout_.get(rest, layout_.scope_offset))};
    if (each.scope == 0) continue;
    if (each.scope >= scopes_.size() || each.pc_offset > header_.code.size() ||
        (!pc_descs_.empty() && each.pc_offset < pc_descs_.back().pc_offset))
      throw Fault("list of places in compiled code", header_.pc_descs.begin);
    pc_descs_.push_back(each);
  }
}

// Each 16-bit word is a type, a format and a step forward. A prefix instead holds data, or counts words of it.
void Nmethod::decode_relocations() {
  constexpr uint32_t prefix_type = 15;
  const uint32_t type_shift = 16 - layout_.relocation_type_bits, counts_words = 1u << (type_shift - 1);
  Address address = header_.content;
  for (size_t at = 0; at + 2 <= raw_.size(); at += 2) {
    const uint32_t word = load_ordered<uint16_t>(&raw_[at], layout_.order), type = word >> type_shift;
    if (type == prefix_type) {
      if ((word & counts_words) != 0) at += size_t{2} * (word & (counts_words - 1));
      continue;
    }
    address += word & ((1u << layout_.relocation_step_bits) - 1);
    if ((type >= Relocation::virtual_call && type <= Relocation::static_call) || type == Relocation::runtime_call)
      calls_.push_back({static_cast<Relocation::Type>(type), address});
  }
}

const PcDesc* Nmethod::pc_desc_at(Address pc) const {
  const uint64_t offset = pc - header_.code.begin;
  const auto at = std::ranges::partition_point(pc_descs_, [&](const PcDesc& each) { return each.pc_offset < offset; });
  return at != pc_descs_.end() && at->pc_offset == offset ? &*at : nullptr;
}

Scope Nmethod::scope(uint32_t number) const {
  size_t at = number;
  const auto next = [&] {
    return read_varint(layout_.varints_exclude_zero, [&] {
      if (at >= scopes_.size()) throw Fault("scope", header_.scopes.begin + number);
      return scopes_[at++];
    });
  };
  const uint32_t caller = next(), method = next(), bci_plus_one = next();
  // A caller is written before its callee, so a chain of scopes cannot loop.
  if (caller >= number || method == 0 || method > metadata_.size() / layout_.word_size || bci_plus_one > 0x10000)
    throw Fault("scope", header_.scopes.begin + number);
  return {caller, load_word(&metadata_[size_t{method - 1} * layout_.word_size], layout_.word_size, layout_.order),
          static_cast<int32_t>(bci_plus_one) - 1};
}

}  // namespace mda::hotspot
