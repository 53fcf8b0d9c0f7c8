// Fuzzes the frame of a core: ELF headers, the list of mapped files, and the search for libjvm.so.
#include <mda/profile/hotspot/hotspot.h>
#include <mda/profile/support/files.h>
#include <sys/mman.h>
#include <unistd.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const int file = ::memfd_create("core", 0);
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  mda::write_all(file, mda::as_text({data, size}), path);
  try {
    // Nothing lies under this sysroot, so the files that the input names are never opened.
    mda::hotspot::read_core(path, {.libjvm = "", .sysroot = path + "/", .jdk = {}}).check();
  } catch (const mda::Error&) {
  }
  ::close(file);
  return 0;
}
