// Builds the sample snapshot.
#include <mda/layout/builder.h>
#include <mda/profile/method_data_writer.h>
#include <mda/tests/support/sample.h>

namespace mda::test {

std::vector<uint8_t> sample_code() {
  // clang-format off
  return {0x1a, 0x99, 0, 6, 0xa7, 0, 28,
          0x1a, 0xaa, 0, 0, 0,  0, 0, 0, 37,  0, 0, 0, 5,  0, 0, 0, 6,  0, 0, 0, 24,  0, 0, 0, 28,
          0x2b, 0xc0, 0, 1, 0xb9, 0, 2, 1, 0,
          0xb8, 0, 3, 0x2e, 0xac};
  // clang-format on
}

Snapshot sample_snapshot(const Layout& layout) {
  Snapshot snapshot;
  snapshot.vm = {"Sample VM", "1.2.3"};
  snapshot.layout = layout;
  snapshot.classes = {{0x1000, "pkg.A"}, {0x2000, "pkg.B"}, {0x3000, "pkg.C"}};
  MdoBuilder builder{layout};
  const auto add = [&](const char* class_name, const char* name, std::vector<uint8_t> code, uint64_t calls) -> Method& {
    Method& method = snapshot.methods.emplace_back();
    method.class_name = class_name;
    method.name = name;
    method.descriptor = "(ILjava/lang/Object;)I";
    method.is_jdk = method.class_name.starts_with("java.");
    method.bytecode = std::move(code);
    method.invocations = calls;
    builder.plan(method.bytecode, 2);
    method.mdo = builder.build();
    MethodDataWriter{method.mdo, layout}.count_invocations(calls);
    return method;
  };
  add("java.lang.String", "length", {0x03, 0xac}, 9'000'000);
  add("pkg.Foo", "idle", {0x03, 0xac}, 1);

  Method& work = add("pkg.Foo", "work", sample_code(), 70'000);
  work.backedges = 0;
  work.level = 3;
  work.loader = "app";
  work.source_file = "Foo.java";
  work.lines = {{0, 3}, {7, 4}, {32, 5}, {41, 6}};
  work.references = {{33, "pkg.Shape"}, {36, "pkg.Shape::area()I"}, {41, "pkg.Foo::table()[I"}};
  MethodDataWriter mdo{work.mdo, layout};
  mdo.add(mdo.find(1), cell::taken, 60'000);
  mdo.add(mdo.find(1), cell::not_taken, 10'000);
  mdo.add(mdo.find(4), cell::taken, 10'000);
  mdo.add(mdo.find(8), cell::arm_count(0), 30'000);
  mdo.add(mdo.find(8), cell::arm_count(1), 30'000);
  mdo.count_receiver(mdo.find(33), 0x1000, 39'000);
  mdo.count_failed_check(mdo.find(33), 3);
  mdo.note_null(mdo.find(33));
  mdo.count_receiver(mdo.find(36), 0x1000, 10'000);
  mdo.count_receiver(mdo.find(36), 0x2000, 25'000);
  mdo.count_receiver(mdo.find(36), 0x3000, 5'000);
  mdo.add(mdo.find(41), cell::count, 40'000);
  mdo.record_trap(1, DeoptReason::unstable_if);
  mdo.record_trap(1, DeoptReason::unstable_if, false, true);
  mdo.record_trap(44, DeoptReason::range_check, true);
  mdo.set_compiled_ir_size(120);
  return snapshot;
}

}  // namespace mda::test
