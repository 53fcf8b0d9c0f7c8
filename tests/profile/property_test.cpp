// One random profile, written in each of the four word sizes and byte orders, must decode alike.
#include <doctest/doctest.h>
#include <mda/layout/builder.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/report/show.h>
#include <mda/profile/snapshot_file.h>
#include <mda/tests/support/any_below.h>
#include <rapidcheck.h>

#include <cstdlib>

using namespace mda;

namespace {

using test::any_below;

struct ProfileEvent {
  uint32_t site, choice, times;
};

struct RandomProfile {
  uint8_t width = static_cast<uint8_t>(any_below(max_profile_width + 1));
  std::vector<RecordSite> sites;
  std::vector<ProfileEvent> events;

  RandomProfile() {
    for (uint32_t left = 1 + any_below(12), bci = any_below(300); left > 0; --left, bci += 1 + any_below(5000)) {
      RecordSite site{bci, static_cast<Kind>(1 + any_below(static_cast<uint32_t>(Kind::multi_branch)))};
      const bool jumps = site.kind == Kind::branch || site.kind == Kind::jump;
      site.targets.resize(site.kind == Kind::multi_branch ? 1 + any_below(5) : jumps);
      for (uint32_t& target : site.targets) target = any_below(40000);
      sites.push_back(site);
    }
    // Sums reach the top byte of a 4-byte cell, and never fill it.
    for (uint32_t left = any_below(60); left > 0; --left)
      events.push_back({any_below(static_cast<uint32_t>(sites.size())), any_below(1000), 1 + any_below(1u << 25)});
  }

  Snapshot written_in(uint8_t word_size, std::endian order) const {
    Snapshot snapshot;
    Layout& layout = snapshot.layout = hotspot17_layout(word_size, order);
    layout.type_profile_width = width;
    MdoBuilder builder{layout};
    builder.plan(sites, 1, 3);
    Method& method = snapshot.methods.emplace_back();
    method.mdo = builder.build();
    MethodDataWriter mdo{method.mdo, layout};
    for (const auto [site, choice, times] : events) {
      const Record record = mdo.find(sites[site].bci);
      const uint64_t klass = 0x80001000 + 8 * (choice % 5);
      snapshot.classes[klass] = "Class" + std::to_string(choice % 5);
      switch (record.kind()) {
        case Kind::bit: mdo.note_exception(record.bci()); break;
        case Kind::branch: mdo.add(record, choice % 2 ? cell::taken : cell::not_taken, times); break;
        case Kind::multi_branch: mdo.add(record, cell::arm_count(choice % (record.case_count() + 1)), times); break;
        case Kind::ret: mdo.count_return(record, choice % 3); break;
        case Kind::type_check:
          if (choice % 3 == 0) mdo.count_failed_check(record, times);
          if (choice % 7 == 0) mdo.note_null(record);
          [[fallthrough]];
        case Kind::virtual_call: mdo.count_receiver(record, klass, times); break;
        default: mdo.add(record, cell::count, times);
      }
      if (choice < 200)
        mdo.record_trap(record.bci() + choice % 2, static_cast<DeoptReason>(1 + choice % 30), choice < 50,
                        choice % 3 == 0);
      mdo.count_invocations(times);
      mdo.set_compiled_ir_size(times);
    }
    return snapshot;
  }

  // Worked out from the events alone, with no cells.
  uint64_t executions(uint32_t site) const {
    uint64_t total = 0;
    for (const ProfileEvent& event : events)
      if (event.site == site) total += sites[site].kind == Kind::ret ? 1 : event.times;
    return total;
  }
};

std::string methods_as_json(const Snapshot& snapshot) {
  Output out;
  write_show(out, snapshot, {Format::json});
  return out.text().substr(out.text().find("\"methods\""));
}

// Displacements are in bytes, so they differ; the records that they lead to must not.
void check_displacements(const MethodData& mdo, const RecordSite& site) {
  const Record record = mdo.find(site.bci);
  for (uint32_t i = 0; i < site.targets.size(); ++i) {
    const int32_t displacement = site.kind != Kind::multi_branch ? record.displacement()
                                 : i == 0                        ? record.default_arm().displacement
                                                                 : record.case_arm(i - 1).displacement;
    uint32_t expected = mdo.normal_data_size();
    for (const Record& other : mdo.records())
      if (other.bci() >= site.targets[i]) expected = std::min(expected, other.position());
    RC_ASSERT(int64_t{record.position()} + displacement == expected);
  }
}

}  // namespace

TEST_CASE("a profile decodes alike in all four layouts") {
  ::setenv("RC_PARAMS", "seed=1 max_success=300", 0);  // set it to try other seeds
  CHECK(rc::check([] {
    const RandomProfile profile;
    const std::string reference = methods_as_json(profile.written_in(8, std::endian::native));
    for (const uint8_t word_size : {uint8_t{4}, uint8_t{8}}) {
      for (const std::endian order : {std::endian::little, std::endian::big}) {
        const Snapshot written = profile.written_in(word_size, order);
        const Snapshot snapshot = decode_snapshot(encode_snapshot(written));
        RC_ASSERT(bool{snapshot == written});
        RC_ASSERT(methods_as_json(snapshot) == reference);
        const MethodData mdo = snapshot.data(snapshot.methods[0]);
        for (uint32_t i = 0; i < profile.sites.size(); ++i) {
          const Record record = mdo.find(profile.sites[i].bci);
          if (record.kind() != Kind::bit)
            RC_ASSERT(record.execution_count().value_or(record.type_profile().total()) == profile.executions(i));
          check_displacements(mdo, profile.sites[i]);
        }
      }
    }
  }));
}
