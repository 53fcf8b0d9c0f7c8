// The views that read and write an MDO.
#include <doctest/doctest.h>
#include <mda/layout/builder.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/report/show.h>
#include <mda/profile/traps.h>
#include <mda/tests/support/sample.h>
#include <mda/tests/support/support.h>

using namespace mda;

namespace {

using Octets = std::vector<uint8_t>;
using Reasons = std::vector<std::string_view>;

// The sample's code with no counts.
struct Blank {
  explicit Blank(Layout from = hotspot17_layout()) : layout(std::move(from)), bytes(built()), mdo(bytes, layout) {}
  Octets built() const {
    MdoBuilder builder{layout};
    builder.plan(test::sample_code(), 2);
    return builder.build();
  }
  Layout layout;
  Octets bytes;
  MethodDataWriter mdo;
};

Octets with_header(const Layout& layout, const Octets& records, const Octets& extra = {}) {
  Octets bytes(layout.header.data);
  bytes.insert(bytes.end(), records.begin(), records.end());
  bytes.insert(bytes.end(), extra.begin(), extra.end());
  store_ordered(&bytes[layout.header.size], static_cast<uint32_t>(bytes.size()), layout.order);
  store_ordered(&bytes[layout.header.data_size], static_cast<uint32_t>(records.size()), layout.order);
  return bytes;
}

Octets little_words(std::initializer_list<uint64_t> words, unsigned size = 8) {
  Octets bytes;
  for (const uint64_t word : words)
    for (unsigned i = 0; i < size; ++i) bytes.push_back(static_cast<uint8_t>(word >> 8 * i));
  return bytes;
}

}  // namespace

TEST_CASE("the sample's counts give the probabilities that arithmetic does") {
  const Snapshot snapshot = test::sample_snapshot();
  const MethodData mdo = snapshot.data(snapshot.methods.back());
  CHECK(mdo.has_normal_data());
  CHECK(mdo.extra_data_begin() == 248);
  CHECK(mdo.extra_data_size() == 80);
  CHECK(mdo.is_within(327));
  CHECK_FALSE(mdo.is_within(328));
  CHECK(mdo.record_at(32).bci() == 4);
  CHECK(mdo.find(36, 120).position() == 176);

  CHECK(mdo.find(1).execution_count() == 70'000u);
  CHECK(mdo.find(1).taken_probability() == 6.0 / 7);
  CHECK(mdo.find(4).taken_probability() == 1.0);
  std::vector<double> arms(3);
  CHECK(mdo.find(8).switch_probabilities(arms));
  CHECK(arms == std::vector{0.5, 0.0, 0.5});

  const TypeProfile call = mdo.find(36).type_profile();
  REQUIRE(call.size == 2);
  CHECK(call.rows[0] == Receiver{0x2000, 25'000});
  CHECK(call.probability(call.rows[1]) == 0.25);
  CHECK(call.not_recorded_probability() == 0.125);
  CHECK(mdo.find(36).execution_count() == 40'000u);
  CHECK(mdo.find(36).null_seen() == TriState::unknown);

  CHECK(mdo.find(33).failed_checks() == 3u);
  CHECK(mdo.find(33).null_seen() == TriState::yes);
  CHECK_FALSE(mdo.find(33).execution_count());
  CHECK(mdo.deopt_count(DeoptReason::unstable_if) == 2);
  CHECK(mdo.deopt_count(DeoptReason::range_check) == 0);
  CHECK(mdo.osr_deopt_count(DeoptReason::range_check) == 1);
  CHECK(mdo.compiled_ir_size() == 120u);
  CHECK(to_string(mdo).starts_with(
      "0 bci 1 BranchData trap=intrinsic,recompiled taken=60000 displacement=56 not_taken=10000\n"));
}

TEST_CASE("a site that never ran has no probability") {
  const Blank blank;
  std::vector<double> arms(3);
  CHECK_FALSE(blank.mdo.find(1).taken_probability());
  CHECK_FALSE(blank.mdo.find(8).switch_probabilities(arms));
  CHECK_FALSE(blank.mdo.find(36).type_profile().not_recorded_probability());
  CHECK(blank.mdo.find(33).null_seen() == TriState::no);
}

TEST_CASE("a deoptimized branch reads alike from the bytes of each port") {
  const auto check = [](const Layout& layout, const Octets& record, TrapState trap = {6, false, true}) {
    layout.check();
    const Octets bytes = with_header(layout, record);
    const Record branch = MethodData{bytes, layout}.find(1);
    REQUIRE(branch.kind() == Kind::branch);
    CHECK(branch.taken() == 752);
    CHECK(branch.displacement() == -4);
    CHECK(branch.flags() == 0);
    CHECK(branch.trap_state() == trap);
  };
  check(hotspot17_layout(8, std::endian::big),
        {7,    0,    0,    1,    0x80, 0,    0,    6,    0, 0, 0, 0, 0, 0, 2, 0xf0,
         0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xfc, 0, 0, 0, 0, 0, 0, 0, 0});
  check(hotspot17_layout(4, std::endian::little), little_words({0x10007, 0x80000006, 752, 0xfffffffc, 0}, 4));

  Layout jdk8 = hotspot17_layout(4, std::endian::little);
  jdk8.record_header_size = jdk8.trap_bits = 4;
  check(jdk8, little_words({0x1e007, 752, 0xfffffffc, 0}, 4));
  check(jdk8, little_words({0x17007, 752, 0xfffffffc, 0}, 4), {0, true, false});
}

TEST_CASE("type entries, speculative traps and handlers are read") {
  Layout layout = hotspot17_layout(8, std::endian::little);
  layout.handler_entered_flag = 2;
  layout.header.handlers_index = 92;
  Octets bytes = with_header(layout, little_words({0x5000a, 9, 3, 1, 0x1001, 0x2002}),  // a call at bci 5
                             little_words({0x5000d, 0x7000, 0, 9, 1, 7, 12, 2, 0, 0x3000, 0x80201}));
  store_ordered(&bytes[92], 48u + 80, layout.order);
  const MethodData mdo{bytes, layout};
  mdo.check();
  const Record call = mdo.find(5);
  CHECK(call.execution_count() == 9u);
  REQUIRE(call.type_entry_count() == 2);
  CHECK(call.type_entry(0).slot == 1u);
  CHECK(call.type_entry(0).klass == 0x1000);
  CHECK(call.type_entry(0).null_seen);
  CHECK_FALSE(call.type_entry(1).slot);
  CHECK(call.type_entry(1).many_seen);
  CHECK(mdo.record_at(48).trap_method() == 0x7000);
  CHECK(mdo.record_at(72).argument_modified(0) == 7);
  CHECK(mdo.parameters().type_entry(0).klass == 0x3000);
  CHECK(mdo.is_handler(mdo.record_at(128)));
  CHECK(mdo.record_at(128).handler_entered() == TriState::yes);
  CHECK_FALSE(mdo.find(8));  // a handler's record is not its instruction's
}

TEST_CASE("rows of one class are merged, and an empty row may come first") {
  Layout layout = hotspot17_layout();
  layout.type_profile_width = 4;
  Blank blank{layout};
  const Record call = blank.mdo.find(36);
  const Receiver rows[] = {{0, 99}, {8, 3}, {16, 4}, {8, 2}};
  for (uint32_t i = 0; i < 4; ++i) {
    blank.mdo.set_cell(call, layout.receiver_cell(i), rows[i].klass);
    blank.mdo.set_cell(call, layout.receiver_count_cell(i), rows[i].count);
  }
  const TypeProfile profile = call.type_profile();
  CHECK(std::vector(profile.receivers().begin(), profile.receivers().end()) == std::vector<Receiver>{{8, 5}, {16, 4}});
  CHECK(call.execution_count() == 9u);
  blank.mdo.count_receiver(call, 24);
  CHECK(call.row(0) == Receiver{24, 1});
}

TEST_CASE("each JDK has its own account of a type check whose rows are full") {
  const auto account = [](TypeCheckOverflow overflow, uint64_t classes) {
    Layout layout = hotspot17_layout();
    layout.type_check_overflow = overflow;
    Blank blank{layout};
    const Record check = blank.mdo.find(33);
    for (uint64_t klass = 1; klass <= classes; ++klass) blank.mdo.count_receiver(check, klass, 10);
    blank.mdo.count_failed_check(check);
    return std::pair{check.type_profile().other, check.failed_checks()};
  };
  using Account = std::pair<std::optional<uint64_t>, std::optional<uint64_t>>;
  CHECK(account(TypeCheckOverflow::dropped, 1) == Account{0, 1});
  CHECK(account(TypeCheckOverflow::dropped, 3) == Account{std::nullopt, 1});
  CHECK(account(TypeCheckOverflow::nonprofiled_cell, 3) == Account{10, 1});
  CHECK(account(TypeCheckOverflow::count_cell, 3) == Account{10, std::nullopt});
}

TEST_CASE("once the spare slots are full, an exception may have gone unrecorded") {
  Blank blank;
  CHECK(blank.mdo.find(44).exception_seen() == TriState::no);
  for (uint32_t bci = 100; bci < 107; ++bci) blank.mdo.note_exception(bci);
  CHECK(blank.mdo.find(105).exception_seen() == TriState::yes);
  CHECK(blank.mdo.find(106).exception_seen() == TriState::unknown);
  CHECK(blank.mdo.find(41).exception_seen() == TriState::no);
  blank.mdo.record_trap(44, DeoptReason::range_check);
  CHECK(blank.mdo.deopt_count(DeoptReason::range_check) == 1);
  CHECK_FALSE(blank.mdo.find(44));
  blank.mdo.check();
}

TEST_CASE("traps fill the history, then overflow, and a site shows its true reason") {
  Blank blank;
  MethodDataWriter& mdo = blank.mdo;
  CHECK_FALSE(mdo.record_trap(1, DeoptReason::unstable_if));
  for (int i = 1; i < 300; ++i) CHECK(mdo.record_trap(1, DeoptReason::unstable_if).reason == 6);
  CHECK(mdo.deopt_count(DeoptReason::unstable_if) == 255);
  CHECK(mdo.overflow_trap_count() == 45u);
  CHECK(trap_counts(mdo).front().at_least);

  mdo.record_trap(41, DeoptReason::intrinsic);
  mdo.record_trap(44, DeoptReason::div0_check);
  mdo.record_trap(36, DeoptReason::class_check);
  mdo.record_trap(36, DeoptReason::bimorphic);
  CHECK(site_trap_reasons(mdo, mdo.find(1)) == Reasons{"unstable_if"});
  CHECK(site_trap_reasons(mdo, mdo.find(41)) == Reasons{"intrinsic"});
  CHECK(site_trap_reasons(mdo, mdo.find(44)) == Reasons{"div0_check"});
  CHECK(site_trap_reasons(mdo, mdo.find(4)).empty());
  CHECK(mdo.find(36).trap_state().many);
  CHECK(mdo.find(36).has_trapped(DeoptReason::bimorphic));
  CHECK_FALSE(mdo.find(1).has_trapped(DeoptReason::null_check));
}

TEST_CASE("what HotSpot's interpreter may have counted is not called a deoptimization") {
  Layout layout = hotspot17_layout();
  layout.history_has_exceptions = true;
  const auto doubtful = [&](uint32_t bci, DeoptReason reason) {
    Blank blank{layout};
    blank.mdo.record_trap(bci, reason);
    return trap_counts(blank.mdo).at(0).may_be_exceptions;
  };
  CHECK(doubtful(44, DeoptReason::range_check));
  CHECK(doubtful(33, DeoptReason::class_check));
  CHECK_FALSE(doubtful(36, DeoptReason::class_check));  // a call casts nothing
  CHECK_FALSE(doubtful(1, DeoptReason::unstable_if));
}

TEST_CASE("a profile matures at the points that JVMCI reports") {
  Blank blank;
  const auto mature = [&](uint64_t invocations, uint64_t backedges) {
    blank.mdo.set_invocations(invocations);
    blank.mdo.set_backedges(backedges);
    return blank.mdo.is_mature();
  };
  CHECK((mature(1000, 0) && !mature(999, 0)));
  CHECK((mature(120, 2880) && !mature(119, 2881) && !mature(120, 2879)));
  CHECK((mature(0, 8000) && !mature(0, 7999)));
}

TEST_CASE("counts saturate at the width of their cell") {
  Blank narrow{hotspot17_layout(4)};
  narrow.mdo.add(narrow.mdo.find(1), cell::taken, 4'300'000'000);
  CHECK(narrow.mdo.find(1).taken() == UINT32_MAX);
  narrow.mdo.count_invocations(4'300'000'000);
  CHECK(narrow.mdo.invocations() == uint64_t{INT32_MAX});
  CHECK(narrow.mdo.counters_overflowed());

  Layout layout = hotspot17_layout(8);
  layout.counter_size = 8;
  Blank wide{layout};
  wide.mdo.count_invocations(4'300'000'000);
  wide.mdo.reset_start_values();
  CHECK(wide.mdo.invocations_start() == 4'300'000'000u);
  wide.mdo.add(wide.mdo.find(1), cell::taken, UINT64_MAX);
  wide.mdo.add(wide.mdo.find(1), cell::not_taken, UINT64_MAX);
  CHECK(wide.mdo.find(1).execution_count() == UINT64_MAX);
  CHECK(wide.mdo.find(1).taken_probability() == 0.5);
}

TEST_CASE("ret rows are claimed in order") {
  const Layout layout = hotspot17_layout();
  MdoBuilder builder{layout};
  builder.plan(std::vector<RecordSite>{{3, Kind::jump}, {9, Kind::ret}});
  Octets bytes = builder.build();
  MethodDataWriter mdo{bytes, layout};
  for (const uint32_t target : {2u, 20u, 2u, 30u}) mdo.count_return(mdo.find(9), target);
  CHECK(mdo.find(9).count() == 4);
  CHECK(mdo.find(9).return_row(0).count == 2);
  CHECK(mdo.find(9).return_row(0).displacement == -static_cast<int32_t>(layout.record_size(Kind::jump)));
  CHECK(mdo.find(9).return_row(1).bci == 20);
}

TEST_CASE("a write to a cell that the record lacks is refused") {
  Blank blank;
  CHECK_THROWS_AS(blank.mdo.count_branch(blank.mdo.find(4), false), UsageError);
  CHECK_THROWS_AS(blank.mdo.count_branch(blank.mdo.find(2), true), UsageError);
  CHECK_THROWS_AS(blank.mdo.count_receiver(blank.mdo.find(1), 8), UsageError);
  CHECK(blank.bytes == blank.built());
}

TEST_CASE("damaged bytes are refused with the place and the cause") {
  const Layout layout = hotspot17_layout(8, std::endian::little);
  const auto error = [&](const Octets& bytes) -> std::string {
    try {
      MethodData{bytes, layout}.check();
    } catch (const BadInput& e) {
      return e.what();
    }
    return "none";
  };
  const auto of_words = [&](std::initializer_list<uint64_t> words) {
    return error(with_header(layout, little_words(words)));
  };
  CHECK(test::contains(error(Octets(10)), "its header needs 128"));
  CHECK(test::contains(of_words({2, 0, 0x10007, 0}), "BranchData at offset 16 needs 32 bytes"));
  CHECK(test::contains(of_words({0x12, 0}), "unknown tag 18"));
  CHECK(test::contains(of_words({0}), "unknown tag 0"));
  CHECK(test::contains(of_words({8, UINT64_MAX - 1}), "claims 18446744073709551614 cells"));
  CHECK(test::contains(of_words({8, 0}), "claims 0 cells"));
  CHECK(test::contains(of_words({0x50002, 0, 0x40002, 0}), "bci 4, after bci 5"));
  Octets cut = with_header(layout, little_words({2, 0}));
  cut.pop_back();
  CHECK(test::contains(error(cut), "claims 144 bytes"));
}
