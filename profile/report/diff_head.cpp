// In text, a few lines of each cause; in JSON, all.
#include <fmt/format.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/diff_head.h>
#include <mda/profile/report/findings.h>
#include <mda/profile/report/table.h>
#include <mda/profile/report/time.h>
#include <mda/profile/support/text.h>

namespace mda {
namespace {

using analysis::InliningChange;
using analysis::TimeChange;

constexpr size_t flags_in_head = 10, causes_in_head = 5;

std::string vm_title(const VmInfo& vm) { return vm.name + (vm.version ? " " + *vm.version : ""); }

void write_changed_setup(Output& out, const analysis::Diff& diff, std::span<const analysis::FlagChange> flags,
                         const ReportOptions& options) {
  if (diff.before->vm != diff.after->vm)
    out.paragraph(fmt::format("VM: {} -> {}", vm_title(diff.before->vm), vm_title(diff.after->vm)), 0, Style::yellow);
  if (flags.empty()) return;
  std::vector<std::string> parts;
  for (const auto& [name, before, after] : flags.first(options.limit(flags.size(), flags_in_head)))
    parts.push_back(fmt::format("{} {} -> {}", name, before, after));
  if (parts.size() < flags.size()) parts.push_back(fmt::format("and {} more", flags.size() - parts.size()));
  out.paragraph(fmt::format("Flags: {}", fmt::join(parts, ", ")), 0, Style::yellow);
}

void write_moved_time(Output& out, std::span<const TimeChange> kinds, std::span<const TimeChange> methods,
                      const ReportOptions& options) {
  out.write("\n");
  if (kinds.empty() && methods.empty())
    return out.paragraph("No share of CPU time moved by more than chance explains.");
  Table table{{{"A", Table::right}, {"B", Table::right}, {"share of CPU time"}}};
  const auto add = [&](const TimeChange& change, std::string label) {
    table.add({percent(change.before), percent(change.after), std::move(label)},
              change.after > change.before ? Style::yellow : Style::plain);
  };
  const auto fell = std::ranges::find_if(methods, [](const TimeChange& each) { return each.after < each.before; });
  for (const std::span<const TimeChange> part : {std::span{methods.begin(), fell}, std::span{fell, methods.end()}})
    for (const TimeChange& each : part.first(options.limit(part.size(), causes_in_head)))
      add(each, each.method.label());
  for (const TimeChange& each : kinds) add(each, fmt::format("(all {})", share_label(each.method.name)));
  table.write(out);
}

template <class Item>
void write_cause_list(Output& out, std::string_view title, const std::vector<Item>& items, const ReportOptions& options,
                      const auto& describe) {
  if (items.empty()) return;
  out.write("\n");
  out.paragraph(fmt::format("{}: {}", title, grouped(uint64_t{items.size()})), 0, Style::bold);
  for (const Item& item : std::span{items}.first(options.limit(items.size(), causes_in_head)))
    out.paragraph(describe(item), 2);
}

std::string describe_inlining_change(const InliningChange& change) {
  const std::optional<uint32_t> line = change.method->line_at(change.bci);
  return fmt::format("{}, {} {}, calls {} ({}){}", change.method->qualified_name(), line ? "line" : "bci",
                     line.value_or(change.bci), change.target.substr(0, change.target.find('(')), change.reason,
                     change.cpu_share ? ", " + percent(*change.cpu_share) + " of CPU" : "");
}

template <class Item>
void write_objects(Json& json, std::string_view key, const std::optional<std::vector<Item>>& items, const auto& write) {
  if (!items) return void(json.field(key, std::nullopt));
  json.array(key, [&] {
    for (const Item& item : *items) json.object([&] { write(item); });
  });
}

}  // namespace

bool write_diff_head(Output& out, const analysis::Diff& diff, const ReportOptions& options) {
  if (!diff.causes) return false;
  const analysis::DiffCauses& causes = *diff.causes;
  Output head{{}, out.terminal()};
  write_changed_setup(head, diff, causes.flags, options);
  if (causes.kinds && causes.methods) {
    write_moved_time(head, *causes.kinds, *causes.methods, options);
  } else if (causes.kinds) {
    if (!causes.kinds->empty()) write_moved_time(head, *causes.kinds, {}, options);
    head.paragraph(
        "Methods' times are not compared, since the two samples treat inlined methods differently: see "
        "-XX:+DebugNonSafepoints.");
  }

  if (causes.inlining_lost && causes.inlining_gained) {
    write_cause_list(head, "Inlined only in A", *causes.inlining_lost, options, describe_inlining_change);
    write_cause_list(head, "Inlined only in B", *causes.inlining_gained, options, describe_inlining_change);
  }
  write_cause_list(head, "Findings new in B", causes.new_findings, options, describe_finding);
  write_cause_list(head, "Findings gone in B", causes.gone_findings, options, describe_finding);
  if (!head.text().empty()) out.write(head.text() + "\n");
  return !head.text().empty();
}

void write_diff_head_json(Json& json, const analysis::Diff& diff) {
  if (!diff.causes) return;
  const analysis::DiffCauses& causes = *diff.causes;
  write_objects(json, "flags", std::optional{causes.flags}, [&](const analysis::FlagChange& flag) {
    json.field("name", flag.name).field("before", flag.before).field("after", flag.after);
  });
  write_objects(json, "time", causes.methods, [&](const TimeChange& change) {
    json.field("class", change.method.class_name).field("name", change.method.name);
    json.field("before", change.before).field("after", change.after);
  });
  write_objects(json, "shares", causes.kinds, [&](const TimeChange& change) {
    json.field("name", change.method.name).field("before", change.before).field("after", change.after);
  });
  const auto write_inlining = [&](const InliningChange& change) {
    write_name_fields(json, *change.method);
    json.field("bci", change.bci).field("line", change.method->line_at(change.bci)).field("target", change.target);
    json.field("reason", change.reason).field("cpu_share", change.cpu_share);
  };
  write_objects(json, "inlining_lost", causes.inlining_lost, write_inlining);
  write_objects(json, "inlining_gained", causes.inlining_gained, write_inlining);
  const auto write_finding = [&](const analysis::Finding& finding) { write_finding_fields(json, finding); };
  write_objects(json, "new_findings", std::optional{causes.new_findings}, write_finding);
  write_objects(json, "gone_findings", std::optional{causes.gone_findings}, write_finding);
}

}  // namespace mda
