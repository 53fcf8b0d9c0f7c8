// Writes the page's shell and its data. page/page.js reads the data: rows are arrays, and each text is an index into
// one table of strings, which keeps the file small and quick to open.
#include <fmt/format.h>
#include <mda/profile/analysis/outcomes.h>
#include <mda/profile/events/allocation_statistics.h>
#include <mda/profile/events/specialization_summary.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/event_sites.h>
#include <mda/profile/report/page.h>
#include <mda/profile/report/source_files.h>
#include <mda/profile/snapshot/description.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/support/glob.h>
#include <mda/profile/support/text.h>
#include <mda/profile/traps.h>
#include <page_shell.h>

#include <algorithm>
#include <map>

namespace mda {
namespace {

constexpr std::string_view page_data_mark = "<!-- data -->";
constexpr std::string_view page_tab_names[] = {"findings", "methods", "timeline", "allocations", "specializations"};

class PageData {
 public:
  PageData(Output& out, const Snapshot& snapshot, const ReportOptions& options, const PageOptions& page)
      : json_(out), snapshot_(snapshot), options_(options), page_(page), sources_(page.source_path) {
    methods_ = select_methods(snapshot, options.methods);
    methods_.resize(options.limit(methods_.size()));
    for (size_t i = 0; i < methods_.size(); ++i) {
      index_of_.emplace(methods_[i], i);
      if (snapshot.events != EventSections{})
        index_by_name_.emplace(MethodRef{methods_[i]->class_name, methods_[i]->name, methods_[i]->descriptor}, i);
    }
  }

  void write(const analysis::Findings& findings) {
    json_.object([&] {
      json_.field("firstTab", page_tab_names[static_cast<size_t>(page_.first_tab)]);
      json_.array("methods", [&] {
        for (const Method* method : methods_) json_.array([&] { write_method(*method); });
      });
      json_.array("findings", [&] {
        for (const analysis::Finding& finding : std::span{findings.list}.first(options_.limit(findings.list.size())))
          json_.array([&] { write_finding(finding); });
      });
      write_heading(findings);
      if (snapshot_.events.compiler) write_timeline(*snapshot_.events.compiler);
      if (snapshot_.events.allocations) write_allocations(*snapshot_.events.allocations);
      if (snapshot_.events.specializations) write_specializations(*snapshot_.events.specializations);
      json_.array("sources", [&] {
        for (const SourceFiles::Lines& lines : sources_.files()) write_printable(lines);
      });
      json_.key("strings");
      write_printable(strings_.names());
    });
  }

 private:
  void text(std::string_view string) { json_.value(strings_.id_of(string)); }
  void write_printable(const auto& strings) {
    json_.array([&] {
      for (const std::string& string : strings) json_.value(printable(string));
    });
  }

  void write_heading(const analysis::Findings& findings) {
    std::string vm = snapshot_.vm.name + (snapshot_.vm.version ? " " + *snapshot_.vm.version : "");
    if (snapshot_.process.pid) vm += fmt::format(", pid {}", *snapshot_.process.pid);
    json_.field("vm", printable(vm)).field("title", printable(snapshot_.process.command.value_or("Profile")));
    Output notes;
    write_notes(notes, snapshot_);
    for (const std::string& note : findings.notes) notes.paragraph("Note: " + note);
    if (!page_.source_path.empty() && sources_.files().empty())
      notes.paragraph("Note: The source path holds none of the source files.");
    json_.field("notes", notes.text());
  }

  void write_method(const Method& method) {
    const MethodData mdo = snapshot_.data(method);
    uint64_t deopts = 0;
    for (const TrapCount& trap : trap_counts(mdo)) deopts += trap.may_be_exceptions ? 0 : trap.count;
    text(method.class_name);
    text(method.name);
    text(method.descriptor);
    text(describe_traps(mdo));
    json_.value(method.invocations).value(method.backedges).value(method.level);
    json_.value(snapshot_.layout.header.trap_history ? std::optional{deopts} : std::nullopt);
    json_.value(sources_.find(method));
    json_.array([&] {
      for (const LineEntry& entry : method.lines) json_.value(entry.bci).value(entry.line);
    });
    json_.array([&] {
      for (const Instruction& instruction : Instructions{method.bytecode}) {
        json_.value(instruction.length);
        text(describe_instruction(method, instruction));
      }
    });
    json_.array([&] {
      for (const Record& record : mdo.records()) write_record(method, mdo, record);
      for (const Record& record : mdo.extra_records())
        if (record && record.trap_state()) write_record(method, mdo, record);
    });
  }

  void write_record(const Method& method, const MethodData& mdo, const Record& record) {
    std::vector<std::string> marks;
    analysis::list_outcomes(record, outcomes_);
    if (record.kind() == Kind::type_check && !record.type_profile().other) marks.emplace_back("others not counted");
    if (record.failed_checks().value_or(0) != 0) marks.push_back("failed " + grouped(record.failed_checks()));
    if (record.null_seen() == TriState::yes) marks.emplace_back("null seen");
    if (record.kind() == Kind::speculative_trap)
      marks.push_back(describe_record(snapshot_, method, record));
    else if (const auto reasons = site_trap_reasons(mdo, record); !reasons.empty())
      marks.push_back(fmt::format("trap: {}", fmt::join(reasons, " or ")));
    if (record.kind() != Kind::speculative_trap && record.trap_state().recompiled) marks.emplace_back("recompiled");
    json_.array([&] {
      json_.value(record.bci());
      text(marks.empty() ? "" : fmt::format("{}", fmt::join(marks, ", ")));
      for (const analysis::Outcome& outcome : outcomes_) {
        if (outcome.count == 0 || outcome.way == analysis::Outcome::failed) continue;
        text(analysis::outcome_label(snapshot_, method, record, outcome));
        json_.value(outcome.count);
      }
    });
  }

  void write_finding(const analysis::Finding& finding) {
    const auto listed = index_of_.find(finding.method);
    write_place(finding.method->qualified_name(),
                listed == index_of_.end() ? std::nullopt : std::optional{listed->second}, finding.bci, finding.line());
    for (const std::string_view part : {name(finding.kind), name(finding.severity)}) text(part);
    text(finding.advice);
    json_.value(printable(finding.message));  // no two are alike
  }

  // Every row that links to a method begins with these four.
  void write_place(std::string_view method, std::optional<size_t> index, std::optional<uint32_t> bci,
                   std::optional<uint32_t> line) {
    text(method);
    json_.value(index).value(bci).value(line);
  }

  void write_event(const MethodRef& method, std::optional<uint32_t> bci, std::optional<uint32_t> line, auto&& rest) {
    if (!method_matches(options_.methods, method.class_name, method.name, method.descriptor)) return;
    const auto listed = index_by_name_.find(method);
    json_.array([&] {
      write_place(method.qualified_name(),
                  listed == index_by_name_.end() ? std::nullopt : std::optional{listed->second}, bci, line);
      rest();
    });
  }

  void write_timeline(const CompilerEvents& events) {
    std::unordered_map<uint32_t, std::string_view> failures;
    for (const CompilationFailure& failure : events.failures) failures.emplace(failure.compile_id, failure.message);
    json_.field("droppedEvents", events.dropped).array("timeline", [&] {
      for (const Compilation& each : events.compilations) {
        write_event(each.method, each.entry_bci(), std::nullopt, [&] {
          json_.value(each.start_ns).value(each.duration_ns);
          text(each.succeeded ? fmt::format("level {}", each.level) : "failed");
          text(each.succeeded ? fmt::format("{}{}", each.entry_bci() ? describe_entry(each) + ", " : "",
                                            counted(each.code_size, "byte"))
                              : failures[each.compile_id]);
        });
      }
      for (const Deoptimization& each : events.deoptimizations) {
        write_event(each.site.method, each.site.bci, each.site.line, [&] {
          json_.value(each.time_ns).value(std::nullopt);
          text("deopt");
          text(fmt::format("{}, {}", each.reason, each.action));
        });
      }
    });
  }

  void write_allocations(const AllocationProfile& profile) {
    json_.field("allocatedObjects", total_allocations(profile).count).array("allocations", [&] {
      for (const size_t id : sites_by_count(profile)) {
        const SiteAllocations& each = profile.sites[id];
        write_event(each.where.site.method, each.where.site.bci, each.where.site.line, [&] {
          text(each.where.type);
          json_.value(each.count).value(each.bytes);
        });
      }
    });
  }

  void write_specializations(const SpecializationProfile& profile) {
    json_.array("specializationKinds", [&] {
      for (const NodeKindSummary& kind : summarize(profile)) {
        json_.array([&] {
          text(kind.name);
          for (const SpecializationSummary& each : kind.specializations) {
            text(each.name);
            json_.value(each.spread.executions);
          }
        });
      }
    });
    json_.array("specializations", [&] {
      for (const SpecializedNode& node : profile.nodes) {
        write_event(node.site.method, node.site.bci, node.site.line, [&] {
          text(node.target ? node.target->qualified_name() : profile.kinds[node.kind].name);
          for (const SpecializedExecutions& each : node.executions) {
            text(fmt::format("{} ({})", profile.specialization_name(node, each), fmt::join(each.types, ", ")));
            json_.value(each.count);
          }
        });
      }
    });
  }

  Json json_;
  const Snapshot& snapshot_;
  const ReportOptions& options_;
  const PageOptions& page_;
  SourceFiles sources_;
  std::vector<const Method*> methods_;
  std::unordered_map<const Method*, size_t> index_of_;
  std::map<MethodRef, size_t> index_by_name_;
  analysis::NameTable strings_;
  analysis::Outcomes outcomes_;
};

}  // namespace

void write_page(Output& out, const Snapshot& snapshot, const analysis::Findings& findings, const ReportOptions& options,
                const PageOptions& page) {
  PageData data{out, snapshot, options, page};  // which refuses bad options before anything is written
  const size_t mark = page_shell.find(page_data_mark);
  out.write(page_shell.substr(0, mark));
  data.write(findings);
  out.write(page_shell.substr(mark + page_data_mark.size()));
}

}  // namespace mda
