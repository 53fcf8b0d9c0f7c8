// Names and bytecode are read class by class. A method's MDO, counters and compiled code are each allocated far from
// it, so they are read afterwards, in the order of their addresses.
#include <fmt/core.h>
#include <mda/layout/bytecode.h>
#include <mda/layout/class_names.h>
#include <mda/profile/hotspot/method_code.h>
#include <mda/profile/hotspot/profile_reader.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/log.h>
#include <mda/profile/tiering/policy.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

constexpr int max_osr_list = 4096;

// Only an array load is told by its tag, since flags can put a plainer kind of record at the other instructions.
bool may_have(Opcode opcode, const Record& record) {
  if (record.stored_kind() == Kind::array_load) return opcode == Opcode::aaload;
  return opcode_info(opcode).record != Kind::none;
}

// Each record must belong to an instruction that has one, ArgInfoData must be as long as the parameter list, and the
// handlers' records must start where the header says.
void check_against_bytecode(const MethodData& mdo, const Method& method, uint32_t parameter_slots) {
  Instructions instructions{method.bytecode};
  for (const Record& record : mdo.records()) {
    while (instructions != Instructions::End{} && (*instructions).bci < record.bci()) ++instructions;
    if (instructions == Instructions::End{} || (*instructions).bci != record.bci() ||
        !may_have((*instructions).opcode, record))
      throw BadInput(fmt::format("the record for bci {} belongs to no instruction", record.bci()));
    ++instructions;
  }
  bool has_arg_info = false;
  for (const Record& record : mdo.extra_records()) {
    if (record.kind() == Kind::bit && mdo.is_handler(record) != has_arg_info)
      throw BadInput("the records of its handlers are out of place");
    has_arg_info |= record.kind() == Kind::arg_info && record.argument_count() == parameter_slots;
  }
  if (!has_arg_info) throw BadInput("no ArgInfoData follows the records");
}

}  // namespace

ProfileReader::ProfileReader(const Metadata& metadata, const Snapshot& empty)
    : metadata_(metadata),
      reader_(metadata.reader),
      at_(metadata.at),
      vm_(empty),
      counts_by_mileage_(at_.counters.interpreted_calls && empty.flag("TieredCompilation") == 0),
      never_mature_(at_.mdo.immature_under_xcomp && empty.flag("UseInterpreter") == 0) {}

void ProfileReader::note_failure(const char* things, const BadInput& error, bool is_final) {
  reader_.forget();
  pool_.reset();
  if (!is_final) return;
  MDA_LOG(skip, "one of the {}: {}", things, suspect_.empty() ? error.what() : suspect_);
  ++skipped[things];
  if (!suspect_.empty() && undecodable++ == 0) first_error = suspect_;
}

// For bytes that sound pointers led to. If they make no sense, that counts against the Layout.
void ProfileReader::decode_part(const Method& method, const auto& decode) {
  try {
    decode();
  } catch (const BadInput& error) {
    suspect_ = fmt::format("{}: {}", method.qualified_name(), error.what());
    throw;
  }
}

bool ProfileReader::add_class(const ListedClass& listed, size_t rank) {
  std::vector<Address> profiled;
  std::string class_name;
  const bool is_sound = attempt("classes", [&] {
    if (reader_.word(listed.klass + at_.klass.loader) != listed.loader)
      throw Fault("class of this loader", listed.klass);
    profiled = metadata_.methods_of(listed.klass);
    std::erase_if(profiled, [&](Address method) { return reader_.word(method + at_.method.mdo) == 0; });
    if (!profiled.empty()) class_name = metadata_.class_name(listed.klass);
  });
  if (!is_sound) return false;
  for (const Address method : profiled) attempt("methods", [&] { add_loaded(listed, rank, class_name, method); });
  pool_.reset();
  return true;
}

const ConstantPool& ProfileReader::pool_of(Address method) {
  const Address pool = reader_.word(reader_.word(method + at_.method.const_method) + at_.const_method.pool);
  return pool_ && pool_->address() == pool ? *pool_ : pool_.emplace(metadata_, pool);
}

// What the class file says of it.
ProfileReader::Found ProfileReader::read_method(Address address, const std::string& class_name) {
  const ConstantPool& pool = pool_of(address);
  const Address constant = reader_.word(address + at_.method.const_method);
  Found each{.address = address, .parameter_slots = reader_.u16(constant + at_.const_method.parameter_slots)};
  Method& method = each.method;
  method.class_name = class_name;
  method.name = pool.text(reader_.u16(constant + at_.const_method.name));
  method.descriptor = pool.text(reader_.u16(constant + at_.const_method.descriptor));
  const Address source_file = at_.klass.source_file ? pool.holder() + *at_.klass.source_file
                                                    : pool.address() + at_.pool.source_file.value_or(0);
  if (const uint16_t index = reader_.u16(source_file)) method.source_file = pool.text(index);
  method.access_flags = metadata_.access_flags(address);
  decode_part(method, [&] { read_method_code(metadata_, pool, constant, method); });
  return each;
}

void ProfileReader::add_loaded(const ListedClass& listed, size_t rank, const std::string& class_name, Address address) {
  const ConstantPool& pool = pool_of(address);
  if (pool.holder() != listed.klass) {
    // Redefinition parks a class's old methods in a copy of it.
    if (reader_.word(pool.holder() + at_.klass.name) == reader_.word(listed.klass + at_.klass.name)) return;
    throw Fault("method of this class", address);
  }
  Found each = read_method(address, class_name);
  each.rank = rank;
  each.mdo = reader_.word(address + at_.method.mdo);
  each.counters = reader_.word(address + at_.method.counters);
  each.code = reader_.word(address + at_.method.code);

  Method& method = each.method;
  method.loader = *listed.loader_name;
  method.is_jdk = is_jdk_class(method.loader, class_name);
  const uint32_t status = reader_.u32(address + at_.method.status);
  method.barred_from_optimizer = (status & at_.method.not_optimizable) != 0;
  method.barred_from_baseline = (status & at_.method.not_baseline_compilable) != 0;
  method.barred_from_osr = (status & (at_.method.not_optimizable | at_.method.not_osr_optimizable)) != 0;
  for (const Reference& reference : method.references)
    if (opcode_table[method.bytecode[reference.bci]].record == Kind::type_check)
      checked_classes.insert(pool.resolved_class(decode(method.bytecode, reference.bci).u2()));
  method.osr_level = osr_level(listed.klass, address);
  found.push_back(std::move(each));
}

void ProfileReader::add_archived(const ArchivedMethod& archived) {
  attempt("methods", [&] {
    Found each = read_method(archived.method, metadata_.class_name(pool_of(archived.method).holder()));
    each.mdo = archived.mdo;
    each.counters = archived.counters;
    each.method.is_jdk = is_jdk_package(each.method.class_name);
    if (archived.highest_level <= tiering::optimized) each.method.level = archived.highest_level;
    found.push_back(std::move(each));
  });
}

std::optional<uint32_t> ProfileReader::osr_level(Address klass, Address method) {
  std::optional<uint32_t> highest;
  attempt("compilation levels", [&] {
    Address code = reader_.word(klass + at_.klass.osr_code);
    for (int i = 0; code != 0 && i < max_osr_list; ++i, code = reader_.word(code + at_.code.next_osr))
      highest = std::max(highest, metadata_.level_of(code, method));
  });
  return highest;
}

void ProfileReader::read_profiles() {
  // Counters lie among the MDOs, and are read as the walk passes them.
  struct Part {
    Address address;
    Found* of;
  };
  std::vector<Part> parts;
  parts.reserve(2 * found.size());
  for (Found& each : found) parts.insert(parts.end(), {{each.mdo, &each}, {each.counters, &each}});
  std::ranges::sort(parts, {}, &Part::address);
  for (const auto& [address, each] : parts) address == each->mdo ? read_mdo(*each) : read_counters(*each);
  for (Found& each : found)
    if (!each.method.mdo.empty() && each.counted) add_counts(each.method, *each.counted);
}

void ProfileReader::read_mdo(Found& each) {
  Method& method = each.method;
  const bool is_sound = attempt("methods", [&] {
    if (reader_.word(each.mdo + at_.mdo.method) != each.address) throw Fault("profile of this method", each.mdo);
    decode_part(method, [&] {
      const uint32_t size = reader_.u32(each.mdo + vm_.layout.header.size);
      if (size > max_mdo_size) throw BadInput(fmt::format("its size is {}", size));
      if ((bytes_read_ += size) > max_snapshot_size)
        throw Unsupported(fmt::format("the profiles exceed the limit of {} MiB", max_snapshot_size >> 20));
      method.mdo.resize(size);
      reader_.copy(each.mdo, method.mdo);
      check_against_bytecode(vm_.data(method), method, each.parameter_slots);
    });
  });
  if (!is_sound) {
    method.mdo = {};
    return;
  }
  const MethodData mdo = vm_.data(method);
  if (!mdo.counters_overflowed() &&
      (mdo.invocations_start() > mdo.invocations() || mdo.backedges_start() > mdo.backedges()))
    ++implausible_counters;
  has_ir_size |= mdo.compiled_ir_size() > 0u;
  if (never_mature_) method.mature = false;
  name_pointers(mdo);
}

void ProfileReader::read_counters(Found& each) {
  const auto field = [&](std::optional<uint32_t> offset) {
    return each.counters == 0 || !offset ? 0 : reader_.u32(each.counters + *offset);
  };
  attempt("invocation counts", [&] {
    each.counted = {field(at_.counters.invocations), field(at_.counters.backedges),
                    field(at_.counters.interpreted_calls),
                    counts_by_mileage_ ? reader_.u32(each.mdo + at_.mdo.creation_mileage) : 0};
  });
}

void ProfileReader::add_counts(Method& method, const Counted& counted) const {
  const MethodData mdo = vm_.data(method);
  // Only the MDO's own counters can say that they are lower bounds.
  const auto sum = [shift = vm_.layout.counter_shift](std::optional<uint64_t> in_mdo, uint32_t counter) {
    const bool has_carried = (counter >> (shift - 1)) % 2 != 0;
    return has_carried ? std::nullopt : std::optional{in_mdo.value_or(0) + (counter >> shift)};
  };
  method.invocations = sum(mdo.invocations(), counted.invocations);
  method.backedges = sum(mdo.backedges(), counted.backedges);
  if (!counts_by_mileage_ || !method.invocations || !method.backedges) return;
  method.invocations = std::max<uint64_t>(*method.invocations, counted.interpreted_calls);
  const auto mileage = static_cast<int64_t>(std::max(*method.invocations, *method.backedges));
  const int64_t percentage = saturate<int32_t>(vm_.flag("ProfileMaturityPercentage").value_or(0));
  const int64_t threshold = saturate<int32_t>(vm_.flag("CompileThreshold").value_or(0));
  method.mature =
      mileage < counted.creation_mileage || mileage >= counted.creation_mileage + percentage * threshold / 100;
}

// Only the start of each compiled method is copied. Code may be freed at any moment, and its level is then unknown.
void ProfileReader::read_levels() {
  constexpr size_t at_once = 512;
  const size_t size = std::max(at_.code.method, at_.code.level) + sizeof(uint64_t);
  std::vector<Found*> compiled;
  std::vector<Address> codes;
  for (Found& each : found) {
    if (each.code == 0) {
      each.method.level = 0;
    } else {
      compiled.push_back(&each);
      codes.push_back(each.code);
    }
  }
  std::vector<uint8_t> headers(at_once * size);
  for (size_t i = 0; i < codes.size(); ++i) {
    if (i % at_once == 0)
      reader_.memory().read_each(std::span{codes}.subspan(i, std::min(at_once, codes.size() - i)), size, headers);
    const uint8_t* header = &headers[i % at_once * size];
    const uint8_t* level_at = header + at_.code.level;
    const uint32_t level = at_.code.level_size == 1 ? *level_at : load_ordered<uint32_t>(level_at, reader_.order());
    if (load_word(header + at_.code.method, reader_.word_size(), reader_.order()) == compiled[i]->address &&
        level <= tiering::optimized)
      compiled[i]->method.level = level;
  }
}

// A pointer to what has just been unloaded stays without a name.
void ProfileReader::name_pointers(const MethodData& mdo) {
  const auto name_class = [&](uint64_t klass) {
    if (klass != 0 && !classes.contains(klass))
      attempt("class names", [&] { classes.emplace(klass, metadata_.class_name(klass)); });
  };
  for (const MethodData::Records& records : {mdo.records(), mdo.extra_records()}) {
    for (const Record& record : records) {
      for (uint32_t i = 0; i < record.row_count(); ++i) name_class(record.row(i).klass);
      // Once several classes were seen, the bits may be two pointers mixed.
      for (uint32_t i = 0; i < record.type_entry_count(); ++i)
        if (const TypeEntry entry = record.type_entry(i); !entry.many_seen) name_class(entry.klass);
      for (uint32_t i = 0; i < record.operands().size(); ++i)
        if (const TypeEntry entry = record.operand_type(i); !entry.many_seen) name_class(entry.klass);
      if (const uint64_t root = record.kind() == Kind::speculative_trap ? record.trap_method() : 0)
        attempt("method names", [&] { trap_methods.emplace(root, metadata_.method_signature(root)); });
    }
  }
}

}  // namespace mda::hotspot
