// Snapshot files, sound and damaged, and writes that are whole or not at all.
#include <doctest/doctest.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <mda/profile/snapshot/constants.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/source.h>
#include <mda/profile/support/files.h>
#include <mda/tests/support/sample.h>
#include <mda/tests/support/support.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace mda;

namespace {

std::string decoding_error(const std::vector<uint8_t>& file) {
  try {
    decode_snapshot(file);
  } catch (const Error& error) {
    return error.what();
  }
  return "none";
}

mode_t mode_of(const std::string& path) {
  struct stat status {};
  REQUIRE(::lstat(path.c_str(), &status) == 0);
  return status.st_mode;
}

}  // namespace

TEST_CASE("a large snapshot is compressed in parts, and needs them all") {
  Snapshot large = test::sample_snapshot();
  large.methods.resize(5000, large.methods.front());
  const std::vector<uint8_t> file = encode_snapshot(large);
  CHECK(decode_snapshot(file) == large);
  const size_t second = as_text(file).rfind("\x28\xb5\x2f\xfd");
  REQUIRE(second > 16);
  for (const size_t size : {second, second + 2, second + 9, file.size() - 1})
    CHECK_THROWS_AS(decode_snapshot(std::span{file}.first(size)), BadInput);
  large.methods.back().mdo.resize(3);
  CHECK_THROWS_AS(encode_snapshot(large), BadInput);
}

TEST_CASE("a snapshot reads back the same, and unknown stays apart from zero") {
  Snapshot snapshot = test::sample_snapshot();
  snapshot.process = {0, -5, ""};
  snapshot.taken_ms = 1'700'000'000'000;
  snapshot.flags = {{"Tier4InvocationThreshold", 15}, {"Negative", -1}};
  snapshot.notes = {"Counts may lag."};
  snapshot.skipped = {{"classes", 3}};
  snapshot.trap_methods = {{UINT64_MAX, std::string{"a\0b", 3}}};
  snapshot.methods[0].mature = snapshot.methods[0].barred_from_optimizer = false;
  snapshot.methods[0].osr_level = snapshot.methods[0].access_flags = 0;
  snapshot.methods[1].invocations = UINT64_MAX;
  const test::TempDir folder;
  write_snapshot(snapshot, folder / "a.mda");
  CHECK(bool{open_source(folder / "a.mda") == snapshot});
}

// These files are never written again: a change that fails their tests needs a new format number.
TEST_CASE("a committed snapshot of format 2, in many frames, still opens") {
  Snapshot expected = read_snapshot(test::source_path("tests/profile/format-1.mda"));
  expected.policy = "cost-benefit";
  const Method idle = expected.methods.at(1);
  for (size_t i = expected.methods.size(); i < 400; ++i)
    expected.methods.emplace_back(idle).name = fmt::format("m{}", i);
  CompiledCode& code = expected.code.emplace();
  code.methods.push_back({{"pkg.Foo", "work", "(ILjava/lang/Object;)I"}});
  code.compilations.push_back({.id = 7, .level = 3});
  CHECK((read_snapshot(test::source_path("tests/profile/format-2.mda")) == expected));
}

TEST_CASE("a committed snapshot of format 1 still opens") {
  const Snapshot snapshot = read_snapshot(test::source_path("tests/profile/format-1.mda"));
  CHECK(snapshot.vm.version == "1.2.3");
  CHECK(snapshot.process.pid == 4242u);
  CHECK(snapshot.flag("Tier4InvocationThreshold") == 5000);
  const Method& work = snapshot.methods.at(2);
  CHECK(work.signature() == "pkg.Foo::work(ILjava/lang/Object;)I");
  CHECK(work.bytecode == test::sample_code());
  CHECK(work.line_at(36) == 5u);
  CHECK(work.reference_at(36) == "pkg.Shape::area()I");
  const MethodData mdo = snapshot.data(work);
  CHECK(mdo.invocations() == 70'000u);
  CHECK(mdo.find(1).taken() == 60'000);
  CHECK(snapshot.class_name(mdo.find(36).row(1).klass) == "pkg.B");
  CHECK(mdo.osr_deopt_count(DeoptReason::range_check) == 1);
  CHECK(mdo.compiled_ir_size() == 120u);

  const EventSections& events = snapshot.events;
  CHECK(events.compiler.value().compilations.at(0).code_size == 640);
  CHECK(events.compiler.value().deoptimizations.at(0).reason == "unstable_if");
  CHECK(events.allocations.value().sites.at(0).bytes == 2448u);
  CHECK(events.specializations.value().nodes.at(0).executions.at(0).types == std::vector<std::string>{"pkg.C"});
}

TEST_CASE("a snapshot that compresses very well is read whole") {
  Snapshot snapshot = test::sample_snapshot();
  snapshot.notes = {std::string(3'000'000, 'x')};
  CHECK(bool{decode_snapshot(encode_snapshot(snapshot)) == snapshot});
}

TEST_CASE("a snapshot cut at any length says so, and no flipped byte changes what is read") {
  const Snapshot snapshot = test::sample_snapshot();
  const std::vector<uint8_t> whole = encode_snapshot(snapshot);
  for (size_t i = 1; i < whole.size(); ++i) {
    CAPTURE(i);
    CHECK(decoding_error({whole.data(), whole.data() + i}) == "the snapshot is cut short");
    std::vector<uint8_t> flipped = whole;
    flipped[i] ^= 0x10;
    if (decoding_error(flipped) == "none") CHECK(bool{decode_snapshot(flipped) == snapshot});
  }
  std::vector<uint8_t> longer = whole;
  longer.push_back(0);
  CHECK(test::contains(decoding_error(longer), "other data follows"));
}

TEST_CASE("methods that are made as they are written read back in their order, however they fall into parts") {
  for (const size_t count : {0U, 1U, 383U, 384U, 385U, 1537U}) {
    Snapshot rest = test::sample_snapshot();
    const Method model = rest.methods.back();
    const auto make = [&](size_t index, Method& spare) -> const Method& {
      spare = model;
      spare.name = std::to_string(index).append(index % 11, 'x');
      return spare;
    };
    const std::vector<uint8_t> file = encode_snapshot(rest, {count, make, [&] { rest.notes = {"late"}; }});
    rest.methods.resize(count);
    for (size_t i = 0; i < count; ++i) make(i, rest.methods[i]);
    CHECK((decode_snapshot(file) == rest));
  }
}

TEST_CASE("descriptions that were packed earlier join their profiles, even if some go unused") {
  Snapshot snapshot = test::sample_snapshot();
  std::vector<Method> all(900, snapshot.methods.back());
  for (size_t i = 0; i < all.size(); ++i) {
    all[i].name = std::to_string(i).append(i % 11, 'x');
    all[i].invocations = i;
  }
  snapshot.methods.clear();
  MethodSource source;
  constexpr uint32_t batch = 101, batches = 4;
  for (size_t first = 0; first < size_t{batch} * batches; first += batch) {
    auto& described = source.described.emplace_back();
    described.packed = pack_descriptions(batch, [&](size_t i, Method&) -> const Method& { return all[first + i]; });
    for (uint32_t i = first == 0 ? batch : 0; i < batch; i += 2) {
      described.indices.push_back(i);
      snapshot.methods.push_back(all[first + i]);
    }
  }
  const size_t described = snapshot.methods.size();
  snapshot.methods.insert(snapshot.methods.end(), all.begin() + 450, all.end());
  source.at = [&](size_t i, Method& spare) -> const Method& {
    spare = snapshot.methods[i];
    if (i < described) spare.name.clear(), spare.references.clear();
    return spare;
  };
  source.count = snapshot.methods.size();
  CHECK((decode_snapshot(encode_snapshot(snapshot, source)) == snapshot));

  source.count = described - 1;
  CHECK_THROWS_AS(encode_snapshot(snapshot, source), UsageError);
  std::swap(all[0].lines.front(), all[0].lines.back());
  CHECK_THROWS_AS(pack_descriptions(1, [&](size_t, Method&) -> const Method& { return all[0]; }), BadInput);
}

TEST_CASE("a reading of the profiles leaves out lines, operands and events, and nothing else") {
  Snapshot snapshot = test::sample_snapshot();
  snapshot.events.compiler.emplace();
  const Snapshot read = decode_snapshot(encode_snapshot(snapshot), Reading::profiles);
  snapshot.events = {};
  for (Method& method : snapshot.methods) method.lines.clear(), method.references.clear();
  CHECK(read == snapshot);
}

TEST_CASE("a damaged profile is named by its method, and is never written") {
  Snapshot snapshot = test::sample_snapshot();
  snapshot.methods.back().mdo[snapshot.layout.header.data] = 99;
  const char* message = "pkg.Foo::work(ILjava/lang/Object;)I: the record at offset 0 has the unknown tag 99";
  CHECK_THROWS_WITH_AS(decode_snapshot_contents(encode_snapshot_contents(snapshot)), message, BadInput);
  CHECK_THROWS_WITH_AS(encode_snapshot(snapshot), message, BadInput);
}

TEST_CASE("sources are told apart by content") {
  const test::TempDir folder;
  CHECK(source_kind("4242") == SourceKind::process);
  CHECK(source_kind(folder.write("a.mda", "\177ELF\2")) == SourceKind::core);
  CHECK(source_kind(folder.write("42", as_text(encode_snapshot(test::sample_snapshot())))) == SourceKind::snapshot);
  CHECK(source_kind(folder.write("r", "\xef\xbb\xbfJvmtiExport can_access_local_variables 0\r\n")) ==
        SourceKind::replay);
}

TEST_CASE("a file changes only on commit, and keeps its mode and its links") {
  const test::TempDir folder;
  const std::string path = folder.write("file", "old"), link = folder / "link";
  REQUIRE(::chmod(path.c_str(), 0640) == 0);
  REQUIRE(::symlink("file", link.c_str()) == 0);
  AtomicFile{link}.write("abandoned");
  check_writable(folder / "new");
  CHECK(test::contents_of(path) == "old");
  write_file(link, "new");
  CHECK(test::contents_of(path) == "new");
  CHECK(S_ISLNK(mode_of(link)));
  CHECK((mode_of(path) & 0777) == 0640);
  CHECK(test::files_in(folder.path()) == std::vector{path, link});

  CHECK_THROWS_AS(check_writable(folder / "missing/file"), IoError);
  CHECK_THROWS_AS(check_writable(folder.path()), IoError);
  CHECK_THROWS_AS(read_file(path, 2), BadInput);
}

TEST_CASE("a pipe is written to, not replaced") {
  const test::TempDir folder;
  const std::string path = folder / "pipe";
  REQUIRE(::mkfifo(path.c_str(), 0600) == 0);
  check_writable(path);  // must not wait for a reader
  const int reader = ::open(path.c_str(), O_RDONLY | O_NONBLOCK);
  write_file(path, "text");
  char received[8] = {};
  CHECK(::read(reader, received, sizeof received) == 4);
  ::close(reader);
  CHECK(S_ISFIFO(mode_of(path)));
}

TEST_CASE("the policy and the weight of a sum, which format 1 kept among the flags, become fields") {
  Snapshot snapshot = test::sample_snapshot();
  snapshot.flags = {{"CostBenefitPolicy", 1}, {"MergedWeightThousandths", 2500}, {"MaxInlineSize", 35}};
  std::vector<uint8_t> file = encode_snapshot(snapshot);
  file[12] = 1;
  snapshot.flags = {{"MaxInlineSize", 35}};
  snapshot.policy = "cost-benefit";
  snapshot.merged_weight = 2500;
  snapshot.layout.has_spare_rows = true;
  CHECK((decode_snapshot(file) == snapshot));
  CHECK((decode_snapshot(encode_snapshot(snapshot)) == snapshot));
}

TEST_CASE("a constant's digest is FNV-1a of its tag and bytes") {
  // 0xbf9cf968 is the published value for "foobar".
  CHECK(text_digest(PoolTag{'f'}, "oobar") == 0xbf9cf968);
  CHECK(number_digest(PoolTag::int_, 0x61626364) == text_digest(PoolTag::int_, "abcd"));
  CHECK(number_digest(PoolTag::long_, 0x6162636465666768) == text_digest(PoolTag::long_, "abcdefgh"));
  CHECK(text_digest(PoolTag::class_, "p.A/0x7f01") == text_digest(PoolTag::class_, "p.A/0x7f02"));
}
