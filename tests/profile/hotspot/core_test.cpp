// Cores of live JVMs: whole, with pages left out, and cut short.
#include <doctest/doctest.h>
#include <elf.h>
#include <mda/profile/hotspot/core_memory.h>
#include <mda/profile/hotspot/hotspot.h>
#include <mda/tests/profile/hotspot/jdks.h>
#include <unistd.h>

#include <fstream>

namespace mda::test {
namespace {

using doctest::Contains;
using hotspot::read_core;

std::string libjvm_of(uint32_t pid) {
  const std::string path = run({"grep", "-om1", "/.*libjvm.so", "/proc/" + std::to_string(pid) + "/maps"}).out;
  return path.substr(0, path.size() - 1);
}

// As qemu writes a core: with no list of files, and without the pages that the process could not have changed.
void strip_like_qemu(const std::string& core, const std::string& libjvm) {
  const hotspot::ElfFile elf{core};
  const hotspot::Address base = hotspot::CoreMemory{core, {}}.libjvm().front().start;
  uint64_t read_only_size = UINT64_MAX;
  for (const hotspot::Segment& segment : hotspot::ElfFile{libjvm}.segments)
    if (segment.type == PT_LOAD && (segment.flags & PF_W) != 0)
      read_only_size = std::min(read_only_size, segment.address & ~4095u);

  constexpr std::streamoff first_header = 64, header_size = 56, file_size_field = 32;
  std::fstream file{core, std::ios::in | std::ios::out | std::ios::binary};
  for (size_t i = 0; i < elf.segments.size(); ++i)
    if (elf.segments[i].type != PT_LOAD || elf.segments[i].address - base < read_only_size)
      file.seekp(first_header + static_cast<std::streamoff>(i) * header_size + file_size_field)
          .write("\0\0\0\0\0\0\0", 8);
}

TEST_CASE("a core's counts are the true ones") {
  for (const Jdk& jdk : installed_jdks()) {
    CAPTURE(jdk.release);
    // These leave libjvm.so's constants and the class archive out of the core, which also keeps it small.
    KnownJvm jvm{jdk,
                 {"-XX:-DumpPrivateMappingsInCore", "-XX:-DumpSharedMappingsInCore", "-XX:ArchiveRelocationMode=0"}};
    const Snapshot snapshot = open_source(jvm.dump_core());
    check_known_counts(snapshot);
    CHECK(method_named(snapshot, "java.lang.String::hashCode").is_jdk);  // from the class archive
    if (jdk.release > 8) check_known_printout(snapshot, jvm.process.finish());
  }
}

TEST_CASE("pages that a core lacks come from the JVM's files, if they match") {
  for (const Jdk& jdk : first_jdk()) {
    const KnownJvm jvm{jdk, {"-Xshare:off"}};
    const std::string core = jvm.dump_core(), libjvm = libjvm_of(jvm.process.pid());
    const TempDir empty, sysroot;
    check_known_counts(read_core(core, {.libjvm = "", .sysroot = empty.path(), .jdk = {}}));  // it is whole

    std::string other_build = contents_of(libjvm);
    other_build[other_build.find(std::string_view{"\3\0\0\0GNU\0", 8}) + 8] ^= 1;  // in the build id
    const std::string other = sysroot.write(libjvm.substr(1), other_build);
    CHECK_THROWS_WITH(read_core(core, {.libjvm = other, .sysroot = "", .jdk = {}}),
                      Contains("is not the build of libjvm.so"));

    strip_like_qemu(core, libjvm);
    check_known_counts(read_core(core));
    check_known_counts(read_core(core, {.libjvm = libjvm, .sysroot = empty.path(), .jdk = {}}));
    CHECK_THROWS_WITH(read_core(core, {.libjvm = "", .sysroot = empty.path(), .jdk = {}}),
                      Contains("--libjvm or --sysroot"));
    sysroot.write(libjvm.substr(1), contents_of(libjvm.substr(0, libjvm.rfind('/')) + "/libjsig.so"));
    CHECK_THROWS_WITH(read_core(core, {.libjvm = "", .sysroot = sysroot.path(), .jdk = {}}),
                      Contains("is not the build of libjvm.so"));

    for (const off_t size : {1 << 20, 200, 20}) {
      REQUIRE(::truncate(core.c_str(), size) == 0);
      CHECK_THROWS_WITH(read_core(core), Contains("cut short"));
    }
  }
}

TEST_CASE("an ELF file that is no core is named as such") {
  CHECK_THROWS_WITH(open_source(program_path("mdadump")), Contains("is an ELF file, but not a core"));
}

}  // namespace
}  // namespace mda::test
