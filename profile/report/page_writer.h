// Writes the data that data.js reads. Rows are arrays, and each text is an index into one table of strings, which keeps
// the file small and quick to open. Not for use outside the HTML report.
#pragma once

#include <mda/profile/analysis/check_counts.h>
#include <mda/profile/analysis/cpu_time.h>
#include <mda/profile/analysis/program_index.h>
#include <mda/profile/report/json.h>
#include <mda/profile/report/page.h>
#include <mda/profile/report/source_files.h>
#include <mda/profile/snapshot/code_index.h>

namespace mda {

class PageWriter {
 public:
  // Refuses bad options before anything is written.
  PageWriter(Output& out, const Snapshot& snapshot, const ReportOptions& options, const PageOptions& page);
  void write(const analysis::Findings& findings);

 private:
  using Index = std::optional<size_t>;  // among the page's methods

  void text(std::string_view string) { json_.value(strings_.id_of(string)); }
  Index index_of(const Method* method) const;
  Index index_named(const MethodRef& method);
  // Every row that links to a method begins with these four. The name is null if the index gives it.
  void write_place(const auto& method, Index index, std::optional<uint32_t> bci, std::optional<uint32_t> line) {
    json_.value(index ? std::nullopt : std::optional{strings_.id_of(method.qualified_name())});
    json_.value(index).value(bci).value(line);
  }
  void write_heading(const analysis::Findings& findings);
  void write_finding(const analysis::Finding& finding);

  // page_methods.cpp
  void write_methods();
  void write_identity(const MethodRef& method, const analysis::MethodTime* time);
  void write_profile(const Method& method);
  void write_record(const Method& method, const Record& record, const analysis::CheckCounts* check);

  // page_code.cpp
  void write_code(const CompiledCode& code);
  void write_time(const analysis::CpuTime& time);

  // page_events.cpp
  void write_event(const MethodRef& method, std::optional<uint32_t> bci, std::optional<uint32_t> line,
                   const std::function<void()>& rest);
  void write_timeline(const CompilerEvents& events);
  void write_allocations(const AllocationProfile& profile);
  void write_specializations(const SpecializationProfile& profile);

  Json json_;
  const Snapshot& snapshot_;
  const ReportOptions& options_;
  const PageOptions& page_;
  SourceFiles sources_;
  const analysis::StableNames stable_names_;
  const analysis::ProgramIndex program_;
  std::optional<analysis::CpuTime> time_;

  // The page's methods: those with profiles, then those that only the samples show.
  std::vector<const Method*> methods_;
  std::vector<const analysis::MethodTime*> unprofiled_;
  std::vector<Index> indices_;  // for each of the snapshot's methods
  NameTable signatures_;        // filled when first asked
  std::vector<size_t> index_by_signature_;
  NameTable strings_;
  analysis::Outcomes outcomes_;
};

}  // namespace mda
