// mdadump ps: the JVMs on this machine.
#include <mda/profile/hotspot/running_jvms.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/json.h>
#include <mda/profile/report/table.h>
#include <mda/profile/support/text.h>
#include <mda/tools/mdadump/commands.h>
#include <pwd.h>

#include <cstdio>
#include <memory>

namespace mda::dump {
namespace {

std::string user_name(uint32_t uid) {
#ifdef MDA_STATIC  // getpwuid would load the host's NSS modules, which need another libc
  const std::unique_ptr<FILE, int (*)(FILE*)> users{std::fopen("/etc/passwd", "re"), std::fclose};
  const passwd* user = nullptr;
  while (users && (user = fgetpwent(users.get())) != nullptr && user->pw_uid != uid) continue;
#else
  const passwd* user = getpwuid(uid);
#endif
  return user != nullptr ? user->pw_name : std::to_string(uid);
}

void write_jvms_json(Output& out, const std::vector<hotspot::RunningJvm>& jvms) {
  Json json{out};
  json.object([&] {
    json.field("schema", json_schema).array("jvms", [&] {
      for (const auto& jvm : jvms)
        json.object([&] {
          json.field("pid", jvm.pid).field("user", user_name(jvm.uid)).field("main", jvm.main);
          json.field("libjvm", jvm.libjvm);
        });
    });
  });
}

void write_jvms_text(Output& out, const std::vector<hotspot::RunningJvm>& jvms) {
  if (jvms.empty()) return out.write("No JVM is running.\n");
  Table table{{{"pid", Table::right}, {"user"}, {"main"}, {"libjvm"}}};
  for (const auto& jvm : jvms)
    table.add({std::to_string(jvm.pid), user_name(jvm.uid), jvm.main.value_or("?"),
               jvm.libjvm.value_or("(permission denied)")});
  table.write(out);
}

}  // namespace

int run_ps(const Invocation& call) {
  auto jvms = hotspot::list_jvms();
  jvms.resize(call.report.limit(jvms.size()));
  call.write([&](Output& out) { (call.report.format == Format::json ? write_jvms_json : write_jvms_text)(out, jvms); });
  return 0;
}

}  // namespace mda::dump
