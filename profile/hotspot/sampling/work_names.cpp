// The names that HotSpot gives its threads and their outermost functions, from JDK 8 on.
#include <mda/profile/hotspot/sampling/work_names.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

struct WorkPrefix {
  std::string_view prefix;
  Work work;
};

constexpr WorkPrefix thread_name_prefixes[] = {
    {"C1 Compiler", Work::compiler}, {"C2 Compiler", Work::compiler}, {"JVMCI", Work::compiler},
    {"GC ", Work::collector},        {"G1 ", Work::collector},        {"ParGC ", Work::collector},
    {"CMS ", Work::collector},       {"Shenandoah", Work::collector}, {"ZWorker", Work::collector},
    {"ZDriver", Work::collector},    {"XWorker", Work::collector},    {"XDriver", Work::collector},
};

// JDK 8 does not name its threads, and in any JDK the VM thread collects among other things.
constexpr WorkPrefix function_prefixes[] = {
    {"CompileBroker::compiler_thread_loop", Work::compiler},
    {"CompileBroker::invoke_compiler", Work::compiler},
    {"Compile::Compile", Work::compiler},
    {"GCTaskThread::", Work::collector},
    {"GangWorker::", Work::collector},
    {"WorkerThread::run", Work::collector},
    {"ConcurrentGCThread::", Work::collector},
    {"ConcurrentG1RefineThread::", Work::collector},
    {"ConcurrentMark", Work::collector},
    {"VM_GenCollect", Work::collector},
    {"VM_Serial", Work::collector},
    {"VM_Parallel", Work::collector},
    {"VM_G1", Work::collector},
    {"VM_CollectFor", Work::collector},
};

std::optional<Work> work_named(std::string_view name, std::span<const WorkPrefix> prefixes) {
  const auto found = std::ranges::find_if(prefixes, [&](const auto& each) { return name.starts_with(each.prefix); });
  return found == prefixes.end() ? std::nullopt : std::optional{found->work};
}

}  // namespace

std::optional<Work> work_of_thread(std::string_view name) { return work_named(name, thread_name_prefixes); }
std::optional<Work> work_of_function(std::string_view name) { return work_named(name, function_prefixes); }

std::string collapsed_mark(Work work) {
  return work == Work::vm || work == Work::stub ? "_[" + std::string{name(work)} + "]" : "";
}

}  // namespace mda::hotspot
