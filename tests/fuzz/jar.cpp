// Fuzzes the reader of jars, and reads the entries that the seeds have.
#include <mda/jit/classfile/jar.h>
#include <mda/profile/support/files.h>
#include <sys/mman.h>
#include <unistd.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const int file = ::memfd_create("jar", 0);
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  mda::write_all(file, mda::as_text({data, size}), path);
  try {
    const mda::jit::Jar jar{path};
    jar.read("META-INF/MANIFEST.MF", true);
    jar.read("Hello.java");
  } catch (const mda::Error&) {
  }
  ::close(file);
  return 0;
}
