// Prints findings: in text, a heading for each place with the evidence and advice below it.
#include <fmt/format.h>
#include <mda/profile/report/code_json.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/findings.h>
#include <mda/profile/report/health.h>
#include <mda/profile/report/time.h>
#include <mda/profile/support/text.h>

#include <algorithm>
#include <map>

namespace mda {
namespace {

using analysis::Finding;

constexpr size_t findings_on_a_screen = 20;

void write_class_counts(Json& json, std::string_view key, const analysis::ClassCounts& classes, bool is_known) {
  if (!is_known) return void(json.field(key, std::nullopt));
  json.array(key, [&] {
    for (const auto& each : classes) json.object([&] { json.field("class", each.name).field("count", each.count); });
  });
}

void write_evidence_fields(Json& json, const Snapshot& snapshot, const CodeIndex& index, const Finding& finding) {
  if (const auto& helper = finding.helper) {
    json.object("helper", [&] {
      write_name_fields(json, *helper->method);
      json.field("bci", helper->bci).field("line", helper->method->line_at(helper->bci));
    });
  }
  if (finding.call && snapshot.code)
    write_call_fields(json, *snapshot.code, index, *finding.call->code, *finding.call->call);
  if (const SuperCacheFlips* flips = finding.super_cache) {
    json.field("tested_class", flips->class_name).array("interfaces", [&] {
      for (const std::string& interface : flips->interfaces) json.value(interface);
    });
  }
}

void write_findings_json(Output& out, const Snapshot& snapshot, const analysis::Findings& findings, size_t listed) {
  const CodeIndex index{snapshot};
  Json json{out};
  json.object([&] {
    write_source_fields(json, snapshot);
    json.field("finding_count", findings.list.size()).field("left_out_in_jdk", findings.left_out_in_jdk);
    json.field("left_out_as_cold", findings.left_out_as_cold).field("left_out_as_known", findings.left_out_as_known);
    json.field("samples", snapshot.samples ? std::optional{snapshot.samples->total()} : std::nullopt);
    json.array("remarks", [&] {
      for (const std::string& note : findings.notes) json.value(note);
    });
    json.array("findings", [&] {
      for (const Finding& finding : std::span{findings.list}.first(listed))
        json.object([&] {
          write_finding_fields(json, finding);
          write_evidence_fields(json, snapshot, index, finding);
        });
    });
  });
}

// "pkg.Foo::bar (Foo.java:13, bci 1, level 4)"
std::string finding_place(const Finding& finding) {
  const Method& method = *finding.method;
  std::string facts;
  const auto add = [&](const std::string& fact) { facts.append(facts.empty() ? " (" : ", ").append(fact); };
  if (const auto line = finding.line())
    add((method.source_file ? *method.source_file + ":" : "line ") + std::to_string(*line));
  if (finding.bci) add(fmt::format("bci {}", *finding.bci));
  if (method.level == 4u) add("level 4");
  return (finding.is_overloaded ? method.signature() : method.qualified_name()) + facts + (facts.empty() ? "" : ")");
}

std::string_view activity_label(const Snapshot& snapshot, const Finding& finding) {
  if (finding.active) return *finding.active ? ", active" : ", past";
  return snapshot.activity ? ", not seen running" : "";
}

void write_findings_tally(Output& out, const analysis::Findings& findings, size_t listed) {
  std::map<analysis::FindingKind, uint64_t> counts;
  for (const Finding& finding : findings.list) ++counts[finding.kind];
  std::string text = findings.list.empty() ? "No findings" : counted(findings.list.size(), "finding");
  const char* separator = ": ";
  for (const auto& [kind, count] : counts)
    text += fmt::format("{}{} {}", std::exchange(separator, ", "), grouped(count), name(kind));
  text += ".";
  if (const auto past = std::ranges::count(findings.list, std::optional{false}, &Finding::active))
    text += fmt::format(" {} past.", counted(static_cast<uint64_t>(past), "is", "are"));
  if (listed < findings.list.size())
    text += fmt::format(" The worst {} are above; --top N lists more.", grouped(listed));
  if (const std::string left_out = describe_left_out(findings); !left_out.empty()) text += " " + left_out;
  out.paragraph(text);
}

}  // namespace

void write_finding_fields(Json& json, const Finding& finding) {
  json.field("kind", name(finding.kind)).field("severity", name(finding.severity)).field("active", finding.active);
  json.field("cpu_share", finding.cpu_share)
      .field("price", finding.price.empty() ? std::nullopt : std::optional{finding.price});
  if (!finding.also.empty()) {
    json.array("also", [&] {
      for (const analysis::FindingKind kind : finding.also) json.value(name(kind));
    });
  }
  write_name_fields(json, *finding.method);
  json.field("bci", finding.bci).field("line", finding.line()).field("source_file", finding.method->source_file);
  json.field("level", finding.method->level).field("count", finding.count);
  json.field("message", finding.message).field("advice", finding.advice);
  if (const auto& types = finding.types) {
    write_class_counts(json, "receivers", types->rows, true);
    json.field("other", types->other).field("estimated_other", types->estimated_other);
    write_class_counts(json, "histogram", types->histogram, !types->histogram.empty());
    json.field("dominant", types->dominant);
  }
  if (!finding.callers.empty()) {
    json.array("callers", [&] {
      for (const analysis::Caller& caller : finding.callers) {
        json.object([&] {
          write_name_fields(json, *caller.method);
          json.field("bci", caller.bci).field("line", caller.method->line_at(caller.bci)).field("calls", caller.calls);
          json.field("via", caller.via ? std::optional{caller.via->signature()} : std::nullopt);
          write_class_counts(json, "sends", caller.sends, !caller.sends.empty());
        });
      }
    });
  }
  if (!finding.reason && finding.trap_sites.empty()) return;
  json.field("reason", finding.reason).array("sites", [&] {
    for (const uint32_t bci : finding.trap_sites)
      json.object([&] { json.field("bci", bci).field("line", finding.method->line_at(bci)); });
  });
}

std::string describe_finding(const Finding& finding) {
  return fmt::format("{} ({}) at {}{}", name(finding.kind), name(finding.severity), finding_place(finding),
                     finding.cpu_share ? ", " + percent(*finding.cpu_share) + " of CPU" : "");
}

std::string describe_left_out(const analysis::Findings& findings) {
  std::vector<std::string> parts, sentences;
  if (findings.left_out_as_cold != 0)
    parts.push_back(fmt::format("{} past or not shown to cost 0.5% of CPU time",
                                counted(findings.left_out_as_cold, "that is", "that are")));
  if (findings.left_out_in_jdk != 0)
    parts.push_back(grouped(findings.left_out_in_jdk) + " in the JDK's or a library's own code");
  if (findings.left_out_as_known != 0)
    sentences.push_back(fmt::format("The baseline has {} too.", counted(findings.left_out_as_known, "other")));
  if (!parts.empty()) sentences.push_back(fmt::format("--all adds {}.", fmt::join(parts, ", and ")));
  return fmt::format("{}", fmt::join(sentences, " "));
}

void write_findings(Output& out, const Snapshot& snapshot, const analysis::Findings& findings,
                    const ReportOptions& options) {
  const size_t listed = options.limit(findings.list.size(), findings_on_a_screen);
  if (options.format == Format::json) return write_findings_json(out, snapshot, findings, listed);

  if (findings.is_priced || snapshot.health != JitHealth{} || snapshot.activity) {
    write_health(out, snapshot);
    if (findings.is_priced) out.paragraph(describe_samples(analysis::CpuTime{snapshot}));
    out.write("\n");
  }

  constexpr Style severity_styles[] = {Style::red, Style::yellow, Style::cyan};
  const std::span shown{findings.list.data(), listed};
  for (auto first = shown.begin(); first != shown.end();) {
    const auto end = std::find_if(first, shown.end(), [&](const Finding& each) {
      return each.method != first->method || each.bci != first->bci;
    });
    out.paragraph(finding_place(*first), 0, Style::bold);
    for (; first != end; ++first) {
      out.paragraph(
          fmt::format("{} ({}{})", name(first->kind), name(first->severity), activity_label(snapshot, *first)), 2,
          severity_styles[static_cast<size_t>(first->severity)]);
      if (!first->price.empty()) out.paragraph(first->price, 4, Style::bold);
      out.paragraph(first->message, 4);
      out.paragraph(first->advice, 4, Style::dim);
    }
    out.write("\n");
  }
  write_findings_tally(out, findings, listed);
  write_notes(out, snapshot);
  for (const std::string& note : findings.notes) out.paragraph("Note: " + note);
  if (!findings.is_priced &&
      std::any_of(shown.begin(), shown.end(), [](const Finding& each) { return each.method->level == 4u; }))
    out.paragraph("Note: Counts stop at level 4, so such a method may be far hotter than they say.");
}

}  // namespace mda
