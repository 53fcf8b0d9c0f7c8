// A Diff as text: a table of what ran in between, then what else changed, method by method.
#include <fmt/format.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/diff.h>
#include <mda/profile/report/diff_head.h>
#include <mda/profile/report/diff_json.h>
#include <mda/profile/report/table.h>
#include <mda/profile/report/time.h>
#include <mda/profile/support/text.h>

#include <algorithm>
#include <cmath>
#include <ctime>

namespace mda {
namespace {

constexpr size_t watched_hottest = 6;
constexpr uint64_t least_watched_samples = 3;

using analysis::Diff;
using analysis::MethodChange;
using analysis::SiteChange;

constexpr size_t changes_on_a_screen = 20, watched_lines = 10;
constexpr size_t watch_margin = 6;  // the lines of a screen that are not rows
constexpr size_t listed_outcomes = 8, listed_sites = 8;
constexpr std::string_view clear_screen = "\x1b[H\x1b[2J";

std::string level_text(const Method& method) {
  const std::string level = grouped(std::optional<uint64_t>{method.level});
  return method.osr_level > method.level ? fmt::format("{} (OSR {})", level, *method.osr_level) : level;
}

std::string level_change_text(const MethodChange& change) {
  const std::string now = level_text(change.method());
  return change.level_changed() && level_text(*change.before) != now ? level_text(*change.before) + " -> " + now : now;
}

std::string growth_text(const MethodChange& change, std::optional<uint64_t> count) {
  if (!count) return change.counters_fell() ? "fell" : "?";
  return change.heat() == 0 && change.is_frozen() ? "frozen" : grouped(*count);
}

std::string site_change_text(const Method& method, const SiteChange& site, bool same_process) {
  const std::optional<uint32_t> line = method.line_at(site.bci);
  std::string text = line ? fmt::format("line {}, bci {}: ", *line, site.bci) : fmt::format("bci {}: ", site.bci);
  if (site.flipped) text += site.kind == Kind::branch ? "branch flipped; " : "switch flipped; ";
  if (!site.new_types.empty()) text += fmt::format("gained {}; ", fmt::join(site.new_types, " and "));
  if (site.overflowed) text += "gained unrecorded classes; ";

  uint64_t old_total = 0, new_total = 0;
  std::vector<const analysis::CountChange*> counts;
  for (const analysis::CountChange& each : site.counts) {
    counts.push_back(&each);
    if (each.label == "failed") continue;  // these may also be in the rows
    old_total = saturating_add(old_total, each.before);
    new_total = saturating_add(new_total, each.after);
  }
  if (counts.size() > listed_outcomes)
    std::stable_sort(counts.begin(), counts.end(), [](auto* a, auto* b) { return a->after > b->after; });
  const char* separator = "";
  for (const auto* each : std::span{counts}.first(std::min(counts.size(), listed_outcomes))) {
    text.append(std::exchange(separator, ", ")).append(each->label).append(" ");
    if (!same_process && each->label != "failed")
      text += percent(each->before, old_total) + " -> " + percent(each->after, new_total);
    else if (!same_process)
      text += grouped(each->before) + " -> " + grouped(each->after);
    else if (each->after < each->before)
      text += fmt::format("fell from {} to {}", grouped(each->before), grouped(each->after));
    else
      text += fmt::format("+{} (was {})", grouped(each->after - each->before), grouped(each->before));
  }
  if (counts.size() > listed_outcomes) text += fmt::format(" and {} more", counts.size() - listed_outcomes);
  return same_process ? text : text + fmt::format(" (of {} -> {})", grouped(old_total), grouped(new_total));
}

std::string new_deopts_text(const MethodChange& change) {
  std::string text;
  for (const analysis::CountChange& each : change.new_deopts)
    text += fmt::format("{}{} +{}", text.empty() ? "" : ", ", each.label, each.after - each.before);
  return text;
}

void write_change_details(Output& out, const Diff& diff, const MethodChange& change, bool every_site) {
  const Method& method = change.method();
  out.paragraph(method.signature(), 0, Style::bold);
  if (!change.before || !change.after)
    out.paragraph(fmt::format("profiled only in {}: {}, level {}", change.after ? "B" : "A",
                              method.invocations ? counted(*method.invocations, "invocation") : "? invocations",
                              level_text(method)),
                  2);
  if (change.code_changed) out.paragraph("the bytecode changed, so its counts are not compared", 2, Style::yellow);
  if (change.level_changed()) out.paragraph("level " + level_change_text(change), 2);
  if (!change.new_deopts.empty()) out.paragraph("new deopts: " + new_deopts_text(change), 2, Style::red);
  if (!change.new_calls.empty())
    out.paragraph(fmt::format("level 4 code now calls {}", fmt::join(change.new_calls, ", ")), 2, Style::yellow);
  size_t sites = 0;
  for (const SiteChange& site : change.sites)
    if (every_site || (site.is_notable() && ++sites <= listed_sites))
      out.paragraph(site_change_text(method, site, diff.same_process), 2,
                    site.is_notable() ? Style::yellow : Style::plain);
  if (sites > listed_sites) out.paragraph(fmt::format("and {} more, which --method lists", sites - listed_sites), 2);
}

std::string change_summary(const MethodChange& change) {
  std::vector<std::string> parts;
  const auto add_if_any = [&](std::string_view text, auto&& holds) {
    if (std::any_of(change.sites.begin(), change.sites.end(), holds)) parts.emplace_back(text);
  };
  if (!change.before || !change.after) parts.emplace_back(change.after ? "new" : "gone");
  if (change.code_changed) parts.emplace_back("redefined");
  if (!change.new_deopts.empty()) parts.push_back(new_deopts_text(change));
  if (!change.counted_in.empty())
    parts.push_back(fmt::format("counted in {} at level {}", change.counted_in[0]->qualified_name(),
                                level_text(*change.counted_in[0])));
  add_if_any("flipped", [](const SiteChange& site) { return site.flipped; });
  add_if_any("new types", [](const SiteChange& site) { return site.overflowed || !site.new_types.empty(); });
  add_if_any("counts fell", [](const SiteChange& site) { return site.fell; });
  return fmt::format("{}", fmt::join(parts, ", "));
}

void write_interval_table(Output& out, std::span<const MethodChange* const> changes) {
  if (changes.empty()) return;
  Table table{
      {{"invocations", Table::right}, {"backedges", Table::right}, {"level", Table::right}, {"method"}, {"changes"}}};
  for (const MethodChange* change : changes)
    table.add({growth_text(*change, change->invocations()), growth_text(*change, change->backedges()),
               level_change_text(*change), change->method().qualified_name(), change_summary(*change)},
              change->new_deopts.empty() ? Style::plain : Style::yellow);
  table.write(out);
}

std::vector<const MethodChange*> changes_where(const Diff& diff, auto&& holds) {
  std::vector<const MethodChange*> changes;
  for (const MethodChange& change : diff.methods)
    if (holds(change)) changes.push_back(&change);
  return changes;
}

std::string interval_text(const Diff& diff) {
  const std::optional<int64_t> interval = diff.interval_ms();
  return interval ? fmt::format("{:.2f} s", static_cast<double>(*interval) / 1000) : "an unknown time";
}

std::string change_tally(const Diff& diff) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view what, auto&& holds) {
    if (const size_t count = changes_where(diff, holds).size())
      parts.push_back(fmt::format("{} {}", grouped(count), what));
  };
  const auto any_site = [](auto holds) {
    return [holds](const MethodChange& change) { return std::any_of(change.sites.begin(), change.sites.end(), holds); };
  };
  add("with flipped branches", any_site([](const SiteChange& site) { return site.flipped; }));
  add("with new types", any_site([](const SiteChange& site) { return site.overflowed || !site.new_types.empty(); }));
  add("with new deopts", [](const MethodChange& change) { return !change.new_deopts.empty(); });
  add("with calls that were not there", [](const MethodChange& change) { return !change.new_calls.empty(); });
  add("at another level", [](const MethodChange& change) { return change.level_changed(); });
  add("with other bytecode", [](const MethodChange& change) { return change.code_changed; });
  add(diff.same_process ? "gone" : "only in A", [](const MethodChange& change) { return !change.after; });
  add(diff.same_process ? "new" : "only in B", [](const MethodChange& change) { return !change.before; });
  return fmt::format("{} changed{}{}.", counted(diff.methods.size(), "method"), parts.empty() ? "" : ": ",
                     fmt::join(parts, ", "));
}

std::string clock_text(std::optional<int64_t> unix_ms) {
  const std::time_t seconds = unix_ms.value_or(0) / 1000;
  std::tm local{};
  if (!unix_ms || !::localtime_r(&seconds, &local)) return "--:--:--";
  return fmt::format("{:02}:{:02}:{:02}", local.tm_hour, local.tm_min, local.tm_sec);
}

}  // namespace

void write_diff(Output& out, const Diff& diff, const ReportOptions& options) {
  if (options.format == Format::json) return write_diff_json(out, diff, options.limit(diff.methods.size()));

  const std::string overlap = diff.overlap ? percent(*diff.overlap) : "unknown";
  const std::string what =
      diff.same_process ? fmt::format("Process {}, {} apart", diff.after->process.pid.value_or(0), interval_text(diff))
                        : "Two runs";
  out.paragraph(fmt::format("{}: {} in both, overlap {}", what, counted(diff.matched, "method"), overlap), 0,
                Style::bold);
  if (!diff.same_process && diff.site_overlap && diff.overlap < 1)
    out.paragraph(
        fmt::format("Overlap also falls where a method counted for longer. Site by site it is {}, over {} that "
                    "ran often in both.",
                    percent(*diff.site_overlap), counted(diff.compared_sites, "site")));
  const bool has_head = write_diff_head(out, diff, options);
  out.paragraph(!diff.methods.empty() ? change_tally(diff)
                : has_head            ? "The profiles do not differ."
                                      : "No differences.");
  for (const std::string& note : diff.notes) out.paragraph("Note: " + note);
  write_notes(out, *diff.before);
  if (diff.after->notes != diff.before->notes || diff.after->skipped != diff.before->skipped)
    write_notes(out, *diff.after);

  bool left_out = false;
  const auto first_where = [&](auto&& holds) {
    std::vector<const MethodChange*> changes = changes_where(diff, holds);
    left_out |= options.limit(changes.size(), changes_on_a_screen) < changes.size();
    changes.resize(options.limit(changes.size(), changes_on_a_screen));
    return changes;
  };
  if (diff.same_process && !diff.methods.empty()) {
    out.write("\n");
    write_interval_table(out, first_where([](const MethodChange&) { return true; }));
  }
  // The table has said the rest. Every site's counts are for those who ask for a method.
  const bool every_site = !options.methods.empty();
  const auto has_details = [&](const MethodChange& change) {
    const auto is_shown = [&](const SiteChange& site) { return every_site || site.is_notable(); };
    // A change of level alone is in the tally: it mostly tells of when a snapshot was taken.
    if (!diff.same_process) return every_site || change.is_more_than_level();
    return !change.new_deopts.empty() || std::any_of(change.sites.begin(), change.sites.end(), is_shown);
  };
  for (const MethodChange* change : first_where(has_details)) {
    out.write("\n");
    write_change_details(out, diff, *change, every_site);
  }
  if (left_out) out.write("\n--top N lists more.\n");
}

void write_watch_frame(Output& out, const Diff& diff, const ReportOptions& options) {
  if (options.format == Format::json) {
    Output document;
    write_diff_json(document, diff, options.limit(diff.methods.size()));
    std::string line = document.text();
    std::erase(line, '\n');  // those in strings are escaped
    return out.write(line + "\n");
  }

  // Deoptimizations are rare and count little, so they come first or would never be seen.
  std::vector<const MethodChange*> rows = changes_where(diff, [](const MethodChange&) { return true; });
  std::stable_sort(rows.begin(), rows.end(), [](const MethodChange* a, const MethodChange* b) {
    return std::tuple{!a->new_deopts.empty(), a->counts_by_itself(), a->heat()} >
           std::tuple{!b->new_deopts.empty(), b->counts_by_itself(), b->heat()};
  });
  const std::string time = clock_text(diff.after->taken_ms);
  const std::string frozen = fmt::format("{} frozen at level 4 or 1, where code does not count.", grouped(diff.frozen));
  const Terminal& terminal = out.terminal();
  std::optional<analysis::CpuTime> cpu;
  std::vector<const analysis::MethodTime*> hottest;
  if (diff.after->samples) hottest = cpu.emplace(*diff.after, options.own).ranked(options.methods);
  std::erase_if(hottest, [](const analysis::MethodTime* each) { return each->self < least_watched_samples; });
  hottest.resize(options.limit(hottest.size(), watched_hottest));
  if (!terminal.is_terminal) {
    out.print("{} In {}, {} {}\n", time, interval_text(diff), change_tally(diff), frozen);
    for (size_t i = 0; cpu && i < hottest.size(); ++i)
      out.print("{} {:>13} self  {:>13} total  level {:<6} {}\n", time, percent(hottest[i]->self, cpu->total()),
                percent(hottest[i]->total, cpu->total()), hottest[i]->level ? std::to_string(*hottest[i]->level) : "",
                printable(hottest[i]->method->label()));
    for (const MethodChange* change : std::span{rows}.first(options.limit(rows.size(), watched_lines))) {
      const std::string summary = change_summary(*change);
      out.print("{} {:>13} calls {:>13} loops  level {:<6} {}{}\n", time, growth_text(*change, change->invocations()),
                growth_text(*change, change->backedges()), level_change_text(*change),
                printable(change->method().qualified_name()), summary.empty() ? "" : "  [" + printable(summary) + "]");
    }
    return;
  }
  out.write(clear_screen);
  out.paragraph(fmt::format("{}  pid {}, the last {}", time, diff.after->process.pid.value_or(0), interval_text(diff)),
                0, Style::bold);
  const std::string tally = change_tally(diff) + " " + frozen;
  out.paragraph(tally);
  if (cpu) write_time_tables(out, *cpu, {.methods = options.methods, .own = options.own}, hottest.size(), 0);
  out.write("\n");
  const size_t margin = watch_margin + tally.size() / terminal.width + (hottest.empty() ? 0 : hottest.size() + 2);
  rows.resize(options.limit(rows.size(), std::max(terminal.height, margin + 1) - margin));
  write_interval_table(out, rows);
}

}  // namespace mda
