// Fuzzes a whole read of a JVM. It is slow, but alone changes the VM's tables, and so every offset that the rest uses.
// seeds/whole_core.sh makes the core.
#include <mda/profile/hotspot/core_memory.h>
#include <mda/profile/hotspot/vm_reader.h>
#include <mda/tests/fuzz/changed_memory.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace mda;
  static const hotspot::CoreMemory core{"build-fuzz/corpus/whole_core.core", {}};
  static test::ChangedMemory changed{core, [](auto& memory) { return hotspot::read_vm(memory, core.libjvm()); }};
  changed.read_with({data, size});
  return 0;
}
