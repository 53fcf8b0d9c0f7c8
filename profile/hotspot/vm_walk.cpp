// Lists each loader's classes, shares them between two threads, and judges the Layout by what those read.
#include <fmt/core.h>
#include <mda/profile/hotspot/vm_walk.h>
#include <mda/profile/support/log.h>
#include <mda/profile/support/parallel.h>

#include <algorithm>
#include <atomic>
#include <unordered_set>

namespace mda::hotspot {
namespace {

constexpr uint32_t interface_flag = 0x200, primary_super_count = 8;

// HotSpot allocates a class's metadata together, so in the order of their addresses one read serves many classes.
std::vector<ListedClass> list_classes(Loaders& loaders, ProfileReader& profiles, Walked& walked) {
  std::vector<ListedClass> listed;
  std::unordered_set<Address> seen;
  for (const Address loader : loaders.list()) {
    std::vector<Address> classes;
    profiles.attempt("class loaders", [&] { classes = loaders.classes_of(loader); });
    if (classes.empty()) continue;
    const std::optional<std::string>& name = walked.loader_names[loader] = loaders.name_of(loader);
    MDA_LOG(read, "{} classes of loader {}", classes.size(), name.value_or("?"));
    std::ranges::sort(classes);
    for (const Address klass : classes)
      if (seen.insert(klass).second) listed.push_back({klass, loader, &name});
  }
  return listed;
}

// A shallow class is found at a fixed place in each subclass's list of primary supers.
std::vector<CheckedType> read_checked_types(const Metadata& metadata, ProfileReader& profiles) {
  std::vector<CheckedType> types;
  profiles.checked_classes.erase(0);
  for (const Address klass : profiles.checked_classes) {
    profiles.attempt("class names", [&] {
      auto& [reader, at] = metadata;
      const bool is_array = reader.s32(klass + at.klass.layout_helper) < 0;  // from JDK 27 it has no access flags
      const uint64_t flags = is_array ? 0 : reader.sized(klass + at.klass.access_flags, at.method.access_flags_size);
      const uint32_t place = reader.u32(klass + at.klass.super_check_offset) - at.klass.primary_supers;
      types.push_back({metadata.class_name(klass), (flags & interface_flag) != 0,
                       place >= primary_super_count * reader.word_size()});
    });
  }
  std::ranges::stable_sort(types, {}, &CheckedType::name);
  return types;
}

// Moves what the readers found into the snapshot, in an order that does not depend on how they shared the work.
void collect_profiles(std::initializer_list<ProfileReader*> readers, Snapshot& snapshot, Walked& walked) {
  std::vector<ProfileReader::Found*> sound;
  size_t undecodable = 0, implausible_counters = 0;
  std::string first_error;
  for (ProfileReader* reader : readers) {
    for (ProfileReader::Found& each : reader->found)
      if (!each.method.mdo.empty()) sound.push_back(&each);
    snapshot.classes.merge(reader->classes);
    snapshot.trap_methods.merge(reader->trap_methods);
    for (const auto& [things, count] : reader->skipped) snapshot.skipped[things] += count;
    if (reader->has_ir_size && snapshot.flag("EnableJVMCI") == 0) snapshot.layout.header.ir_size.reset();
    undecodable += reader->undecodable;
    implausible_counters += reader->implausible_counters;
    if (first_error.empty()) first_error = reader->first_error;
  }
  std::ranges::stable_sort(sound, {}, &ProfileReader::Found::rank);
  snapshot.methods.reserve(sound.size());
  for (ProfileReader::Found* each : sound) {
    snapshot.methods.push_back(std::move(each->method));
    walked.methods.push_back(each->address);
    walked.mdos.push_back(each->mdo);
  }

  // A race spoils a method now and then, while a wrong offset spoils a large share of them.
  const auto many = [&](size_t count) { return count * 20 > sound.size() + undecodable; };
  if (many(undecodable))
    walked.error = fmt::format("{} profiles do not decode, such as {}", undecodable, first_error);
  else if (many(implausible_counters))
    walked.error = "its invocation counters are not where they were expected";
}

}  // namespace

Walked walk_vm(const Metadata& metadata, Loaders loaders, Snapshot& snapshot, Progress* progress) {
  Walked walked;
  ProfileReader first{metadata, snapshot};
  const std::vector<ListedClass> classes = list_classes(loaders, first, walked);

  // The threads start at the two ends of the list and meet, so that they seldom copy the same memory.
  Reader second_reader = metadata.reader.another();
  const Metadata second_metadata{second_reader, metadata.at};
  ProfileReader second{second_metadata, snapshot};
  std::atomic<size_t> claimed = 0;
  std::vector<uint8_t> is_sound(classes.size());
  const auto read_share = [&](ProfileReader& profiles, bool from_end) {
    for (size_t step = 0; claimed++ < classes.size(); ++step) {
      const size_t rank = from_end ? classes.size() - 1 - step : step;
      is_sound[rank] = profiles.add_class(classes[rank], rank);
      if (progress != nullptr && !from_end) progress->update("Reading classes", claimed);
    }
    profiles.read_profiles();
    profiles.read_levels();
  };
  in_parallel(
      metadata.reader.memory().is_running(), [&] { read_share(first, false); }, [&] { read_share(second, true); });

  for (size_t rank = 0; rank < classes.size(); ++rank)
    if (is_sound[rank] != 0) walked.classes.push_back(classes[rank].klass);
  first.checked_classes.merge(second.checked_classes);
  snapshot.checked_types = read_checked_types(metadata, first);
  collect_profiles({&first, &second}, snapshot, walked);
  const Address object_class = metadata.reader.word(metadata.at.klass.object_class);
  if (std::ranges::find(classes, object_class, &ListedClass::klass) == classes.end())
    walked.error = "java.lang.Object is on no loader's list";
  return walked;
}

std::optional<std::string> walk_archive(const Metadata& metadata, std::vector<ArchivedMethod> methods,
                                        Snapshot& snapshot) {
  ProfileReader profiles{metadata, snapshot};
  std::ranges::sort(methods, {}, &ArchivedMethod::method);
  for (const ArchivedMethod& method : methods) profiles.add_archived(method);
  profiles.read_profiles();
  Walked walked;
  collect_profiles({&profiles}, snapshot, walked);
  // Nothing moves in a file, so there a pointer that leads nowhere tells against the offsets too.
  if (!walked.error && snapshot.methods.size() * 20 < methods.size() * 19) return "its methods cannot be read";
  return walked.error;
}

}  // namespace mda::hotspot
