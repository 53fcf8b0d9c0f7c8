// Counts a branch in an MDO of its own, saves it to the given path, and prints what it reads back.
#include <mda/layout/builder.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/source.h>

#include <cstdio>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  mda::Snapshot snapshot;
  snapshot.vm.name = "consumer";
  snapshot.layout = mda::hotspot17_layout();
  mda::Method& method = snapshot.methods.emplace_back();
  method.class_name = "Outside";
  method.name = "quarters";

  mda::MdoBuilder builder{snapshot.layout};
  const mda::RecordSite sites[] = {{4, mda::Kind::branch}};
  builder.plan(sites);
  method.mdo = builder.build();
  mda::MethodDataWriter mdo{method.mdo, snapshot.layout};
  for (int i = 0; i < 100; ++i) mdo.count_branch(mdo.find(4), i % 4 == 0);
  mda::write_snapshot(snapshot, argv[1]);

  const mda::Snapshot read = mda::open_source(argv[1]);
  std::printf("%.2f\n", read.data(read.methods.at(0)).find(4).taken_probability().value_or(-1));
}
