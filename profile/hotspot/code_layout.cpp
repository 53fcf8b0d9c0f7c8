// Takes the code cache's offsets from the tables. An nmethod was rearranged in JDK 9, 23 and 25.
#include <elf.h>
#include <mda/profile/hotspot/code_layout.h>

namespace mda::hotspot {
namespace {

constexpr uint64_t max_nmethod_part = 32u << 20;  // NMethodSizeLimit is at most a few MiB
constexpr uint32_t max_nmethod_header = 1024, highest_code_level = 4;
constexpr uint32_t no_osr_bci = UINT32_MAX, invalidated_osr_bci = UINT32_MAX - 1;  // the second on JDK 8 only

}  // namespace

CodeLayout::CodeLayout(AttachedVm& vm)
    : word_size(vm.reader.word_size()),
      order(vm.reader.order()),
      is_x86_64(vm.reader.u16(vm.libjvm_start + offsetof(Elf64_Ehdr, e_machine)) == EM_X86_64),
      varints_exclude_zero(vm.offsets.const_method.lines_exclude_zero),
      relocation_type_bits(vm.release >= 19 ? 5 : 4),
      relocation_step_bits(16 - relocation_type_bits - (vm.release >= 21 ? 3 : 2)),
      // JDK 9 to 22 have a state, which nothing enters, between in_use and not_entrant.
      not_entrant_state_(vm.tables.find_size("CompiledMethod") ? 2 : 1) {
  const VmTables& tables = vm.tables;
  const auto maybe = [&](std::string_view name, uint32_t size) -> MaybeField {
    const std::optional<uint32_t> offset = tables.find_offset(name);
    return offset ? MaybeField{{*offset, tables.type_of(name) == "u2" ? 2 : size}} : std::nullopt;
  };
  const auto field = [&](std::string_view name, uint32_t size) {
    return maybe(name, size).value_or(Field{tables.offset(name), size});
  };

  heap = {tables.offset("CodeHeap::_memory"),
          tables.offset("CodeHeap::_segmap"),
          tables.offset("CodeHeap::_log2_segment_size"),
          tables.offset("VirtualSpace::_low"),
          tables.offset("VirtualSpace::_high"),
          tables.offset("VirtualSpace::_high_boundary")};
  const Field used = field("HeapBlock::Header::_used", 1);
  block = {tables.size("HeapBlock"), field("HeapBlock::Header::_length", used.offset), used};
  blob = {field("CodeBlob::_name", word_size), field("CodeBlob::_size", 4)};
  nmethod_size = tables.size("nmethod");
  pc_desc_size = tables.size("PcDesc");
  pc_offset = field("PcDesc::_pc_offset", 4);
  scope_offset = field("PcDesc::_scope_decode_offset", 4);
  if (nmethod_size > max_nmethod_header || block.size > max_nmethod_header || pc_desc_size == 0)
    throw UnknownLayout("its compiled code has another shape");

  method_ = {vm.offsets.code.method, word_size};
  level_ = {vm.offsets.code.level, vm.offsets.code.level_size};
  id_ = field("nmethod::_compile_id", 4);
  entry_bci_ = field("nmethod::_entry_bci", 4);
  state_ = field("nmethod::_state", 1);
  frame_words_ = field("CodeBlob::_frame_size", 4);
  header_size_ = field("CodeBlob::_header_size", 4);
  code_end_ = field("CodeBlob::_data_offset", 4);
  stubs_ = field("nmethod::_stub_offset", 4);
  pc_descs_ = field("nmethod::_scopes_pcs_offset", 4);

  if (!(code_begin_ = maybe("CodeBlob::_code_begin", word_size))) code_offset_ = field("CodeBlob::_code_offset", 4);
  if (!(content_begin_ = maybe("CodeBlob::_content_begin", word_size)))
    content_offset_ = field("CodeBlob::_content_offset", 4);
  if (!(verified_entry_ = maybe("nmethod::_verified_entry_point", word_size)))
    verified_entry_offset_ = field("nmethod::_verified_entry_offset", 2);
  if (!(scopes_begin_ = maybe("CompiledMethod::_scopes_data_begin", word_size)))
    scopes_offset_ = field("nmethod::_scopes_data_offset", 4);
  if (!(relocation_size_ = maybe("CodeBlob::_relocation_size", 4))) data_end_ = field("CodeBlob::_data_end", word_size);
  if ((mutable_data_ = maybe("CodeBlob::_mutable_data", word_size)))
    mutable_size_ = field("CodeBlob::_mutable_data_size", 4);
  else
    metadata_offset_ = field("nmethod::_metadata_offset", 4);
  if ((immutable_data_ = maybe("nmethod::_immutable_data", word_size)))
    immutable_size_ = field("nmethod::_immutable_data_size", 4);
  else
    dependencies_ = field("nmethod::_dependencies_offset", 4);

  // No table has the count of bytes, such as collector barriers, that C2 leaves out of a method's size.
  if (vm.release >= 21) skipped_bytes_ = {immutable_data_ ? stubs_.offset - 4 : state_.offset + 4, 4};
}

uint64_t CodeLayout::get(std::span<const uint8_t> object, Field field) const {
  if (field.offset > object.size() || field.size > object.size() - field.offset)
    throw UnknownLayout("a field of its compiled code lies outside its object");
  const uint8_t* at = object.data() + field.offset;
  switch (field.size) {
    case 1: return *at;
    case 2: return load_ordered<uint16_t>(at, order);
    case 4: return load_ordered<uint32_t>(at, order);
    case 8: return load_ordered<uint64_t>(at, order);
    default: throw UnknownLayout("a field of its compiled code has an odd size");
  }
}

[[gnu::flatten]] NmethodHeader CodeLayout::parse_nmethod(std::span<const uint8_t> bytes, Address start) const {
  const auto value = [&](Field field) { return get(bytes, field); };
  const auto address = [&](MaybeField pointer, Address base, MaybeField offset) {
    return pointer ? value(*pointer) : base + value(offset.value_or(Field{}));
  };
  using State = NmethodHeader::State;
  NmethodHeader header;
  header.start = start;
  const int state = static_cast<int8_t>(value(state_));  // NOLINT(bugprone-signed-char-misuse): it is a number
  header.state = state < 0                     ? State::unfinished
                 : state == 0                  ? State::in_use
                 : state <= not_entrant_state_ ? State::not_entrant
                                               : State::dead;
  header.method = value(method_);
  const auto entry_bci = static_cast<uint32_t>(value(entry_bci_));
  if (header.method == 0 || entry_bci == invalidated_osr_bci) header.state = State::dead;
  if (!header.is_alive()) return header;

  header.id = static_cast<uint32_t>(value(id_));
  header.level = static_cast<uint32_t>(value(level_));
  if (entry_bci != no_osr_bci) header.osr_bci = entry_bci;
  header.frame_words = static_cast<uint32_t>(value(frame_words_));
  header.code = {address(code_begin_, start, code_offset_), start + value(code_end_)};
  header.content = address(content_begin_, start, content_offset_);
  header.verified_entry = address(verified_entry_, header.code.begin, verified_entry_offset_);
  if (header.level > highest_code_level || header.osr_bci > 0xffffu || header.code.begin < start + nmethod_size ||
      header.code.begin > header.code.end || header.code.end > start + value(blob.size))
    throw Fault("compiled method", start);
  if (header.level == 0) return header;

  const uint64_t instructions = start + value(stubs_) - header.verified_entry;
  const uint64_t skipped = skipped_bytes_ ? value(*skipped_bytes_) : 0;
  header.inlining_size = saturate<uint32_t>(instructions - (skipped <= instructions ? skipped : 0));
  place_parts(bytes, header);
  return header;
}

void CodeLayout::place_parts(std::span<const uint8_t> bytes, NmethodHeader& header) const {
  const auto value = [&](MaybeField field) { return get(bytes, field.value_or(Field{})); };
  const Address start = header.start;

  if (immutable_data_) {
    const Address base = value(immutable_data_), end = base + value(immutable_size_);
    const Address scopes = base + value(scopes_offset_), pc_descs = base + value(pc_descs_);
    header.scopes = {scopes, scopes < pc_descs ? pc_descs : end};
    header.pc_descs = {pc_descs, scopes < pc_descs ? end : scopes};
  } else {
    header.pc_descs = {start + value(pc_descs_), start + value(dependencies_)};
    header.scopes = {scopes_begin_ ? value(scopes_begin_) : start + value(scopes_offset_), header.pc_descs.begin};
  }

  if (data_end_) {  // two pointers that no table has follow it
    const auto pointer = [&](uint32_t nth) { return value(Field{data_end_->offset + nth * word_size, word_size}); };
    header.relocations = {pointer(1), pointer(2)};
  } else {
    const Address begin = mutable_data_ ? value(mutable_data_) : start + value(header_size_);
    header.relocations = {begin, begin + value(relocation_size_)};
  }

  if (mutable_data_)
    header.metadata = {header.relocations.end, header.relocations.begin + value(mutable_size_)};
  else if (immutable_data_)
    header.metadata = {header.code.end + value(metadata_offset_), start + value(blob.size)};
  else
    header.metadata = {start + value(metadata_offset_), header.scopes.begin};

  for (const AddressRange& part : {header.code, header.relocations, header.metadata, header.scopes, header.pc_descs})
    if (part.size() > max_nmethod_part) throw Fault("compiled method", start);
}

}  // namespace mda::hotspot
