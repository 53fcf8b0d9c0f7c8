// What the runtime refuses, and how it says so.
#include <doctest/doctest.h>
#include <mda/tests/support/checks.h>
#include <mda/tests/support/support.h>

#include <algorithm>

using namespace mda::test;

namespace {

const TempDir& limits_classes() {
  static const TempDir folder;
  static const RunResult compiled = run({MDA_JAVAC, "-J-XX:TieredStopAtLevel=1", "--release", "17", "-d", folder.path(),
                                         source_path("tests/jit/runtime/Limits.java")});
  REQUIRE_MESSAGE(compiled.status == 0, compiled.err);
  return folder;
}

RunResult run_guest(std::vector<std::string> arguments, const std::string& class_path = limits_classes().path()) {
  arguments.insert(arguments.begin(), {program_path("mdarun"), "-cp", class_path});
  return run(arguments);
}

}  // namespace

TEST_CASE("what is out of scope is an exception that the program can catch") {
  CHECK(run_guest({"Limits", "heap dump"}).out == "java.lang.UnsupportedOperationException in dumpHeap0\n");
  check_error(run_guest({"-javaagent:agent.jar", "Limits"}), 2, "no support for -javaagent");
}

TEST_CASE("a missing, cut, foreign or newer main class gets one line with the cause") {
  const std::string good = contents_of(limits_classes() / "Limits.class");
  const auto run_with = [](const std::string& bytes) {
    const TempDir folder;
    folder.write("Limits.class", bytes);
    return run_guest({"Limits"}, folder.path());
  };
  check_error(run_guest({"Absent"}), 1, "not on the class path");
  check_error(run_guest({"Limits$Provider"}), 1, "no method public static void main");
  check_error(run_with(good.substr(0, good.size() / 2)), 1, "Truncated class file");
  check_error(run_with("#!/bin/sh\n"), 1, "magic");
  check_error(run_with(std::string{good}.replace(7, 1, 1, 99)), 1, "javac --release");
}

TEST_CASE("services are found on the class path") {
  limits_classes().write("META-INF/services/java.lang.Runnable", "Limits$Provider\n");
  CHECK(run_guest({"Limits", "service"}).out == "provided\n");
}

TEST_CASE("properties and assertions follow the command line") {
  CHECK(run_guest({"Limits", "key"}).out == "null false\n");
  CHECK(run_guest({"-ea", "-Dkey=a", "-Dkey=b=c", "Limits", "key"}).out == "b=c true\n");
}
