// All that the manual says may run at once. The `threads` preset runs this under ThreadSanitizer.
#include <doctest/doctest.h>
#include <mda/layout/builder.h>
#include <mda/profile/c/mda.h>
#include <mda/profile/events/compilation.h>
#include <mda/profile/shared_method_data.h>
#include <mda/profile/tiering/advisor.h>
#include <mda/profile/tiering/policies.h>
#include <mda/tests/support/support.h>

#include <atomic>
#include <thread>

using namespace mda;

namespace {

constexpr uint64_t counting_threads = 4, rounds = 24 * 1024, in_all = counting_threads * rounds;

// Runs `count` for each round on several threads, and each of `beside` over and over until they are done.
void run_at_once(const std::function<void(uint64_t round)>& count, const std::vector<std::function<void()>>& beside) {
  std::vector<std::jthread> others, counters;
  others.reserve(beside.size());
  counters.reserve(counting_threads);
  for (const auto& work : beside)
    others.emplace_back([&work](const std::stop_token& stop) {
      do {
        work();
        std::this_thread::yield();
      } while (!stop.stop_requested());
    });
  for (uint64_t i = 0; i < counting_threads; ++i)
    counters.emplace_back([&] {
      for (uint64_t round = 0; round < rounds; ++round) count(round);
    });
  counters.clear();
}

struct SharedProfile {
  static std::vector<uint8_t> built(const Layout& layout) {
    MdoBuilder builder{layout};
    const RecordSite sites[] = {{0, Kind::branch}, {1, Kind::virtual_call}, {2, Kind::type_check}};
    builder.plan(sites);
    builder.add_types({{{1, {0}}}, {0}});
    return builder.build();
  }
  void count(uint64_t round) {
    notifications += mdo.count_invocations() % 1024 == 0;
    mdo.count_branch(mdo.find(0), round % 4 == 0);
    mdo.count_receiver(mdo.find(1), 8 + 8 * (round % 3));
    mdo.note_type(mdo.find(1), 0, 8);
    mdo.note_type(mdo.parameters(), 0, 8 * (round % 3));
    mdo.note_null(mdo.find(2));
    mdo.count_failed_check(mdo.find(2));
  }

  Layout layout = hotspot17_layout();
  std::vector<uint8_t> memory = built(layout), storage;
  SharedMethodData mdo{memory, layout};
  std::atomic<uint64_t> notifications = 0;
};

}  // namespace

TEST_CASE_FIXTURE(SharedProfile, "threads lose no count while compilers read, report and trap") {
  SharedProfile caller;
  const tiering::HotSpotPolicy policy;
  const tiering::Advisor advisor;
  EventLog log;
  std::atomic<uint64_t> traps = 0, compilations = 0;
  const auto compile = [&] {
    std::vector<uint8_t> own;
    const MethodData copy = mdo.copy_to(own);
    CompilationEvent event{log};
    event.begin();
    event.level = static_cast<uint16_t>(policy.decide({.profile = &copy, .level = 3}, tiering::Trigger::call).level);
    event.code_size = advisor.types(copy, copy.find(1)).guards;
    event.commit();
    ++compilations;
  };
  const auto trap = [&](SharedMethodData& site, SharedMethodData& root) {
    tiering::handle_trap(policy, site, root, {9, DeoptReason::null_check, tiering::TrapAction::make_not_entrant});
    ++traps;
  };
  run_at_once([&](uint64_t round) { count(round); },
              {compile, compile, [&] { trap(mdo, caller.mdo); }, [&] { trap(caller.mdo, mdo); }});

  const MethodData end = mdo.copy_to(storage);
  CHECK(end.invocations() == in_all);
  CHECK(notifications == in_all / 1024);
  CHECK(end.find(0).taken() == in_all / 4);
  CHECK(end.find(0).not_taken() == in_all / 4 * 3);
  const TypeProfile types = end.find(1).type_profile();
  CHECK((types.size == 2 && types.rows[0].count == in_all / 3 && types.rows[1].count == in_all / 3));
  CHECK(types.other == in_all / 3);
  CHECK(end.find(2).failed_checks() == in_all);
  CHECK((end.parameters().type_entry(0).many_seen && end.parameters().type_entry(0).null_seen));
  CHECK(end.find(9).has_trapped(DeoptReason::null_check));
  CHECK(end.decompile_count().value() + caller.mdo.copy_to(caller.storage).decompile_count().value() == traps);
  CHECK(log.events().compilations.size() + log.events().dropped == compilations);
}

TEST_CASE_FIXTURE(SharedProfile, "decay, resets and unloading may run while threads count") {
  const auto unload = [](MethodDataWriter& copy) {
    copy.remap_classes([](uint64_t klass) { return klass == 8 ? 0 : klass; });
  };
  run_at_once([&](uint64_t round) { count(round); },
              {[&] { mdo.update([](MethodDataWriter& copy) { copy.decay(); }); },
               [&] { mdo.update(&MethodDataWriter::reset); }, [&] { mdo.update(unload); }});
  // No count has gone below zero and wrapped.
  const MethodData end = mdo.copy_to(storage);
  CHECK(end.invocations() <= in_all);
  CHECK(end.find(0).execution_count() <= in_all);
  CHECK(end.find(1).execution_count() <= in_all);
  mdo.update(&MethodDataWriter::reset);
  CHECK(memory == built(layout));
}

TEST_CASE("any call of the C API may run beside any other") {
  mda_vm* vm = mda_vm_new("threads", "cost-benefit", nullptr, 0);
  const mda_site site{0, MDA_VIRTUAL_CALL, 0};
  mda_method method{};
  method.class_name = method.name = "shared";
  method.sites = &site;
  method.site_count = 1;
  mda_profile* profile = mda_profile_new(vm, &method);
  const test::TempDir folder;
  std::atomic<int> failures = 0;
  const auto count = [&](uint64_t) {
    mda_decision decision;
    failures += mda_count_receiver(profile, 0, 8) != 0;
    if (mda_count_trigger(profile, MDA_CALL) == 1) failures += mda_decide(profile, MDA_CALL, 0, 1, &decision) != 0;
  };
  run_at_once(count,
              {[&] { mda_profile_free(mda_profile_new(vm, &method)); }, [&] { mda_view_free(mda_view_new(profile)); },
               [&] { failures += mda_vm_name_class(vm, 8, "Eight") + mda_set_level(profile, 3, 10); },
               [&] {
                 failures += mda_vm_remap_classes(
                     vm, [](uint64_t klass, void*) { return klass; }, nullptr);
               },
               [&] { failures += mda_vm_write_snapshot(vm, (folder / "vm.mda").c_str()); }});
  CHECK(failures == 0);
  mda_view* view = mda_view_new(profile);
  mda_record record;
  REQUIRE(mda_view_record(view, 0, &record) == 0);
  CHECK(record.receivers[0].count == in_all);
  mda_view_free(view);
  mda_vm_free(vm);
}
