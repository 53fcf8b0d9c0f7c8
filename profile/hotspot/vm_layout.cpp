// Builds offsets and a Layout from a VM's tables. It asks for the release only where a change left no trace in them.
#include <fmt/core.h>
#include <mda/profile/hotspot/jdk_releases.h>
#include <mda/profile/hotspot/vm_layout.h>
#include <mda/profile/support/log.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

// Fields that some or all JDKs leave out of their tables, each placed by its distance from one that they export. A
// comment names what would expose a wrong place when the data is read.
struct Fallback {
  std::string_view field, anchor;
  int words, bytes;
};
constexpr Fallback fallbacks[] = {
    // JDK 8. Every class on a loader's list must point back at that loader, and Object must be on one.
    {"ClassLoaderData::_klasses", "ClassLoaderData::_next", -4, 0},
    {"Klass::_next_link", "Klass::_next_sibling", 1, 0},
    // JDK 8, and JDK 22 on. Each must be the position of a record of its kind.
    {"MethodData::_parameters_type_data_di", "MethodData::_data_size", 0, 4},
    {"MethodData::_exception_handler_data_di", "MethodData::_parameters_type_data_di", 0, 4},
    // JDK 11 on, then JDK 8. The backedge counter and two start values follow; neither start may exceed its counter.
    {"MethodData::_invocation_counter", "MethodData::_tenure_traps", 0, -16},
    {"MethodData::_invocation_counter", "MethodData::_arg_returned", 1, 4},
    // JDK 21 on.
    {"Method::_flags._status", "Method::_intrinsic_id", 0, -4},
};

uint32_t place_of(const VmTables& tables, std::string_view field) {
  if (const auto exported = tables.find_offset(field)) return *exported;
  const int word = static_cast<int>(tables.size("intx"));
  for (const Fallback& fallback : fallbacks) {
    if (fallback.field != field || !tables.find_offset(fallback.anchor)) continue;
    const uint32_t offset =
        tables.offset(fallback.anchor) + static_cast<uint32_t>(fallback.words * word + fallback.bytes);
    MDA_LOG(fallback, "{} is not in the VM's tables; placed at {}, by {}", field, offset, fallback.anchor);
    return offset;
  }
  return tables.offset(field);  // throws
}

// For a field that moved or was renamed.
uint32_t either_offset(const VmTables& tables, std::string_view newer, std::string_view older) {
  return tables.offset(tables.find_offset(older) ? older : newer);
}

VmOffsets::Entries cache_entries(const VmTables& tables, std::string_view array_field, const std::string& entry_type) {
  if (const auto array = tables.find_offset(array_field))  // JDK 21 for invokedynamic, 22 for the rest
    return {array, tables.offset("Array<" + entry_type + ">::_data"), tables.size(entry_type),
            tables.offset(entry_type + "::_cpool_index"), 2};
  return {std::nullopt, tables.size("ConstantPoolCache"), tables.size("ConstantPoolCacheEntry"),
          tables.offset("ConstantPoolCacheEntry::_indices"), tables.size("intx")};
}

// JDK 27 exports only the size of the whole, which ends in the first cell.
HeaderOffsets unexported_mdo_header(const VmTables& tables, const Layout& layout) {
  const HeaderOffsets header = mdo_header_since_jdk25(layout);
  if (const uint32_t size = tables.size("MethodData"); size != header.data + layout.word_size)
    throw UnknownLayout(fmt::format("its MethodData has {} bytes, not {}", size, header.data + layout.word_size));
  return header;
}

HeaderOffsets mdo_header(const VmTables& tables, const Flags& flags, uint32_t word_size, int release) {
  const auto counter = [&](std::string_view name) {
    return either_offset(tables, fmt::format("MethodData::_compiler_counters.{}", name),
                         fmt::format("MethodData::{}", name));
  };
  HeaderOffsets header;
  header.size = tables.offset("MethodData::_size");
  header.data_size = tables.offset("MethodData::_data_size");
  header.data = tables.offset("MethodData::_data[0]");
  header.parameters_index = place_of(tables, "MethodData::_parameters_type_data_di");
  if (flags.contains("ProfileExceptionHandlers"))
    header.handlers_index = place_of(tables, "MethodData::_exception_handler_data_di");
  const uint32_t counters = place_of(tables, "MethodData::_invocation_counter");
  header.invocations = counters;
  header.backedges = counters + 4;
  header.invocations_start = counters + 8;
  header.backedges_start = counters + 12;
  header.trap_history = counter("_trap_hist._array[0]");
  header.decompiles = counter("_nof_decompiles");
  header.overflow_recompiles = counter("_nof_overflow_recompiles");
  header.overflow_traps = counter("_nof_overflow_traps");
  // Just before _data_size, unless the pointer that JDK 13 added lies between them, which shows in the alignment.
  // It must be 0 in every MDO while JVMCI is off.
  if (flags.contains("EnableJVMCI"))
    header.ir_size = header.data_size - 4 - (release >= 13 && header.data_size % word_size == 0 ? word_size : 0);
  return header;
}

std::vector<std::string> trap_reason_names(const VmTables& tables) {
  constexpr std::string_view prefix = "Deoptimization::Reason_";
  const int32_t limit = tables.constant("Deoptimization::Reason_LIMIT").value_or(0);
  if (limit <= 0 || limit > 64) throw UnknownLayout("it does not list its deoptimization reasons");
  std::vector<std::string> names(static_cast<size_t>(limit));
  for (const auto& [constant, number] : tables.constants())
    if (constant.starts_with(prefix) && !constant.ends_with("LIMIT") && !constant.ends_with("LENGTH") && number >= 0 &&
        number < limit)
      names[static_cast<size_t>(number)] = constant.substr(prefix.size());

  // JDK 8 leaves out the two that follow loop_limit_check.
  for (size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty()) continue;
    const std::string_view before = i == 0 ? std::string_view{} : names[i - 1];
    names[i] = before == "loop_limit_check"        ? "speculate_class_check"
               : before == "speculate_class_check" ? "rtm_state_change"
                                                   : fmt::format("reason_{}", i);
  }
  return names;
}

void check_record_format(const VmTables& tables, const Layout& layout) {
  constexpr std::string_view tags[] = {"no",
                                       "bit_data",
                                       "counter_data",
                                       "jump_data",
                                       "receiver_type_data",
                                       "virtual_call_data",
                                       "ret_data",
                                       "branch_data",
                                       "multi_branch_data",
                                       "arg_info_data",
                                       "call_type_data",
                                       "virtual_call_type_data",
                                       "parameters_type_data",
                                       "speculative_trap_data"};
  for (size_t kind = 0; kind < std::size(tags); ++kind) {
    const auto tag = tables.constant(fmt::format("DataLayout::{}_tag", tags[kind]));  // JDK 8 exports none
    if (tag && *tag != layout.tag_of(static_cast<Kind>(kind)))
      throw UnknownLayout(fmt::format("{}_tag is {}", tags[kind], *tag));
  }
  const auto moved = [&](std::string_view name, uint32_t place) {  // JDK 27 exports none
    return tables.find_offset(fmt::format("DataLayout::_header._struct.{}", name)).value_or(place) != place;
  };
  if (tables.constant("DataLayout::cell_size") != layout.word_size || moved("_tag", record_header::tag) ||
      moved("_flags", record_header::flags) || moved("_bci", record_header::bci) ||
      moved("_traps", record_header::traps))
    throw UnknownLayout("its records have another header or cell size");
}

}  // namespace

VmOffsets::VmOffsets(const VmTables& tables, int release) {
  const auto at = [&](std::string_view field) { return place_of(tables, field); };
  const auto size_of = [&](std::string_view field) { return tables.size(tables.type_of(field)); };

  loader = {tables.address("ClassLoaderDataGraph::_head"), at("ClassLoaderData::_next"),
            at("ClassLoaderData::_klasses"), at("ClassLoaderData::_class_loader")};
  const auto object_class = tables.find_address(
      "SystemDictionary::_well_known_klasses[SystemDictionary::Object_klass_knum]");  // renamed in JDK 17
  klass = {object_class ? *object_class
                        : tables.address("vmClasses::_klasses[static_cast<int>(vmClassID::Object_klass_knum)]"),
           at("Klass::_name"),
           at("Klass::_layout_helper"),
           either_offset(tables, "Klass::_class_loader_data", "InstanceKlass::_class_loader_data"),
           at("Klass::_next_link"),
           at("InstanceKlass::_methods"),
           at("InstanceKlass::_osr_nmethods_head"),
           either_offset(tables, "InstanceKlass::_access_flags", "Klass::_access_flags"),
           at("Klass::_super_check_offset"),
           at("Klass::_primary_supers[0]"),
           tables.find_offset("InstanceKlass::_source_file_name_index"),
           tables.find_offset("InstanceKlass::_breakpoints")};
  symbol = {at("Symbol::_length"), at("Symbol::_body")};

  // JDK 21 moved the VM's own bits out of the access flags.
  const bool status_in_access_flags = tables.constant("JVM_ACC_NOT_C2_OSR_COMPILABLE").has_value();
  method = {at("Method::_constMethod"),
            at("Method::_method_data"),
            at("Method::_method_counters"),
            at("Method::_code"),
            at("Method::_access_flags"),
            tables.size("AccessFlags"),
            at(status_in_access_flags ? "Method::_access_flags" : "Method::_flags._status"),
            status_in_access_flags ? 1u << 25 : 1u << 8,
            status_in_access_flags ? 1u << 26 : 1u << 9,
            status_in_access_flags ? 1u << 27 : 1u << 10,
            0,
            4,
            0};
  // JDK 8 does not say where it keeps @DontInline.
  if (const auto bit = tables.constant("Method::_dont_inline"); bit && tables.find_offset("Method::_flags"))
    std::tie(method.hints, method.hints_size, method.dont_inline) =
        std::tuple{at("Method::_flags"), 2u, static_cast<uint32_t>(*bit)};
  else if (!status_in_access_flags)
    std::tie(method.hints, method.dont_inline) = std::pair{method.status, 1u << 12};
  const std::string_view flags =
      tables.find_offset("ConstMethod::_flags") ? "ConstMethod::_flags" : "ConstMethod::_flags._flags";
  const_method = {tables.size("ConstMethod"),
                  at("ConstMethod::_constants"),
                  at(flags),
                  size_of(flags),
                  at("ConstMethod::_code_size"),
                  at("ConstMethod::_name_index"),
                  at("ConstMethod::_signature_index"),
                  at("ConstMethod::_size_of_parameters"),
                  release >= 20,
                  release >= 28};
  counters = {at("MethodCounters::_invocation_counter"), at("MethodCounters::_backedge_counter"),
              tables.find_offset("MethodCounters::_interpreter_invocation_count")};

  pool = {tables.size("ConstantPool"),
          at("ConstantPool::_pool_holder"),
          at("ConstantPool::_length"),
          at("ConstantPool::_tags"),
          at("ConstantPool::_cache"),
          tables.find_offset("ConstantPool::_source_file_name_index"),
          tables.find_offset("ConstantPool::_reference_map"),
          tables.find_offset("ConstantPool::_resolved_klasses")};
  cache = {cache_entries(tables, "ConstantPoolCache::_resolved_field_entries", "ResolvedFieldEntry"),
           cache_entries(tables, "ConstantPoolCache::_resolved_method_entries", "ResolvedMethodEntry"),
           cache_entries(tables, "ConstantPoolCache::_resolved_indy_entries", "ResolvedIndyEntry"),
           tables.find_offset("ConstantPoolCache::_reference_map"),
           // From JDK 22 on, an entry starts with its method.
           tables.find_offset("ConstantPoolCacheEntry::_f1").value_or(0),
           tables.find_offset("ConstantPoolCacheEntry::_f2").value_or(0)};

  code = {either_offset(tables, "nmethod::_method", "CompiledMethod::_method"), at("nmethod::_comp_level"),
          size_of("nmethod::_comp_level"), at("nmethod::_osr_link")};
  // JDK 11 keeps the mileage with the trap counts, and JDK 8 before the counters.
  const auto decompiles = tables.find_offset("MethodData::_compiler_counters._nof_decompiles");
  mdo = {at("MethodData::_method"), 0, release >= 21};
  if (counters.interpreted_calls) mdo.creation_mileage = decompiles.value_or(at("MethodData::_invocation_counter")) - 4;
  breakpoint = {};
  if (klass.breakpoints)
    breakpoint = {at("BreakpointInfo::_orig_bytecode"), at("BreakpointInfo::_bci"), at("BreakpointInfo::_name_index"),
                  at("BreakpointInfo::_signature_index"), at("BreakpointInfo::_next")};
  pointer_array_data = at("Array<Method*>::_data");
  byte_array_data = at("Array<u1>::_data");
}

Layout layout_from_tables(const VmTables& tables, const Flags& flags, const Reader& reader, int release) {
  const auto flag = [&](std::string_view name, int64_t otherwise) {
    const auto found = flags.find(name);
    return saturate<uint8_t>(found == flags.end() ? otherwise : found->second);
  };
  const bool jvmci_build = flags.contains("EnableJVMCI"), since_jdk22 = flags.contains("ProfileExceptionHandlers");

  Layout layout = hotspot17_layout(reader.word_size(), reader.order());
  check_record_format(tables, layout);
  if (release >= 28) add_operand_records(layout);  // their tags are not exported
  if (const auto first_cell = tables.find_offset("DataLayout::_cells[0]")) {
    layout.record_header_size = saturate<uint8_t>(*first_cell);
    layout.trap_bits = tables.find_offset("DataLayout::_header._struct._traps") ? 32 : 4;
  }
  layout.type_profile_width = flag("TypeProfileWidth", 2);
  layout.bci_profile_width = flag("BciProfileWidth", 2);
  layout.method_profile_width = flag("MethodProfileWidth", 0);
  set_record_meanings(layout, jvmci_build && !since_jdk22, since_jdk22, flag("EnableJVMCI", 0) != 0);
  layout.counter_size = 4;
  const auto shift = tables.constant("InvocationCounter::count_shift");
  if (!shift && layout.trap_bits != 4) throw UnknownLayout("its tables lack InvocationCounter::count_shift");
  layout.counter_shift = saturate<uint8_t>(shift.value_or(3));  // JDK 8 does not export it

  layout.trap_reasons = trap_reason_names(tables);
  const auto tenured = std::find(layout.trap_reasons.begin(), layout.trap_reasons.end(), "tenured");  // not counted
  layout.trap_history_length = static_cast<uint8_t>(tenured - layout.trap_reasons.begin());
  layout.has_osr_history = jvmci_build;
  layout.header = tables.find_offset("MethodData::_size") ? mdo_header(tables, flags, layout.word_size, release)
                                                          : unexported_mdo_header(tables, layout);
  layout.history_has_exceptions = true;
  try {
    layout.check();
  } catch (const BadInput& error) {
    throw UnknownLayout(error.what());
  }
  return layout;
}

void set_record_meanings(Layout& layout, bool nonprofiled_count, bool since_jdk22, bool jvmci_enabled) {
  layout.has_nonprofiled_count = nonprofiled_count;
  layout.type_check_overflow = since_jdk22 && !nonprofiled_count    ? TypeCheckOverflow::count_cell
                               : jvmci_enabled && nonprofiled_count ? TypeCheckOverflow::nonprofiled_cell
                                                                    : TypeCheckOverflow::dropped;
  layout.handler_entered_flag = since_jdk22 ? 2 : 0;
  layout.exception_seen_flag = !jvmci_enabled ? 0 : since_jdk22 ? 8 : 2;
}

}  // namespace mda::hotspot
