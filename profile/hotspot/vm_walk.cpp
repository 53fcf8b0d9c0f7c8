// Collects each loader's profiled methods, with the checks that keep a moving or unknown VM from being misread.
#include <fmt/core.h>
#include <mda/layout/bytecode.h>
#include <mda/profile/hotspot/method_code.h>
#include <mda/profile/hotspot/vm_walk.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/log.h>

#include <algorithm>
#include <set>
#include <unordered_set>

namespace mda::hotspot {
namespace {

constexpr uint32_t interface_flag = 0x200, primary_super_count = 8;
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

class VmWalk {
 public:
  VmWalk(const Metadata& metadata, Snapshot& snapshot)
      : metadata_(metadata),
        reader_(metadata.reader),
        at_(metadata.at),
        out_(snapshot),
        jvmci_is_off_(snapshot.flag("EnableJVMCI") == 0),
        counts_by_mileage_(at_.counters.interpreted_calls && snapshot.flag("TieredCompilation") == 0),
        never_mature_(at_.mdo.immature_under_xcomp && snapshot.flag("UseInterpreter") == 0) {}

  // A method's MDO, counters and compiled code are each allocated far from it. Visiting each kind in the order of its
  // addresses lets one read serve many methods.
  void read_loader(Loaders& loaders, Address loader, Progress* progress) {
    std::vector<Address> classes;
    attempt("class loaders", [&] { classes = loaders.classes_of(loader); });
    if (classes.empty()) return;
    loader_name_ = walked_.loader_names[loader] = loaders.name_of(loader);
    MDA_LOG(read, "{} classes of loader {}", classes.size(), loader_name_.value_or("?"));
    std::sort(classes.begin(), classes.end());
    found_.clear();
    for (const Address klass : classes) {
      if (seen_classes_.insert(klass).second && attempt("classes", [&] { read_class(klass); }))
        walked_.classes.push_back(klass);
      if (progress != nullptr) progress->update("Reading profiles", out_.methods.size());
    }
    in_order_of(&Found::mdo, &VmWalk::read_mdo);
    std::erase_if(found_, [&](const Found& found) { return out_.methods[found.index].mdo.empty(); });
    in_order_of(&Found::counters, &VmWalk::read_counters);
    in_order_of(&Found::code, &VmWalk::read_level);
  }

  Walked finish() {
    for (std::vector<Address>* places : {&walked_.methods, &walked_.mdos}) {
      size_t kept = 0;
      for (size_t i = 0; i < out_.methods.size(); ++i)
        if (!out_.methods[i].mdo.empty()) (*places)[kept++] = (*places)[i];
      places->resize(kept);
    }
    std::erase_if(out_.methods, [](const Method& method) { return method.mdo.empty(); });
    read_checked_types();
    walked_.error = layout_error();
    return std::move(walked_);
  }

 private:
  // A race spoils a method now and then, while a wrong offset spoils a large share of them.
  std::optional<std::string> layout_error() {
    if (!seen_classes_.contains(reader_.word(at_.klass.object_class))) return "java.lang.Object is on no loader's list";
    const auto many = [&](size_t count) { return count * 20 > out_.methods.size() + undecodable_; };
    if (many(undecodable_)) return fmt::format("{} profiles do not decode, such as {}", undecodable_, first_error_);
    if (many(implausible_counters_)) return "its invocation counters are not where they were expected";
    return std::nullopt;
  }

  struct Found {
    size_t index;  // in the snapshot
    Address method, mdo, counters, code;
    uint32_t parameter_slots;
  };

  void in_order_of(Address Found::*place, void (VmWalk::*read)(const Found&, Method&)) {
    std::sort(found_.begin(), found_.end(), [&](const Found& a, const Found& b) { return a.*place < b.*place; });
    for (const Found& found : found_) (this->*read)(found, out_.methods[found.index]);
  }

  // What fails on cached memory may only have been stale, so it gets a second try before it is skipped.
  bool attempt(const char* things, const auto& read) {
    for (int tries = 0; tries < 2; ++tries) {
      suspect_.clear();
      try {
        read();
        return true;
      } catch (const BadInput& error) {
        if (tries != 0) MDA_LOG(skip, "one of the {}: {}", things, suspect_.empty() ? error.what() : suspect_);
        reader_.forget();
        pool_.reset();
      }
    }
    ++out_.skipped[things];
    if (!suspect_.empty() && undecodable_++ == 0) first_error_ = suspect_;
    return false;
  }

  // For bytes that sound pointers led to. If they make no sense, that counts against the Layout.
  void decode_part(const Method& method, const auto& decode) {
    try {
      decode();
    } catch (const BadInput& error) {
      suspect_ = fmt::format("{}: {}", method.qualified_name(), error.what());
      throw;
    }
  }

  void read_class(Address klass) {
    profiled_ = metadata_.methods_of(klass);
    std::erase_if(profiled_, [&](Address method) { return reader_.word(method + at_.method.mdo) == 0; });
    if (profiled_.empty()) return;
    const std::string class_name = metadata_.class_name(klass);
    for (const Address method : profiled_) attempt("methods", [&] { read_method(klass, class_name, method); });
    pool_.reset();
  }

  void read_method(Address klass, const std::string& class_name, Address address) {
    const Address constant = reader_.word(address + at_.method.const_method);
    const Address pool_address = reader_.word(constant + at_.const_method.pool);
    if (!pool_ || pool_->address() != pool_address) pool_.emplace(metadata_, pool_address);
    const ConstantPool& pool = *pool_;
    if (pool.holder() != klass) {
      // Redefinition parks a class's old methods in a copy of it.
      if (reader_.word(pool.holder() + at_.klass.name) == reader_.word(klass + at_.klass.name)) return;
      throw Fault("method of this class", address);
    }

    Method method;
    method.class_name = class_name;
    method.name = pool.text(reader_.u16(constant + at_.const_method.name));
    method.descriptor = pool.text(reader_.u16(constant + at_.const_method.descriptor));
    method.loader = loader_name_;
    method.is_jdk = is_jdk_class(loader_name_, class_name);
    const Address source_file =
        at_.klass.source_file ? klass + *at_.klass.source_file : pool_address + at_.pool.source_file.value_or(0);
    if (const uint16_t index = reader_.u16(source_file)) method.source_file = pool.text(index);
    method.access_flags = metadata_.access_flags(address);
    const uint32_t status = reader_.u32(address + at_.method.status);
    method.barred_from_optimizer = (status & at_.method.not_optimizable) != 0;
    method.barred_from_osr = (status & (at_.method.not_optimizable | at_.method.not_osr_optimizable)) != 0;
    decode_part(method, [&] { read_method_code(metadata_, pool, constant, method); });
    note_checked_types(pool, method);
    method.osr_level = osr_level(klass, address);

    found_.push_back({out_.methods.size(), address, reader_.word(address + at_.method.mdo),
                      reader_.word(address + at_.method.counters), reader_.word(address + at_.method.code),
                      reader_.u16(constant + at_.const_method.parameter_slots)});
    walked_.methods.push_back(address);
    walked_.mdos.push_back(found_.back().mdo);
    out_.methods.push_back(std::move(method));
  }

  void note_checked_types(const ConstantPool& pool, const Method& method) {
    for (const Reference& reference : method.references)
      if (opcode_table[method.bytecode[reference.bci]].record == Kind::type_check)
        checked_classes_.insert(pool.resolved_class(decode(method.bytecode, reference.bci).u2()));
  }

  // A shallow class is found at a fixed place in each subclass's list of primary supers.
  void read_checked_types() {
    checked_classes_.erase(0);
    for (const Address klass : checked_classes_) {
      attempt("class names", [&] {
        const uint64_t flags = reader_.sized(klass + at_.klass.access_flags, at_.method.access_flags_size);
        const uint32_t place = reader_.u32(klass + at_.klass.super_check_offset) - at_.klass.primary_supers;
        out_.checked_types.push_back({metadata_.class_name(klass), (flags & interface_flag) != 0,
                                      place >= primary_super_count * reader_.word_size()});
      });
    }
    std::ranges::stable_sort(out_.checked_types, {}, &CheckedType::name);
  }

  // Leaves the method's MDO empty if it has to be skipped.
  void read_mdo(const Found& found, Method& method) {
    const bool sound = attempt("methods", [&] {
      if (reader_.word(found.mdo + at_.mdo.method) != found.method) throw Fault("profile of this method", found.mdo);
      decode_part(method, [&] {
        const uint32_t size = reader_.u32(found.mdo + out_.layout.header.size);
        if (size > max_mdo_size) throw BadInput(fmt::format("its size is {}", size));
        if ((bytes_read_ += size) > max_snapshot_size)
          throw Unsupported(fmt::format("the profiles exceed the limit of {} MiB", max_snapshot_size >> 20));
        method.mdo.resize(size);
        reader_.copy(found.mdo, method.mdo);
        check_against_bytecode(out_.data(method), method, found.parameter_slots);
      });
    });
    if (!sound) {
      method.mdo = {};
      return;
    }
    const MethodData mdo = out_.data(method);
    if (!mdo.counters_overflowed() &&
        (mdo.invocations_start() > mdo.invocations() || mdo.backedges_start() > mdo.backedges()))
      ++implausible_counters_;
    if (jvmci_is_off_ && mdo.compiled_ir_size() > 0u) out_.layout.header.ir_size.reset();
    if (never_mature_) method.mature = false;
    name_pointers(mdo);
  }

  void read_counters(const Found& found, Method& method) {
    const MethodData mdo = out_.data(method);
    const auto count = [&](uint32_t offset, int shift) -> uint64_t {
      return found.counters == 0 ? 0 : reader_.u32(found.counters + offset) >> shift;
    };
    attempt("invocation counts", [&] {
      method.backedges = mdo.backedges().value_or(0) + count(at_.counters.backedges, out_.layout.counter_shift);
      method.invocations = mdo.invocations().value_or(0) + count(at_.counters.invocations, out_.layout.counter_shift);
      // Only the MDO's own counters can say that they are lower bounds.
      if (count(at_.counters.backedges, out_.layout.counter_shift - 1) % 2 != 0) method.backedges.reset();
      if (count(at_.counters.invocations, out_.layout.counter_shift - 1) % 2 != 0) method.invocations.reset();
      if (!counts_by_mileage_ || !method.invocations || !method.backedges) return;
      method.invocations = std::max(*method.invocations, count(at_.counters.interpreted_calls.value_or(0), 0));
      const auto mileage = static_cast<int64_t>(std::max(*method.invocations, *method.backedges));
      const int64_t at_creation = reader_.u32(found.mdo + at_.mdo.creation_mileage);
      const int64_t percentage = saturate<int32_t>(out_.flag("ProfileMaturityPercentage").value_or(0));
      const int64_t threshold = saturate<int32_t>(out_.flag("CompileThreshold").value_or(0));
      method.mature = mileage < at_creation || mileage >= at_creation + percentage * threshold / 100;
    });
  }

  void read_level(const Found& found, Method& method) {
    attempt("compilation levels",
            [&] { method.level = found.code == 0 ? 0 : metadata_.level_of(found.code, found.method); });
  }

  std::optional<uint32_t> osr_level(Address klass, Address method) {
    std::optional<uint32_t> highest;
    attempt("compilation levels", [&] {
      Address code = reader_.word(klass + at_.klass.osr_code);
      for (int i = 0; code != 0 && i < max_osr_list; ++i, code = reader_.word(code + at_.code.next_osr))
        highest = std::max(highest, metadata_.level_of(code, method));
    });
    return highest;
  }

  // A pointer to what has just been unloaded stays without a name.
  void name_pointers(const MethodData& mdo) {
    const auto name_class = [&](uint64_t klass) {
      if (klass != 0 && !out_.classes.contains(klass))
        attempt("class names", [&] { out_.classes.emplace(klass, metadata_.class_name(klass)); });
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
          attempt("method names", [&] { out_.trap_methods.emplace(root, metadata_.method_signature(root)); });
      }
    }
  }

  const Metadata& metadata_;
  Reader& reader_;
  const VmOffsets& at_;
  Snapshot& out_;
  const bool jvmci_is_off_;
  // Without tiers, JDK 8 and 11 count calls elsewhere, and judge maturity by the distance run since the MDO was made.
  const bool counts_by_mileage_;
  const bool never_mature_;

  std::optional<std::string> loader_name_;
  std::vector<Address> profiled_;     // of the present class
  std::optional<ConstantPool> pool_;  // of the present class
  std::vector<Found> found_;          // of the present loader
  std::unordered_set<Address> seen_classes_;
  std::set<Address> checked_classes_;
  Walked walked_;
  uint64_t bytes_read_ = 0;
  size_t undecodable_ = 0, implausible_counters_ = 0;
  std::string suspect_, first_error_;
};

}  // namespace

Walked walk_vm(const Metadata& metadata, Loaders loaders, Snapshot& snapshot, Progress* progress) {
  VmWalk walk{metadata, snapshot};
  for (const Address loader : loaders.list()) walk.read_loader(loaders, loader, progress);
  return walk.finish();
}

}  // namespace mda::hotspot
