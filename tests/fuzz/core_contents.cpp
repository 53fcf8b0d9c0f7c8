// Fuzzes the walk of a JVM's classes and profiles, under sound tables. seeds/core_contents.sh makes the core.
#include <mda/profile/hotspot/core_memory.h>
#include <mda/profile/hotspot/vm_reader.h>
#include <mda/tests/fuzz/changed_memory.h>

namespace {

using namespace mda;
using namespace mda::hotspot;

// Walking the JDK's 500 classes would take most of the time. Their list ends with java.lang.Object, so it starts there.
class WithoutJdkClasses final : public Memory {
 public:
  WithoutJdkClasses(const Memory& core, AttachedVm& vm)
      : core_(core),
        head_(vm.boot_loader + vm.tables.offset("ClassLoaderData::_klasses")),
        object_class_(vm.reader.word(vm.offsets.klass.object_class)) {}

  bool read(Address address, std::span<uint8_t> out) const override {
    if (!core_.read(address, out)) return false;
    if (head_ >= address && head_ - address + sizeof object_class_ <= out.size())
      store_ordered(&out[static_cast<size_t>(head_ - address)], object_class_, std::endian::native);
    return true;
  }

 private:
  const Memory& core_;
  Address head_, object_class_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const CoreMemory core{"build-fuzz/corpus/core_contents.core", {}};
  static test::SwitchedMemory memory{core, false};
  static AttachedVm vm{memory, core.libjvm()};
  static const WithoutJdkClasses program{core, vm};
  const auto read_profiles = [](const Memory& with_changes) {
    memory.current = &with_changes;
    vm.reader.forget();
    SourceOptions options;
    options.code = false;
    return read_vm_once(vm, options).snapshot;
  };
  static test::ChangedMemory changed{program, read_profiles};
  changed.read_with({data, size});
  return 0;
}
