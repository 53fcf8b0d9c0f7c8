// Natives for the process and its surroundings: properties, clocks, the environment and exit.
#include <fmt/core.h>
#include <langinfo.h>
#include <mda/jit/classfile/class_path.h>
#include <mda/jit/classfile/jdk_image.h>
#include <mda/jit/classfile/search_path.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/threads/machine_limits.h>
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <clocale>
#include <cstring>
#include <ctime>
#include <fstream>

namespace mda::jit {
namespace {

constexpr int64_t nanos_per_second = 1'000'000'000;

int64_t clock_nanos(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * nanos_per_second + now.tv_nsec;
}

// A value of the locale that the environment selects, or of "C" if that one is not installed.
std::string locale_value(int category_mask, nl_item item) {
  locale_t locale = newlocale(category_mask, "", nullptr);
  if (!locale) locale = newlocale(category_mask, "C", nullptr);
  std::string value = nl_langinfo_l(item, locale);
  freelocale(locale);
  return value;
}

const std::string& native_encoding() {
  static const std::string encoding = locale_value(LC_CTYPE_MASK, CODESET);
  return encoding;
}

using Properties = std::vector<std::pair<std::string, std::string>>;

// Splits a name such as "de_CH.UTF-8@euro".
std::pair<std::string, std::string> language_and_country(int category, int category_mask) {
  std::string name = locale_value(category_mask, _NL_LOCALE_NAME(category));
  if (name == "C" || name == "POSIX") name = "en_US";
  name = name.substr(0, name.find_first_of(".@"));
  if (name == "C") name = "en";  // as java reads "C.UTF-8"
  const size_t split = name.find('_');
  return {name.substr(0, split), split == name.npos ? "" : name.substr(split + 1)};
}

void add_locale_properties(Properties& properties) {
  const auto display = language_and_country(LC_MESSAGES, LC_MESSAGES_MASK);
  const auto format = language_and_country(LC_CTYPE, LC_CTYPE_MASK);
  const auto add = [&](const std::string& key, const std::string& for_display, const std::string& for_format) {
    if (initial_property(key)) return;
    if (!for_display.empty()) properties.emplace_back(key, for_display);
    if (!for_format.empty() && for_format != for_display) properties.emplace_back(key + ".format", for_format);
  };
  add("user.language", display.first, format.first);
  add("user.country", display.second, format.second);
}

Properties platform_properties() {
  utsname system{};
  uname(&system);

  const std::string& home = runtime().jdk().home();
  Properties properties = {{"file.encoding", native_encoding()},
                           {"native.encoding", native_encoding()},
                           {"sun.jnu.encoding", native_encoding()},
                           {"file.separator", "/"},
                           {"path.separator", ":"},
                           {"line.separator", "\n"},
                           {"java.class.path", runtime().class_path().text()},
                           {"java.home", home},
                           {"java.io.tmpdir", "/tmp"},
                           {"java.library.path", ""},
                           {"java.vm.name", "mda"},
                           {"java.vm.vendor", "mda"},
                           {"java.vm.version", MDA_VERSION},
                           {"java.vm.info", "compiled mode"},
                           {"java.vm.specification.name", "Java Virtual Machine Specification"},
                           {"java.vm.specification.vendor", "Oracle Corporation"},
                           {"java.vm.specification.version", "17"},
                           {"jdk.debug", "release"},
                           {"os.arch", "amd64"},
                           {"os.name", system.sysname},
                           {"os.version", system.release},
                           {"sun.arch.data.model", "64"},
                           {"sun.boot.library.path", home + "/lib"},
                           {"sun.cpu.endian", "little"},
                           {"sun.io.unicode.encoding", "UnicodeLittle"}};
  add_locale_properties(properties);
  return properties;
}

// These take longer to look up.
Properties user_properties() {
  const VmLock shared_buffer;
  const passwd* user = getpwuid(getuid());
  return {{"user.dir", real_path(".")},
          {"user.home", user ? user->pw_dir : "?"},
          {"user.name", user ? user->pw_name : "?"}};
}

Object* find_property(const Properties& properties, std::string_view key) {
  const auto found =
      std::find_if(properties.rbegin(), properties.rend(), [&](const auto& pair) { return pair.first == key; });
  return found == properties.rend() ? nullptr : new_string(found->second);
}

Object* saved_property(const std::string& key) {
  Object* given = initial_property(key);
  return given ? given : find_property(platform_properties(), key);
}

// Filled on first use, which many programs never reach.
Object* system_properties() {
  Ref<Object>& table = known_field<Object*, "java/lang/System", "props">(nullptr);
  if (table) return table;
  Object* filled = construct("java/util/Properties", "(I)", 128);
  JavaMethod& put = method_named(filled->klass(), "put(");
  call_static<void>("java/lang/VersionProps", "init(", filled);
  for (const Properties& source : {platform_properties(), user_properties(), runtime().options().properties})
    for (const auto& [key, value] : source) call(put, filled, new_string(key), new_string(value));
  const VmLock lock;  // another thread may have been quicker
  return table ? table : table = filled;
}

template <Literal selector, class... Args>
Object* with_properties(Args... arguments) {
  system_properties();
  return call(original<"java/lang/System", selector>(), arguments...);
}

Object* default_charset() {
  Ref<Object>& charset = known_field<Object*, "java/nio/charset/Charset", "defaultCharset">(nullptr);
  if (charset) return charset;
  Object* chosen = initial_property("file.encoding");
  const std::string name = chosen ? to_utf8(chosen) : native_encoding();
  if (name == "ANSI_X3.4-1968")
    charset = static_field<Object*>(initialized_class("sun/nio/cs/US_ASCII"), "INSTANCE");
  else if (name != "UTF-8")
    charset = call_static("java/nio/charset/Charset", "lookup(", new_string(name));
  if (!charset) charset = static_field<Object*>(initialized_class("sun/nio/cs/UTF_8"), "INSTANCE");
  return charset;
}

Object* time_zone_id() {
  std::string id;
  if (const char* variable = std::getenv("TZ")) id = variable + (*variable == ':');
  if (id.empty()) std::getline(std::ifstream{"/etc/timezone"}, id);
  if (id.empty()) id = real_path("/etc/localtime");
  constexpr std::string_view folder = "zoneinfo/";
  if (const size_t at = id.find(folder); at != id.npos) id.erase(0, at + folder.size());
  return string_or_null(id);
}

Object* gmt_offset_id() {
  const time_t now = time(nullptr);
  tm local{};
  const long minutes = localtime_r(&now, &local)->tm_gmtoff / 60;
  if (minutes == 0) return new_string("GMT");
  return new_string(
      fmt::format("GMT{}{:02}:{:02}", minutes < 0 ? '-' : '+', std::abs(minutes) / 60, std::abs(minutes) % 60));
}

Array* environment_pairs() {
  std::vector<std::string_view> parts;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry;
    if (const size_t equals = text.find('='); equals != text.npos)
      parts.insert(parts.end(), {text.substr(0, equals), text.substr(equals + 1)});
  }
  return new_object_array(known<"[B">(), parts, [](std::string_view part) { return new_byte_array(part); });
}

template <Literal name>
void set_stream(Object* stream) {
  static_field<Object*>(known<"java/lang/System">(), name.text) = stream;
}

void load_library(Object* caller, Object* name) {
  // The JDK's libraries are replaced by these natives.
  if (caller && klass_of(caller).origin == Klass::Origin::user)
    runtime().unsupported(fmt::format("JNI, which loading the library {} needs", to_utf8(name)));
}

}  // namespace

Object* initial_property(std::string_view key) { return find_property(runtime().options().properties, key); }

void add_system_natives(Natives& natives) {
  natives.in("java/lang/System")
      .no_op("<clinit>")
      .leaf("currentTimeMillis", [] { return clock_nanos(CLOCK_REALTIME) / 1'000'000; })
      .leaf("nanoTime", [] { return clock_nanos(CLOCK_MONOTONIC); })
      .add("setIn0", [](Object* stream) { set_stream<"in">(stream); })
      .add("setOut0", [](Object* stream) { set_stream<"out">(stream); })
      .add("setErr0", [](Object* stream) { set_stream<"err">(stream); })
      .add("mapLibraryName", [](Object* name) { return new_string(fmt::format("lib{}.so", to_utf8(name))); })
      .add("getProperties", [] { return system_properties(); })
      .add("setProperties", [](Object* table) { static_field<Object*>(known<"java/lang/System">(), "props") = table; })
      .wrap("getProperty(Ljava/lang/String;)",
            [](Object* key) { return with_properties<"getProperty(Ljava/lang/String;)">(key); })
      .wrap("getProperty(Ljava/lang/String;L",
            [](Object* key, Object* fallback) {
              return with_properties<"getProperty(Ljava/lang/String;L">(key, fallback);
            })
      .wrap("setProperty", [](Object* key, Object* value) { return with_properties<"setProperty">(key, value); })
      .wrap("clearProperty", [](Object* key) { return with_properties<"clearProperty">(key); })
      .add("setSecurityManager", [](Object* manager) {
        if (manager) runtime().unsupported("a security manager");
      });
  natives.in("java/nio/charset/Charset").add("defaultCharset", [] { return default_charset(); });
  natives.in("java/lang/Runtime")
      .leaf("availableProcessors",
            [] {
              static const int count = usable_processors();
              return count;
            })
      .leaf("freeMemory", [] { return runtime().heap().free_bytes(); })
      .leaf("totalMemory", [] { return runtime().heap().committed_bytes(); })
      .leaf("maxMemory", [] { return runtime().heap().max_bytes(); })

      .add("load0", [](Object*, Object* caller, Object* name) { load_library(caller, name); })
      .add("loadLibrary0", [](Object*, Object* caller, Object* name) { load_library(caller, name); });
  natives.in("java/lang/Shutdown").no_op("beforeHalt").add("halt0", [](int32_t status) { runtime().exit(status); });
  natives.in("java/lang/ProcessEnvironment").add("environ", [] { return environment_pairs(); });
  natives.in("java/lang/ProcessImpl").add("<clinit>", [] { runtime().unsupported("starting a process"); });
  natives.in("java/lang/ProcessHandleImpl")
      .leaf("getCurrentPid0", [] { return int64_t{getpid()}; })
      .leaf("isAlive0",
            [](int64_t pid) { return int64_t{getpgid(static_cast<pid_t>(pid)) < 0 ? -1 : 0}; });  // or a start time
  // A program that asks for a handler is told that the VM uses the signal.
  natives.in("jdk/internal/misc/Signal")
      .add("findSignal0",
           [](Object* name) {
             for (int number = 1; sigabbrev_np(number); ++number)
               if (to_utf8(name) == sigabbrev_np(number)) return number;
             return -1;
           })
      .leaf("handle0", [] { return int64_t{-1}; });
  natives.in("java/util/TimeZone")
      .add("getSystemTimeZoneID", [] { return time_zone_id(); })
      .add("getSystemGMTOffsetID", [] { return gmt_offset_id(); });
  natives.in("jdk/internal/misc/VM")
      .no_op("initialize")
      .add("getSavedProperty", [](Object* key) { return saved_property(to_utf8(key)); })
      .add("getSavedProperties", [] { return system_properties(); })
      .add("getRuntimeArguments", [] { return new_string_array({}); })
      .leaf("getuid", [] { return int64_t{getuid()}; })
      .leaf("geteuid", [] { return int64_t{geteuid()}; })
      .leaf("getgid", [] { return int64_t{getgid()}; })
      .leaf("getegid", [] { return int64_t{getegid()}; })
      .leaf("getNanoTimeAdjustment",
            [](int64_t seconds) { return clock_nanos(CLOCK_REALTIME) - seconds * nanos_per_second; });
  natives.in("jdk/internal/misc/CDS")
      .no_op("<clinit>")
      .no_op("initializeFromArchive")
      // Set.of and Map.of take their order from this, if it is not 0. A profile should not change from run to run.
      .leaf("getRandomSeedForDumping", [] { return int64_t{0x6d6461}; });
  natives.in("jdk/internal/misc/ScopedMemoryAccess").leaf("closeScope0", [] { return true; });
  natives.in("jdk/internal/perf/Perf").add("createLong", [] {
    return call_static("java/nio/ByteBuffer", "allocate(", 8);
  });
  natives.in("java/security/AccessController")
      .no_op("getProtectionDomain")
      .no_op("ensureMaterializedForStackWalk")
      .no_op("getStackAccessControlContext")
      .no_op("getInheritedAccessControlContext");
  natives.in("java/util/concurrent/atomic/AtomicLong").leaf("VMSupportsCS8", [] { return true; });
  natives.in("jdk/internal/access/SharedSecrets")
      .no_op("<clinit>")
      .add("ensureClassInitialized", [](Object* mirror) { initialize(klass_of(mirror)); })
      .add("getJavaLangReflectAccess", [] { return construct("java/lang/reflect/ReflectAccess", "()"); })
      .add("getJavaLangRefAccess", [] { return construct("java/lang/ref/Reference$1", "()"); });
}

}  // namespace mda::jit
