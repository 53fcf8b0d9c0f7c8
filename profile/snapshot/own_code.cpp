// A package or class also stands for those inside it.
#include <mda/profile/snapshot/own_code.h>
#include <mda/profile/support/glob.h>

#include <algorithm>

namespace mda {

bool OwnCode::matches(std::string_view class_name, std::string_view name, std::string_view descriptor) const {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return class_name.starts_with(glob + ".") || class_name.starts_with(glob + "$") ||
           method_matches(glob, class_name, name, descriptor);
  });
}

}  // namespace mda
