// Writes compiler events as a timeline with totals, or as JSON.
#include <mda/layout/cells.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/compilations.h>
#include <mda/profile/report/event_sites.h>
#include <mda/profile/report/table.h>
#include <mda/profile/support/text.h>

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

namespace mda {
namespace {

struct ChosenEvents {
  std::vector<const Compilation*> compilations;
  std::vector<const CompilationFailure*> failures;
  std::vector<const Deoptimization*> deoptimizations;
};

bool is_partial(const CompilerEvents& events) {
  return std::any_of(events.compilations.begin(), events.compilations.end(),
                     [](auto& each) { return !each.has_inlined_bytes; });
}

// The chosen compilations with what befell them, and the deoptimizations that were chosen for their own sake.
ChosenEvents with_consequences(const CompilerEvents& events, std::vector<const Compilation*> compilations,
                               const std::vector<bool>& chosen_deoptimizations) {
  std::unordered_set<uint32_t> ids;
  for (const Compilation* each : compilations) ids.insert(each->compile_id);
  const bool everything = compilations.size() == events.compilations.size();
  ChosenEvents chosen{std::move(compilations), {}, {}};
  for (const CompilationFailure& each : events.failures)
    if (everything || ids.contains(each.compile_id)) chosen.failures.push_back(&each);
  for (size_t i = 0; i < events.deoptimizations.size(); ++i)
    if (chosen_deoptimizations[i] || ids.contains(events.deoptimizations[i].compile_id))
      chosen.deoptimizations.push_back(&events.deoptimizations[i]);
  return chosen;
}

ChosenEvents matching_events(const CompilerEvents& events, std::span<const std::string> globs) {
  const size_t count = events.compilations.size();
  const auto method_of = [&](size_t i) -> const MethodRef& {
    return i < count ? events.compilations[i].method : events.deoptimizations[i - count].site.method;
  };
  std::vector<const Compilation*> compilations;
  std::vector<bool> deoptimizations(events.deoptimizations.size());
  for (const size_t i : select_by_method(count + deoptimizations.size(), method_of, globs)) {
    if (i < count)
      compilations.push_back(&events.compilations[i]);
    else
      deoptimizations[i - count] = true;
  }
  return with_consequences(events, std::move(compilations), deoptimizations);
}

ChosenEvents slowest_events(const CompilerEvents& events, std::vector<const Compilation*> compilations, size_t top) {
  const bool by_id = is_partial(events);
  std::stable_sort(compilations.begin(), compilations.end(), [&](const auto* a, const auto* b) {
    return by_id ? a->compile_id > b->compile_id : a->duration_ns > b->duration_ns;
  });
  compilations.resize(top);
  std::sort(compilations.begin(), compilations.end());  // back into the log's order
  return with_consequences(events, std::move(compilations), std::vector<bool>(events.deoptimizations.size()));
}

std::string as_milliseconds(uint64_t ns) { return fmt::format("{:.3f}", static_cast<double>(ns) / 1e6); }

void write_event_timeline(Output& out, const ChosenEvents& events) {
  struct Row {
    uint64_t time_ns;
    std::vector<std::string> cells;
    Style style;
  };
  std::vector<Row> rows;
  const auto add_mishap = [&](uint64_t time_ns, uint32_t id, std::string event, std::string what, Style style) {
    rows.push_back(
        {time_ns,
         {as_milliseconds(time_ns), id == 0 ? "?" : std::to_string(id), std::move(event), "", "", "", std::move(what)},
         style});
  };
  for (const Compilation* each : events.compilations)
    rows.push_back(
        {each->start_ns,
         {each->is_timed ? as_milliseconds(each->start_ns) : "?", std::to_string(each->compile_id),
          fmt::format("level {}{}", each->level, each->entry_bci() ? " " + describe_entry(*each) : ""),
          each->is_timed ? as_milliseconds(each->duration_ns) : "?",
          each->succeeded ? grouped(each->code_size) : "failed",
          each->has_inlined_bytes ? grouped(each->inlined_bytes) : "?",
          each->method.qualified_name() + (each->entry_bci() ? fmt::format(" @{}", *each->entry_bci()) : "")},
         Style::plain});
  for (const CompilationFailure* each : events.failures)
    add_mishap(each->time_ns, each->compile_id, "failure", each->message, Style::red);
  for (const Deoptimization* each : events.deoptimizations)
    add_mishap(each->time_ns, each->compile_id, "deopt",
               fmt::format("{}: {}, {}", each->site.describe(), each->reason, each->action), Style::yellow);
  std::stable_sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) { return a.time_ns < b.time_ns; });

  Table table{{{"At ms", Table::right},
               {"Id", Table::right},
               {"Event"},
               {"Took ms", Table::right},
               {"Code", Table::right},
               {"Inlined", Table::right},
               {"Method"}}};
  for (Row& row : rows) table.add(std::move(row.cells), row.style);
  if (!table.empty()) table.write(out);
}

void write_totals_by_level(Output& out, const ChosenEvents& events) {
  struct Totals {
    uint64_t count = 0, osr = 0, continuations = 0, failed = 0, duration_ns = 0, code_size = 0;
    bool is_timed = true;
  };
  std::map<uint16_t, Totals> by_level;
  for (const Compilation* each : events.compilations) {
    Totals& totals = by_level[each->level];
    ++totals.count;
    totals.osr += each->is_osr();
    totals.continuations += each->continuation.has_value();
    totals.is_timed &= each->is_timed;
    totals.failed += !each->succeeded;
    totals.duration_ns = saturating_add(totals.duration_ns, each->duration_ns);
    totals.code_size = saturating_add(totals.code_size, each->code_size);
  }
  Table table{{{"Level", Table::right},
               {"Compilations", Table::right},
               {"OSR", Table::right},
               {"Continuations", Table::right},
               {"Failed", Table::right},
               {"Took ms", Table::right},
               {"Code bytes", Table::right}}};
  for (const auto& [level, totals] : by_level)
    table.add({std::to_string(level), grouped(totals.count), grouped(totals.osr), grouped(totals.continuations),
               grouped(totals.failed), totals.is_timed ? as_milliseconds(totals.duration_ns) : "?",
               grouped(totals.code_size)});
  if (table.empty()) return out.paragraph("No compilations.");
  out.write("\n");
  table.write(out);
}

void write_totals_by_reason(Output& out, const ChosenEvents& events, bool is_partial) {
  std::map<std::string_view, uint64_t> by_reason;
  for (const Deoptimization* each : events.deoptimizations) ++by_reason[each->reason];
  std::string text =
      counted(events.deoptimizations.size(), is_partial ? "remembered deoptimization" : "deoptimization");
  std::string_view separator = ":";
  for (const auto& [reason, count] : by_reason)
    text += fmt::format("{} {} {}", std::exchange(separator, ","), reason, grouped(count));
  out.write("\n");
  out.paragraph(text + ".");
}

void write_events_json(Output& out, const CompilerEvents& all, const ChosenEvents& events) {
  Json json{out};
  json.object([&] {
    json.field("schema", json_schema)
        .field("start_epoch_ns", all.start_epoch_ns)
        .field("dropped", all.dropped)
        .field("partial", is_partial(all));
    json.array("compilations", [&] {
      for (const Compilation* each : events.compilations)
        json.object([&] {
          json.field("compile_id", each->compile_id);
          write_name_fields(json, each->method);
          json.field("compiler", each->compiler).field("level", each->level).field("succeeded", each->succeeded);
          json.field("is_osr", each->is_osr()).field("osr_bci", each->osr_bci).field("code_size", each->code_size);
          const std::optional<ContinuationEntry>& entry = each->continuation;
          json.field("continuation", entry ? std::optional{entry->cause_name()} : std::nullopt);
          json.field("continuation_bci", entry ? std::optional{entry->bci} : std::nullopt);
          const auto known_if = [](bool is_known, uint64_t value) {
            return is_known ? std::optional{value} : std::nullopt;
          };
          json.field("inlined_bytes", known_if(each->has_inlined_bytes, each->inlined_bytes));
          json.field("start_ns", known_if(each->is_timed, each->start_ns));
          json.field("duration_ns", known_if(each->is_timed, each->duration_ns));
        });
    });
    json.array("failures", [&] {
      for (const CompilationFailure* each : events.failures)
        json.object([&] {
          json.field("compile_id", each->compile_id).field("message", each->message).field("time_ns", each->time_ns);
        });
    });
    json.array("deoptimizations", [&] {
      for (const Deoptimization* each : events.deoptimizations)
        json.object([&] {
          json.field("compile_id", each->compile_id == 0 ? std::nullopt : std::optional{each->compile_id});
          write_site_fields(json, each->site);
          json.field("compiler", each->compiler).field("instruction", each->instruction).field("reason", each->reason);
          json.field("action", each->action).field("time_ns", each->time_ns);
        });
    });
  });
}

}  // namespace

void write_compilations(Output& out, const CompilerEvents& events, const ReportOptions& options) {
  const ChosenEvents matching = matching_events(events, options.methods);
  const size_t top = options.limit(matching.compilations.size());
  const bool is_cut = top < matching.compilations.size();
  const ChosenEvents listed = is_cut ? slowest_events(events, matching.compilations, top) : matching;
  if (options.format == Format::json) return write_events_json(out, events, listed);

  write_event_timeline(out, listed);
  if (is_cut)
    out.paragraph(
        fmt::format("These are the {} {}. The totals are of all.", is_partial(events) ? "latest" : "slowest", top));
  write_totals_by_level(out, matching);
  write_totals_by_reason(out, matching, is_partial(events));
  if (is_partial(events))
    out.paragraph(
        "HotSpot keeps no log. These are the compilations whose code is left, and the last few events that it "
        "remembers.");
  if (events.dropped != 0) out.paragraph(counted(events.dropped, "later event") + " did not fit in the log.");
}

}  // namespace mda
