// The walk from class loaders to MDOs, under one guess at the Layout.
#pragma once

#include <mda/profile/hotspot/loaders.h>
#include <mda/profile/hotspot/profile_reader.h>
#include <mda/profile/support/progress.h>

#include <optional>
#include <string>

namespace mda::hotspot {

// Where a walk found things, for the readers that come after it.
struct Walked {
  std::vector<Address> methods, mdos;  // for each of the snapshot's methods
  std::vector<Address> classes;
  std::unordered_map<Address, std::optional<std::string>> loader_names;
  std::optional<std::string> error;  // what shows the Layout to be wrong, if anything does
};

// Adds every profiled method to a snapshot that has its Layout and flags.
Walked walk_vm(const Metadata& metadata, Loaders loaders, Snapshot& snapshot, Progress* progress);
// The same for an AOT cache, whose methods are listed. Returns what shows the Layout to be wrong, if anything does.
std::optional<std::string> walk_archive(const Metadata& metadata, std::vector<ArchivedMethod> methods,
                                        Snapshot& snapshot);

}  // namespace mda::hotspot
