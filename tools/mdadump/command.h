// How a subcommand joins mdadump. Each has a file in this folder, which declares a Registration:
//
//   const Registration findings_command{{
//       .name = "findings",
//       .summary = "List what is wrong, worst first",
//       .example = "mdadump findings 4242 --fail-on repeated_deopt",
//       .options = {{"--fail-on", "KIND", "Exit with status 3 if there is a finding of this kind"}},
//       .run = [](const Invocation& call) {
//         const Snapshot snapshot = call.open();
//         call.write([&](Output& out) { write_findings(out, snapshot, call.report); });
//         return 0;
//       }}};
#pragma once

#include <mda/profile/report/output.h>
#include <mda/profile/source.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace mda::dump {

// A parsed command line.
struct Invocation {
  std::vector<std::string> sources;
  SourceOptions source_options;
  ReportOptions report;
  std::string output_path;                                // empty for stdout; already known to be writable
  std::map<std::string, std::vector<std::string>> given;  // the command's own options, by name

  bool has(const std::string& option) const { return given.contains(option); }
  std::vector<std::string> values(const std::string& option) const;
  std::optional<std::string> value(const std::string& option) const;  // the last one given
  std::vector<double> numbers(const std::string& option) const;       // throws UsageError unless finite and >= 0
  std::optional<double> number(const std::string& option) const;      // the last of those

  Snapshot open(size_t source = 0) const;                        // with progress
  void write(const std::function<void(Output&)>& report) const;  // to stdout, or whole to the -o file
};

struct Option {
  std::string name;   // "--fail-on"
  std::string value;  // "KIND"; empty for a switch. An option with a value may be repeated.
  std::string help;
  std::vector<std::string> choices = {};
};

enum class Sources : uint8_t { none, pid, one, two, many };

struct Command {
  std::string name, summary, example;
  Sources sources = Sources::one;
  // A command with no formats writes a snapshot: it needs -o, and has neither --format nor --top.
  std::vector<Format> formats = {Format::text, Format::json};
  bool selects_methods = true;  // it takes --method
  std::vector<Option> options = {};
  std::function<int(const Invocation&)> run;  // returns the exit status, or throws an mda::Error
};

struct Registration {
  explicit Registration(Command command);
};
const std::vector<Command>& commands();

}  // namespace mda::dump
