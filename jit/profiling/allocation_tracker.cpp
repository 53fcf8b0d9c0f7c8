// Ties each allocation to its site.
#include <mda/jit/profiling/allocation_tracker.h>
#include <mda/jit/profiling/method_names.h>
#include <mda/jit/runtime/java.h>
#include <mda/jit/runtime/linker.h>
#include <mda/layout/bytecode.h>
#include <mda/layout/class_names.h>

#include <set>

namespace mda::jit {
namespace {

std::vector<AllocationSite> sites_in(const JavaMethod& method) {
  try {
    return allocation_sites(
        reference_to(method), method.code.bytes,
        [&](uint16_t index) { return java_class_name(method.holder->pool().class_name(index)); },
        [&](uint32_t bci) { return code_site(method, bci).line; });
  } catch (const Error&) {
    return {};  // malformed code, which never runs
  }
}

uint64_t bytes_at(const JavaMethod& method, uint32_t bci, const SiteCounters::Allocated& allocated) {
  const Instruction at = decode(method.code.bytes, bci);
  if (at.opcode != Opcode::new_) return allocated.array_bytes;
  return allocated.objects * peek_new(*method.holder, at.u2())->instance_size;
}

}  // namespace

AllocationTracker::AllocationTracker(AllocationListeners* listeners) {
  if (listeners != nullptr) reporter_.emplace(*listeners, "java");
}

AllocationTracker::Site& AllocationTracker::site_at(SiteCounters::Place place, const Klass& klass) {
  const auto [entry, is_new] = sites_.try_emplace({place, &klass});
  if (is_new)
    entry->second.name = {
        place.first != nullptr ? code_site(*place.first, place.second) : CodeSite{{"<vm>", "runtime", "()V"}, 0, {}},
        class_label(klass)};
  return entry->second;
}

Object* AllocationTracker::report(const Site& site, size_t bytes, const Allocate& allocate) {
  if (!reporter_) return allocate();
  const auto size = static_cast<int64_t>(bytes);
  PendingAllocation pending = reporter_->on_enter(nullptr, 0, size, &site.name);
  Object* object = allocate();
  pending.on_return_value(object, size);
  return object;
}

Object* AllocationTracker::announce(SiteCounters::Place place, Klass& klass, size_t bytes, const Allocate& allocate) {
  const VmLock lock;
  return report(site_at(place, klass), bytes, allocate);
}

Object* AllocationTracker::on_allocation(For owner, Klass& klass, size_t bytes, const Allocate& allocate) {
  const VmLock lock;
  SiteCounters::Place place{};
  if (owner == For::instruction)
    walk_own_stack([&](JavaMethod& method, int bci) {
      if (method.native == nullptr) place = {&method, bci};
      return method.native != nullptr;
    });
  Site& site = site_at(place, klass);
  Object* object = report(site, bytes, allocate);
  ++site.objects;
  site.bytes += bytes;
  return object;
}

uint64_t AllocationTracker::removed_bytes(const SiteCounters& counters) {
  uint64_t bytes = 0;
  for (const auto& [place, site] : counters.allocations)
    if (site->removed.objects != 0) bytes += bytes_at(*place.first, place.second, site->removed);
  return bytes;
}

AllocationProfile AllocationTracker::profile(const SiteCounters& counters) const {
  // Numbered apart, so that the program's ids do not depend on which of the JDK's classes it needed.
  AllocationCounts program, others;
  std::set<AllocationSite> in_program;
  for (const Klass* klass : runtime().classes().all()) {
    if (klass->hidden) continue;  // the number in its name depends on the order of events
    for (const JavaMethod& method : klass->methods) {
      for (const AllocationSite& site : sites_in(method)) {
        if (klass->origin == Klass::Origin::user) in_program.insert(site);
        (klass->origin == Klass::Origin::user ? program : others).declare(site);
      }
    }
  }

  const auto add = [&](const AllocationSite& site, uint64_t objects, uint64_t bytes) {
    AllocationCounter& counter = (in_program.contains(site) ? program : others).counter(site);
    counter.count += objects;
    counter.bytes += bytes;
  };
  for (auto next = counters.allocations.begin(); next != counters.allocations.end();) {
    const JavaMethod& method = *next->first.first;
    for (const AllocationSite& site : sites_in(method)) {
      const auto found = counters.allocations.find({&method, site.site.bci});
      if (found == counters.allocations.end()) continue;
      for (const auto& allocated : {found->second->on_heap, found->second->removed})
        if (allocated.objects != 0) add(site, allocated.objects, bytes_at(method, site.site.bci, allocated));
    }
    next = counters.allocations.upper_bound({&method, UINT32_MAX});
  }
  for (const auto& [key, site] : sites_)
    if (site.objects != 0) add(site.name, site.objects, site.bytes);

  AllocationProfile result = program.profile();
  for (SiteAllocations& site : others.profile().sites) result.sites.push_back(std::move(site));
  return result;
}

}  // namespace mda::jit
