// The system properties, which the JDK's own code gathers on first use, and the encodings that printing needs sooner.
#include <fmt/core.h>
#include <langinfo.h>
#include <mda/jit/classfile/class_path.h>
#include <mda/jit/classfile/jdk_image.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/startup.h>
#include <unistd.h>

#include <clocale>

namespace mda::jit {
namespace {

// Keys and values in turn.
std::vector<std::string> vm_properties() {
  const char* inherited = std::getenv("LD_LIBRARY_PATH");
  const std::string library_path = fmt::format(
      "{}{}/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:"
      "/usr/lib/x86_64-linux-gnu:/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib",
      inherited != nullptr ? inherited : "", inherited != nullptr ? ":" : "");
  const bool has_class_path =
      runtime().property("jdk.module.main") == nullptr || !runtime().options().class_path.empty();
  std::vector<std::pair<std::string, std::string>> all = {
      {"java.class.path", has_class_path ? runtime().class_path().text() : ""},
      {"java.home", runtime().jdk().home()},
      {"java.library.path", library_path},
      {"java.vm.info", "compiled mode"},
      {"java.vm.name", "mda"},
      {"java.vm.specification.name", "Java Virtual Machine Specification"},
      {"java.vm.specification.vendor", "Oracle Corporation"},
      {"java.vm.specification.version", std::to_string(runtime().release())},
      {"java.vm.vendor", "mda"},
      {"java.vm.version", MDA_VERSION},
      {"jdk.debug", "release"},
      {"sun.boot.library.path", runtime().jdk().home() + "/lib"},
      {"sun.java.launcher", "SUN_STANDARD"},
      {"sun.management.compiler", "mda"}};
  all.insert(all.end(), runtime().options().properties.begin(), runtime().options().properties.end());
  std::vector<std::string> flat;
  for (const auto& [key, value] : all) flat.insert(flat.end(), {key, value});
  return flat;
}

void gather_properties() {
  Object* all = call_static("jdk/internal/util/SystemProps", "initProperties");
  reset_jni_encoding();
  call_static<void>("java/lang/VersionProps", "init(", all);
  static_field<Object*>(initialized_class("jdk/internal/misc/VM"), "savedProps") = all;
  static_field<Object*>(known<"java/lang/System">(), "props") =
      call_static("java/lang/System", "createProperties", all);
  initialized_class("jdk/internal/util/StaticProperty");  // which must not see what the program sets
}

// The caches of boxes ask for a property that only the command line can give, and need not wait for the rest.
Object* saved_property(Object* key) {
  const std::string name = to_utf8(key);
  if (const std::string* given = runtime().property(name)) return new_string(*given);
  if (name.starts_with("java.lang.")) return nullptr;
  reach_properties();
  return call(original<"jdk/internal/misc/VM", "getSavedProperty">(), key);
}

Object* default_charset() {
  Ref<Object>& charset = known_field<Object*, "java/nio/charset/Charset", "defaultCharset">(nullptr);
  if (charset) return charset;
  const std::string* given = runtime().property("file.encoding");
  const bool is_native = given != nullptr ? *given == "COMPAT" : runtime().release() < 18;
  const std::string name = is_native ? native_encoding() : given != nullptr ? *given : "UTF-8";
  Object* found = name == "ANSI_X3.4-1968" ? static_field<Object*>(initialized_class("sun/nio/cs/US_ASCII"), "INSTANCE")
                  : name != "UTF-8"        ? call_static("java/nio/charset/Charset", "lookup(", new_string(name))
                                           : nullptr;
  return charset = found != nullptr ? found : static_field<Object*>(initialized_class("sun/nio/cs/UTF_8"), "INSTANCE");
}

}  // namespace

bool reach_properties() {
  static constinit Stage stage{"the system properties", gather_properties};
  return stage.reach();
}

const std::string& native_encoding() {
  static const std::string encoding = [] {
    locale_t locale = newlocale(LC_CTYPE_MASK, "", nullptr);
    if (locale == nullptr) locale = newlocale(LC_CTYPE_MASK, "C", nullptr);  // that of the environment is not installed
    std::string name = nl_langinfo_l(CODESET, locale);
    freelocale(locale);
    return name;
  }();
  return encoding;
}

std::string standard_stream_encoding(std::string_view stream) {
  const bool is_recent = runtime().release() >= 19;
  for (const char* prefix : {is_recent ? "" : "sun.", "sun."})
    if (const std::string* given = runtime().property(fmt::format("{}std{}.encoding", prefix, stream))) return *given;
  const bool follows_default =
      runtime().property("file.encoding") == nullptr && (!is_recent || native_encoding() == "UTF-8");
  return !follows_default && (is_recent || isatty(stream == "out" ? STDOUT_FILENO : STDERR_FILENO)) ? native_encoding()
                                                                                                    : "";
}

void add_property_natives(Natives& natives) {
  natives.in("java/lang/System");
  for (const char* name : {"getProperty", "getProperties", "setProperty", "setProperties", "clearProperty"})
    natives.before(name, reach_properties);
  natives.in("jdk/internal/util/StaticProperty").before("<clinit>", reach_properties);
  natives.in("jdk/internal/util/SystemProps$Raw").add("vmProperties", [] { return new_string_array(vm_properties()); });
  natives.in("jdk/internal/misc/VM")
      .before("getSavedProperties", reach_properties)
      .wrap("getSavedProperty", [](Object* key) { return saved_property(key); });
  natives.in("java/nio/charset/Charset").add("defaultCharset", [] { return default_charset(); });
}

}  // namespace mda::jit
