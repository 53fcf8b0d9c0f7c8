// Descriptors, the class file parser and its checks, manifests, and the JDK's image.
#include <doctest/doctest.h>
#include <mda/jit/classfile/class_path.h>
#include <mda/jit/classfile/class_writer.h>
#include <mda/jit/classfile/jdk_image.h>
#include <mda/tests/support/support.h>

#include <functional>

namespace mda::jit {

namespace {

std::vector<uint8_t> class_with(const std::function<void(ClassWriter&)>& add_members) {
  ClassWriter writer{"pkg/Sample"};
  add_members(writer);
  return writer.finish();
}

void add_twice(ClassWriter& writer) {
  writer.add_method(access::static_, "twice", "(J)J", 4);
  writer.load(jit::ValueKind::long_, 0);
  writer.push_long(2);
  writer.op(Opcode::lmul);
  writer.return_(jit::ValueKind::long_);
}

std::string format_error(const std::vector<uint8_t>& bytes) {
  try {
    ClassFile{bytes}.validate();
  } catch (const ClassFormatError& error) {
    return error.what();
  }
  return "";
}

}  // namespace

TEST_CASE("a signature counts the receiver, and two slots for long and double") {
  const Signature signature{"(IJ[[DLpkg/A;D)[I", true};
  using enum jit::ValueKind;
  CHECK(std::vector(signature.arguments().begin(), signature.arguments().end()) ==
        std::vector{reference, int_, long_, reference, reference, double_});
  CHECK(signature.argument_slots() == 8);
  CHECK(signature.result() == reference);
  CHECK(source_signature("pkg/A$B", "f", "(J[[Lpkg/A;)V") == "void pkg.A$B.f(long, pkg.A[][])");
}

TEST_CASE("malformed descriptors are refused") {
  for (const std::string bad : {"", "V", "L;", "La", "La.b;", "La//b;", "[", "II", "Q"}) {
    CAPTURE(bad);
    CHECK_FALSE(is_field_descriptor(bad));
  }
  for (const std::string bad : {"", "(", "()", "(V)V", "I)V", "()VV", "()[V"}) {
    CAPTURE(bad);
    CHECK_FALSE(is_method_descriptor(bad));
  }
  CHECK(is_field_descriptor(std::string(255, '[') + "I"));
  CHECK_FALSE(is_field_descriptor(std::string(256, '[') + "I"));
  CHECK(is_method_descriptor("(" + std::string(127, 'J') + "I)V"));
  CHECK_FALSE(is_method_descriptor("(" + std::string(128, 'J') + ")V"));
}

TEST_CASE("a written class reads back") {
  const auto bytes = class_with(add_twice);
  const ClassFile file{bytes};
  file.validate();
  CHECK(file.name == "pkg/Sample");
  REQUIRE(file.methods.size() == 1);
  const CodeAttribute code{file.methods[0].attributes.find(file.pool, "Code").value_or(Bytes{})};
  CHECK(code.max_locals == 2);
  REQUIRE(code.bytes.size() == 7);  // lload 0, ldc2_w, lmul, lreturn
  CHECK(file.pool.number_bits(code.bytes[4]) == 2);
  CHECK_THROWS_AS(file.pool.utf8(code.bytes[4]), ClassFormatError);
  CHECK_THROWS_AS(file.pool.utf8(file.pool.size()), ClassFormatError);
}

TEST_CASE("a class file cut at any length is refused") {
  for (auto bytes = class_with(add_twice); !bytes.empty();) {
    bytes.pop_back();
    CHECK(format_error(bytes) == "Truncated class file");
  }
}

TEST_CASE("each format error names its cause") {
  using test::contains;
  auto bytes = class_with(add_twice);
  bytes.push_back(0);
  CHECK(format_error(bytes) == "Extra bytes at the end");
  bytes[7] = 44;
  CHECK(format_error(bytes) == "Invalid version 44");
  bytes[0] = 0;
  CHECK(contains(format_error(bytes), "magic"));
  CHECK(contains(format_error(class_with([](ClassWriter& writer) { add_twice(writer), add_twice(writer); })),
                 "Duplicate"));
  CHECK(contains(format_error(class_with([](ClassWriter& writer) { writer.add_field(0, "a;b", "I"); })), "field name"));
  CHECK(contains(format_error(class_with([](ClassWriter& writer) { writer.add_field(0, "a", "V"); })), "signature"));
  CHECK(contains(format_error(class_with([](ClassWriter& writer) { writer.add_field(0, "\xff", "I"); })), "UTF8"));
}

TEST_CASE("a manifest reads alike with CRLF, a BOM, another letter case and continued lines") {
  for (const char* manifest :
       {"Main-Class: pkg.Main\n", "A: b\r\nMain-Class: pkg.Main\r\n\r\n", "\xef\xbb\xbfmain-class: pkg.Main",
        "\nMain-Class: pkg.\n Main \nB: c\n d\n\nName: x\nMain-Class: Other\n"})
    CHECK(manifest_value(manifest, "Main-Class") == "pkg.Main");
  CHECK(manifest_value("A: b\n", "Main-Class").empty());
}

TEST_CASE("the class path is searched in order, past missing entries and damaged jars") {
  const test::TempDir first, second;
  first.write("A.class", "first");
  second.write("A.class", "second");
  second.write("B.class", "b");
  const std::string jar = first.write("cut.jar", "PK\3\4");
  ClassPath path{first / "absent:" + first.path() + ":" + first / "*:" + second.path()};
  CHECK(path.find("A.class").value_or(ClassPath::Found{}).location == first.path());
  CHECK(path.find("B.class").value_or(ClassPath::Found{}).location == second.path());
  CHECK_FALSE(path.find("C.class"));
  CHECK(test::contains(path.problem(), "cannot open " + jar));
}

TEST_CASE("a jar is read behind a script, ahead of a comment, with wide fields, and whatever it claims to count") {
  const auto little = [](uint64_t value, size_t size) {
    std::string bytes;
    for (size_t i = 0; i < size; ++i) bytes += static_cast<char>(value >> 8 * i);
    return bytes;
  };
  const auto zeros = [](size_t size) { return std::string(size, '\0'); };
  const std::string local = "PK\3\4" + zeros(22) + little(1, 4) + "Abody";
  const std::string entry = "PK\1\2" + zeros(16) + little(UINT64_MAX, 8) + little(1, 2) + little(20, 2) + zeros(14) +
                            "A" + little(1, 2) + little(16, 2) + little(4, 8) + little(4, 8);
  const std::string wide = "PK\6\6" + zeros(36) + little(entry.size(), 8) + little(local.size(), 8) + "PK\6\7" +
                           zeros(4) + little(local.size() + entry.size(), 8) + zeros(4);
  const std::string end = "PK\5\6" + zeros(8) + little(entry.size(), 4) + little(local.size(), 4);
  const std::string comment = "PK\5\6" + zeros(UINT16_MAX - 4), plain = local + entry + end + zeros(2);
  const std::string widened = local + entry + wide + "PK\5\6" + zeros(8) + little(UINT64_MAX, 8) + zeros(2);

  const std::string commented = local + entry + end + little(comment.size(), 2) + comment;

  const test::TempDir folder;
  for (const std::string& bytes : {plain, "#!/bin/sh\n" + plain, commented, widened, "#!/bin/sh\n" + widened}) {
    const Jar jar{folder.write("a.jar", bytes)};
    CHECK(jar.read("A") == std::vector<uint8_t>{'b', 'o', 'd', 'y'});
    CHECK(jar.read("a", true));
    CHECK_FALSE(jar.read("a"));
  }
  CHECK_FALSE(Jar{folder.write("empty.jar", "PK\5\6" + zeros(18))}.read("A"));
  // Whichever byte is wrong, it is read or refused.
  size_t refused = 0;
  for (size_t at = 0; at < widened.size(); ++at) {
    std::string damaged = widened;
    damaged[at] = static_cast<char>(~damaged[at]);
    try {
      Jar{folder.write("a.jar", damaged)}.read("A");
    } catch (const BadInput&) {
      ++refused;
    }
  }
  CHECK(refused >= 4 * 4);  // the marks of the header, the entry, the wide record and the end
}

TEST_CASE("every class of java.base is found in the image, and is well formed") {
  const JdkImage jdk{JdkHome::find(0)};
  const auto names = jdk.class_names("java.base");
  REQUIRE(names.size() > 5000);
  for (const std::string& name : names) {
    CAPTURE(name);
    const ClassFile file{jdk.find("java.base", name + ".class").value_or(Bytes{})};
    file.validate();
    REQUIRE(file.name == name);
  }
  CHECK(jdk.module_of("java/util/logging") == "java.logging");
  CHECK(jdk.module_of("java").empty());
  CHECK_FALSE(jdk.find("java.base", "java/lang/Absent.class"));
}

TEST_CASE("a folder that is no JDK that mda knows is refused by name") {
  const test::TempDir home;
  CHECK_THROWS_WITH(JdkHome{home.path()}, doctest::Contains("is not a JDK"));
  home.write("release", "JAVA_VERSION=\"22.0.2\"\n");
  CHECK_THROWS_WITH(JdkHome{home.path()}, doctest::Contains("is JDK 22.0.2, but mda needs JDK 17, 21 or 25"));
  home.write("release", "JAVA_VERSION=\"17\"\n");
  CHECK_THROWS_WITH(JdkImage{JdkHome{home.path()}}, doctest::Contains("lib/modules"));
}

}  // namespace mda::jit
