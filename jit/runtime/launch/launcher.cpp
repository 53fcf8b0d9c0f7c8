// Boots the class library and runs main. What System.initPhase1 to 3 would also set up is made on first use instead.
#include <fmt/core.h>
#include <mda/jit/classfile/class_path.h>
#include <mda/jit/classfile/jdk_image.h>
#include <mda/jit/classfile/search_path.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/launch/launcher.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/startup.h>
#include <mda/jit/runtime/natives/threads.h>
#include <mda/jit/runtime/natives/throwables.h>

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
    runtime().exit(1, "this JDK's String is not laid out as mda expects");
}

// For a field that not every release has.
template <class T>
void set_if_declared(Klass& klass, std::string_view name, T value) {
  if (const JavaField* field = klass.declared_field(name)) field->in<T>(nullptr) = value;
}

void open_standard_streams() {
  Klass& system = initialized_class("java/lang/System");
  Klass& descriptors = initialized_class("java/io/FileDescriptor");
  const auto open = [&](std::string_view stream_class, std::string_view name) {
    return construct(stream_class, "(Ljava/io/FileDescriptor;)", static_field<Object*>(descriptors, name));
  };
  Object* in =
      construct("java/io/BufferedInputStream", "(Ljava/io/InputStream;)", open("java/io/FileInputStream", "in"));
  for (const char* name : {"in", "initialIn"}) set_if_declared(system, name, in);
  for (const std::string_view name : {"out", "err"})
    static_field<Object*>(system, name) =
        call(method_named(system, "newPrintStream"), open("java/io/FileOutputStream", name),
             string_or_null(standard_stream_encoding(name)));
  for (const char* name : {"initialErrStream", "initialErr"})
    set_if_declared<Object*>(system, name, static_field<Object*>(system, "err"));
}

bool has_property_under(std::string_view prefix) {
  return std::ranges::any_of(runtime().options().properties,
                             [&](const auto& pair) { return pair.first.starts_with(prefix); });
}

// The options that change what can be loaded, or by whom, take the start-up that java has.
void heed_loading_options() {
  constexpr int32_t modules_booted = 2, never = 1;
  for (const auto& [key, value] : runtime().options().properties)
    if (key.starts_with("jdk.module.patch.") &&
        runtime().jdk().find(value.substr(0, value.find('=')), "module-info.class"))
      runtime().exit(1, "no support for --patch-module on a module of the JDK's: run this program with java");
  if (has_property_under("jdk.module.")) reach_modules();
  if (runtime().property("java.security.manager") != nullptr ||
      runtime().property("java.system.class.loader") != nullptr) {
    reach_modules();
    static_field<int32_t>(known<"jdk/internal/misc/VM">(), "initLevel") = modules_booted;
    call_static<void>("java/lang/System", "initPhase3");
  } else if (runtime().release() >= 18) {
    set_if_declared(known<"java/lang/System">(), "allowSecurityManager", never);
  }
}

void heed_manifest() {
  const std::string& manifest = runtime().class_path().manifest();
  for (const bool opens : {false, true})
    if (const std::string value = manifest_value(manifest, opens ? "Add-Opens" : "Add-Exports"); !value.empty())
      call_static<void>("sun/launcher/LauncherHelper", "addExportsOrOpens", new_string(value), opens);
  if (runtime().release() >= 22 && manifest_value(manifest, "Enable-Native-Access") == "ALL-UNNAMED")
    call_static<void>("jdk/internal/module/Modules", "addEnableNativeAccessToAllUnnamed");
}

// From JDK 25 on it need not be public or static, or take the arguments.
JavaMethod& main_method(Klass& klass) {
  JavaMethod* main = find_method(klass, "main", "([Ljava/lang/String;)V");
  if (runtime().release() >= 25) {
    if (main == nullptr || main->is_private()) main = find_method(klass, "main", "()V");
    if (main != nullptr && !main->is_private()) return *main;
  }
  if (!main || !main->is_static() || !(main->flags & access::public_))
    runtime().exit(1, fmt::format("{} has no method public static void main(String[])", klass.java_name()));
  return *main;
}

bool run_main_method(Klass& klass, JavaMethod& main, std::span<const std::string> words) {
  initialize(klass);
  std::array<Object*, 2> arguments{};
  size_t count = 0;
  if (!main.is_static()) {
    JavaMethod* constructor = klass.declared_method("<init>", "()V");
    if (constructor == nullptr || constructor->is_private())
      runtime().exit(1,
                     fmt::format("{} has no constructor without parameters, which its main needs", klass.java_name()));
    call<void>(*constructor, arguments[count++] = allocate_instance(klass));
  }
  if (main.descriptor != "()V") arguments[count++] = new_string_array(words);
  return run_entry_point(main, std::span{arguments}.first(count));
}

Klass& load_main_class(std::string_view name) {
  std::string problem;
  try {
    constexpr int32_t module_mode = 3;
    if (runtime().property("jdk.module.main") != nullptr)
      return klass_of(
          call_static("sun/launcher/LauncherHelper", "checkAndLoadMain", true, module_mode, new_string(name)));
    ClassLoader* loader =
        runtime().property("java.system.class.loader") != nullptr ? ClassLoader::of(system_loader()) : nullptr;
    if (Klass* klass = runtime().classes().try_load(slashed(std::string{name}), loader)) return *klass;
    const ClassPath& path = runtime().class_path();
    if (!path.problem().empty())
      problem = path.problem();
    else if (name.ends_with(".jar"))
      problem = "to run a jar, use -jar";
    else if (name.ends_with(".java"))
      problem = "there is no such file";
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
  const std::string* direct_limit = runtime().property("sun.nio.MaxDirectMemorySize");
  const int64_t direct_bytes = direct_limit != nullptr ? std::atoll(direct_limit->c_str()) : 0;
  static_field<int64_t>(vm, "directMemory") =
      direct_bytes > 0 ? direct_bytes : static_cast<int64_t>(runtime().heap().max_bytes());
  set_if_declared(vm, "classFileMajorVersion", version_of_release(runtime().release()));
  open_standard_streams();
  static_field<int32_t>(vm, "initLevel") = fully_booted;
  heed_loading_options();
}

}  // namespace

void start_main_thread(std::function<int()> body) {
  runtime().start_thread({Threads::Kind::user, [body = std::move(body)] {
                            try {
                              // This thread loads and runs more than any other.
                              prepare_malloc();
                              prefer_huge_pages(
                                  {&Counters::in_copy(*threads().counters.memory().start(), JavaThread::current().copy),
                                   Counters::capacity});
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
  if (runtime().options().shows_version) call_static<void>("java/lang/VersionProps", "print(Z)", true);
  if (main_class.empty()) return 0;
  if (has_property_under("com.sun.management.")) call_static<void>("jdk/internal/agent/Agent", "startAgent()");
  std::vector<std::string> words(arguments.begin(), arguments.end());
  if (main_class.ends_with(".java") && !real_path(std::string{main_class}).empty()) {
    words.emplace(words.begin(), main_class);
    main_class =
        runtime().release() >= 25 ? "com.sun.tools.javac.launcher.SourceLauncher" : "com.sun.tools.javac.launcher.Main";
  }
  if (!runtime().options().jar.empty()) heed_manifest();
  Klass& klass = load_main_class(main_class);
  JavaMethod& main = main_method(klass);

  int status = 0;
  try {
    status = run_main_method(klass, main, words) ? 0 : 1;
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
