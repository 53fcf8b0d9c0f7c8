// mdarun's digests of constants, against those read from HotSpot.
#include <mda/profile/source.h>
#include <mda/profile/support/files.h>
#include <mda/tests/jit/profiled_run.h>
#include <mda/tests/support/child.h>

#include <map>

namespace mda::test {

TEST_CASE("a snapshot holds no number that the program loads, and names methods in UTF-8") {
  const ProfiledRun run{"Promoting nothing"};
  for (const Reference& each : run.method("Promoting::main").references)
    CHECK_FALSE(contains(each.text, std::to_string(0x1234567812345678)));
  CHECK(run.method("Promoting::\U0001D465").invocations == 1U);
}

TEST_CASE("two runs of one program have the same constants, in the VM's own classes too") {
  const ProfiledRun first{"Concatenating"}, second{"Concatenating"};
  CHECK(
      std::ranges::any_of(first.snapshot.methods, [](const Method& each) { return contains(each.class_name, "$$"); }));
  CHECK(contains(mdadump({"diff", first.path, second.path}).out, "No differences"));
}

TEST_CASE("a snapshot holds no string literal, and the same digests as HotSpot's") {
  const ProfiledRun ours{"Ending throw", 1};
  CHECK_FALSE(contains(as_text(encode_snapshot_contents(ours.snapshot)), "the end"));

  Child java{{"java", "-Xshare:off", "-XX:CompileThresholdScaling=0.01", "-cp", MDA_PROGRAMS, "Ending", "read"}};
  java.read_until("ready");
  const Snapshot theirs = open_source(std::to_string(java.pid()));
  CHECK(method_named(theirs, "Ending::step").constants.size() == 10);  // 99,999 and nine strings

  std::map<std::string, const Method*> by_signature;
  for (const Method& method : ours.snapshot.methods) by_signature[method.signature()] = &method;
  for (const Method& method : theirs.methods)
    if (const Method* same = by_signature[method.signature()])
      CHECK_MESSAGE((same->constants == method.constants), method.signature());
}

}  // namespace mda::test
