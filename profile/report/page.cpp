// Writes the page's shell around its data, and of the data the heading and the findings.
#include <fmt/format.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/findings.h>
#include <mda/profile/report/health.h>
#include <mda/profile/report/page_writer.h>
#include <mda/profile/snapshot/code_index.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/support/prefetch.h>
#include <mda/profile/support/text.h>
#include <page_shell.h>

namespace mda {
namespace {

constexpr std::string_view page_data_mark = "<!-- data -->";
constexpr std::string_view page_tab_names[] = {"findings", "time",        "methods",
                                               "timeline", "allocations", "specializations"};

std::string text_written_by(const std::function<void(Output&)>& write) {
  Output out;
  write(out);
  return out.text();
}

// Findings are in order of rank, so what each points to is far from the last one's, and in a large report in no cache.
[[gnu::always_inline]] inline void prefetch_ahead(std::span<const analysis::Finding> rest) {
  constexpr size_t near = 4, far = 8;
  if (rest.size() <= far) return;
  prefetch_elements(rest[far].message);
  prefetch_elements(rest[far].advice);
  prefetch_object(rest[far].method->lines);
  prefetch_elements(rest[near].method->lines);
}

}  // namespace

PageWriter::PageWriter(Output& out, const Snapshot& snapshot, const ReportOptions& options, const PageOptions& page)
    : json_(out),
      snapshot_(snapshot),
      options_(options),
      page_(page),
      sources_(page.source_path),
      stable_names_(snapshot),
      program_(snapshot),
      methods_(select_methods(snapshot, options.methods)) {
  if (snapshot.samples) {
    const analysis::CpuTime& time = time_.emplace(snapshot, options.own);
    time.put_hottest_first(methods_);
    for (const analysis::MethodTime* each : time.ranked(options.methods))
      if (!each->profile && each->method->work == Work::java) unprofiled_.push_back(each);
  }
  methods_.resize(options.limit(methods_.size()));
  unprofiled_.resize(options.limit(methods_.size() + unprofiled_.size()) - methods_.size());
  indices_.resize(snapshot.methods.size());
  for (size_t i = 0; i < methods_.size(); ++i) indices_[static_cast<size_t>(methods_[i] - snapshot.methods.data())] = i;
}

PageWriter::Index PageWriter::index_of(const Method* method) const {
  return indices_.at(static_cast<size_t>(method - snapshot_.methods.data()));
}

PageWriter::Index PageWriter::index_named(const MethodRef& method) {
  if (index_by_signature_.empty()) {
    const auto add = [&](const std::string& signature, size_t index) {
      const uint32_t id = signatures_.id_of(signature);
      if (id == index_by_signature_.size()) index_by_signature_.push_back(index);
      index_by_signature_[id] = std::min(index_by_signature_[id], index);  // several loaders may have the class
    };
    for (const Method& each : snapshot_.methods)
      if (const Index index = index_of(&each)) add(each.signature(), *index);
    for (size_t i = 0; i < unprofiled_.size(); ++i) add(unprofiled_[i]->method->signature(), methods_.size() + i);
  }
  const std::optional<uint32_t> id = signatures_.find(method.signature());
  return id ? index_by_signature_[*id] : Index{};
}

void PageWriter::write_heading(const analysis::Findings& findings) {
  std::string vm = snapshot_.vm.name + (snapshot_.vm.version ? " " + *snapshot_.vm.version : "");
  if (snapshot_.process.pid) vm += fmt::format(", pid {}", *snapshot_.process.pid);
  json_.field("vm", printable(vm)).field("title", printable(snapshot_.process.command.value_or("Profile")));
  json_.field("health", text_written_by([&](Output& out) { write_health(out, snapshot_); }));
  json_.field("notes", text_written_by([&](Output& out) {
                write_notes(out, snapshot_);
                for (const std::string& note : findings.notes) out.paragraph("Note: " + note);
                if (!page_.source_path.empty() && sources_.files().empty())
                  out.paragraph("Note: The source path holds none of the source files.");
              }));
}

void PageWriter::write_finding(const analysis::Finding& finding) {
  write_place(*finding.method, index_of(finding.method), finding.bci, finding.line());
  for (const std::string_view part : {name(finding.kind), name(finding.severity)}) text(part);
  text(finding.advice);
  json_.value(printable(finding.message));  // no two are alike
  json_.value(finding.price);
}

void PageWriter::write(const analysis::Findings& findings) {
  const auto write_printable = [&](const auto& strings) {
    json_.array([&] {
      for (const std::string& string : strings) json_.value(printable(string));
    });
  };
  json_.object([&] {
    json_.field("firstTab", page_tab_names[static_cast<size_t>(page_.first_tab)]);
    write_methods();
    json_.array("findings", [&] {
      for (auto rest = std::span{findings.list}.first(options_.limit(findings.list.size())); !rest.empty();
           rest = rest.subspan(1)) {
        prefetch_ahead(rest);
        json_.array([&] { write_finding(rest.front()); });
      }
    });
    json_.field("leftOut", describe_left_out(findings));
    write_heading(findings);
    if (snapshot_.code && !is_under_way(*snapshot_.code)) write_code(*snapshot_.code);
    if (time_ && time_->total() != 0) write_time(*time_);
    if (const std::optional<CompilerEvents> events = known_compiler_events(snapshot_)) write_timeline(*events);
    if (snapshot_.events.allocations) write_allocations(*snapshot_.events.allocations);
    if (snapshot_.events.specializations) write_specializations(*snapshot_.events.specializations);
    json_.array("sources", [&] {
      for (const SourceFiles::Lines& lines : sources_.files()) write_printable(lines);
    });
    json_.key("strings");
    write_printable(strings_.names());
  });
}

void write_page(Output& out, const Snapshot& snapshot, const analysis::Findings& findings, const ReportOptions& options,
                const PageOptions& page) {
  PageWriter data{out, snapshot, options, page};
  const size_t mark = page_shell.find(page_data_mark);
  out.write(page_shell.substr(0, mark));
  data.write(findings);
  out.write(page_shell.substr(mark + page_data_mark.size()));
}

}  // namespace mda
