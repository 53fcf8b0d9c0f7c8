// The -XX:CompileCommand options on a VM's command line that forbid inlining. Those in files are not seen.
#pragma once

#include <mda/profile/hotspot/attached_vm.h>

#include <string>
#include <vector>

namespace mda::hotspot {

class CompileCommands {
 public:
  explicit CompileCommands(AttachedVm& vm);
  bool forbid_inlining(const MethodRef& method) const;

 private:
  void add(std::string_view argument);

  std::vector<MethodRef> patterns_;  // globs
};

}  // namespace mda::hotspot
