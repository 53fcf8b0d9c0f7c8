// An MDO for tests to fill.
#pragma once

#include <mda/layout/builder.h>
#include <mda/profile/method_data_writer.h>

#include <vector>

namespace mda::test {

// It has a branch at bci 1, a virtual call at 2, a type check at 3 and a switch with one case at 4.
struct ProfileFixture {
  explicit ProfileFixture(uint32_t spare_slots = 8) : memory(build(layout, spare_slots)) {}

  static std::vector<uint8_t> build(const Layout& layout, uint32_t spare_slots) {
    const RecordSite sites[] = {
        {1, Kind::branch}, {2, Kind::virtual_call}, {3, Kind::type_check}, {4, Kind::multi_branch, {1, 2}}};
    MdoBuilder builder{layout};
    builder.plan(sites, 0, spare_slots);
    return builder.build();
  }

  Layout layout = hotspot17_layout();
  std::vector<uint8_t> memory;
  MethodDataWriter mdo{memory, layout};
};

}  // namespace mda::test
