#include <mda/layout/builder.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/tiering/policies.h>

#include <cstdio>

int main() {
  namespace tiering = mda::tiering;
  const mda::Layout layout = mda::hotspot17_layout();
  mda::MdoBuilder builder{layout};
  const mda::RecordSite sites[] = {{7, mda::Kind::branch}};  // a method with one branch, at position 7
  builder.plan(sites);
  std::vector<uint8_t> memory = builder.build();
  mda::MethodDataWriter mdo{memory, layout};

  const tiering::HotSpotPolicy policy;
  const tiering::MethodState state{.profile = &mdo, .level = tiering::profiled};
  for (int calls = 1;; ++calls) {
    mdo.count_invocations();
    mdo.count_branch(mdo.find(7), calls % 4 == 0);
    if (calls % 1024 == 0 && policy.decide(state, tiering::Trigger::call).level == tiering::optimized) {
      std::printf("optimize after %d calls; taken %.2f\n", calls, mdo.find(7).taken_probability().value_or(0));
      return 0;
    }
  }
}
