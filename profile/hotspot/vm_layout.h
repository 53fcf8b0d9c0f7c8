// Where a VM keeps what mda reads: the Layout of its MDOs, and the offsets of the metadata that leads to them.
#pragma once

#include <mda/layout/layout.h>
#include <mda/profile/hotspot/vm_tables.h>

#include <optional>

namespace mda::hotspot {

using Flags = VmTables::ByName<int64_t>;

// An offset that is optional belongs to some JDKs only.
struct VmOffsets {
  VmOffsets() = default;
  VmOffsets(const VmTables& tables, int release);

  struct {
    Address list_head;
    uint32_t next, classes, object;
  } loader;
  struct {
    Address object_class;
    uint32_t name, layout_helper, loader, next, methods, osr_code;
    uint32_t access_flags, super_check_offset, primary_supers;
    std::optional<uint32_t> source_file, breakpoints;
  } klass;
  struct {
    uint32_t length, body;
  } symbol;
  struct {
    uint32_t const_method, mdo, counters, code, access_flags, access_flags_size, status, not_optimizable,
        not_baseline_compilable, not_osr_optimizable;
    uint32_t hints, hints_size, dont_inline;
  } method;
  struct {
    uint32_t size, pool, flags, flags_size, code_size, name, descriptor, parameter_slots;
    bool lines_exclude_zero;      // JDK 20 on: the varints of a line table have 1 added to each byte
    bool has_flat_field_opcodes;  // JDK 28 on
  } const_method;
  struct {
    uint32_t invocations, backedges;
    std::optional<uint32_t> interpreted_calls;
  } counters;
  struct {
    uint32_t size, holder, length, tags, cache;
    std::optional<uint32_t> source_file, reference_map;
    std::optional<uint32_t> resolved_classes;  // JDK 8 has pointers in the slots instead
  } pool;

  // How a rewritten operand leads back to a pool index: through an array of entries, each holding one.
  struct Entries {
    std::optional<uint32_t> array;  // of a pointer in the cache; if empty, the entries follow the cache itself
    uint32_t first, stride, index, index_size;
  };
  struct {
    Entries fields, methods, dynamic_calls;
    std::optional<uint32_t> reference_map;
    uint32_t direct_method, final_method;  // in an entry for a call
  } cache;
  struct {
    uint32_t method, level, level_size, next_osr;
  } code;
  struct {
    uint32_t method, creation_mileage;
    bool immature_under_xcomp;
  } mdo;
  struct {
    uint32_t opcode, bci, name, descriptor, next;
  } breakpoint;
  uint32_t pointer_array_data, byte_array_data;
};

// The likeliest Layout for these tables and flags. Only the data can settle has_nonprofiled_count.
Layout layout_from_tables(const VmTables& tables, const Flags& flags, const Reader& reader, int release);

// Sets what follows from how type checks are counted, which JDK 22 changed along with the record flags.
void set_record_meanings(Layout& layout, bool nonprofiled_count, bool since_jdk22, bool jvmci_enabled);

}  // namespace mda::hotspot
