// Chooses a snapshot's methods by glob.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

#include <compare>
#include <span>
#include <string>
#include <vector>

namespace mda {

// The user's before the JDK's, then the hottest first, then by name.
std::strong_ordering listing_order(const Method& a, const Method& b);

// The methods that match, in that order.
// Throws Error, with near names, if a glob matches nothing.
std::vector<const Method*> select_methods(const Snapshot& snapshot, std::span<const std::string> globs);
// The loaded methods with no profile that match, as far as the source was searched for them.
std::vector<const UnprofiledMethod*> select_unprofiled(const Snapshot& snapshot, std::span<const std::string> globs);
// The compilations of the methods that match, then those that inlined one. Each group starts with the user's largest
// optimized code. Throws likewise.
std::vector<const CompiledMethod*> select_compilations(const Snapshot& snapshot, std::span<const std::string> globs);
// Drops the other methods and their code, and throws likewise.
void keep_methods(Snapshot& snapshot, std::span<const std::string> globs);

// In the order of the snapshot. A glob may match none.
std::vector<const Method*> methods_matching(const Snapshot& snapshot, std::span<const std::string> globs);
// The same, but it throws as select_methods() does.
std::vector<const Method*> require_methods(const Snapshot& snapshot, std::span<const std::string> globs);

}  // namespace mda
