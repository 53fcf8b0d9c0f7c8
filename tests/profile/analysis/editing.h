// Edits to the sample snapshot, whose code tests/support/sample.h lists.
#pragma once

#include <mda/layout/builder.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/snapshot_file.h>
#include <mda/tests/support/sample.h>
#include <mda/tests/support/support.h>

namespace mda::test {

inline constexpr uint32_t branch_bci = 1, switch_bci = 8, check_bci = 33, call_bci = 36;
inline constexpr uint64_t class_a = 0x1000, class_b = 0x2000, class_c = 0x3000;

inline Method& work_of(Snapshot& snapshot) {
  for (Method& method : snapshot.methods)
    if (method.name == "work") return method;
  throw Error("no method is named work");
}
inline MethodDataWriter work_profile(Snapshot& snapshot) { return {work_of(snapshot).mdo, snapshot.layout}; }

inline void clear_profile(const Snapshot& snapshot, Method& method) {
  MdoBuilder builder{snapshot.layout};
  builder.plan(method.bytecode, 2);
  method.mdo = builder.build();
  MethodDataWriter{method.mdo, snapshot.layout}.count_invocations(method.invocations.value_or(0));
}

// The sample, with no counts in the records of pkg.Foo::work.
inline Snapshot blank_sample(const Layout& layout = hotspot17_layout(8, std::endian::little)) {
  Snapshot snapshot = sample_snapshot(layout);
  clear_profile(snapshot, work_of(snapshot));
  return snapshot;
}

// Adds a method that does nothing but call `target`, `calls` times.
inline Method& add_caller(Snapshot& snapshot, std::string class_name, std::string name, std::string target,
                          uint64_t calls) {
  Method& method = snapshot.methods.emplace_back();
  method.class_name = std::move(class_name);
  method.name = std::move(name);
  method.descriptor = "()I";
  method.bytecode = {0xb8, 0, 1, 0xac};  // invokestatic; ireturn
  method.lines = {{0, 20}};
  method.references = {{0, std::move(target)}};
  method.invocations = calls;
  clear_profile(snapshot, method);
  MethodDataWriter mdo{method.mdo, snapshot.layout};
  mdo.add(mdo.find(0), cell::count, calls);
  return method;
}

inline std::string saved(const TempDir& folder, std::string_view name, const Snapshot& snapshot) {
  write_snapshot(snapshot, folder / name);
  return folder / name;
}

}  // namespace mda::test
