// Natives for the process and its surroundings: clocks, processors and exit.
#include <mda/jit/runtime/natives/native.h>

#include <ctime>

namespace mda::jit {
namespace {

constexpr int64_t nanos_per_second = 1'000'000'000;

int64_t clock_nanos(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * nanos_per_second + now.tv_nsec;
}

template <Literal name>
void set_stream(Object* stream) {
  static_field<Object*>(known<"java/lang/System">(), name.text) = stream;
}

// java has initialized the class that would have registered it. Asking has no other effect.
template <Literal field_name, Literal class_name>
Object* shared_access() {
  Ref<Object>& access = known_field<Object*, "jdk/internal/access/SharedSecrets", field_name>(nullptr);
  return access ? access : access = construct(class_name.text, "()");
}

}  // namespace

void add_system_natives(Natives& natives) {
  natives.in("java/lang/System")
      .no_op("<clinit>")
      .leaf("currentTimeMillis", [] { return clock_nanos(CLOCK_REALTIME) / 1'000'000; })
      .leaf("nanoTime", [] { return clock_nanos(CLOCK_MONOTONIC); })
      .add("setIn0", [](Object* stream) { set_stream<"in">(stream); })
      .add("setOut0", [](Object* stream) { set_stream<"out">(stream); })
      .add("setErr0", [](Object* stream) { set_stream<"err">(stream); });
  natives.in("java/lang/Runtime")
      .leaf("availableProcessors", [] { return runtime().processors(); })
      .leaf("freeMemory", [] { return runtime().heap().free_bytes(); })
      .leaf("totalMemory", [] { return runtime().heap().committed_bytes(); })
      .leaf("maxMemory", [] { return runtime().heap().max_bytes(); });
  natives.in("java/lang/Shutdown").no_op("beforeHalt").add("halt0", [](int32_t status) { runtime().exit(status); });
  natives.in("jdk/internal/misc/VM")
      .no_op("initialize")
      .add("getRuntimeArguments", [] { return new_string_array(runtime().options().vm_arguments); })
      .leaf("getNanoTimeAdjustment",
            [](int64_t seconds) { return clock_nanos(CLOCK_REALTIME) - seconds * nanos_per_second; });
  natives.in("jdk/internal/misc/CDS")
      .no_op("<clinit>")
      .no_op("initializeFromArchive")
      .no_op("needsClassInitBarrier0")
      .since(25)
      // Set.of and Map.of take their order from this, if it is not 0. A profile should not change from run to run.
      .leaf("getRandomSeedForDumping", [] { return int64_t{0x6d6461}; });
  natives.in("jdk/internal/misc/PreviewFeatures")
      .leaf("isPreviewEnabled", [] { return runtime().options().preview_features; })
      .since(21);
  // So virtual threads are bound to OS threads, and the foreign linker throws UnsupportedOperationException.
  for (const char* name : {"jdk/internal/vm/ContinuationSupport", "jdk/internal/vm/ForeignLinkerSupport"})
    natives.in(name).no_op("isSupported0").since(21);
  natives.in("jdk/internal/vm/vector/VectorSupport").no_op("registerNatives").leaf("getMaxLaneCount", [](Object* type) {
    return 32 >> info(klass_of(type).kind).size_log2;
  });
  natives.in("jdk/internal/perf/Perf")
      .no_op("registerNatives")
      .leaf("highResCounter", [] { return clock_nanos(CLOCK_MONOTONIC); })
      .leaf("highResFrequency", [] { return nanos_per_second; })
      .add("createByteArray", [](Object*, Object*, int32_t, int32_t,
                                 Array* value) { return call_static("java/nio/ByteBuffer", "wrap([B)", value); })
      .add("createLong", [] { return call_static("java/nio/ByteBuffer", "allocate(", 8); });
  natives.in("java/util/concurrent/atomic/AtomicLong").leaf("VMSupportsCS8", [] { return true; }).until(21);
  natives.in("jdk/internal/access/SharedSecrets")
      .no_op("<clinit>")
      .until(21)
      .if_present()
      .add("ensureClassInitialized", [](Object* mirror) { initialize(klass_of(mirror)); })
      .add("getJavaLangReflectAccess",
           [] { return shared_access<"javaLangReflectAccess", "java/lang/reflect/ReflectAccess">(); })
      .add("getJavaLangRefAccess", [] { return shared_access<"javaLangRefAccess", "java/lang/ref/Reference$1">(); });
}

}  // namespace mda::jit
