// The figures of java.lang.management on the VM, its classes and its heap. The heap is one pool, with two collectors.
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/threads.h>

#include <unistd.h>

namespace mda::jit {
namespace {

constexpr std::string_view young_name = "Young", whole_name = "Whole";
constexpr int64_t undefined = -1;

Object* memory_usage(bool of_heap, size_t at_least = 0) {
  Heap& heap = runtime().heap();
  const size_t used = std::max(at_least, of_heap ? heap.used_bytes() : runtime().low().used().size());
  const size_t committed = of_heap ? std::max(used, heap.committed_bytes()) : used;
  return construct("java/lang/management/MemoryUsage", "(JJJJ)", undefined, used, committed,
                   of_heap ? static_cast<int64_t>(std::max(committed, heap.max_bytes())) : undefined);
}

Array* memory_pools() {
  static std::atomic<Array*> pools;
  return static_cast<Array*>(runtime().heap().clone(*made_once(pools, [] {
    return runtime().heap().pin(
        new_object_array(known<"java/lang/management/MemoryPoolMXBean">(), std::array{"Heap"}, [](const char* name) {
          return call_static("sun/management/ManagementFactoryHelper", "createMemoryPool", intern(name), true,
                             undefined, undefined);
        }));
  })));
}

Array* memory_managers() {
  static std::atomic<Array*> managers;
  return static_cast<Array*>(runtime().heap().clone(*made_once(managers, [] {
    return runtime().heap().pin(new_object_array(known<"java/lang/management/MemoryManagerMXBean">(),
                                                 std::array{young_name, whole_name}, [](std::string_view name) {
                                                   return call_static(
                                                       "com/sun/management/internal/GarbageCollectorExtImpl",
                                                       "createGarbageCollector", intern(name), nullptr);
                                                 }));
  })));
}

Heap::Pauses& pauses_of(Object* collector) {
  return to_utf8(field<Object*>(collector, "name")) == young_name ? runtime().heap().young_pauses
                                                                  : runtime().heap().whole_pauses;
}

int64_t class_count(bool unloaded_only) {
  const VmLock lock;
  const auto all = runtime().classes().all();
  return std::count_if(all.begin(), all.end(), [&](const Klass* klass) {
    return klass->file != nullptr && (!unloaded_only || klass->is_unloaded());
  });
}

void state_what_is_supported() {
  for (const char* name : {"currentThreadCpuTimeSupport", "otherThreadCpuTimeSupport", "threadAllocatedMemorySupport",
                           "objectMonitorUsageSupport", "synchronizerUsageSupport"})
    static_field<bool>(known<"sun/management/VMManagementImpl">(), name) = true;
}

}  // namespace

void add_management_natives(Natives& natives) {
  natives.in("sun/management/VMManagementImpl")
      .add("getVersion0", [] { return new_string("4.0"); })
      .add("initOptionalSupportFields", [] { state_what_is_supported(); })
      .add("getVmArguments0", [] { return new_string_array(runtime().options().vm_arguments); })
      .leaf("getProcessId", [] { return getpid(); })
      .leaf("getStartupTime", [] { return runtime().started_ms; })
      .leaf("getUptime0", [] { return runtime().uptime_ms(); })
      .leaf("getAvailableProcessors", [] { return runtime().processors(); })
      .add("getTotalClassCount", [] { return class_count(false); })
      .add("getUnloadedClassCount", [] { return class_count(true); })
      .no_op("getVerboseClass")
      .no_op("getVerboseGC");
  natives.in("sun/management/MemoryImpl")
      .no_op("setVerboseGC")
      .add("getMemoryUsage0", [](Object*, bool of_heap) { return memory_usage(of_heap); })
      .add("getMemoryPools0", [] { return memory_pools(); })
      .add("getMemoryManagers0", [] { return memory_managers(); });
  natives.in("sun/management/ClassLoadingImpl").no_op("setVerboseClass");
  natives.in("sun/rmi/transport/GC").leaf("maxObjectInspectionAge", [] {
    const auto age = std::chrono::steady_clock::now() - runtime().heap().whole_pauses.latest.load();
    return std::chrono::duration_cast<std::chrono::milliseconds>(age).count();
  });
  natives.in("jdk/internal/vm/VMSupport").leaf("initAgentProperties", [](Object* properties) { return properties; });
  natives.in("sun/management/MemoryManagerImpl").add("getMemoryPools0", [] { return memory_pools(); });
  natives.in("sun/management/MemoryPoolImpl")
      .add("getUsage0", [] { return memory_usage(true); })
      .add("getPeakUsage0", [] { return memory_usage(true, runtime().heap().peak_bytes); })
      .leaf("resetPeakUsage0", [] { runtime().heap().peak_bytes = 0; })
      .no_op("getCollectionUsage0")
      .add("getMemoryManagers0", [] { return memory_managers(); });
  natives.in("sun/management/GarbageCollectorImpl")
      .add("getCollectionCount", [](Object* self) { return pauses_of(self).count.load(); })
      .add("getCollectionTime", [](Object* self) { return pauses_of(self).nanoseconds / 1'000'000; });
  natives.in("com/sun/management/internal/GarbageCollectorExtImpl")
      .no_op("getLastGcInfo")
      .no_op("setNotificationEnabled");
  // It has none of HotSpot's flags to report.
  natives.in("com/sun/management/internal/Flag")
      .no_op("getFlags([Ljava/lang/String;[")
      .no_op("getInternalFlagCount")
      .add("getAllFlagNames", [] { return new_string_array({}); });
}

}  // namespace mda::jit
