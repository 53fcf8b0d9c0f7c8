// Opens the sources of a command, and writes its report.
#include <fmt/core.h>
#include <mda/profile/support/files.h>
#include <mda/profile/support/progress.h>
#include <mda/tools/mdadump/invocation.h>
#include <unistd.h>

#include <filesystem>

namespace mda::dump {

constexpr double default_sample_seconds = 3;

void Invocation::check_output() const {
  if (output_path.empty() && report.format == Format::pprof && ::isatty(STDOUT_FILENO))
    throw UsageError("pprof's format is binary, and will not be written to a terminal; give -o FILE");
  if (output_path.empty()) return;
  if (writes_snapshot && output_path == "/dev/stdout" && ::isatty(STDOUT_FILENO))
    throw UsageError("a snapshot is binary, and will not be written to a terminal");
  // A snapshot may be rewritten, but a report must not take the place of what it was made from.
  std::error_code missing;
  for (const std::string& source : sources)
    if (std::filesystem::is_regular_file(source, missing) &&
        std::filesystem::equivalent(source, output_path, missing) &&
        (!writes_snapshot || source_kind(source) != SourceKind::snapshot))
      throw UsageError(fmt::format("-o {} would overwrite a source", output_path));
  std::vector<std::string> inputs = sample_files;
  if (findings.baseline) inputs.push_back(*findings.baseline);
  for (const std::string& input : inputs)
    if (std::filesystem::is_regular_file(input, missing) && std::filesystem::equivalent(input, output_path, missing))
      throw UsageError(fmt::format("-o {} would overwrite an input", output_path));
  check_writable(output_path);
}

Snapshot Invocation::open(size_t source) const {
  Progress progress;
  SourceOptions options = source_options;
  options.progress = &progress;
  options.methods = report.methods;
  if (!sample_files.empty()) options.samples_file = sample_files.at(source);
  options.sample_seconds =
      sample.value_or(samples_by_default || report.format == Format::html ? default_sample_seconds : 0);
  Snapshot snapshot = open_source(sources.at(source), options);
  const auto is_own = [&](const auto& method) { return report.own.holds(method); };
  if (!report.own.globs.empty() && std::ranges::none_of(snapshot.methods, is_own) &&
      !(snapshot.samples && std::ranges::any_of(snapshot.samples->methods, is_own)))
    snapshot.notes.emplace_back("No method matches --own, so all count as libraries'.");
  return snapshot;
}

void Invocation::write(const std::function<void(Output&)>& report) const {
  std::optional<AtomicFile> file;
  if (!output_path.empty()) file.emplace(output_path);
  const auto sink = [&](std::string_view text) {
    file ? file->write(text) : write_all(STDOUT_FILENO, text, "to stdout");
  };
  Output out{sink, file ? Terminal{} : Terminal::of(STDOUT_FILENO)};
  report(out);
  out.flush();
  if (file) file->commit();
}

}  // namespace mda::dump
