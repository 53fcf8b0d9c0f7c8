// Fuzzes the reader of jars, and reads the entries that the seeds have.
#include <mda/jit/classfile/jar.h>
#include <mda/tests/fuzz/memory_file.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  mda::test::read_as_file({data, size}, [](const std::string& path) {
    const mda::jit::Jar jar{path};
    jar.read("META-INF/MANIFEST.MF", true);
    jar.read("Hello.java");
  });
  return 0;
}
