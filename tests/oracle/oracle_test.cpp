// The test programs, the benchmarks and generated programs, each on mdarun against HotSpot.
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <mda/tests/oracle/oracle.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <sstream>

namespace mda::test {
namespace {

void run_tool(const std::vector<std::string>& command) {
  const RunResult result = run(command);
  REQUIRE_MESSAGE(result.status == 0, command[0], ": ", result.err);
}

// docs/testing.md lists the labels in a program's opening comment, and the files beside it.
JavaProgram describe_program(const std::string& stem, const std::string& name) {
  const std::string source = contents_of(stem + ".java");
  JavaProgram program{.arguments = {"-Djava.library.path=" MDA_ORACLE_DIR, "-cp", MDA_ORACLE_DIR "/classes:" MDA_JARS}};
  constexpr std::string_view label = "// Options:";
  if (const size_t at = source.find(label); at != source.npos) {
    std::istringstream words{source.substr(at + label.size(), source.find('\n', at) - at - label.size())};
    for (std::string word; words >> word;) program.arguments.push_back(word);
  }
  program.arguments.push_back(name);
  if (contains(source, "extends Benchmark")) program.arguments.insert(program.arguments.end(), {"2", "1"});
  if (::access((stem + ".in").c_str(), R_OK) == 0) program.input = contents_of(stem + ".in");
  if (contains(stem, "/libraries/") && !contains(source, "// The JDK's counts vary:"))
    program.repeats = Repeats::all_classes;
  if (contains(source, "// Counts vary:")) program.repeats = Repeats::nothing;
  program.has_bad_bytecode = ::access((stem + ".jasm").c_str(), R_OK) == 0;
  return program;
}

// Generates and compiles, unless an earlier run has left the classes and HotSpot's answer in the folder.
void check_random_batch(const std::string& folder, int first, int count) {
  if (::access((folder + "/answer.status").c_str(), R_OK) != 0) {
    run_tool(
        {"python3", source_path("tests/oracle/generate.py"), folder, std::to_string(first), std::to_string(count)});
    run_tool({MDA_JAVAC, "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "--release", "17", "-cp", folder,
              folder + "/Batch.java"});
  }
  const JavaProgram batch{.arguments = {"-Xmx16m", "-cp", folder, "Batch"}, .is_batch = true};
  const RunResult answer = ask_hotspot_once(batch, folder + "/answer");
  INFO("the batch from seed ", first);
  REQUIRE_MESSAGE(answer.status == 0, answer.err.substr(0, 1000));
  check_every_mode(batch, answer);
}

// javac, compiling the test programs that need no library.
JavaProgram javac_run(const TempDir& classes) {
  JavaProgram javac{.arguments = {"com.sun.tools.javac.Main", "-nowarn", "-d", classes.path()},
                    .repeats = Repeats::all_classes};
  for (const char* name : {"Lambdas", "Records", "Switches", "Streams", "Finally"})
    javac.arguments.push_back(source_path(fmt::format("tests/programs/{}.java", name)));
  return javac;
}

// Reads the class files and removes them, so that each run finds the folder as the first did.
std::map<std::string, std::string> take_classes(const TempDir& classes) {
  std::map<std::string, std::string> contents;
  for (const std::string& path : files_in(classes.path())) {
    contents[path] = contents_of(path);
    ::unlink(path.c_str());
  }
  return contents;
}

}  // namespace

TEST_CASE("program gives HotSpot's output, status and profile") {
  const char* variable = std::getenv("MDA_PROGRAM");
  REQUIRE_MESSAGE(variable, "set MDA_PROGRAM to the program's source file, as CTest does");
  const std::string path = variable, stem = path.substr(0, path.rfind('.')), name = stem.substr(stem.rfind('/') + 1);
  const JavaProgram program = describe_program(stem, name);
  const RunResult answer = ask_hotspot_once(program, MDA_ORACLE_DIR "/answers/" + name);
  REQUIRE_FALSE(answer.out.empty());
  check_every_mode(program, answer);
}

TEST_CASE("random programs give HotSpot's output and profile") {
  constexpr int batch_size = 250, usual_seeds = 250;
  const int first = static_cast<int>(setting("MDA_FIRST_SEED", 0));
  const int end = first + static_cast<int>(setting("MDA_SEEDS", usual_seeds));
  const char* kept = std::getenv("MDA_KEEP");
  for (int seed = first; seed < end; seed += batch_size) {
    const int count = std::min(batch_size, end - seed);
    const TempDir scratch;
    check_random_batch(kept != nullptr ? fmt::format("{}/{}+{}", kept, seed, count) : scratch.path(), seed, count);
  }
}

TEST_CASE("packaged programs are found through a manifest and through a wildcard") {
  const TempDir folder;
  const std::string main = folder.write("src/app/Main.java", R"(
      package app;
      public class Main extends lib.Base {
        int hidden() { return 2; }  // overrides nothing, since the other is private to its package
        public static void main(String[] args) throws Exception {
          System.out.println(new Main().reveal() + " " + java.util.Arrays.toString(args));
          System.out.println(new String(lib.Base.class.getResourceAsStream("note.txt").readAllBytes()));
          System.out.println(Main.class.getResourceAsStream("absent.txt"));
        }
      })");
  const std::string base = folder.write("src/lib/Base.java", R"(
      package lib;
      public class Base {
        int hidden() { return 1; }
        protected int reveal() { return hidden(); }
      })");
  folder.write("classes/lib/note.txt", "a resource");
  const std::string manifest = folder.write("jars/manifest", "Main-Class: app.Main\nClass-Path: absent.jar lib.jar\n");
  run_tool({MDA_JAVAC, "--release", "17", "-d", folder / "classes", main, base});
  run_tool({MDA_JAR, "cf", folder / "jars/lib.jar", "-C", folder / "classes", "lib"});
  run_tool({MDA_JAR, "cfm", folder / "jars/app.jar", manifest, "-C", folder / "classes", "app"});
  for (const JavaProgram& program : {JavaProgram{{"-jar", folder / "jars/app.jar", "--tier", "two words", ""}},
                                     JavaProgram{{"-classpath", folder / "jars/*", "app.Main", "-ea"}}}) {
    const RunResult answer = ask_hotspot(program);
    REQUIRE(answer.status == 0);
    check_every_mode(program, answer);
  }
}

TEST_CASE("javac writes HotSpot's class files from hot code, with the plain probes' counts in every class") {
  const TempDir classes;
  const JavaProgram javac = javac_run(classes);
  std::vector<std::string> on_hotspot{MDA_JAVA, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"};
  on_hotspot.insert(on_hotspot.end(), javac.arguments.begin(), javac.arguments.end());
  run_tool(on_hotspot);
  const auto expected = take_classes(classes);
  REQUIRE_FALSE(expected.empty());

  const auto counts_under = [&](const std::string& options) {
    const ProfiledRun run = run_on_mdarun(javac, "--tier baseline " + options);
    REQUIRE_MESSAGE(run.status == 0, run.err);
    CHECK((take_classes(classes) == expected));
    return repeating_counts(javac, *run.snapshot);
  };
  const Counts plain = counts_under("--probes plain");
  CHECK(plain.size() > 5000);
  for (const std::string options : {"", warm_options}) {
    INFO("mdarun --tier baseline ", options);
    check_counts(plain, counts_under(options));
  }
}

TEST_CASE("java.base is inlined and hoisted under javac in both tiers, with the IR verified") {
  for (const std::string tier : {"baseline", "tiered"}) {
    const TempDir classes;
    const ProfiledRun run = run_on_mdarun(
        javac_run(classes), fmt::format("--tier {} {} --verify-ir --print-ir java.util.*", tier, warm_options));
    INFO(tier, ": ", run.err.substr(run.err.size() - std::min<size_t>(run.err.size(), 1000)));
    REQUIRE(run.status == 0);
    const CompilerEvents& events = *run.snapshot->events.compiler;
    CHECK(events.failures.empty());
    CHECK(std::count_if(events.compilations.begin(), events.compilations.end(), [](const Compilation& compilation) {
            return compilation.method.class_name.starts_with("java.") && compilation.inlined_bytes > 0;
          }) > 100);
    CHECK(contains(run.err, "(predicate)"));  // only a guard that has left its loop has this reason
  }
}

TEST_CASE("java.base compiles in both tiers, with the IR verified") {
  for (const std::string tier : {"baseline", "tiered"}) {
    const RunResult result = run({program_path("mdarun"), "--tier", tier, "--verify-ir", "--compile-all", "java.base"});
    INFO(tier, ": ", result.out, result.err);
    REQUIRE(result.status == 0);
    CHECK(std::stoi(result.out) > 45000);  // the module has about 50,000 methods with code
  }
}

}  // namespace mda::test
