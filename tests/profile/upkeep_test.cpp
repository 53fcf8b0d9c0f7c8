// Argument types, and the updates that touch a whole MDO, through the plain writer and the shared one.
#include <doctest/doctest.h>
#include <mda/layout/builder.h>
#include <mda/profile/shared_method_data.h>
#include <mda/tests/support/sample.h>

using namespace mda;

namespace {

constexpr uint32_t branch_at = 1, check_at = 33, call_at = 36, static_call_at = 41, load_at = 44;

// The sample's code. Its virtual call profiles an argument and the result, and its static call only the result.
std::vector<uint8_t> typed_sample(const Layout& layout) {
  MdoBuilder builder{layout};
  builder.plan(test::sample_code(), 2);
  builder.add_types({{{call_at, {1}, true}, {static_call_at, {}, true}}, {0, 1}});
  return builder.build();
}

// For either writer.
void count_some(auto& mdo) {
  mdo.count_invocations(1001);
  mdo.add(mdo.find(branch_at), cell::taken, 1000);
  mdo.count_branch(mdo.find(branch_at), false);
  for (const uint32_t bci : {check_at, call_at})
    for (const uint64_t klass : {16u, 32u, 48u, 16u}) mdo.count_receiver(mdo.find(bci), klass, 10);
  mdo.count_failed_check(mdo.find(check_at), 6);
  mdo.note_null(mdo.find(check_at));
  for (const uint64_t klass : {16u, 0u, 16u}) mdo.note_type(mdo.find(call_at), 0, klass);
  for (const uint64_t klass : {16u, 32u}) mdo.note_type(mdo.find(call_at), 1, klass);
  mdo.note_type(mdo.parameters(), 1, 32);
}

struct Counted {
  explicit Counted(Layout from = hotspot17_layout()) : layout(std::move(from)) { count_some(mdo); }
  Layout layout;
  std::vector<uint8_t> bytes = typed_sample(layout);
  MethodDataWriter mdo{bytes, layout};
};

auto parts_of(const TypeEntry& entry) {
  return std::tuple{entry.slot.value_or(99), entry.klass, entry.null_seen, entry.many_seen};
}

}  // namespace

TEST_CASE_FIXTURE(Counted, "a type entry holds one class, null, or the mark of several") {
  mdo.check();
  CHECK(parts_of(mdo.find(call_at).type_entry(0)) == std::tuple{1, 16, true, false});
  CHECK(parts_of(mdo.find(call_at).type_entry(1)) == std::tuple{99, 16, false, true});
  CHECK(parts_of(mdo.find(static_call_at).type_entry(0)) == std::tuple{99, 0, false, false});
  CHECK(parts_of(mdo.parameters().type_entry(1)) == std::tuple{1, 32, false, false});
  CHECK_THROWS_AS(mdo.note_type(mdo.find(call_at), 2, 16), UsageError);
  CHECK_THROWS_AS(mdo.note_type(mdo.find(call_at), 0, 17), UsageError);
  CHECK_THROWS_AS(mdo.note_type(mdo.find(branch_at), 0, 16), UsageError);

  MdoBuilder builder{layout};
  builder.plan(test::sample_code(), 2);
  CHECK_THROWS_WITH(builder.add_types({{{branch_at, {0}}}}), doctest::Contains("bci 1 belong to no call"));
}

TEST_CASE_FIXTURE(Counted, "subtraction leaves what came since, and failed checks still count down") {
  const Counted earlier;
  count_some(mdo);
  Subtraction less;
  mdo.subtract(earlier.mdo, less);
  CHECK(bytes == earlier.bytes);
  CHECK(less.gained);
  CHECK(less.fallen == 0);
}

TEST_CASE("where a type check's count is its overflow, that is subtracted too, and never wraps") {
  Layout layout = hotspot17_layout();
  layout.type_check_overflow = TypeCheckOverflow::count_cell;
  const auto overflow_between = [&](uint64_t then, uint64_t now, Subtraction& less) {
    std::vector<uint8_t> first = typed_sample(layout), second = first;
    MethodDataWriter earlier{first, layout}, later{second, layout};
    earlier.set_cell(earlier.find(check_at), cell::count, then);
    later.set_cell(later.find(check_at), cell::count, now);
    later.subtract(earlier, less);
    return later.find(check_at).cell(cell::count);
  };
  Subtraction less;
  CHECK(overflow_between(10, 25, less) == 15);
  CHECK(overflow_between(10, 3, less) == 0);  // as after a row's class was unloaded
  CHECK(less.fallen == 1);
}

TEST_CASE_FIXTURE(Counted, "a class that moves keeps its counts, and one that is unloaded frees its row") {
  mdo.remap_classes([](uint64_t klass) { return klass == 16 ? 0 : klass + 1000; });
  const Record call = mdo.find(call_at);
  CHECK(call.row(0) == Receiver{});
  CHECK(call.row(1) == Receiver{1032, 10});
  CHECK(call.type_profile().other == 0u);
  CHECK(mdo.find(check_at).failed_checks() == 6u);
  CHECK(parts_of(call.type_entry(0)) == std::tuple{1, 0, true, false});
  CHECK(mdo.parameters().type_entry(1).klass == 1032);
  mdo.count_receiver(call, 48);
  CHECK(call.row(0) == Receiver{48, 1});
}

TEST_CASE_FIXTURE(Counted, "decay scales every count, and none to zero") {
  mdo.set_start_values(500, 0);
  mdo.decay();
  CHECK(mdo.invocations() == 500u);
  CHECK(mdo.invocations_start() == 250u);
  CHECK(mdo.find(branch_at).taken() == 500);
  CHECK(mdo.find(branch_at).not_taken() == 1);
  CHECK(mdo.find(check_at).failed_checks() == 3u);
  CHECK(mdo.find(check_at).type_profile().other == 5u);
  CHECK(mdo.find(call_at).row(0) == Receiver{16, 10});
  CHECK(mdo.find(call_at).type_entry(0).klass == 16);
  CHECK_THROWS_AS(mdo.decay(0), UsageError);
}

TEST_CASE("a reset gives the bytes of a new MDO, and a reset of counts keeps the traps") {
  for (const Layout& layout : {hotspot17_layout(8, std::endian::little), hotspot17_layout(4, std::endian::big)}) {
    Counted counted{layout};
    MethodDataWriter& mdo = counted.mdo;
    mdo.record_trap(branch_at, DeoptReason::unstable_if);
    mdo.record_trap(load_at, DeoptReason::range_check, true, true);
    mdo.count_decompile();
    mdo.count_backedges(uint64_t{1} << 40);
    mdo.reset_counts();
    CHECK(mdo.find(branch_at).execution_count() == 0u);
    CHECK_FALSE(mdo.counters_overflowed());
    CHECK(mdo.find(load_at).has_trapped(DeoptReason::range_check));
    mdo.reset();
    CHECK(counted.bytes == typed_sample(layout));
  }
}

TEST_CASE("the shared writer leaves the same bytes as the plain one") {
  for (const uint8_t word_size : {uint8_t{4}, uint8_t{8}}) {
    Counted plain{hotspot17_layout(word_size)};
    std::vector<uint8_t> bytes = typed_sample(plain.layout), copy;
    SharedMethodData shared{bytes, plain.layout};
    count_some(shared);
    CHECK(bytes == plain.bytes);
    const std::function<void(MethodDataWriter&)> changes[] = {
        [](MethodDataWriter& mdo) { mdo.record_trap(load_at, DeoptReason::range_check); },
        [](MethodDataWriter& mdo) { mdo.decay(0.3); },
        [](MethodDataWriter& mdo) { mdo.remap_classes([](uint64_t klass) { return klass - 16; }); },
        &MethodDataWriter::reset};
    for (const auto& change : changes) {
      change(plain.mdo);
      shared.update(change);
      shared.copy_to(copy);
      CHECK(copy == plain.bytes);
    }
  }
}

TEST_CASE("what is counted during an update is added to its result") {
  const Layout layout = hotspot17_layout();
  std::vector<uint8_t> bytes = typed_sample(layout), copy;
  SharedMethodData shared{bytes, layout};
  shared.add(shared.find(branch_at), cell::taken, 100);
  shared.update([&](MethodDataWriter& mdo) {
    shared.add(shared.find(branch_at), cell::taken, 7);
    shared.note_null(shared.find(check_at));
    mdo.decay();
  });
  const MethodData after = shared.copy_to(copy);
  CHECK(after.find(branch_at).taken() == 57);
  CHECK(after.find(check_at).null_seen() == TriState::yes);
}
