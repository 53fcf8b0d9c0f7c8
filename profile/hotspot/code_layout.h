// Where a VM keeps the parts of its code cache, and of each compiled method (an nmethod).
#pragma once

#include <mda/profile/hotspot/attached_vm.h>

#include <optional>
#include <span>

namespace mda::hotspot {

struct AddressRange {
  Address begin = 0, end = 0;

  uint64_t size() const { return end - begin; }
  bool contains(Address address) const { return address - begin < end - begin; }
};

struct NmethodHeader {
  enum class State : uint8_t { unfinished, in_use, not_entrant, dead };  // a dead one's Method may be gone

  Address start = 0, method = 0;
  uint32_t id = 0, level = 0;
  std::optional<uint32_t> osr_bci;
  State state = State::dead;
  uint32_t frame_words = 0;  // return address included

  AddressRange code;           // instructions, then stubs
  Address verified_entry = 0;  // past the check of an inline cache
  Address content = 0;         // where relocations count from
  uint32_t inlining_size = 0;  // what C2 holds against InlineSmallCode
  AddressRange relocations, metadata, scopes, pc_descs;

  bool is_alive() const { return state == State::in_use || state == State::not_entrant; }
};

// Throws UnknownLayout if the tables lack what it needs.
class CodeLayout {
 public:
  explicit CodeLayout(AttachedVm& vm);

  // `bytes` are the nmethod_size bytes at `start`. Throws Fault if they contradict each other.
  NmethodHeader parse_nmethod(std::span<const uint8_t> bytes, Address start) const;

  // An unsigned integer or a pointer at an offset in an object.
  struct Field {
    uint32_t offset = 0, size = 0;
  };
  uint64_t get(std::span<const uint8_t> object, Field field) const;

  struct {
    uint32_t memory, segment_map, log2_segment_size;
    uint32_t low, high, high_boundary;  // of a VirtualSpace
  } heap{};
  struct {
    uint32_t size;
    Field segments, used;
  } block{};
  struct {
    Field name, size;
  } blob{};
  uint32_t nmethod_size = 0;
  uint32_t pc_desc_size = 0;
  Field pc_offset, scope_offset;  // of a PcDesc

  uint8_t word_size;
  std::endian order;
  bool is_x86_64;
  bool varints_exclude_zero;
  uint32_t relocation_type_bits, relocation_step_bits;

 private:
  using MaybeField = std::optional<Field>;
  void place_parts(std::span<const uint8_t> bytes, NmethodHeader& header) const;

  Field method_, id_, level_, entry_bci_, state_, frame_words_, header_size_, code_end_, stubs_, pc_descs_;
  // Of each group, a JDK has one.
  MaybeField code_begin_, code_offset_;
  MaybeField content_begin_, content_offset_;
  MaybeField verified_entry_, verified_entry_offset_;
  MaybeField scopes_begin_, scopes_offset_;
  MaybeField relocation_size_, data_end_;
  MaybeField metadata_offset_, mutable_data_;
  MaybeField dependencies_, immutable_data_;
  MaybeField mutable_size_, immutable_size_, skipped_bytes_;
  int not_entrant_state_;
};

}  // namespace mda::hotspot
