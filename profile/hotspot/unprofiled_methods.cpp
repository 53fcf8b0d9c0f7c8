// Names each method of each class, and reads the MethodCounters of those that match.
#include <mda/profile/hotspot/method_code.h>
#include <mda/profile/hotspot/unprofiled_methods.h>
#include <mda/profile/support/glob.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

constexpr size_t max_unprofiled = 1000;

UnprofiledMethod read_unprofiled(AttachedVm& vm, const Layout& layout, Address address, MethodRef names) {
  auto& [reader, at] = vm.metadata;
  UnprofiledMethod method{std::move(names)};
  method.access_flags = vm.metadata.access_flags(address);
  if (const Address counters = reader.word(address + at.method.counters)) {
    method.invocations = reader.u32(counters + at.counters.invocations) >> layout.counter_shift;
    method.backedges = reader.u32(counters + at.counters.backedges) >> layout.counter_shift;
  }
  const Address code = reader.word(address + at.method.code);
  method.level = code == 0 ? 0 : vm.metadata.level_of(code, address);
  method.is_trivial = is_getter_or_empty(vm.metadata, address);
  return method;
}

}  // namespace

void find_unprofiled_methods(AttachedVm& vm, const Walked& walked, std::span<const std::string> globs,
                             Snapshot& snapshot) {
  for (const std::string& glob : globs)
    if (std::ranges::none_of(snapshot.methods,
                             [&](auto& m) { return method_matches(glob, m.class_name, m.name, m.descriptor); }))
      snapshot.searched.push_back(glob);
  if (snapshot.searched.empty()) return;

  for (const Address klass : walked.classes) {
    try {
      for (const Address method : vm.metadata.methods_of(klass)) {
        MethodRef names = vm.metadata.method_names(method);
        if (snapshot.unprofiled.size() < max_unprofiled && vm.reader.word(method + vm.offsets.method.mdo) == 0 &&
            method_matches(snapshot.searched, names.class_name, names.name, names.descriptor))
          snapshot.unprofiled.push_back(read_unprofiled(vm, snapshot.layout, method, std::move(names)));
      }
    } catch (const BadInput&) {
      ++snapshot.skipped["classes"];
    }
  }
}

}  // namespace mda::hotspot
