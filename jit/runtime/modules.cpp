// Reads the Module attribute (JVMS 4.7.25).
#include <fmt/core.h>
#include <mda/jit/classfile/jdk_image.h>
#include <mda/jit/runtime/java.h>
#include <mda/jit/runtime/modules.h>
#include <mda/jit/runtime/strings.h>

#include <algorithm>

namespace mda::jit {
namespace {

ModuleInfo read_module_info(Bytes bytes) {
  const ClassFile file{bytes};
  ByteReader reader{file.attribute("Module").value_or(Bytes{})};
  const auto read_table = [&](auto name_at, size_t flag_bytes) {
    ModuleInfo::Grants table;
    for (size_t rows = reader.u2(); rows > 0; --rows) {
      auto& names = table[(file.pool.*name_at)(reader.u2())];
      reader.take(flag_bytes);
      for (size_t left = reader.u2(); left > 0; --left) names.push_back((file.pool.*name_at)(reader.u2()));
    }
    return table;
  };
  ModuleInfo module;
  reader.take(6);                        // name, flags and version
  reader.take(size_t{reader.u2()} * 6);  // requires
  module.exports = read_table(&ConstantPool::module_or_package, 2);
  module.opens = read_table(&ConstantPool::module_or_package, 2);
  reader.take(size_t{reader.u2()} * 2);  // uses
  module.provides = read_table(&ConstantPool::class_name, 0);
  return module;
}

std::string describe_module(const Klass& klass) {
  if (klass.loader != nullptr)
    return "unnamed module of loader " +
           to_utf8(known_field<Object*, "java/lang/ClassLoader", "nameAndId">(klass.loader->object));
  if (klass.origin == Klass::Origin::user) return "unnamed module of loader 'app'";
  return fmt::format("module {} of loader 'bootstrap'", klass.location);
}

}  // namespace

bool ModuleInfo::grants(const Grants& table, std::string_view package, std::string_view reader) {
  const auto row = table.find(package);
  if (row == table.end()) return false;
  return row->second.empty() || std::find(row->second.begin(), row->second.end(), reader) != row->second.end();
}

const ModuleInfo& module_info(const std::string& module) {
  static std::unordered_map<std::string, ModuleInfo> parsed;
  const VmLock lock;
  const auto [entry, added] = parsed.try_emplace(module);
  if (added)
    if (const auto bytes = runtime().jdk().find(module, "module-info.class")) entry->second = read_module_info(*bytes);
  return entry->second;
}

std::string describe_modules(const Klass& a, const Klass& b) {
  const std::string first = describe_module(a), second = describe_module(b);
  if (first == second) return fmt::format("{} and {} are in {}", dotted(a.name), dotted(b.name), first);
  return fmt::format("{} is in {}; {} is in {}", dotted(a.name), first, dotted(b.name), second);
}

}  // namespace mda::jit
