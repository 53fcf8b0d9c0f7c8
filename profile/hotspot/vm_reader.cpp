// Walks a VM's profiles, and meanwhile decodes its compiled code.
#include <fmt/core.h>
#include <mda/profile/hotspot/call_reasons.h>
#include <mda/profile/hotspot/event_rings.h>
#include <mda/profile/hotspot/jit_health.h>
#include <mda/profile/hotspot/training_counts.h>
#include <mda/profile/hotspot/unprofiled_methods.h>
#include <mda/profile/hotspot/vm_reader.h>
#include <mda/profile/snapshot/two_reads.h>
#include <mda/profile/support/log.h>
#include <mda/profile/support/parallel.h>

#include <algorithm>
#include <mutex>

namespace mda::hotspot {
namespace {

// The main class or jar. Its arguments are left out: they may hold secrets, and snapshots get passed around.
std::optional<std::string> read_main_argument(Reader& reader, const VmTables& tables) {
  const Address command = reader.word(tables.address("Arguments::_java_command"));
  if (command == 0) return std::nullopt;
  const std::string text = reader.c_string(command);
  return text.substr(0, text.find(' '));
}

// Such a JVM still makes an MDO to note an exception, but its counts stay 0.
std::optional<std::string> option_against_profiling(const AttachedVm& vm) {
  // A full code cache also turns UseCompiler off, but leaves the counters on.
  if (vm.flag("UseCompiler") == 0 && vm.flag("UseLoopCounter") == 0) return "-Xint";
  if (const int64_t level = vm.flag("TieredStopAtLevel").value_or(4); level < 2 && vm.flag("TieredCompilation") != 0)
    return fmt::format("-XX:TieredStopAtLevel={}", level);
  return std::nullopt;
}

Snapshot describe_vm(AttachedVm& vm) {
  Snapshot empty;
  empty.vm = vm.info;
  empty.process.command = read_main_argument(vm.reader, vm.tables);
  empty.layout = layout_from_tables(vm.tables, vm.flags, vm.reader, vm.release);
  empty.flags = vm.flags;
  return empty;
}

VmRead read_profiles(AttachedVm& vm, const Snapshot& empty, Progress* progress) {
  // No table says whether receiver records have JVMCI's extra cell, so keep the choice under which they decode.
  std::optional<std::string> first_error;
  for (const bool nonprofiled_count : {empty.layout.has_nonprofiled_count, !empty.layout.has_nonprofiled_count}) {
    VmRead read{empty};
    set_record_meanings(read.snapshot.layout, nonprofiled_count, empty.layout.header.handlers_index.has_value(),
                        vm.flag("EnableJVMCI") == 1);
    read.walked = walk_vm(vm.metadata, {vm.metadata, vm.tables, vm.flags, vm.boot_loader}, read.snapshot, progress);
    if (!read.walked.error) return read;
    if (!first_error) first_error = read.walked.error;
    MDA_LOG(fallback, "the profiles do not fit a layout {} JVMCI's extra cell: {}",
            nonprofiled_count ? "with" : "without", *read.walked.error);
  }
  throw UnknownLayout(fmt::format("in version {}, {}", empty.vm.version.value_or("?"), first_error.value_or("")));
}

// The profiles are worth having even where the code cannot be read.
void attempt(std::vector<std::string>& notes, std::string_view what, const auto& step) {
  try {
    step();
  } catch (const Fault& fault) {
    notes.push_back(fmt::format("{} could not be read: {}.", what, fault.what()));
  } catch (const UnknownLayout& error) {
    notes.push_back(fmt::format("{} could not be read: {}.", what, error.what()));
  }
}

class CodeRead {
 public:
  explicit CodeRead(AttachedVm& vm) : vm_(vm), reader_(vm.reader.another()) {
    attempt(notes_, "Compiled code", [&] { layout_.emplace(vm); });
  }

  // On any thread.
  void decode(const Layout& of_profiles) {
    if (!layout_) return;
    attempt(notes_, "Compiled code", [&] {
      finish_ = decode_code(metadata_, *layout_, cache_.emplace(vm_.tables, reader_, *layout_), of_profiles);
    });
  }

  void add_to(VmRead& read) {
    Snapshot& snapshot = read.snapshot;
    std::vector<std::string>& notes = snapshot.notes;
    notes.insert(notes.end(), notes_.begin(), notes_.end());
    if (!finish_) return;
    attempt(notes, "The compilers' state", [&] { snapshot.health = read_health(vm_, *cache_); });
    attempt(notes, "Compiled code", [&] {
      CodePlaces places = finish_(read.walked, snapshot);
      attempt(notes, "The reasons for calls", [&] { infer_call_reasons(vm_, places, snapshot); });
      attempt(notes, "Recent events", [&] { read_recent_events(vm_, *cache_, snapshot); });
      read.code_bounds = cache_->bounds();
      read.return_sites = std::move(places.return_sites);
    });
  }

 private:
  AttachedVm& vm_;
  Reader reader_;
  const Metadata metadata_{reader_, vm_.offsets};
  std::optional<CodeLayout> layout_;
  std::optional<CodeCache> cache_;
  FinishCode finish_;
  std::vector<std::string> notes_;
};

}  // namespace

VmRead read_vm_once(AttachedVm& vm, const SourceOptions& options) {
  const std::optional<std::string> unprofiled_by = option_against_profiling(vm);
  if (unprofiled_by && options.needs_profiles)
    throw Unsupported(fmt::format(
        "the JVM runs with {}, so it keeps no profiles; start it without that option, or use `time` or `code`",
        *unprofiled_by));
  Snapshot empty = describe_vm(vm);
  if (unprofiled_by)
    empty.notes.push_back(fmt::format("The JVM runs with {}, so it keeps no profiles.", *unprofiled_by));
  std::optional<CodeRead> code;
  if (options.code) code.emplace(vm);
  VmRead read;
  std::once_flag symbols;
  const auto load_symbols = [&] {  // on whichever thread is done first
    if (code) std::call_once(symbols, [&] { vm.load_private_symbols(); });
  };
  in_parallel(
      code && vm.memory.is_running(),
      [&] {
        read = read_profiles(vm, empty, options.progress);
        load_symbols();
      },
      [&] {
        if (code) code->decode(empty.layout);
        load_symbols();
      });
  if (vm.flag("UseCompiler") == 0) read.snapshot.health.compiler_enabled = false;
  separate_training_counts(vm, read.walked, read.snapshot);
  if (code) code->add_to(read);
  find_unprofiled_methods(vm, read.walked, options.methods, read.snapshot);
  return read;
}

Snapshot read_vm(const Memory& memory, const Library& libjvm, const SourceOptions& options) {
  AttachedVm vm{memory, libjvm};
  Snapshot snapshot = read_vm_once(vm, options).snapshot;
  snapshot.health.warm = is_warm(snapshot);
  return snapshot;
}

}  // namespace mda::hotspot
