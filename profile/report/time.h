// Where the CPU time goes, as text and JSON, and for other tools as collapsed stacks and pprof.
#pragma once

#include <mda/profile/analysis/cpu_time.h>
#include <mda/profile/report/output.h>

namespace mda {

// In the options' format, which is not HTML. The snapshot must have samples.
void write_time(Output& out, const Snapshot& snapshot, const ReportOptions& options = {});

// With globs, only the stacks that pass through a match.
void write_collapsed_stacks(Output& out, const Snapshot& snapshot, std::span<const std::string> globs = {});
void write_pprof(Output& out, const Snapshot& snapshot, std::span<const std::string> globs = {});

// For other reports. No string is escaped.
void write_time_tables(Output& out, const analysis::CpuTime& time, const ReportOptions& options, size_t rows,
                       size_t own_rows);
std::string describe_samples(const analysis::CpuTime& time);  // "742 CPU samples in 3.0 s: level 4 81.2%, ..."
std::vector<std::string> sampling_caveats(const analysis::CpuTime& time);  // what the samples cannot show
std::string share_label(std::string_view name);                            // "level 4" for level_4

}  // namespace mda
