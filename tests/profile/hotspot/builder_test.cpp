// The builder's records for argument types, against those of a real HotSpot.
#include <doctest/doctest.h>
#include <mda/layout/builder.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/source.h>
#include <mda/tests/profile/hotspot/jdks.h>

#include <algorithm>

namespace mda::test {
namespace {

TypePlan::Call types_in(const Record& record) {
  TypePlan::Call call{record.bci()};
  for (uint32_t i = 0; i < record.type_entry_count(); ++i) {
    if (const std::optional<uint32_t> slot = record.type_entry(i).slot)
      call.argument_slots.push_back(*slot);
    else
      call.result = true;
  }
  return call;
}

TEST_CASE("once reset, HotSpot's records with types are the builder's" * doctest::skip(!installed_jdk(17))) {
  const KnownJvm jvm{installed_jdk(17).value(), {"-XX:TypeProfileLevel=222"}};
  Snapshot snapshot = open_source(std::to_string(jvm.process.pid()));
  size_t typed_calls = 0;
  for (Method& method : snapshot.methods) {
    CAPTURE(method.signature());
    MethodDataWriter theirs{method.mdo, snapshot.layout};
    theirs.reset();
    TypePlan types{.parameter_slots = types_in(theirs.parameters()).argument_slots};
    for (const Record& record : theirs.records())
      if (record.kind() != plain_kind(record.kind())) types.calls.push_back(types_in(record));
    typed_calls += types.calls.size();

    MdoBuilder builder{snapshot.layout};
    builder.plan(method.bytecode, 0);
    builder.add_types(types);
    const std::vector<uint8_t> bytes = builder.build();
    const MethodData ours{bytes, snapshot.layout};
    const auto records_of = [](const MethodData& mdo) {
      return mdo.bytes().subspan(mdo.layout().header.data, mdo.normal_data_size());
    };
    CHECK(std::ranges::equal(records_of(ours), records_of(theirs)));
    if (!types.parameter_slots.empty())
      CHECK(std::ranges::equal(ours.parameters().bytes(), theirs.parameters().bytes()));
  }
  CHECK(typed_calls > 100);
}

}  // namespace
}  // namespace mda::test
