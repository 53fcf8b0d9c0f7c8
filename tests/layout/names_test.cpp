// Class names, and the two forms of UTF-8.
#include <doctest/doctest.h>
#include <mda/layout/class_names.h>
#include <mda/layout/utf8.h>

using namespace mda;
using namespace std::literals;

TEST_CASE("class names are written as Java writes them") {
  CHECK(java_class_name("java/util/Map$Entry") == "java.util.Map$Entry");
  CHECK(java_class_name("[J") == "long[]");
  CHECK(java_class_name("[[Ljava/lang/String;") == "java.lang.String[][]");
  CHECK(java_class_name("J") == "J");
  CHECK(java_class_name("p/A$$Lambda+0x7f01") == "p.A$$Lambda/0x7f01");
  CHECK(java_class_name("[") == "[]");
  CHECK(source_name("J") == "long");
  CHECK(source_name("Lp/A;") == "p.A");
  CHECK(dotted("[Lp/A;") == "[Lp.A;");
  CHECK(slashed("p.A") == "p/A");
  CHECK(class_name_of(descriptor_of("p/A")) == "p/A");
  CHECK(descriptor_of("[I") == "[I");
}

TEST_CASE("UTF-16 converts to both forms of UTF-8, and back") {
  const std::u16string text = u"a\0\u00fc\u20ac\U0001f600"s;
  const std::string standard = "a\0\xc3\xbc\xe2\x82\xac\xf0\x9f\x98\x80"s;
  const std::string modified = "a\xc0\x80\xc3\xbc\xe2\x82\xac\xed\xa0\xbd\xed\xb8\x80";
  CHECK(utf8_from_utf16(text) == standard);
  CHECK(utf8_from_utf16(text, Utf8Form::modified) == modified);
  CHECK((utf16_from_utf8(standard) == text && utf16_from_utf8(modified) == text));
  CHECK(from_modified_utf8(modified.substr(3)) == standard.substr(2));
  const uint8_t latin1[] = {0, 0xfc};
  CHECK(utf8_from_latin1(latin1, Utf8Form::modified) == "\xc0\x80\xc3\xbc");
  CHECK(without_bom("\xef\xbb\xbfx") == "x");
}

TEST_CASE("a lone surrogate survives, and a broken sequence is one replacement character") {
  const std::string lone = "\xed\xa0\xbdx";
  CHECK(utf8_from_utf16(utf16_from_utf8(lone)) == lone);
  CHECK(from_modified_utf8(lone) == lone);
  CHECK_FALSE(first_code_point(lone).value);
  CHECK_FALSE(first_code_point("\xc1\x81").value);  // too long a form of A
  CHECK((utf16_from_utf8("\xe2\x82x\x80\xff") == u"\ufffdx\ufffd\ufffd"));
}
