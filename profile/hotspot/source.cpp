// Tells the kinds of source apart, and hands each to its reader.
#include <fmt/format.h>
#include <mda/layout/utf8.h>
#include <mda/profile/hotspot/aot_archive.h>
#include <mda/profile/hotspot/hotspot.h>
#include <mda/profile/hotspot/process.h>
#include <mda/profile/hotspot/sampling/collapsed_stacks.h>
#include <mda/profile/live_run/client.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/source.h>
#include <mda/profile/support/files.h>
#include <mda/profile/support/log.h>
#include <mda/profile/support/task_status.h>
#include <sys/stat.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <set>

namespace mda {
namespace {

constexpr size_t sniffed_size = 1 << 16;

// What stands before the first replay command, on its line. It is blank in a file as the JVM wrote it.
std::optional<std::string_view> replay_prefix(std::string_view start) {
  std::string lower{start};
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  std::optional<std::string_view> shortest;
  for (const std::string_view command : {"jvmtiexport ", "cimethod", "ciinstanceklass ", "instanceklass "}) {
    for (size_t at = 0, line = 0; (at = lower.find(command, line)) != lower.npos; line = lower.find('\n', at)) {
      line = lower.rfind('\n', at) + 1;
      if (!shortest || at - line < shortest->size()) shortest = start.substr(line, at - line);
    }
  }
  return shortest;
}

// What people are likely to pass by mistake.
std::string_view foreign_file_hint(std::string_view start) {
  if (start.starts_with("\xca\xfe\xba\xbe")) return " (it is a class file: run it with mdarun --profile)";
  if (start.starts_with("PK\3\4")) return " (it is a jar or zip file)";
  if (start.starts_with("FLR")) return " (it is a JFR recording, which holds no profiles)";
  if (start.starts_with("JAVA PROFILE")) return " (it is a heap dump, which holds no profiles)";
  if (start.starts_with("\x1f\x8b") || start.starts_with("\x28\xb5\x2f\xfd") ||
      start.starts_with("\xfd"
                        "7zXZ"))
    return " (it is compressed: unpack it first)";
  if (!start.empty() && start.find_first_not_of("0123456789\r\n") == std::string_view::npos)
    return " (it may be Harpoon results: read them with mdadump allocations --numbering FILE)";
  return "";
}

uint32_t parse_pid(const std::string& digits) {
  uint32_t pid = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), pid).ec != std::errc{})
    throw IoError(fmt::format("no process has pid {}", digits));
  return pid;
}

Snapshot read_running(uint32_t pid, const SourceOptions& options) {
  const live_run::Request request{static_cast<uint32_t>(std::ceil(options.sample_seconds * 1000)), options.sample_rate};
  std::optional<Snapshot> served = live_run::read_run(pid, innermost_pid(pid), request);
  if (served && !options.code) served->code.reset();
  return served ? std::move(*served) : hotspot::read_process(pid, options);
}

bool is_of_other_program(const CpuSamples& samples, const Snapshot& snapshot) {
  std::set<std::string_view> sampled;
  for (const SampledMethod& method : samples.methods)
    if (method.work == Work::java && !method.is_jdk) sampled.insert(method.class_name);
  return !sampled.empty() &&
         std::ranges::none_of(snapshot.methods, [&](const Method& each) { return sampled.contains(each.class_name); });
}

Snapshot read_source(SourceKind kind, const std::string& source, const SourceOptions& options) {
  switch (kind) {
    case SourceKind::process: return read_running(parse_pid(source), options);
    case SourceKind::core: return hotspot::read_core(source, options);
    case SourceKind::replay: return hotspot::read_replay(source, options);
    case SourceKind::aot_cache: return hotspot::read_aot_cache(source);
    case SourceKind::snapshot: break;
  }
  return read_snapshot(source);
}

}  // namespace

bool is_pid(const std::string& source) {
  return !source.empty() && source.find_first_not_of("0123456789") == std::string::npos;
}

SourceKind source_kind(const std::string& source) {
  if (is_pid(source)) return SourceKind::process;
  // A pipe can be read only once, and of the sources only a snapshot is read in one pass.
  if (struct stat status{}; ::stat(source.c_str(), &status) == 0 && S_ISFIFO(status.st_mode))
    return SourceKind::snapshot;

  const std::string start = read_file_start(source, sniffed_size);
  if (start.empty()) throw BadInput(fmt::format("{}: the file is empty", source));
  if (looks_like_snapshot(as_bytes(start))) return SourceKind::snapshot;
  if (start.starts_with("\177ELF")) return SourceKind::core;
  if (hotspot::looks_like_archive(start)) return SourceKind::aot_cache;
  if (looks_like_utf16(start)) throw BadInput(fmt::format("{}: {}", source, utf16_advice));
  const std::optional<std::string_view> prefix = replay_prefix(without_bom(start));
  if (prefix && prefix->find_first_not_of(" \t") == std::string_view::npos) return SourceKind::replay;
  // A crash report has some of these words too, but not their operands.
  if (prefix && (start.find("JvmtiExport can_") != start.npos || start.find(" orig ") != start.npos))
    throw BadInput(fmt::format("{}: it looks like a replay file with a prefix such as {:?} on each line: remove that",
                               source, prefix->substr(0, 80)));
  throw BadInput(
      fmt::format("{}: not a snapshot, a core or a replay file, nor an AOT cache{}", source, foreign_file_hint(start)));
}

Snapshot open_source(const std::string& source, const SourceOptions& options) {
  constexpr std::string_view kind_names[] = {"process", "core", "snapshot", "replay file",
                                             "AOT cache"};  // in SourceKind's order
  const SourceKind kind = source_kind(source);
  MDA_LOG(read, "opening {} {}", kind_names[static_cast<size_t>(kind)], source);
  const std::string& stacks_file = options.samples_file;
  const std::string stacks = stacks_file.empty() ? "" : read_file(stacks_file, hotspot::max_collapsed_size);
  Snapshot snapshot = read_source(kind, source, options);
  if (!stacks_file.empty()) {
    snapshot.samples = with_context(stacks_file, [&] { return hotspot::parse_collapsed_stacks(stacks, snapshot); });
    if (is_of_other_program(*snapshot.samples, snapshot))
      snapshot.notes.emplace_back(
          "None of the program's classes in the stacks has a profile here: they may be another program's.");
  }

  MDA_LOG(read, "{}: {} profiles and {} class names, from {} {}", source, snapshot.methods.size(),
          snapshot.classes.size(), snapshot.vm.name, snapshot.vm.version.value_or("of unknown version"));
  for (const auto& [what, count] : snapshot.skipped) MDA_LOG(skip, "{}: {} {} in all", source, count, what);
  return snapshot;
}

}  // namespace mda
