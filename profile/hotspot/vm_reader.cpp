// Learns a VM's identity, flags and Layout from its tables, then walks it.
#include <fmt/core.h>
#include <mda/profile/hotspot/vm_reader.h>
#include <mda/profile/hotspot/vm_walk.h>
#include <mda/profile/support/log.h>

#include <algorithm>
#include <charconv>

namespace mda::hotspot {
namespace {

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

// Such a JVM still makes an MDO to note an exception, but its counts stay 0.
void require_profiling(const Snapshot& snapshot) {
  if (snapshot.flag("UseCompiler") == 0)
    throw Unsupported("the JVM runs with -Xint, so it keeps no profiles; start it without that option");
  if (const int64_t level = snapshot.flag("TieredStopAtLevel").value_or(4);
      level < 2 && snapshot.flag("TieredCompilation") != 0)
    throw Unsupported(
        fmt::format("the JVM runs with -XX:TieredStopAtLevel={}, so it keeps no profiles; use 3 or 4", level));
}

}  // namespace

Snapshot read_vm(const Memory& memory, const Library& libjvm, Progress* progress) {
  Reader reader = reader_for_library(memory, libjvm.front().start);
  const VmTables tables{reader, libjvm};
  const VmInfo vm = read_vm_info(reader, tables);
  MDA_LOG(read, "{} at {:#x}: version {}, {}-bit", libjvm.front().path, libjvm.front().start, vm.version.value_or("?"),
          8 * reader.word_size());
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
    const auto error = walk_vm(metadata, {metadata, tables, flags, boot_loader}, snapshot, progress);
    if (!error) return snapshot;
    MDA_LOG(fallback, "the profiles do not fit a layout {} JVMCI's extra cell: {}",
            nonprofiled_count ? "with" : "without", *error);
    if (!first_error) first_error = error;
  }
  throw UnknownLayout(fmt::format("in version {}, {}", empty.vm.version.value_or("?"), first_error.value_or("")));
}

}  // namespace mda::hotspot
