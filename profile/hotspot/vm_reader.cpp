// The walk from class loaders to MDOs, and the checks that keep it from misreading a moving or unknown VM.
#include <fmt/core.h>
#include <mda/layout/bytecode.h>
#include <mda/profile/hotspot/loaded_library.h>
#include <mda/profile/hotspot/loaders.h>
#include <mda/profile/hotspot/method_code.h>
#include <mda/profile/hotspot/vm_reader.h>
#include <mda/profile/snapshot_file.h>

#include <algorithm>
#include <charconv>
#include <unordered_set>

namespace mda::hotspot {
namespace {

constexpr uint32_t method_access_mask = 0x1dff;  // the bits that a class file may set
constexpr uint64_t highest_level = 4;

// The flags that say how profiles were gathered and what the compilers make of them.
bool is_profile_flag(std::string_view name) {
  constexpr std::string_view parts[] = {"Tier",
                                        "Profile",
                                        "Trap",
                                        "Recompilation",
                                        "CompileThreshold",
                                        "JVMCI",
                                        "Inlin",
                                        "UseInterpreter",
                                        "UseCompiler",
                                        "HugeMethod",
                                        "OmitStackTraceInFastThrow",
                                        "MaxTrivialSize",
                                        "UseOnStackReplacement"};
  return std::any_of(std::begin(parts), std::end(parts), [&](auto part) { return name.find(part) != name.npos; });
}

VmInfo read_vm_info(Reader& reader, const VmTables& tables) {
  const auto text = [&](std::string_view field) { return reader.c_string(reader.word(tables.address(field))); };
  const std::string description = text("Abstract_VM_Version::_s_internal_vm_info_string");
  const std::string release = text("Abstract_VM_Version::_s_vm_release");
  std::string version = release.substr(0, release.find_first_of("+-"));
  // Before JDK 9 the VM had numbers of its own: 25.472 is in JDK 1.8.0_472.
  if (!tables.find_address("Abstract_VM_Version::_vm_security_version") && version.starts_with("25."))
    version.replace(0, 3, "1.8.0_");
  return {description.substr(0, description.find(" (")), version};
}

int feature_release(std::string_view version) {
  if (version.starts_with("1.")) version.remove_prefix(2);
  int release = 0;
  std::from_chars(version.begin(), version.end(), release);
  return release;
}

// The main class or jar. Its arguments are left out: they may hold secrets, and snapshots get passed around.
std::optional<std::string> read_main_argument(Reader& reader, const VmTables& tables) {
  const Address command = reader.word(tables.address("Arguments::_java_command"));
  if (command == 0) return std::nullopt;
  const std::string text = reader.c_string(command);
  return text.substr(0, text.find(' '));
}

// Each record must belong to an instruction that has one, and ArgInfoData must be as long as the parameter list.
void check_against_bytecode(const MethodData& mdo, const Method& method, uint32_t parameter_slots) {
  Instructions instructions{method.bytecode};
  for (const Record& record : mdo.records()) {
    while (instructions != Instructions::End{} && (*instructions).bci < record.bci()) ++instructions;
    if (instructions == Instructions::End{} || (*instructions).bci != record.bci() ||
        opcode_info((*instructions).opcode).record == Kind::none)
      throw BadInput(fmt::format("the record for bci {} belongs to no instruction", record.bci()));
  }
  for (const Record& record : mdo.extra_records())
    if (record.kind() == Kind::arg_info && record.argument_count() == parameter_slots) return;
  throw BadInput("no ArgInfoData follows the records");
}

// One walk, under one guess at the Layout.
class VmWalk {
 public:
  VmWalk(const Metadata& metadata, Loaders loaders, Snapshot& snapshot)
      : metadata_(metadata), reader_(metadata.reader), at_(metadata.at), loaders_(std::move(loaders)), out_(snapshot) {}

  void run(Progress* progress) {
    for (const Address loader : loaders_.list()) {
      std::vector<Address> classes;
      attempt("class loaders", [&] { classes = loaders_.classes_of(loader); });
      if (classes.empty()) continue;
      const std::optional<std::string> loader_name = loaders_.name_of(loader);
      for (const Address klass : classes) {
        if (!seen_classes_.insert(klass).second) continue;
        attempt("classes", [&] { read_class(klass, loader_name); });
        if (progress != nullptr) progress->update("Reading profiles", out_.methods.size());
      }
    }
  }

  bool saw(Address klass) const { return seen_classes_.contains(klass); }

  // A race spoils a method now and then, while a wrong offset spoils a large share of them.
  std::optional<std::string> layout_error() const {
    const auto many = [&](size_t count) { return count * 20 > out_.methods.size() + undecodable_; };
    if (many(undecodable_)) return fmt::format("{} profiles do not decode, such as {}", undecodable_, first_error_);
    if (many(implausible_counters_)) return "its invocation counters are not where they were expected";
    return std::nullopt;
  }

 private:
  struct Holder {
    Address klass;
    const std::optional<std::string>& loader;
  };

  // What fails on cached memory may only have been stale, so it gets a second try before it is skipped.
  void attempt(const char* things, const std::function<void()>& read) {
    for (const bool last : {false, true}) {
      try {
        return read();
      } catch (const BadInput&) {
        if (last) ++out_.skipped[things];
        reader_.forget();
      }
    }
  }

  void read_class(Address klass, const std::optional<std::string>& loader) {
    const Address methods = reader_.word(klass + at_.klass.methods);
    if (methods == 0) return;  // still being defined
    std::vector<Address> profiled;
    for (uint64_t i = 0, count = metadata_.array_length(methods); i < count; ++i) {
      const Address method = reader_.word(methods + at_.pointer_array_data + i * reader_.word_size());
      if (method != 0 && reader_.word(method + at_.method.mdo) != 0) profiled.push_back(method);
    }
    for (const Address method : profiled) {
      std::string error;
      attempt("methods", [&] { read_method({klass, loader}, method, error); });
      if (!error.empty() && undecodable_++ == 0) first_error_ = error;
    }
  }

  // Sets `error` if the pointers were sound but the bytes made no sense.
  void read_method(const Holder& holder, Address address, std::string& error) {
    error.clear();
    const Address constant = reader_.word(address + at_.method.const_method);
    const ConstantPool pool{metadata_, reader_.word(constant + at_.const_method.pool)};
    if (pool.holder() != holder.klass) {
      // Redefinition parks a class's old methods in a copy of it.
      if (reader_.word(pool.holder() + at_.klass.name) == reader_.word(holder.klass + at_.klass.name)) return;
      throw Fault("method of this class", address);
    }
    const Address mdo = reader_.word(address + at_.method.mdo);
    if (reader_.word(mdo + at_.mdo.method) != address) throw Fault("profile of this method", mdo);

    Method method;
    method.class_name = metadata_.class_name(holder.klass);
    method.name = pool.text(reader_.u16(constant + at_.const_method.name));
    method.descriptor = pool.text(reader_.u16(constant + at_.const_method.descriptor));
    method.loader = holder.loader;
    method.is_jdk = holder.loader == "bootstrap" || holder.loader == "platform" ||
                    method.class_name.starts_with("jdk.internal.reflect.") ||
                    method.class_name.starts_with("sun.reflect.");
    const Address source_file = at_.klass.source_file
                                    ? holder.klass + *at_.klass.source_file
                                    : reader_.word(constant + at_.const_method.pool) + at_.pool.source_file.value_or(0);
    if (const uint16_t index = reader_.u16(source_file)) method.source_file = pool.text(index);
    try {
      read_method_code(metadata_, pool, constant, method);
      copy_mdo(mdo, method);
      out_.data(method).check();
      check_against_bytecode(out_.data(method), method, reader_.u16(constant + at_.const_method.parameter_slots));
    } catch (const BadInput& failure) {
      error = fmt::format("{}: {}", method.qualified_name(), failure.what());
      throw;
    }
    read_counters(address, method);
    read_compiled_state(holder.klass, address, method);
    name_pointers(out_.data(method));
    out_.methods.push_back(std::move(method));
  }

  void copy_mdo(Address mdo, Method& method) {
    const uint32_t size = reader_.u32(mdo + out_.layout.header.size);
    if (size > max_mdo_size) throw BadInput(fmt::format("its size is {}", size));
    if ((bytes_read_ += size) > max_snapshot_size)
      throw Unsupported(fmt::format("the profiles exceed the limit of {} bytes", max_snapshot_size));
    method.mdo.resize(size);
    reader_.copy(mdo, method.mdo);
  }

  void read_counters(Address address, Method& method) {
    const MethodData mdo = out_.data(method);
    const uint64_t invocations = mdo.invocations().value_or(0), backedges = mdo.backedges().value_or(0);
    if (!mdo.counters_overflowed() && (mdo.invocations_start() > invocations || mdo.backedges_start() > backedges))
      ++implausible_counters_;
    if (mdo.compiled_ir_size() > 0u && out_.flag("EnableJVMCI") == 0) out_.layout.header.ir_size.reset();

    const Address counters = reader_.word(address + at_.method.counters);
    const auto count = [&](uint32_t offset, int shift) -> uint64_t {
      return counters == 0 ? 0 : reader_.u32(counters + offset) >> shift;
    };
    method.invocations = invocations + count(at_.counters.invocations, out_.layout.counter_shift);
    method.backedges = backedges + count(at_.counters.backedges, out_.layout.counter_shift);

    // Without tiers, JDK 8 and 11 count calls elsewhere, and judge maturity by the distance run since the MDO was made.
    if (at_.counters.interpreted_calls && out_.flag("TieredCompilation") == 0) {
      method.invocations = std::max(*method.invocations, count(*at_.counters.interpreted_calls, 0));
      const auto mileage = static_cast<int64_t>(std::max(*method.invocations, *method.backedges));
      const int64_t at_creation = reader_.u32(reader_.word(address + at_.method.mdo) + at_.mdo.creation_mileage);
      const int64_t percentage = saturate<int32_t>(out_.flag("ProfileMaturityPercentage").value_or(0));
      const int64_t threshold = saturate<int32_t>(out_.flag("CompileThreshold").value_or(0));
      method.mature = mileage < at_creation || mileage >= at_creation + percentage * threshold / 100;
    }
    if (at_.mdo.immature_under_xcomp && out_.flag("UseInterpreter") == 0) method.mature = false;
  }

  void read_compiled_state(Address klass, Address address, Method& method) {
    const auto access_flags = reader_.sized(address + at_.method.access_flags, at_.method.access_flags_size);
    method.access_flags = static_cast<uint32_t>(access_flags) & method_access_mask;
    method.barred_from_optimizer = (reader_.u32(address + at_.method.status) & at_.method.not_optimizable) != 0;

    // Code may be freed at any moment. The level is then unknown, and the profile is still good.
    const auto level_of = [&](Address code) -> std::optional<uint32_t> {
      if (reader_.word(code + at_.code.method) != address) return std::nullopt;
      const uint64_t level = reader_.sized(code + at_.code.level, at_.code.level_size);
      return level <= highest_level ? std::optional{static_cast<uint32_t>(level)} : std::nullopt;
    };
    try {
      const Address code = reader_.word(address + at_.method.code);
      method.level = code == 0 ? 0 : level_of(code);
      uint32_t osr_level = 0;
      Address osr = reader_.word(klass + at_.klass.osr_code);
      for (int left = 4096; osr != 0 && left != 0; --left, osr = reader_.word(osr + at_.code.next_osr))
        osr_level = std::max(osr_level, level_of(osr).value_or(0));
      if (osr_level != 0) method.osr_level = osr_level;
    } catch (const Fault&) {
      reader_.forget();
    }
  }

  // A pointer to what has just been unloaded stays without a name.
  void name_pointers(const MethodData& mdo) {
    const auto name = [&](auto& names, uint64_t pointer, const char* things, auto read) {
      if (pointer == 0 || names.contains(pointer)) return;
      attempt(things, [&] { names.emplace(pointer, (metadata_.*read)(pointer)); });
    };
    for (const MethodData::Records& records : {mdo.records(), mdo.extra_records()}) {
      for (const Record& record : records) {
        for (uint32_t i = 0; i < record.row_count(); ++i)
          name(out_.classes, record.row(i).klass, "class names", &Metadata::class_name);
        for (uint32_t i = 0; i < record.type_entry_count(); ++i)
          if (const TypeEntry entry = record.type_entry(i);
              !entry.many_seen)  // else the bits may be two pointers mixed
            name(out_.classes, entry.klass, "class names", &Metadata::class_name);
        if (record.kind() == Kind::speculative_trap)
          name(out_.trap_methods, record.trap_method(), "method names", &Metadata::method_signature);
      }
    }
  }

  const Metadata& metadata_;
  Reader& reader_;
  const VmOffsets& at_;
  Loaders loaders_;
  Snapshot& out_;
  std::unordered_set<Address> seen_classes_;
  uint64_t bytes_read_ = 0;
  size_t undecodable_ = 0, implausible_counters_ = 0;
  std::string first_error_;
};

// Such a JVM still makes an MDO to note an exception, but its counts stay 0.
void require_profiling(const Snapshot& snapshot) {
  if (snapshot.flag("UseCompiler") == 0)
    throw Unsupported("the JVM runs with -Xint, so it keeps no profiles; start it without that option");
  if (const int64_t level = snapshot.flag("TieredStopAtLevel").value_or(highest_level);
      level < 2 && snapshot.flag("TieredCompilation") != 0)
    throw Unsupported(
        fmt::format("the JVM runs with -XX:TieredStopAtLevel={}, so it keeps no profiles; use 3 or 4", level));
}

}  // namespace

Snapshot read_vm(const Memory& memory, const Library& libjvm, Progress* progress) {
  Reader reader = reader_for_library(memory, libjvm.front().start);
  const VmTables tables{reader, libjvm};
  const VmInfo vm = read_vm_info(reader, tables);
  const int release = feature_release(vm.version.value_or(""));
  const VmOffsets offsets{tables, release};
  const Metadata metadata{reader, offsets};
  const Address object_class = reader.word(offsets.klass.object_class);
  const Address boot_loader = object_class == 0 ? 0 : reader.word(object_class + offsets.klass.loader);
  if (boot_loader == 0) throw NotStarted{};
  if (metadata.class_name(object_class) != "java.lang.Object") throw UnknownLayout("java.lang.Object has another name");

  reader.forget();  // the flags are final only once classes load
  const Flags flags = tables.read_flags(reader);
  Snapshot empty;
  empty.vm = vm;
  empty.process.command = read_main_argument(reader, tables);
  empty.layout = layout_from_tables(tables, flags, reader, release);
  for (const auto& flag : flags)
    if (is_profile_flag(flag.first)) empty.flags.insert(flag);
  require_profiling(empty);

  // No table says whether receiver records have JVMCI's extra cell, so keep the choice under which they decode.
  std::optional<std::string> first_error;
  for (const bool nonprofiled_count : {empty.layout.has_nonprofiled_count, !empty.layout.has_nonprofiled_count}) {
    Snapshot snapshot = empty;
    set_record_meanings(snapshot.layout, nonprofiled_count, snapshot.layout.header.handlers_index.has_value(),
                        snapshot.flag("EnableJVMCI") == 1);
    VmWalk walk{metadata, {metadata, tables, flags, boot_loader}, snapshot};
    walk.run(progress);
    const auto error = walk.saw(object_class) ? walk.layout_error() : "java.lang.Object is on no loader's list";
    if (!error) return snapshot;
    if (!first_error) first_error = error;
  }
  throw UnknownLayout(fmt::format("in version {}, {}", empty.vm.version.value_or("?"), first_error.value_or("")));
}

}  // namespace mda::hotspot
