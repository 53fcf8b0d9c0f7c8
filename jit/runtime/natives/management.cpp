// Enough of java.lang.management for its platform server to start. A bean has no pools or collectors to list, and any
// other figure throws UnsatisfiedLinkError.
#include <mda/jit/runtime/natives/native.h>

#include <unistd.h>

namespace mda::jit {
namespace {

Object* no_beans(std::string_view type) {
  Classes& classes = runtime().classes();
  return runtime().heap().new_array(classes.array_of(classes.load(type)), 0);
}

}  // namespace

void add_management_natives(Natives& natives) {
  natives.in("sun/management/VMManagementImpl")
      .add("getVersion0", [] { return new_string("4.0"); })
      .leaf("getStartupTime", [] { return runtime().started_ms; })
      .leaf("getUptime0", [] { return runtime().uptime_ms(); })
      .leaf("getProcessId", [] { return getpid(); })
      .no_op("initOptionalSupportFields")
      .no_op("isThreadCpuTimeEnabled")
      .no_op("isThreadContentionMonitoringEnabled")
      .no_op("isThreadAllocatedMemoryEnabled");
  natives.in("sun/management/MemoryImpl")
      .add("getMemoryPools0", [] { return no_beans("java/lang/management/MemoryPoolMXBean"); })
      .add("getMemoryManagers0", [] { return no_beans("java/lang/management/MemoryManagerMXBean"); });
  natives.in("com/sun/management/internal/OperatingSystemImpl").no_op("initialize0");
  natives.in("jdk/internal/platform/CgroupMetrics").no_op("isUseContainerSupport");
}

}  // namespace mda::jit
