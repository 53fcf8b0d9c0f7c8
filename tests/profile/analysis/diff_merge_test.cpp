// diff, watch and merge: their laws on random profiles, then their cases one by one.
#include <doctest/doctest.h>
#include <mda/profile/analysis/identity.h>
#include <mda/profile/analysis/merge.h>
#include <mda/profile/analysis/merge_timeline.h>
#include <mda/profile/analysis/watch.h>
#include <mda/profile/report/diff.h>
#include <mda/profile/snapshot/description.h>
#include <mda/profile/source.h>
#include <mda/tests/profile/analysis/editing.h>
#include <mda/tests/support/any_below.h>
#include <rapidcheck.h>

#include <algorithm>
#include <map>

namespace mda::test {
namespace {

using analysis::diff;

// The virtual call of pkg.Foo::work gets entries for an argument and its result, and the method for two parameters.
void give_types(Snapshot& snapshot) {
  MdoBuilder builder{snapshot.layout};
  builder.plan(work_of(snapshot).bytecode, 2);
  builder.add_types({{{call_bci, {1}, true}}, {0, 1}});
  work_of(snapshot).mdo = builder.build();
}

CompilerEvents any_compiler_events() {
  const MethodRef work{"pkg.Foo", "work", "()V"};
  CompilerEvents events;
  events.start_epoch_ns = 1000 + any_below(4);
  for (uint32_t id = any_below(4); id > 0; --id)
    events.compilations.push_back({id, work, "c2", 4, true, {}, any_below(2), 0, any_below(4), 1});
  for (uint32_t left = any_below(3); left > 0; --left)
    events.deoptimizations.push_back(
        {any_below(5), "c2", {work, any_below(2), {}}, "ifeq", "unstable_if", "none", any_below(4)});
  return events;
}

// Any layout, with classes at any addresses, and two versions of a method.
Snapshot any_snapshot() {
  Layout layout = hotspot17_layout(any_below(2) ? 8 : 4, any_below(2) ? std::endian::big : std::endian::little);
  layout.type_profile_width = static_cast<uint8_t>(any_below(5));
  layout.type_check_overflow = static_cast<TypeCheckOverflow>(any_below(3));
  Snapshot snapshot = blank_sample(layout);
  snapshot.flags["PerMethodTrapLimit"] = any_below(2);
  snapshot.classes.clear();
  const uint64_t base = 8 + 8 * any_below(10);
  for (uint64_t i = 0; i < 12; ++i) snapshot.classes[base + 8 * i] = "pkg.C" + std::to_string(i);

  Method& work = work_of(snapshot);
  work.level = any_below(5);
  work.lines[0].line = any_below(3);
  work.bytecode[35] = static_cast<uint8_t>(any_below(3));  // a pool index
  work.bytecode[44] = any_below(4) ? 0x2e : 0x33;          // iaload or baload
  const bool has_types = any_below(2);
  if (has_types) give_types(snapshot);
  MethodDataWriter mdo = work_profile(snapshot);
  for (uint32_t notes = has_types ? any_below(4) : 0; notes > 0; --notes)
    mdo.note_type(any_below(2) ? mdo.find(call_bci) : mdo.parameters(), any_below(2),
                  any_below(3) ? base + 8 * uint64_t{any_below(2)} : 0);
  for (uint32_t events = any_below(30); events > 0; --events) {
    const uint32_t count = 1 + any_below(100'000);
    switch (any_below(8)) {
      case 0: mdo.add(mdo.find(branch_bci), any_below(2) ? cell::taken : cell::not_taken, count); break;
      case 1: mdo.add(mdo.find(switch_bci), cell::arm_count(any_below(3)), count); break;
      case 2: mdo.count_failed_check(mdo.find(check_bci), count); break;
      case 3: mdo.add(mdo.find(4), cell::taken, count); break;
      case 4:
        mdo.record_trap(any_below(2) ? 44 : call_bci, static_cast<DeoptReason>(1 + any_below(8)), any_below(2));
        break;
      default:
        mdo.count_receiver(mdo.find(any_below(2) ? check_bci : call_bci), base + 8 * uint64_t{any_below(12)}, count);
    }
  }
  if (any_below(2))
    snapshot.events.allocations = {
        {{{{{"pkg.Foo", "work", "()V"}, any_below(3), 1}, "int[]"}, 1 + any_below(9), 64, 0}}};
  return snapshot;
}

// Every count that the accessors give, by name.
std::map<std::string, std::optional<uint64_t>> counts_in(const Snapshot& snapshot) {
  std::map<std::string, std::optional<uint64_t>> counts;
  for (const Method& method : snapshot.methods) {
    const MethodData mdo = snapshot.data(method);
    counts[method.name + " invocations"] = method.invocations;
    counts[method.name + " own invocations"] = mdo.invocations();
    counts[method.name + " backedges"] = method.backedges;
    counts[method.name + " deopts"] = mdo.deopt_count(DeoptReason::class_check);
    counts[method.name + " OSR deopts"] = mdo.osr_deopt_count(DeoptReason::null_check);
    for (const Record& record : mdo.records()) {
      const std::string site = method.name + "@" + std::to_string(record.bci()) + " ";
      const TypeProfile types = record.type_profile();
      counts[site + "executions"] = record.execution_count();
      counts[site + "failed"] = record.failed_checks();
      counts[site + "other"] = types.other;
      for (const Receiver& row : types.receivers()) counts[site + class_label(snapshot, row.klass)] = row.count;
      if (record.kind() == Kind::branch) counts[site + "taken"] = record.taken();
      if (record.kind() == Kind::multi_branch) counts[site + "last case"] = record.case_arm(1).count;
    }
  }
  if (snapshot.events.allocations) counts["bytes"] = snapshot.events.allocations->sites.at(0).bytes;
  return counts;
}

Snapshot merged(const std::vector<std::pair<Snapshot, double>>& inputs) {
  analysis::Merger merger;
  for (const auto& [snapshot, weight] : inputs) merger.add(snapshot, weight);
  return decode_snapshot(encode_snapshot(merger.result()));
}

Snapshot at_moment(Snapshot snapshot, int64_t taken_ms) {
  snapshot.process = {4242, 1000, "Main"};
  snapshot.taken_ms = taken_ms;
  return snapshot;
}

std::string diff_text(const Snapshot& a, const Snapshot& b, const ReportOptions& options = {}) {
  Output out;
  write_diff(out, diff(a, b, options.methods), options);
  return out.text();
}

TEST_CASE("the diff of a snapshot with itself is empty") {
  CHECK(rc::check([] {
    const Snapshot snapshot = any_below(2) ? any_snapshot() : at_moment(any_snapshot(), 5000);
    const analysis::Diff same = diff(snapshot, snapshot);
    RC_ASSERT(same.methods.empty());
    RC_ASSERT(same.overlap.value_or(1) == 1);
    const Snapshot doubled = merged({{snapshot, 2}});
    RC_ASSERT(diff(snapshot, doubled).overlap.value_or(1) == 1);
  }));
}

TEST_CASE("merging a snapshot with itself doubles its counts") {
  CHECK(rc::check([] {
    const Snapshot snapshot = any_snapshot();
    auto expected = counts_in(snapshot);
    for (auto& [name, count] : expected)
      if (count) *count *= 2;
    const Snapshot twice = merged({{snapshot, 1}, {snapshot, 1}});
    for (const auto& [name, count] : counts_in(twice)) {
      RC_LOG() << name << "\n";
      RC_ASSERT(count.value_or(UINT64_MAX) == expected.at(name).value_or(UINT64_MAX));
    }
    RC_ASSERT(counts_in(twice).size() == expected.size());
    RC_ASSERT(bool{twice == merged({{snapshot, 2}})});
  }));
}

TEST_CASE("the order of a merge does not matter") {
  CHECK(rc::check([] {
    std::vector<std::pair<Snapshot, double>> inputs;
    for (uint32_t count = 2 + any_below(4); count > 0; --count)
      inputs.emplace_back(any_snapshot(), (1 + any_below(30)) / 7.0);
    const Snapshot first = merged(inputs);
    for (size_t i = inputs.size(); i > 1; --i) std::swap(inputs[i - 1], inputs[any_below(static_cast<uint32_t>(i))]);
    RC_ASSERT(bool{merged(inputs) == first});
  }));
}

TEST_CASE("a merge of merges equals one merge") {
  CHECK(rc::check([] {
    std::vector<std::pair<Snapshot, double>> all, parts;
    for (uint32_t groups = 1 + any_below(4); groups > 0; --groups) {
      std::vector<std::pair<Snapshot, double>> group;
      for (uint32_t size = 1 + any_below(4); size > 0; --size) {
        Snapshot& snapshot = group.emplace_back(any_snapshot(), 1 + any_below(2)).first;
        snapshot.vm.name = any_below(2) ? "One VM" : "Another";
        if (any_below(2)) snapshot.events.compiler = any_compiler_events();
      }
      all.insert(all.end(), group.begin(), group.end());
      parts.emplace(parts.begin(), merged(group), 1);
    }
    const Snapshot whole = merged(all), folded = merged(parts);
    RC_ASSERT(bool{folded.events == whole.events});
    RC_ASSERT(bool{folded.methods == whole.methods});
    RC_ASSERT(folded.notes == whole.notes);
    RC_ASSERT(bool{folded == whole});
  }));
}

TEST_CASE("a fleet of 1,000 folds by tens into the file that one merge gives") {
  const TempDir folder;
  std::vector<std::string> files;
  for (uint64_t vm = 0; vm < 1000; ++vm) {
    Snapshot snapshot = blank_sample();
    // A class of each VM's own outweighs the common one there, and in any ten VMs, but not in the fleet.
    snapshot.classes[class_b] = "pkg.Own" + std::to_string(vm);
    MethodDataWriter mdo = work_profile(snapshot);
    mdo.count_receiver(mdo.find(call_bci), class_a, 1);
    mdo.count_receiver(mdo.find(call_bci), class_b, 500);
    mdo.record_trap(branch_bci, DeoptReason::unstable_if);
    snapshot.events.compiler.emplace().compilations = {
        {1, {"pkg.Foo", "work", "()V"}, "c2", 4, true, {}, 64, 0, vm, 1}};
    files.push_back(saved(folder, std::to_string(vm) + ".mda", snapshot));
  }
  size_t sums = 0;
  const auto merge_files = [&](std::span<const std::string> inputs) {
    std::string output = folder / ("sum" + std::to_string(++sums));
    std::vector<std::string> arguments{"merge", "-o", output};
    arguments.insert(arguments.end(), inputs.begin(), inputs.end());
    REQUIRE(mdadump(arguments).status == 0);
    return output;
  };
  const std::string whole = merge_files(files);
  while (files.size() > 1) {
    std::vector<std::string> next;
    for (size_t first = 0; first < files.size(); first += 10)
      next.push_back(merge_files(std::span{files}.subspan(first, 10)));
    files = next;
  }
  CHECK((contents_of(files[0]) == contents_of(whole)));
  const Snapshot fleet = read_snapshot(files[0]);
  CHECK(counts_in(fleet)["work@36 pkg.A"] == 1000u);
  CHECK(counts_in(fleet)["work@36 other"] == 993 * 500u);
  CHECK(fleet.events.compiler.value().compilations.size() == 1000);
}

TEST_CASE("merge keeps an argument's class until two inputs disagree") {
  const auto seeing = [](uint64_t argument, uint64_t result) {
    Snapshot snapshot = blank_sample();
    give_types(snapshot);
    MethodDataWriter mdo = work_profile(snapshot);
    mdo.note_type(mdo.find(call_bci), 0, argument);
    mdo.note_type(mdo.find(call_bci), 1, result);
    mdo.note_type(mdo.parameters(), 1, argument);
    return snapshot;
  };
  Snapshot sum = merged({{seeing(class_a, class_a), 1}, {blank_sample(), 1}, {seeing(0, class_b), 1}});
  const MethodDataWriter mdo = work_profile(sum);
  for (const TypeEntry& entry : {mdo.find(call_bci).type_entry(0), mdo.parameters().type_entry(1)}) {
    CHECK(sum.class_name(entry.klass) == "pkg.A");
    CHECK((entry.slot == 1u && entry.null_seen && !entry.many_seen));
  }
  CHECK(mdo.find(call_bci).type_entry(1).many_seen);

  Snapshot unnamed = seeing(class_a, class_b);
  unnamed.classes.erase(class_a);
  Snapshot doubtful = merged({{unnamed, 1}, {seeing(class_a, class_b), 1}});
  CHECK(work_profile(doubtful).find(call_bci).type_entry(0).many_seen);
  CHECK(doubtful.class_name(work_profile(doubtful).find(call_bci).type_entry(1).klass) == "pkg.B");
}

TEST_CASE("a merged timeline follows the wall clock, and when full keeps what trapped") {
  const MethodRef work{"pkg.Foo", "work", "()V"};
  const auto compiled_at = [&](uint32_t id, uint64_t start_ns) {
    return Compilation{id, work, "c2", 4, true, {}, 64, 0, start_ns, 1};
  };
  const CompilerEvents early{100, {compiled_at(7, 1), compiled_at(8, 2)}, {}, {}};
  const CompilerEvents late{200, {compiled_at(7, 5)}, {}, {{7, "c2", {work, 1, {}}, "ifeq", "unstable_if", "none", 9}}};
  analysis::MergedTimeline timeline{2};
  for (const CompilerEvents& events : {late, early}) timeline.add(events, analysis::StableNames{blank_sample()});
  CHECK(timeline.result() == CompilerEvents{100,
                                            {compiled_at(1, 1), compiled_at(2, 105)},
                                            {},
                                            {{2, "c2", {work, 1, {}}, "ifeq", "unstable_if", "none", 109}},
                                            1});
}

TEST_CASE("diff sees a changed constant, unless one side does not know it, and merge then forgets it") {
  const auto loading = [](std::vector<Constant> constants) {
    Snapshot snapshot = blank_sample();
    work_of(snapshot).constants = std::move(constants);
    return snapshot;
  };
  const Snapshot first = loading({{0, 1}, {4, 2}}), second = loading({{0, 1}, {4, 3}});
  CHECK(contains(diff_text(first, second), "other bytecode"));
  CHECK(diff(first, loading({})).methods.empty());
  Snapshot sum = merged({{first, 1}, {second, 1}});
  CHECK(work_of(sum).constants == std::vector<Constant>{{0, 1}});
}

TEST_CASE("merge combines rows by class, keeps eight, and saturates") {
  std::vector<std::pair<Snapshot, double>> inputs;
  for (int i = 1; i <= 9; ++i) {
    Snapshot snapshot = sample_snapshot();  // A 10,000, B 25,000, other 5,000
    snapshot.classes[class_a] = "pkg.A" + std::to_string(i);
    inputs.emplace_back(snapshot, i);
  }
  auto counts = counts_in(merged(inputs));
  CHECK(counts["work@36 pkg.B"] == 45 * 25'000u);
  CHECK(counts["work@36 pkg.A3"] == 30'000u);
  CHECK(counts["work@36 other"] == 45 * 5000u + 10'000 + 20'000);

  counts = counts_in(merged({{sample_snapshot(), 1e300}, {sample_snapshot(), 1}}));
  CHECK(counts["work@1 taken"] == UINT64_MAX);
  CHECK(counts_in(merged({{sample_snapshot(), 1e-9}}))["work@1 taken"] == 1u);
}

TEST_CASE("names lose their addresses, and nothing else") {
  using analysis::without_address;
  CHECK(without_address("p.Foo$$Lambda$14/0x00007f3c") == "p.Foo$$Lambda");
  CHECK(without_address("p.Foo$$Lambda/0x00007f3c") == "p.Foo$$Lambda");
  CHECK(without_address("p.Foo$$Lambda$3/1831932724") == "p.Foo$$Lambda");
  CHECK(without_address("p.Foo$$Lambda/lambda$main$0") == "p.Foo$$Lambda/lambda$main$0");
  CHECK(without_address("java.lang.invoke.LambdaForm$MH/0x01") == "java.lang.invoke.LambdaForm$MH");
  CHECK(without_address("p.Foo$1") == "p.Foo$1");
}

TEST_CASE("lambdas are matched by what they call, whatever their numbers and addresses") {
  const auto run_with = [](const std::string& first, const std::string& second, uint64_t second_calls) {
    Snapshot snapshot = blank_sample();
    add_caller(snapshot, snapshot.classes[class_a] = "pkg.Foo$$Lambda" + first, "get", "pkg.Foo::lambda$main$0()I", 10);
    add_caller(snapshot, snapshot.classes[class_b] = "pkg.Foo$$Lambda" + second, "get", "pkg.Bar::size()I", 20);
    MethodDataWriter mdo = work_profile(snapshot);
    mdo.count_receiver(mdo.find(call_bci), class_a, 10);
    if (second_calls != 0) mdo.count_receiver(mdo.find(call_bci), class_b, second_calls);
    return snapshot;
  };
  const Snapshot a = run_with("$1/0x10", "$2/0x20", 20), b = run_with("$2/0x20", "$1/0x30", 20);
  CHECK(diff(a, b).methods.empty());
  CHECK(merged({{a, 1}, {b, 1}}).methods.size() == a.methods.size());
  CHECK(contains(diff_text(run_with("/0x50", "/0x60", 0), b), "gained pkg.Foo$$Lambda/Bar#size;"));
}

TEST_CASE("between runs, diff tells of flips, types, deopts and levels") {
  Snapshot a = blank_sample(), b = blank_sample();
  MethodDataWriter old_mdo = work_profile(a), new_mdo = work_profile(b);
  old_mdo.add(old_mdo.find(branch_bci), cell::taken, 90);
  old_mdo.add(old_mdo.find(branch_bci), cell::not_taken, 10);
  old_mdo.count_receiver(old_mdo.find(call_bci), class_a, 100);
  new_mdo.add(new_mdo.find(branch_bci), cell::taken, 40);
  new_mdo.add(new_mdo.find(branch_bci), cell::not_taken, 160);
  new_mdo.count_receiver(new_mdo.find(call_bci), class_b, 50);
  new_mdo.count_receiver(new_mdo.find(call_bci), class_a, 150);
  new_mdo.record_trap(call_bci, DeoptReason::class_check);
  work_of(b).level = 4;
  CHECK(*diff(a, b).overlap == doctest::Approx(0.1 + 0.05 + 0.375));  // the smaller shares of taken, not taken and A
  CHECK(*diff(a, b).site_overlap == doctest::Approx((0.2 + 0.1 + 0.75) / 2));
  CHECK(contains(diff_text(a, b),
                 "pkg.Foo::work(ILjava/lang/Object;)I\n"
                 "  level 3 -> 4\n"
                 "  new deopts: class_check +1\n"
                 "  line 3, bci 1: branch flipped; taken 90.0% -> 20.0%, not taken 10.0% -> 80.0% (of 100 -> 200)\n"
                 "  line 5, bci 36: gained pkg.B; pkg.A 100.0% -> 75.0%, pkg.B 0.0% -> 25.0% (of 100 -> 200)\n"));
}

TEST_CASE("a site that counted for longer lowers the overlap, but not the overlap site by site") {
  Snapshot a = blank_sample(), b = blank_sample();
  for (const auto& [snapshot, calls] : {std::pair{&a, 100u}, {&b, 900u}}) {
    MethodDataWriter mdo = work_profile(*snapshot);
    mdo.add(mdo.find(branch_bci), cell::taken, 100);
    mdo.count_receiver(mdo.find(call_bci), class_a, calls);
  }
  CHECK(contains(diff_text(a, b), "overlap 60.0%"));  // a tenth at the branch, and a half at the call
  CHECK(contains(diff_text(a, b, {Format::json}), R"("site_overlap":1)"));
  CHECK(diff(a, b).compared_sites == 2);
  CHECK(contains(diff_text(a, b), "Site by site it is 100.0%"));
}

TEST_CASE("a merge counts classes that have no name among the unrecorded, and not as one class") {
  Snapshot unnamed = blank_sample();
  MethodDataWriter mdo = work_profile(unnamed);
  mdo.count_receiver(mdo.find(call_bci), class_a, 70);
  mdo.count_receiver(mdo.find(call_bci), class_b, 30);
  unnamed.classes.clear();
  Snapshot sum = merged({{unnamed, 1}, {unnamed, 1}});
  const TypeProfile types = sum.data(work_of(sum)).find(call_bci).type_profile();
  CHECK(types.size == 0);
  CHECK(types.total() == 200);
}

TEST_CASE("a class that may have been unrecorded before is not called new") {
  const Snapshot a = sample_snapshot();
  Snapshot b = a;
  std::swap(b.classes[class_b], b.classes[class_c]);
  CHECK(diff(a, b).methods.empty());
}

TEST_CASE("methods are matched by loader, and changed code is not compared") {
  const Snapshot a = sample_snapshot();
  Snapshot b = a;
  work_of(b).bytecode[35] = 99;  // only the pool's order
  CHECK(diff(a, b).methods.empty());
  work_of(b).references[2].text = "pkg.Foo::otherTable()[I";
  CHECK(diff(a, b).methods.at(0).code_changed);
  CHECK(merged({{a, 1}, {b, 1}}).methods.size() == 4);
  b = a;
  work_of(b).loader = "plugin";
  CHECK(contains(diff_text(a, b), "1 only in A, 1 only in B"));
  work_of(b).loader.reset();
  CHECK(diff(a, b).methods.empty());
}

TEST_CASE("within one process, diff gives the counts in between, and never a negative one") {
  const Snapshot a = at_moment(sample_snapshot(), 5000);
  Snapshot b = at_moment(a, 7500);
  MethodDataWriter mdo = work_profile(b);
  work_of(b).invocations = 70'300;
  mdo.add(mdo.find(branch_bci), cell::not_taken, 300);
  for (const uint32_t cell : {b.layout.receiver_cell(0), b.layout.receiver_count_cell(0)})
    mdo.set_cell(mdo.find(call_bci), cell, 0);

  for (const analysis::Diff& changes : {diff(a, b), diff(b, a)}) {
    CHECK(changes.interval_ms() == 2500);
    CHECK(changes.methods.at(0).invocations() == 300u);
  }
  CHECK(contains(diff_text(a, b), "branch flipped; taken +0 (was 60,000), not taken +300 (was 10,000)"));
  CHECK(contains(diff_text(a, b), "pkg.A fell from 10,000 to 0"));
  CHECK(contains(diff_text(a, b, {Format::json}), R"({"outcome":"pkg.A","before":10000,"after":0,"between":null})"));

  b = at_moment(a, 7500);
  work_of(b).level = 4;
  CHECK(contains(diff_text(a, b), "frozen  3 -> 4  pkg.Foo::work"));
}

TEST_CASE("watch reports each interval alone, and draws only on a terminal") {
  uint64_t reads = 0;
  const auto read = [&]() -> std::optional<Snapshot> {
    if (++reads > 2) return std::nullopt;
    Snapshot snapshot = at_moment(sample_snapshot(), static_cast<int64_t>(reads) * 1000);
    work_of(snapshot).invocations = 70'000 + 1000 * reads * reads;
    return snapshot;
  };
  Output pipe, screen{{}, {.is_terminal = true, .width = 80, .height = 24}};
  const auto end = analysis::watch(at_moment(sample_snapshot(), 0), read, {.interval = std::chrono::seconds{0}},
                                   [&](const analysis::Diff& interval) {
                                     for (Output* out : {&pipe, &screen}) write_watch_frame(*out, interval);
                                   });
  CHECK(end == analysis::WatchEnd::process_ended);
  CHECK(contains(pipe.text(), " 1,000 calls"));
  CHECK(contains(pipe.text(), " 3,000 calls"));
  CHECK_FALSE(contains(pipe.text(), "\x1b"));
  CHECK(screen.text().starts_with("\x1b[H"));
}

TEST_CASE("every recorded JDK, architecture and replay file can be merged, compared and reported") {
  std::vector<std::pair<Snapshot, double>> inputs;
  for (const char* suffix : {".mda", ".replay"}) {
    for (const std::string& file : files_in(source_path("tests/profile/hotspot/recorded"), suffix)) {
      CAPTURE(file);
      const Snapshot snapshot = open_source(file);
      const Snapshot doubled = merged({{snapshot, 2}});
      CHECK(diff(snapshot, snapshot).methods.empty());
      CHECK(diff(snapshot, doubled).overlap == 1.0);
      CHECK(mdadump({"findings", file, "--format", "html"}).status == 0);
      inputs.emplace_back(snapshot, 1);
    }
  }
  REQUIRE(inputs.size() > 10);
  const Snapshot all = merged(inputs);
  std::reverse(inputs.begin(), inputs.end());
  CHECK(bool{merged(inputs) == all});
}

TEST_CASE("the commands diff and merge") {
  const TempDir folder;
  const std::string a = saved(folder, "a.mda", sample_snapshot()), sum = folder / "sum.mda";
  CHECK(contains(mdadump({"diff", a, a}).out, "No differences."));
  CHECK(contains(mdadump({"diff", a, a, "--method", "Foo::wrok"}).err, "did you mean pkg.Foo::work"));
  REQUIRE(mdadump({"merge", a, a, "--weight", "2", "--weight", "0.5", "-o", sum}).status == 0);
  CHECK(counts_in(read_snapshot(sum))["work@1 taken"] == 150'000u);

  const std::string whole = contents_of(sum);
  CHECK(mdadump({"merge", a, a, "--weight", "2", "-o", sum}).status == 2);
  CHECK(mdadump({"merge", a, "--weight", "0", "-o", sum}).status == 2);
  CHECK(contains(mdadump({"merge", a, folder.write("cut.mda", whole.substr(0, 40)), "-o", sum}).err, "cut.mda"));
  CHECK(contents_of(sum) == whole);
  CHECK(mdadump({"watch", a}).status == 2);
}

}  // namespace
}  // namespace mda::test
