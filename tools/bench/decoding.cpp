// Times the accessors against a hand-written loop over native structs, and the library's other entry points, on
// 5,000 and 50,000 made-up methods, and findings on up to 200,000. With a folder as its argument it also leaves the
// first two snapshots there.
#include <fmt/core.h>
#include <mda/layout/builder.h>
#include <mda/layout/bytecode.h>
#include <mda/profile/analysis/merge.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/report/diff.h>
#include <mda/profile/report/findings.h>
#include <mda/profile/report/page.h>
#include <mda/profile/report/show.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/text.h>
#include <mda/tools/bench/cpu_time.h>

#include <algorithm>
#include <random>

namespace {

using namespace mda;

constexpr uint64_t class_count = 1000;

// Instructions with records, in about the mix that javac's own profiles have: 14 to a method on average.
std::vector<uint8_t> made_up_code(std::mt19937& random) {
  using enum Opcode;
  constexpr Opcode mix[] = {ifeq,          ifne,          ifnull,        goto_,         invokestatic,
                            invokespecial, invokevirtual, invokevirtual, invokevirtual, checkcast};
  std::vector<uint8_t> code;
  const auto op = [](Opcode opcode) { return static_cast<uint8_t>(opcode); };
  if (random() % 16 == 0) {
    code = {op(tableswitch), 0, 0, 0, 0, 0, 0, 32, 0, 0, 0, 0, 0, 0, 0, 3};
    for (int arm = 0; arm < 4; ++arm) code.insert(code.end(), {0, 0, 0, 32});
  }
  for (auto records = 1 + random() % 27; records > 0; --records)
    code.insert(code.end(), {op(aload_0), op(getfield), 0, 1, op(mix[random() % std::size(mix)]), 0, 3});
  code.push_back(op(return_));
  return code;
}

Snapshot made_up_snapshot(size_t methods) {
  std::mt19937 random{1};
  Snapshot snapshot;
  snapshot.vm.name = "made up";
  snapshot.layout = hotspot17_layout();
  for (uint64_t i = 1; i <= class_count; ++i) snapshot.classes[8 * i] = fmt::format("com.example.app.Class{}", i);
  MdoBuilder builder{snapshot.layout};
  for (size_t i = 0; i < methods; ++i) {
    Method& method = snapshot.methods.emplace_back();
    method.class_name = fmt::format("com.example.app.Class{}", i / 10);
    method.name = fmt::format("method{}", i % 10);
    method.descriptor = "(Ljava/lang/String;I)V";
    method.invocations = method.backedges = random() % 100000;
    method.bytecode = made_up_code(random);
    builder.plan(method.bytecode, 3);
    method.mdo = builder.build();
    MethodDataWriter mdo{method.mdo, snapshot.layout};
    for (const Record& record : mdo.records()) {
      method.lines.push_back({record.bci(), 10 + record.bci() / 4});
      if (is_virtual_call(record.kind()) || is_direct_call(record.kind()))
        method.references.push_back({record.bci(), fmt::format("com.example.app.Class{}::call()V", random() % 1000)});
      for (int times = 0; times < 3; ++times) {
        if (has_receivers(record.kind()))
          mdo.count_receiver(record, 8 * (1 + random() % class_count), random() % 10000);
        else
          mdo.add(record, record.kind() == Kind::multi_branch ? cell::arm_count(1) : cell::count, random() % 10000);
      }
    }
  }
  return snapshot;
}

// Both loops add up every bci, count and receiver.
[[gnu::noinline]] uint64_t sum_by_accessors(const Snapshot& snapshot) {
  uint64_t sum = 0;
  for (const Method& method : snapshot.methods) {
    for (const Record& record : snapshot.data(method).records()) {
      sum += record.bci();
      switch (record.kind()) {
        case Kind::counter: sum += record.count(); break;
        case Kind::jump: sum += record.taken(); break;
        case Kind::branch: sum += record.taken() + record.not_taken(); break;
        case Kind::type_check:
        case Kind::virtual_call:
          sum += record.count();
          for (uint32_t i = 0; i < record.row_count(); ++i) sum += record.row(i).klass + record.row(i).count;
          break;
        case Kind::multi_branch:
          sum += record.default_arm().count;
          for (uint32_t i = 0; i < record.case_count(); ++i) sum += record.case_arm(i).count;
          break;
        default: break;
      }
    }
  }
  return sum;
}

// The peer: HotSpot 17's records as this machine's structs, with every size fixed and nothing checked.
namespace native {
struct Header {
  uint8_t tag, flags;
  uint16_t bci;
  uint32_t traps;
};
struct Pair {
  uintptr_t first, second;
};
struct Counter : Header {
  uintptr_t count;
};
struct Jump : Header {
  uintptr_t taken, displacement;
};
struct Branch : Jump {
  uintptr_t not_taken;
};
struct Receivers : Counter {
  uintptr_t nonprofiled;
  Pair rows[2];
};

[[gnu::noinline]] uint64_t sum(const Snapshot& snapshot) {
  uint64_t sum = 0;
  for (const Method& method : snapshot.methods) {
    const uint8_t* at = method.mdo.data() + 128;
    const uint8_t* end = at + reinterpret_cast<const uint32_t*>(method.mdo.data())[1];
    while (at < end) {
      const auto* header = reinterpret_cast<const Header*>(at);
      sum += header->bci;
      switch (header->tag) {
        case 2: sum += static_cast<const Counter*>(header)->count, at += sizeof(Counter); break;
        case 3: sum += static_cast<const Jump*>(header)->taken, at += sizeof(Jump); break;
        case 7: {
          const auto* branch = static_cast<const Branch*>(header);
          sum += branch->taken + branch->not_taken, at += sizeof(Branch);
          break;
        }
        case 4:
        case 5: {
          const auto* site = static_cast<const Receivers*>(header);
          sum += site->count, at += sizeof(Receivers);
          for (const Pair& row : site->rows) sum += row.first + row.second;
          break;
        }
        default: {
          const uintptr_t arms = static_cast<const Counter*>(header)->count / 2;
          at += sizeof(Counter);
          for (uintptr_t i = 0; i < arms; ++i, at += sizeof(Pair)) sum += reinterpret_cast<const Pair*>(at)->first;
        }
      }
    }
  }
  return sum;
}
}  // namespace native

double report(const auto& write) {
  return best_cpu_ms(2, [&] {
    Output out{[](std::string_view) {}};
    write(out);
  });
}

using Timings = std::vector<std::pair<std::string_view, double>>;

Timings time_everything(const Snapshot& snapshot) {
  if (native::sum(snapshot) != sum_by_accessors(snapshot)) throw Error("the two decoders disagree");
  [[maybe_unused]] volatile uint64_t kept = 0;
  double by_hand = 1e300, by_accessors = 1e300;
  for (int round = 0; round < 20; ++round) {  // in turns, so that both meet the same machine
    by_hand = std::min(by_hand, best_cpu_ms(3, [&] { kept = native::sum(snapshot); }));
    by_accessors = std::min(by_accessors, best_cpu_ms(3, [&] { kept = sum_by_accessors(snapshot); }));
  }
  std::vector<uint8_t> file;
  MdoBuilder builder{snapshot.layout};
  const auto build_all = [&] {
    for (const Method& method : snapshot.methods) {
      builder.plan(method.bytecode, 3);
      kept = builder.build().size();
    }
  };
  Snapshot sum;
  const auto merge_two = [&] {
    analysis::Merger merger;
    for (const double weight : {1, 2}) merger.add(snapshot, weight);
    sum = merger.result();
  };
  return {
      {"Decode with native structs", by_hand},
      {"Decode with the accessors", by_accessors},
      {"MdoBuilder", best_cpu_ms(3, build_all)},
      {"encode_snapshot", best_cpu_ms(2, [&] { file = encode_snapshot(snapshot); })},
      {"decode_snapshot", best_cpu_ms(2, [&] { decode_snapshot(file); })},
      {"write_summary", report([&](Output& out) { write_summary(out, snapshot); })},
      {"write_show, text", report([&](Output& out) { write_show(out, snapshot); })},
      {"write_show, JSON", report([&](Output& out) { write_show(out, snapshot, {Format::json}); })},
      {"write_show, raw text", report([&](Output& out) { write_show(out, snapshot, {}, {.raw = true}); })},
      {"write_show, raw JSON", report([&](Output& out) { write_show(out, snapshot, {Format::json}, {.raw = true}); })},
      {"Merge of two", best_cpu_ms(2, merge_two)},
      {"Diff, text", report([&](Output& out) { write_diff(out, analysis::diff(snapshot, sum)); })},
  };
}

// With five findings for each method: a hundred times as many as javac has.
void time_findings() {
  fmt::print("\n| Methods | Findings, text | Findings and the HTML page | Both, for each method |\n");
  fmt::print("| ---: | ---: | ---: | ---: |\n");
  for (const size_t methods : {5'000u, 20'000u, 50'000u, 200'000u}) {
    const Snapshot snapshot = made_up_snapshot(methods);
    const double text = report([&](Output& out) { write_findings(out, snapshot, analysis::find_problems(snapshot)); });
    const double page = report([&](Output& out) { write_page(out, snapshot, analysis::find_problems(snapshot)); });
    const double per_method = 1000 / static_cast<double>(methods);
    fmt::print("| {} | {:.0f} ms | {:.0f} ms | {:.1f} and {:.1f} us |\n", grouped(methods), text, page,
               text * per_method, page * per_method);
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<Timings> sizes;
  for (const size_t methods : {5000u, 50000u}) {
    const Snapshot snapshot = made_up_snapshot(methods);
    if (argc > 1) write_snapshot(snapshot, fmt::format("{}/{}.mda", argv[1], methods));
    sizes.push_back(time_everything(snapshot));
  }
  const Timings &small = sizes[0], &large = sizes[1];
  fmt::print("| CPU time | 5,000 methods | 50,000 methods |\n| --- | ---: | ---: |\n");
  for (size_t i = 0; i < small.size(); ++i) {
    fmt::print("| {} | {:.2f} ms | {:.2f} ms |\n", small[i].first, small[i].second, large[i].second);
    if (i == 1)
      fmt::print("| Accessors / native structs | {:.2f}x | {:.2f}x |\n", small[1].second / small[0].second,
                 large[1].second / large[0].second);
  }
  time_findings();
}
