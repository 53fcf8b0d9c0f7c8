// Learns a VM's identity and flags from its tables, once it has started.
#include <mda/profile/hotspot/attached_vm.h>
#include <mda/profile/hotspot/jdk_releases.h>
#include <mda/profile/hotspot/private_symbols.h>
#include <mda/profile/support/log.h>

namespace mda::hotspot {
namespace {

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

// By the time that a second Java thread starts, the flags are final and the first classes are on their lists.
Address boot_loader_once_started(const Metadata& metadata, const VmTables& tables) {
  auto& [reader, at] = metadata;
  reader.forget();
  if (reader.u32(tables.address("Threads::_number_of_threads")) < 2) throw NotStarted{};
  reader.forget();
  const Address object_class = reader.word(at.klass.object_class);
  const Address boot_loader = object_class == 0 ? 0 : reader.word(object_class + at.klass.loader);
  if (boot_loader == 0) throw NotStarted{};
  if (metadata.class_name(object_class) != "java.lang.Object") throw UnknownLayout("java.lang.Object has another name");
  return boot_loader;
}

}  // namespace

AttachedVm::AttachedVm(const Memory& vm_memory, const Library& libjvm)
    : memory(vm_memory),
      libjvm_start(libjvm.front().start),
      reader(reader_for_library(memory, libjvm_start)),
      tables(reader, libjvm),
      info(read_vm_info(reader, tables)),
      release(feature_release(info.version.value_or(""))),
      offsets(tables, release),
      boot_loader(boot_loader_once_started(metadata, tables)),
      flags(tables.read_flags(reader)) {
  MDA_LOG(read, "{} at {:#x}: version {}, {}-bit", libjvm.front().path, libjvm_start, info.version.value_or("?"),
          8 * reader.word_size());
}

std::optional<int64_t> AttachedVm::flag(std::string_view name) const {
  const auto found = flags.find(name);
  return found == flags.end() ? std::nullopt : std::optional{found->second};
}

void AttachedVm::load_private_symbols() {
  if (!private_symbols_) private_symbols_ = private_variables(memory, libjvm_start);
}

std::optional<Address> AttachedVm::private_symbol(const std::string& name) {
  load_private_symbols();
  const auto found = private_symbols_->find(name);
  if (found != private_symbols_->end()) return found->second;
  MDA_LOG(fallback, "no symbol table names {}", name);
  return std::nullopt;
}

}  // namespace mda::hotspot
