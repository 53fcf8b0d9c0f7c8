// mda::jit as a library. A process can have one Vm, so this is one test.
#include <mda/jit/vm.h>
#include <mda/profile/events/allocation_statistics.h>
#include <mda/tests/jit/profiled_run.h>

namespace mda::test {
namespace {

// Optimizes a method at its 64th call, and never a loop.
class CallCountPolicy final : public tiering::Policy {
 public:
  std::string_view name() const override { return "call count"; }
  uint64_t notification_period(uint32_t, tiering::Trigger trigger) const override {
    return trigger == tiering::Trigger::call ? 16 : 0;
  }
  tiering::Decision decide(const tiering::MethodState& method, tiering::Trigger) const override {
    return {method.invocations >= 64 ? tiering::optimized : method.level};
  }
};

// Hears of 1,000 objects, then detaches itself.
class Sampler final : public AllocationListener {
 public:
  explicit Sampler(AllocationListeners& listeners) : listeners_(listeners) {}
  void on_enter(const AllocationEvent& event) override {
    well_formed &= event.language == "java" && event.value == nullptr && event.old_size == 0 && event.new_size > 0;
  }
  void on_return_value(const AllocationEvent& event) override {
    well_formed &= event.value != nullptr && event.site != nullptr;
    if (++heard == 1000) listeners_.detach(*this);
  }

  uint64_t heard = 0;
  bool well_formed = true;

 private:
  AllocationListeners& listeners_;
};

std::map<AllocationSite, std::pair<uint64_t, uint64_t>> sites_that_ran(const AllocationProfile& profile) {
  std::map<AllocationSite, std::pair<uint64_t, uint64_t>> sites;
  for (const SiteAllocations& site : profile.sites)
    if (site.count != 0) sites[site.where] = {site.count, *site.bytes};
  return sites;
}

}  // namespace

TEST_CASE("a Vm follows the user's policy, and tells the user's listeners of every object") {
  AllocationListeners listeners;
  AllocationCounts java, other_language;
  Sampler sampler{listeners};
  listeners.attach(java, {"java"});
  listeners.attach(other_language, {"lisp"});
  listeners.attach(sampler);

  jit::VmOptions options;
  options.runtime.class_path = MDA_PROGRAMS;
  options.policy = std::make_shared<CallCountPolicy>();
  options.allocations = true;
  options.allocation_listeners = &listeners;
  jit::Vm vm{options};
  REQUIRE(vm.run_main("Allocating").status == 0);
  const Snapshot snapshot = vm.snapshot();

  const Method& called = method_named(snapshot, "Allocating::instance");
  CHECK(called.level == 4U);
  CHECK(called.invocations == 64U);  // level 4 counts nothing
  CHECK(method_named(snapshot, "Allocating::main").backedges == 60'000U);

  CHECK(sites_that_ran(java.profile()) == sites_that_ran(*snapshot.events.allocations));
  CHECK(*total_allocations(java.profile()).bytes == vm.allocated_bytes());
  CHECK(other_language.profile().sites.empty());
  CHECK(sampler.heard == 1000);
  CHECK(sampler.well_formed);
}

}  // namespace mda::test
