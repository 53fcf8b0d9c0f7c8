// AOT caches, against a live read of the run that trained them.
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <mda/profile/hotspot/hotspot.h>
#include <mda/profile/snapshot/description.h>
#include <mda/profile/support/files.h>
#include <mda/tests/profile/hotspot/jdks.h>

#include <algorithm>

namespace mda::test {
namespace {

using doctest::Contains;

Words described_records(const Snapshot& snapshot, const Method& method) {
  Words lines{describe_traps(snapshot.data(method))};
  for (const Record& record : snapshot.data(method).records()) {
    // The archive empties the rows of a class that it leaves out, and gives a hidden class another address.
    const bool names_classes =
        has_receivers(record.kind()) || record.type_entry_count() + record.operands().size() != 0;
    if (!names_classes || (!method.is_jdk && method.name != "countLoop"))
      lines.push_back(describe_record(snapshot, method, record));
  }
  return lines;
}

// The JVM runs on for a moment after the live read, so some of the JDK's methods have been called again.
size_t check_against_training(const Snapshot& archive, const Snapshot& live, bool with_jdk) {
  CHECK(archive.skipped.empty());
  CHECK(archive.layout.header == live.layout.header);
  CHECK(archive.layout.type_profile_width == 3);
  CHECK(archive.vm == live.vm);
  size_t agreeing = 0;
  for (const Method& method : archive.methods) {
    const auto same = std::ranges::find(live.methods, method.signature(), &Method::signature);
    if (method.is_jdk && (!with_jdk || same == live.methods.end() || same->heat() != method.heat())) continue;
    CAPTURE(method.signature());
    if (contains(method.class_name, "$$Lambda")) continue;
    REQUIRE(same != live.methods.end());
    CHECK(method.invocations == same->invocations);
    CHECK(method.backedges == same->backedges);
    CHECK(method.bytecode == same->bytecode);
    CHECK(method.lines == same->lines);
    CHECK(method.source_file == same->source_file);
    CHECK(method.references.size() == same->references.size());
    CHECK(described_records(archive, method) == described_records(live, *same));
    ++agreeing;
  }
  return agreeing;
}

TEST_CASE("an AOT cache and its configuration hold the profiles of the training run") {
  for (const Jdk& jdk : installed_jdks()) {
    if (jdk.release < 25) continue;
    CAPTURE(jdk.release);
    const TempDir folder;
    const std::string jar = folder / "known.jar", configuration = folder / "known.conf", cache = folder / "known.aot";
    REQUIRE(run({"jar", "cf", jar, "-C", test_classes(), "."}).status == 0);
    const auto java = [&](const std::string& mode, const std::string& last) {
      return Words{jdk.tool("java"),
                   "-cp",
                   jar,
                   "-Xbatch",
                   "-XX:TypeProfileWidth=3",
                   "-XX:AOTMode=" + mode,
                   "-XX:AOTConfiguration=" + configuration,
                   last};
    };
    Child training{java("record", "Known")};
    training.wait_until_idle();
    const Snapshot live = hotspot::read_process(training.pid());
    training.finish();
    REQUIRE(run(java("create", "-XX:AOTCache=" + cache)).status == 0);

    const size_t agreeing = check_against_training(open_source(configuration), live, true);
    note_figure(fmt::format("JDK {}: {} methods agree", jdk.release, agreeing));
    CHECK(agreeing > 20);
    const Snapshot cached = open_source(cache);
    CHECK(check_against_training(cached, live, false) >= 8);
    CHECK(method_named(cached, "Known::optimized").level == 4u);
    CHECK(method_named(cached, "Known::countLoop").references == method_named(live, "Known::countLoop").references);
    CHECK_FALSE(method_named(cached, "Known::optimized").loader);

    const std::string whole = contents_of(cache);
    CHECK_THROWS_WITH(open_source(folder.write("cut", whole.substr(0, whole.size() / 2))), Contains("is cut short"));
    std::string later = whole;
    later.replace(later.find("VM (") + 4, 2, "99");
    CHECK_THROWS_WITH(open_source(folder.write("later", later)), Contains("written by JDK 99"));
  }
}

TEST_CASE("an archive of an unknown version, or of a kind that has no profiles, is refused") {
  const TempDir folder;
  const auto open_header = [&](uint32_t magic, uint32_t version, uint32_t size) {
    std::vector<uint8_t> page(4096);
    for (const auto& [offset, value] : {std::pair{0u, magic}, {8u, version}, {12u, size}})
      store_ordered(&page[offset], value, std::endian::little);
    return open_source(folder.write("app.aot", as_text(page)));
  };
  CHECK_THROWS_WITH_AS(open_header(0xf00baba2, 21, 984), Contains("archive version 21 with"), Unsupported);
  CHECK_THROWS_WITH_AS(open_header(0xcafea07c, 19, 992), Contains("a header of 992 bytes is not one"), Unsupported);
  CHECK_THROWS_WITH(open_header(0xf00baba2, 13, 900), Contains("from before JDK 25, so it holds no profiles"));
  CHECK_THROWS_WITH(open_header(0xf00baba8, 19, 984), Contains("dynamic class archive"));
}

}  // namespace
}  // namespace mda::test
