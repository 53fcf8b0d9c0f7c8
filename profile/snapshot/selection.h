// Chooses a snapshot's methods by glob.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

#include <span>
#include <string>
#include <vector>

namespace mda {

// The methods that match, the user's before the JDK's and then hottest first.
// Throws Error, with near names, if a glob matches nothing.
std::vector<const Method*> select_methods(const Snapshot& snapshot, std::span<const std::string> globs);
// Drops the other methods, and throws likewise.
void keep_methods(Snapshot& snapshot, std::span<const std::string> globs);

}  // namespace mda
