// Walks the loader graph with no lock held, and names the loaders.
#include <fmt/core.h>
#include <mda/profile/hotspot/loaders.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

constexpr int loader_list_attempts = 200;

// Throws Fault if the list turns back on itself.
template <typename Next>
std::vector<Address> follow_list(Address first, Next next) {
  std::vector<Address> nodes;
  for (Address node = first; node != 0; node = next(node)) {
    if (!nodes.empty() && node == nodes[nodes.size() / 2]) throw Fault("end to the list", first);  // Floyd's test
    nodes.push_back(node);
  }
  return nodes;
}

}  // namespace

Loaders::Loaders(const Metadata& metadata, const VmTables& tables, const Flags& flags, Address boot_loader)
    : metadata_(metadata),
      reader_(metadata.reader),
      at_(metadata.at),
      tables_(tables),
      flags_(flags),
      boot_loader_(boot_loader) {}

// New loaders join at the head, so the boot loader is last. A walk that strays through a freed record ends elsewhere.
std::vector<Address> Loaders::list() const {
  for (int attempt = 1;; ++attempt) {
    reader_.forget();
    try {
      std::vector<Address> loaders = follow_list(
          reader_.word(at_.loader.list_head), [&](Address loader) { return reader_.word(loader + at_.loader.next); });
      if (loaders.empty() || loaders.back() != boot_loader_) throw Fault("list of class loaders", at_.loader.list_head);
      std::reverse(loaders.begin(), loaders.end());
      return loaders;
    } catch (const Fault&) {
      if (attempt == loader_list_attempts) throw;
    }
  }
}

std::vector<Address> Loaders::classes_of(Address loader) const {
  std::vector<Address> classes = follow_list(reader_.word(loader + at_.loader.classes),
                                             [&](Address klass) { return reader_.word(klass + at_.klass.next); });
  std::erase_if(classes, [&](Address klass) {
    if (reader_.s32(klass + at_.klass.layout_helper) < 0) return true;  // an array
    const Address owner = reader_.word(klass + at_.klass.loader);
    if (owner != loader && owner != 0) throw Fault("class of this loader", klass);
    return owner == 0;  // still being defined
  });
  return classes;
}

std::optional<std::string> Loaders::name_of(Address loader) {
  std::optional<Identity> identity;
  try {
    identity = tables_.type_of("ClassLoaderData::_class_loader") == "oop" ? identity_from_object(loader)
                                                                          : identity_from_symbols(loader);
  } catch (const Fault&) {
    return std::nullopt;  // the profiles matter more than the name
  }
  if (!identity) return std::nullopt;
  auto& numbers = numbers_[identity->name];
  const size_t number = numbers.try_emplace(identity->unique, numbers.size() + 1).first->second;
  return number == 1 ? identity->name : fmt::format("{}#{}", identity->name, number);
}

// JDK 11 on. After _next (and, from 21, a link that is null in a live loader) come the loader's class, its name, and
// its name with its identity hash. None is exported, so the last must agree with the other two.
std::optional<Loaders::Identity> Loaders::identity_from_symbols(Address loader) const {
  const uint64_t word = reader_.word_size();
  Address field = loader + at_.loader.next + word;
  if (reader_.word(field) == 0) field += word;
  const Address klass = reader_.word(field);
  if (klass == 0) return Identity{"bootstrap", ""};
  const Address given_name = reader_.word(field + word);
  Identity identity{given_name != 0 ? metadata_.symbol(given_name) : metadata_.class_name(klass),
                    metadata_.symbol(reader_.word(field + 2 * word))};
  if (!identity.unique.starts_with(given_name != 0 ? "'" + identity.name + "'" : identity.name)) return std::nullopt;
  return identity;
}

// JDK 8 to 10 have only the loader object, whose header gives its class.
std::optional<Loaders::Identity> Loaders::identity_from_object(Address loader) const {
  const Address object = reader_.word(loader + at_.loader.object);
  if (object == 0) return Identity{"bootstrap", ""};
  const Address header = object + tables_.offset("oopDesc::_metadata._klass");
  const auto compressed = flags_.find("UseCompressedClassPointers");
  const Address klass =
      compressed == flags_.end() || compressed->second == 0
          ? reader_.word(header)
          : reader_.word(tables_.address("Universe::_narrow_klass._base")) +
                (uint64_t{reader_.u32(header)} << reader_.u32(tables_.address("Universe::_narrow_klass._shift")) % 32);
  std::string name = metadata_.class_name(klass);
  if (name == "sun.misc.Launcher$AppClassLoader" || name == "jdk.internal.loader.ClassLoaders$AppClassLoader")
    return Identity{"app", ""};
  if (name == "sun.misc.Launcher$ExtClassLoader" || name == "jdk.internal.loader.ClassLoaders$PlatformClassLoader")
    return Identity{"platform", ""};
  return Identity{std::move(name), std::to_string(object)};
}

}  // namespace mda::hotspot
