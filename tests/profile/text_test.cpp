// Globs, names, and the text and JSON helpers.
#include <doctest/doctest.h>
#include <mda/profile/report/json.h>
#include <mda/profile/report/show.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/support/glob.h>
#include <mda/profile/support/name_table.h>
#include <mda/profile/support/text.h>
#include <mda/tests/support/sample.h>
#include <mda/tests/support/support.h>

#include <cmath>

using namespace mda;

TEST_CASE("a table numbers names in the order of their first use, however large it grows") {
  constexpr uint32_t count = 5000;
  NameTable table;
  for (uint32_t i = 0; i < 2 * count; ++i) REQUIRE(table.id_of(std::to_string(i % count)) == i % count);
  CHECK(table.names().size() == count);
  CHECK(table.names()[123] == "123");
  CHECK(table.find("4999") == 4999u);
  CHECK_FALSE(table.find(""));
  CHECK(table.id_of("") == count);
}

TEST_CASE("a glob may leave out the package, the class or the method") {
  const auto matches = [](std::string_view glob) { return method_matches(glob, "pkg.Outer$In", "run", "([J)V"); };
  for (const char* glob :
       {"pkg.Outer$In::run", "Outer$In::r*", "*::r?n", "pkg.*", "Outer$In", "run", "*::run([J)V", "*"})
    CHECK_MESSAGE(matches(glob), std::string{glob});
  for (const char* glob : {"", "In::run", "pkg.Outer::*", "ru", "*::run(I)V"})
    CHECK_FALSE_MESSAGE(matches(glob), std::string{glob});
  CHECK_FALSE(glob_matches("*a*a*a*a*a*a*a*a*a*a*a*a*b", std::string(5000, 'a')));
}

TEST_CASE("a glob that matches nothing brings near names") {
  const Snapshot snapshot = test::sample_snapshot();
  CHECK_THROWS_WITH(select_methods(snapshot, std::vector<std::string>{"*", "foo::wrk"}),
                    "no profiled method matches 'foo::wrk'; did you mean pkg.Foo::work or pkg.Foo::idle?");
  CHECK_THROWS_WITH(select_methods(snapshot, std::vector<std::string>{"zzzzzz"}),
                    "no profiled method matches 'zzzzzz'");
}

TEST_CASE("text from a source cannot act on the terminal") {
  CHECK(printable("a\x1b[2J\n\xc2\x9b") == "a\\x1b[2J\\x0a\\x9b");
  CHECK(printable("\xff\xc0\x80\xe2\x80\xae\xe2\x80\xac") == "\\xff\\x00\\u202e\\u202c");
  CHECK(printable("gr\xc3\xbcn") == "gr\xc3\xbcn");
  CHECK(printable("\xed\xa0\xbd\xed\xb8\x80") == "\xf0\x9f\x98\x80");  // a class file's surrogate pair
  CHECK(elide_start("abcd\xc3\xbcn", 5) == "...\xc3\xbcn");
}

TEST_CASE("numbers are grouped, and a share is not rounded to all or nothing") {
  CHECK(grouped(999u) == "999");
  CHECK(grouped(UINT64_MAX) == "18,446,744,073,709,551,615");
  CHECK(percent(6, 7) == "85.7%");
  CHECK(percent(1, 100'000) == "<0.1%");
  CHECK(percent(99'999, 100'000) == ">99.9%");
  CHECK(percent(5, 5) == "100.0%");
}

TEST_CASE("JSON strings are valid and safe in a script element") {
  Output out;
  Json json{out};
  json.array([&] {
    json.array([&] { json.value("\"\\\x1b\xff</script><!--<init>").value(std::optional<int>{}).value(NAN).value(-1); });
  });
  CHECK(out.text() == "[[\"\\\"\\\\\\u001b\xef\xbf\xbd\\u003c/script>\\u003c!--<init>\",null,null,-1]]\n");
}

TEST_CASE("the summary of a large program fits one screen, and colour needs a terminal") {
  Snapshot snapshot = test::sample_snapshot();
  for (int i = 0; i < 100; ++i) {
    Method method = snapshot.methods[2];
    method.class_name = std::string(90, 'p') + ".Class" + std::to_string(i);
    method.is_jdk = i % 2 == 0;
    snapshot.methods.push_back(method);
  }
  Output plain{{}, {.is_terminal = true, .width = 80, .height = 24}};
  write_summary(plain, snapshot);
  size_t lines = 0;
  for (std::string_view rest = plain.text(); !rest.empty(); rest.remove_prefix(rest.find('\n') + 1), ++lines)
    CHECK(rest.find('\n') <= 80);
  CHECK(lines < 24);
  CHECK_FALSE(test::contains(plain.text(), "\x1b"));

  Output coloured{{}, {.is_terminal = true, .colour = true}};
  write_summary(coloured, snapshot);
  CHECK(test::contains(coloured.text(), "\x1b[1m"));
}
