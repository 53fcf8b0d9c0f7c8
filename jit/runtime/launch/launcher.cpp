// Boots the class library and runs main. What System.initPhase1 to 3 would also set up is made on first use instead.
#include <fmt/core.h>
#include <mda/jit/classfile/class_path.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/launch/launcher.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/threads.h>

namespace mda::jit {
namespace {

constexpr int32_t fully_booted = 4;
std::atomic<bool> has_booted = false;

void check_string_layout() {
  alignas(String) char storage[sizeof(String)];
  String& sample = *reinterpret_cast<String*>(storage);
  const auto is_at = [&](std::string_view name, void* member) {
    return &field_named(known<"java/lang/String">(), name).in<char>(&sample) == member;
  };
  if (!is_at("value", &sample.value) || !is_at("coder", &sample.coder) || !is_at("hash", &sample.hash))
    runtime().exit(1, "this JDK's String is not laid out as JDK 17's");
}

void open_standard_streams() {
  Klass& system = initialized_class("java/lang/System");
  Klass& descriptors = initialized_class("java/io/FileDescriptor");
  const auto open = [&](std::string_view stream_class, std::string_view name) {
    return construct(stream_class, "(Ljava/io/FileDescriptor;)", static_field<Object*>(descriptors, name));
  };
  static_field<Object*>(system, "in") =
      construct("java/io/BufferedInputStream", "(Ljava/io/InputStream;)", open("java/io/FileInputStream", "in"));
  for (const std::string_view name : {"out", "err"})
    static_field<Object*>(system, name) =
        call(method_named(system, "newPrintStream"), open("java/io/FileOutputStream", name),
             initial_property(fmt::format("sun.std{}.encoding", name)));
  static_field<Object*>(system, "initialErrStream") = static_field<Object*>(system, "err");
}

// The first line of what Throwable.toString would give.
std::string summary_of(Object* throwable) {
  Object* message = field<Object*>(throwable, "detailMessage");
  const std::string text = throwable->klass().java_name() + (message ? ": " + to_utf8(message) : "");
  return text.substr(0, text.find('\n'));
}

Klass& load_main_class(std::string_view name) {
  std::string problem;
  try {
    if (Klass* klass = runtime().classes().try_load(slashed(std::string{name}))) return *klass;
    const ClassPath& path = runtime().class_path();
    if (!path.problem().empty())
      problem = path.problem();
    else if (name.ends_with(".jar"))
      problem = "to run a jar, use -jar";
    else if (name.ends_with(".java"))
      problem = "compile it with javac first, then name the class";
    else if (name.ends_with(".class"))
      problem = "name the class without .class";
    else
      problem = fmt::format("it is not on the class path '{}'", path.text());
  } catch (const JavaException& failure) {
    problem = summary_of(failure.throwable);
  }
  runtime().exit(1, fmt::format("cannot load the main class {}: {}", name, problem));
}

// As much as every program needs: String, System and the standard streams.
void boot_class_library() {
  // The compiler may ask for these at any time, and must not cause a load.
  for (const char* name : {"java/lang/String", "java/lang/Class", "[B", "java/lang/Throwable"})
    runtime().classes().load(name);
  check_string_layout();
  initialized_class("java/lang/String");
  initialized_class("java/lang/Class");
  Klass& system = initialized_class("java/lang/System");
  static_field<Object*>(system, "lineSeparator") = intern("\n");
  call<void>(method_named(system, "setJavaLangAccess"));

  Klass& vm = initialized_class("jdk/internal/misc/VM");
  static_field<int64_t>(vm, "directMemory") = static_cast<int64_t>(runtime().heap().max_bytes());
  static_field<int32_t>(vm, "classFileMajorVersion") = newest_class_version;
  open_standard_streams();
  static_field<int32_t>(vm, "initLevel") = fully_booted;
}

}  // namespace

void start_main_thread(std::function<int()> body) {
  runtime().start_thread({Threads::Kind::user, [body = std::move(body)] {
                            try {
                              boot_class_library();
                              has_booted = true;
                              runtime().exit(body());
                            } catch (const JavaException& failure) {
                              report_uncaught(failure.throwable);
                              runtime().exit(1);
                            }
                          }});
}

void shut_down(int status) {
  // No hook can have been added yet.
  if (!has_booted) return runtime().start_thread({Threads::Kind::helper, [status] { runtime().exit(status); }});
  start_service("Signal Handler", [status] { call_static<void>("java/lang/Shutdown", "exit(I)", status); });
}

int launch(std::string_view main_class, std::span<const std::string> arguments) {
  Klass& klass = load_main_class(main_class);
  JavaMethod* main = find_method(klass, "main", "([Ljava/lang/String;)V");
  if (!main || !main->is_static() || !(main->flags & access::public_))
    runtime().exit(1, fmt::format("{} has no method public static void main(String[])", klass.java_name()));

  int status = 0;
  try {
    initialize(klass);
    status = run_entry_point(*main, new_string_array(arguments)) ? 0 : 1;
  } catch (const JavaException& failure) {
    report_uncaught(failure.throwable);
    status = 1;
  }
  end_current_thread();
  threads().wait_for_users();
  // No hook can have been added unless this class is in use.
  if (Klass* shutdown = runtime().classes().peek("java/lang/Shutdown"); shutdown != nullptr)
    call_static<void>(shutdown->name, "shutdown()");
  return status;
}

}  // namespace mda::jit
