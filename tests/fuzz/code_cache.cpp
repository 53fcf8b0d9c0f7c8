// Fuzzes the code cache's parsers alone, which is far quicker than a whole read. seeds/code_cache.sh makes the core.
#include <mda/profile/hotspot/call_reasons.h>
#include <mda/profile/hotspot/core_memory.h>
#include <mda/profile/hotspot/event_rings.h>
#include <mda/profile/hotspot/jit_health.h>
#include <mda/profile/hotspot/vm_reader.h>
#include <mda/tests/fuzz/changed_memory.h>

namespace {

using namespace mda;
using namespace mda::hotspot;

// The tables and profiles are read once, from the core as it is.
class CodeOnly {
 public:
  explicit CodeOnly(const CoreMemory& core)
      : memory_(core, true), vm_(memory_, core.libjvm()), first_(read_vm_once(vm_, {})) {}

  Snapshot read_from(const Memory& memory) {
    memory_.current = &memory;
    Snapshot& snapshot = first_.snapshot;
    const CodeCache cache{vm_.tables, vm_.reader, layout_};
    snapshot.health = read_health(vm_, cache);
    infer_call_reasons(vm_, decode_code(vm_.metadata, layout_, cache, snapshot.layout)(first_.walked, snapshot),
                       snapshot);
    read_recent_events(vm_, cache, snapshot);
    Snapshot code;
    code.layout = snapshot.layout;
    code.code = std::exchange(snapshot.code, std::nullopt);
    return code;
  }

 private:
  test::SwitchedMemory memory_;
  AttachedVm vm_;
  VmRead first_;
  const CodeLayout layout_{vm_};
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const CoreMemory core{"build-fuzz/corpus/code_cache.core", {}};
  static CodeOnly code{core};
  static test::ChangedMemory changed{core, [](const Memory& memory) { return code.read_from(memory); }};
  changed.read_with({data, size});
  return 0;
}
