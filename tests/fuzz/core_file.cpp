// Fuzzes the frame of a core: ELF headers, the list of mapped files, and the search for libjvm.so.
#include <mda/profile/hotspot/hotspot.h>
#include <mda/tests/fuzz/memory_file.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  mda::test::read_as_file({data, size}, [](const std::string& path) {
    // Nothing lies under this sysroot, so the files that the input names are never opened.
    mda::hotspot::read_core(path, {.libjvm = "", .sysroot = path + "/", .jdk = {}}).check();
  });
  return 0;
}
