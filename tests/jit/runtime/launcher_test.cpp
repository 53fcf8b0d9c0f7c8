// The launcher as scripts use it. java itself gives the expected output.
#include <doctest/doctest.h>
#include <mda/tests/support/checks.h>
#include <mda/tests/support/installed_jdks.h>
#include <mda/tests/support/support.h>

namespace mda::test {
namespace {

using Words = std::vector<std::string>;

constexpr char main_source[] = R"(package app;
public class Main {
  public static void main(String[] args) throws Exception {
    if (args.length == 0) {
      System.setProperty("java.class.path", "elsewhere");
      System.setProperty("jdk.module.addmods.0", "absent");
      System.out.println(Main.class.getResource("Main.class") != null);
    }
    for (String key : args) System.out.println(key + "=" + System.getProperty(key));
    System.out.println(Main.class.getModule().getName() + " " + Main.class.desiredAssertionStatus());
    System.out.println(String.class.getDeclaredField("value").trySetAccessible());
    System.out.println(java.util.ServiceLoader.load(Runnable.class).stream().count() + " " + new Throwable().getStackTrace()[0]);
  }
  public static class Service implements Runnable { public void run() {} }
})";

void run_tool_in(const TempDir& folder, const Words& command) {
  const RunResult result = run(command, {.folder = folder.path()});
  REQUIRE_MESSAGE(result.status == 0, result.err);
}

// A module, whose folder also serves as a class path.
const TempDir& launched_program() {
  static const TempDir folder;
  static const bool is_built = [] {
    folder.write("Main.java", main_source);
    folder.write("module-info.java", "module app { uses Runnable; provides Runnable with app.Main.Service; }");
    run_tool_in(folder, {MDA_JAVAC, "-J-XX:TieredStopAtLevel=1", "--release", "17", "-d", "modules/app", "Main.java",
                         "module-info.java"});
    return true;
  }();
  REQUIRE(is_built);
  return folder;
}

// Returns what mdarun wrote to stderr.
std::string check_as_java(Words words, const Words& environment = {}) {
  const RunOptions options{.folder = launched_program().path(), .environment = environment};
  words.insert(words.begin(), MDA_JAVA);
  const RunResult expected = run(words, options);
  REQUIRE_MESSAGE(expected.status == 0, expected.err);
  words[0] = program_path("mdarun");
  const RunResult result = run(words, options);
  CHECK_MESSAGE(result.status == 0, result.err);
  CHECK(result.out == expected.out);
  return result.err;
}

}  // namespace

TEST_CASE("options come from files and from the environment, in java's order") {
  launched_program().write(
      "options",
      "# a comment\r\n-cp modules/app -Da='two  words' \"-Db=one\\t\\\r\n   line\"\r\n-Dc=file -ea:app... app.Main a");
  const std::string notes =
      check_as_java({"-server", "@options", "b", "c", "d", "e", "@options", "sun.java.command"},
                    {"JAVA_TOOL_OPTIONS=-Dc=tool -Dd=tool -De=tool", "JDK_JAVA_OPTIONS=-Dd='j d k'"});
  CHECK(contains(notes, "Picked up JAVA_TOOL_OPTIONS: -Dc=tool"));
  check_error(run({program_path("mdarun"), "@absent"}), 1, "absent");
}

TEST_CASE("HotSpot's flags take effect, or get one warning between them") {
  CHECK(check_as_java({"-XX:+UseSerialGC", "-mx64m", "-Xss0", "-XX:ReservedCodeCacheSize=512m", "-Xshare:auto",
                       "-XX:Tier4InvocationThreshold=9", "-cp", "modules/app", "app.Main"}) ==
        "mdarun: warning: ignoring -XX:+UseSerialGC -Xshare:auto\n");
  check_error(run({program_path("mdarun"), "-XX:InitialHeapSize=9m", "-XX:MaxHeapSize=8m", "Main"}), 2, "larger than");
  const std::string version = run({MDA_JAVA, "-version"}).err;
  CHECK(check_as_java({"-version"}).starts_with(version.substr(0, version.find('\n'))));
}

TEST_CASE("a program runs as a module, and from its source") {
  check_as_java({"-p", "modules", "--add-opens=java.base/java.lang=app", "-m", "app/app.Main", "jdk.module.main",
                 "java.class.path"});
  check_as_java({"Main.java", "user.name"});
  check_error(run({program_path("mdarun"), "--add-modules", "absent", "Main"}), 1, "Module absent not found");
}

TEST_CASE("a security manager follows its policy") {
  launched_program().write("all.policy", "grant { permission java.security.AllPermission; };");
  check_as_java({"-Djava.security.manager", "-Djava.security.policy=all.policy", "-cp", "modules/app", "app.Main"});
  const RunResult denied = run({program_path("mdarun"), "-Djava.security.manager", "-cp",
                                launched_program() / "modules/app", "app.Main", "user.home"});
  CHECK(contains(denied.err, R"(access denied ("java.util.PropertyPermission" "user.home" "read"))"));
}

TEST_CASE("a jar runs behind a script, and opens what its manifest names") {
  const TempDir& folder = launched_program();
  folder.write("modules/app/META-INF/MANIFEST.MF",
               "Manifest-Version: 1.0\rMain-Class: app.Ma\r in\rAdd-Opens: java.base/java.lang\r");
  run_tool_in(folder, {MDA_JAR, "cfM", "app.jar", "-C", "modules/app", "META-INF", "-C", "modules/app", "app"});
  folder.write("app", "#!/bin/sh\nexec java -jar \"$0\"\n" + contents_of(folder / "app.jar"));
  check_as_java({"-jar", "app"});
}

TEST_CASE("newer class files choose their JDK" * doctest::skip(!installed_jdk(21) || !installed_jdk(25))) {
  const TempDir folder;
  folder.write("Recent.java", R"(public class Recent {
    record Box(Object content) {}
    static String name(Object value) {
      return switch (value) { case Box(Integer n) when n > 1 -> "many"; case Box(var other) -> "box"; case null, default -> "none"; };
    }
    public static void main(String[] args) throws Exception {
      try (var executor = java.util.concurrent.Executors.newVirtualThreadPerTaskExecutor()) {
        System.out.print(executor.submit(() -> Thread.currentThread().isVirtual() + name(new Box(2)) + name(new Box(1)) + name(null)).get());
      }
      System.out.print(Runtime.version().feature());
    }
  })");
  for (const int release : {21, 25}) {
    const InstalledJdk jdk = installed_jdk(release).value_or(InstalledJdk{});
    run_tool_in(folder, {jdk.tool("javac"), "-J-XX:TieredStopAtLevel=1", "Recent.java"});
    const RunResult result =
        run({program_path("mdarun"), "Recent"}, {.folder = folder.path(), .environment = {"JAVA_HOME=" + jdk.home()}});
    CHECK_MESSAGE(result.out == "truemanyboxnone" + std::to_string(release), result.err);
  }
  check_error(run({program_path("mdarun"), "--java-home", installed_jdk(21).value_or(InstalledJdk{}).home(), "Recent"},
                  {.folder = folder.path()}),
              1, "give a newer JDK");
}

}  // namespace mda::test
