// What every part of the reader knows of a VM: its memory, tables, offsets and flags. One serves any number of reads.
#pragma once

#include <mda/profile/hotspot/metadata.h>
#include <mda/profile/snapshot/snapshot.h>

namespace mda::hotspot {

struct NotStarted : Error {
  NotStarted() : Error("the JVM is still starting") {}
};

// Throws NotStarted, Fault if the VM's own tables cannot be read, or UnknownLayout.
struct AttachedVm {
  AttachedVm(const Memory& memory, const Library& libjvm);
  AttachedVm(const AttachedVm&) = delete;
  AttachedVm& operator=(const AttachedVm&) = delete;

  std::optional<int64_t> flag(std::string_view name) const;
  // A variable that the tables leave out, by its mangled name. Empty if libjvm.so is stripped, or gone.
  std::optional<Address> private_symbol(const std::string& name);

  // What the first call of that would do. It uses no `reader`, so another thread may.
  void load_private_symbols();

  const Memory& memory;
  const Address libjvm_start;
  Reader reader;
  const VmTables tables;
  const VmInfo info;
  const int release;  // 8, 11, 17
  const VmOffsets offsets;
  const Metadata metadata{reader, offsets};
  const Address boot_loader;
  const Flags flags;

 private:
  std::optional<Symbols> private_symbols_;
};

}  // namespace mda::hotspot
