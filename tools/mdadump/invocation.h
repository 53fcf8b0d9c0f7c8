// A parsed command line, and the reading and writing that it asks for.
#pragma once

#include <mda/profile/report/output.h>
#include <mda/profile/source.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace mda::dump {

inline constexpr const char* program = "mdadump";

struct Invocation {
  int (*run)(const Invocation&) = nullptr;  // one of commands.h

  std::vector<std::string> sources;
  SourceOptions source_options;
  std::optional<double> sample;           // if given
  std::vector<std::string> sample_files;  // none, or one for each source
  bool samples_by_default = false;
  ReportOptions report;
  std::string output_path;  // empty for stdout
  bool writes_snapshot = false;
  std::vector<std::string> source_path, log_topics;

  struct {
    bool raw = false, bytecode = false;
  } show;
  struct {
    bool traps = false;
  } code;
  struct {
    std::vector<std::string> fail_on, kinds;
    std::optional<std::string> severity, baseline;
    std::optional<uint64_t> min_count;
    bool all = false;
  } findings;
  struct {
    std::optional<double> interval;
    std::optional<uint64_t> count;
  } watch;
  struct {
    std::vector<std::string> labels;
  } metrics;
  struct {
    std::vector<double> weights;
  } merge;
  struct {
    std::vector<std::string> command;
  } record;
  struct {
    std::optional<std::string> policy;
    std::vector<std::string> thresholds;
  } explain;
  struct {
    std::optional<std::string> jfr;
  } compilations;
  struct {
    std::optional<std::string> harpoon, numbering, form;
    bool all = false;
  } allocations;

  void check_output() const;                                     // throws before any long work, if write() would
  Snapshot open(size_t source = 0) const;                        // with progress
  void write(const std::function<void(Output&)>& report) const;  // to stdout, or whole to the -o file
};

}  // namespace mda::dump
