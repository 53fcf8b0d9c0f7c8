// A VM's class loaders and the classes of each. The lists may change while they are read.
#pragma once

#include <mda/profile/hotspot/metadata.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace mda::hotspot {

class Loaders {
 public:
  Loaders(const Metadata& metadata, const VmTables& tables, const Flags& flags, Address boot_loader);

  // The ClassLoaderData records, oldest first: the long-lived are then read before unloading can disturb the walk.
  std::vector<Address> list() const;
  // The loader's classes, without arrays. Throws Fault if it is being unloaded.
  std::vector<Address> classes_of(Address loader) const;
  // Loaders that share a name are numbered from the second on, in the order in which they are asked for.
  std::optional<std::string> name_of(Address loader);

 private:
  struct Identity {
    std::string name, unique;
  };
  std::optional<Identity> identity_from_symbols(Address loader) const;
  std::optional<Identity> identity_from_object(Address loader) const;

  const Metadata& metadata_;
  Reader& reader_;
  const VmOffsets& at_;
  const VmTables& tables_;
  const Flags& flags_;
  Address boot_loader_;
  std::map<std::string, std::map<std::string, size_t>> numbers_;  // by name, then by what is unique to a loader
};

}  // namespace mda::hotspot
