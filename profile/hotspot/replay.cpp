// Turns a replay file into a Snapshot. The file states neither its JDK nor its layout, so every known one is tried.
#include <fmt/core.h>
#include <mda/profile/hotspot/hotspot.h>
#include <mda/profile/hotspot/replay_text.h>
#include <mda/profile/hotspot/vm_layout.h>
#include <mda/profile/support/log.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

// What follows `orig` in a ciMethodData line, by its length.
struct ReplayHeader {
  uint32_t jdk;
  uint8_t word_size;
  uint32_t size;
  bool jvmci_build;
  uint32_t decompiles, trap_history;
};
constexpr ReplayHeader replay_headers[] = {
    {8, 8, 264, false, 144, 160},  // the whole MethodData
    {11, 8, 320, true, 148, 160},  // the same, in early updates
    {11, 8, 80, true, 4, 16},     {11, 8, 40, false, 4, 16}, {11, 4, 40, false, 4, 16}, {17, 8, 80, true, 0, 16},
    {17, 8, 48, false, 0, 16},    {17, 4, 40, false, 0, 12}, {21, 8, 80, true, 0, 16},  {21, 8, 48, false, 0, 16},
    {21, 4, 40, false, 0, 12},    {25, 8, 80, true, 0, 16},  {25, 8, 48, false, 0, 16}, {25, 4, 40, false, 0, 12}};

// The compiler lists its well-known classes in every file, so these show the release.
struct ReleaseMarker {
  std::string_view class_name;
  uint32_t first_jdk;
};
constexpr ReleaseMarker release_markers[] = {{"java/lang/Record", 17}, {"java/lang/ClassFrameInfo", 25}};

bool could_be_from(const ReplayText& text, uint32_t jdk) {
  if (text.has_version_line && jdk < 21) return false;
  if (!text.known_classes.contains("java/lang/Object")) return true;  // an excerpt: what it lacks says nothing
  if (!text.has_version_line && jdk >= 21) return false;
  return std::all_of(std::begin(release_markers), std::end(release_markers), [&](const ReleaseMarker& marker) {
    return text.known_classes.contains(marker.class_name) == (jdk >= marker.first_jdk);
  });
}

// As changes to JDK 17's list.
std::vector<std::string> replay_trap_reasons(const ReplayHeader& header) {
  std::vector<std::string> names = hotspot17_layout().trap_reasons;
  const auto at = [&](std::string_view name) { return std::find(names.begin(), names.end(), name); };
  const auto remove = [&](std::initializer_list<std::string_view> absent) {
    for (const std::string_view name : absent) std::erase(names, name);
  };
  if (!header.jvmci_build) names.erase(at("aliasing"), names.end());
  if (header.jdk <= 11) remove({"initialized", "receiver_constraint"});
  if (header.jdk == 8)
    remove({"profile_predicate", "speculate_null_check", "speculate_null_assert", "unstable_fused_if"});
  if (header.jdk == 25) {
    remove({"rtm_state_change"});
    names.insert(at("unloaded"), "auto_vectorization_check");
  }
  return names;
}

// A profile is rebuilt as three sizes of our own, the header from the file, then the cells.
Layout replay_layout(const ReplayHeader& header, std::endian order) {
  constexpr uint32_t own_fields = 16;
  Layout layout = hotspot17_layout(header.word_size, order);
  layout.header = {};
  layout.header.data_size = 4;
  layout.header.data = own_fields + header.size;
  if (header.jdk == 25) layout.header.handlers_index = 8;
  layout.header.decompiles = own_fields + header.decompiles;
  layout.header.overflow_recompiles = own_fields + header.decompiles + 4;
  layout.header.overflow_traps = own_fields + header.decompiles + 8;
  layout.header.trap_history = own_fields + header.trap_history;
  layout.trap_bits = header.jdk == 8 ? 4 : 32;
  layout.trap_reasons = replay_trap_reasons(header);
  layout.trap_history_length = static_cast<uint8_t>(layout.trap_reasons.size());
  layout.has_osr_history = header.jvmci_build;
  layout.history_has_exceptions = true;
  set_record_meanings(layout, header.jvmci_build && header.jdk < 25, header.jdk == 25, false);
  return layout;
}

// With the size of the normal data still 0, every record reads as extra data, which shows where each part begins.
void mark_parts(std::vector<uint8_t>& mdo, const Layout& layout, bool has_extra_data) {
  const MethodData unparted{mdo, layout};
  uint32_t normal_size = 0, handlers = unparted.extra_data_size();
  bool has_arg_info = false;
  for (const Record& record : unparted.extra_records()) {
    const Kind kind = record.kind();
    const bool is_extra = kind <= Kind::bit || kind == Kind::arg_info || kind >= Kind::parameters_type;
    if (!is_extra && record.position() != normal_size) throw BadInput("a record is out of place");
    if (!is_extra) normal_size += record.size();
    if (has_arg_info && kind == Kind::bit) handlers = std::min(handlers, record.position());
    has_arg_info |= kind == Kind::arg_info;
  }
  if (has_extra_data ? !has_arg_info : normal_size != unparted.extra_data_size())
    throw BadInput("the records end too soon");
  store_ordered(&mdo[layout.header.data_size], normal_size, layout.order);
  if (layout.header.handlers_index) store_ordered(&mdo[*layout.header.handlers_index], handlers, layout.order);
}

// The named cells must be the ones that hold classes, and each displacement must lead to a record or to their end.
void check_cell_roles(const MethodData& mdo, const ReplayProfile& profile) {
  const Layout& layout = mdo.layout();
  std::set<size_t> named;
  for (const auto& [cell, name] : profile.classes) named.insert(cell);
  std::set<int64_t> starts{mdo.normal_data_size()};
  for (const Record& record : mdo.records()) starts.insert(record.position());

  for (const MethodData::Records& records : {mdo.records(), mdo.extra_records()}) {
    for (const Record& record : records) {
      for (uint32_t cell = 0; cell < record.cell_count(); ++cell) {
        const Holds holds = layout.field(record.kind(), cell, record.cell_count()).holds;
        const bool is_named = named.erase((record.position() + layout.cell_offset(cell)) / layout.word_size) != 0;
        if (holds != Holds::type_entry && is_named != (holds == Holds::klass && record.cell(cell) != 0))
          throw BadInput("a class is out of place");
        if (holds == Holds::displacement && record.kind() != Kind::ret &&
            !starts.contains(int64_t{record.position()} + static_cast<int32_t>(record.cell(cell))))
          throw BadInput("a displacement leads to no record");
      }
    }
  }
  if (!named.empty()) throw BadInput("a class is out of place");
}

// Throws BadInput unless the cells decode under this Layout.
std::vector<uint8_t> rebuild_mdo(const ReplayProfile& profile, const Layout& layout) {
  const HeaderOffsets& header = layout.header;
  if (profile.cells.size() > max_mdo_size / 8) throw BadInput("the profile is too large");
  std::vector<uint8_t> mdo(header.data + profile.cells.size() * layout.word_size);
  store_ordered(&mdo[header.size], static_cast<uint32_t>(mdo.size()), layout.order);
  std::copy(profile.header.begin(), profile.header.end(), &mdo[header.data - profile.header.size()]);
  for (size_t i = 0; i < profile.cells.size(); ++i) {
    if (layout.word_size == 4 && profile.cells[i] > UINT32_MAX) throw BadInput("a cell is wider than a word");
    store_word(&mdo[header.data + i * layout.word_size], profile.cells[i], layout.word_size, layout.order);
  }
  mark_parts(mdo, layout, profile.has_extra_data);
  const MethodData data{mdo, layout};
  data.check();
  check_cell_roles(data, profile);
  return mdo;
}

bool all_decode(const ReplayText& text, const Layout& layout) {
  try {
    for (const ReplayProfile& profile : text.profiles) rebuild_mdo(profile, layout);
    return true;
  } catch (const BadInput&) {
    return false;
  }
}

// Under a wrong row count, a record with rows ends in the wrong place. Where several counts fit, they differ only
// in empty rows, and the default is taken.
std::optional<Layout> fit_layout(const ReplayText& text, const ReplayHeader& header) {
  for (const ReplayProfile& profile : text.profiles)
    if (profile.header.size() != header.size || profile.has_extra_data == (header.jdk == 8)) return std::nullopt;
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    Layout layout = replay_layout(header, order);
    for (const int width : {2, 0, 1, 3, 4, 5, 6, 7, 8}) {
      layout.type_profile_width = static_cast<uint8_t>(width);
      if (all_decode(text, layout)) return layout;
    }
  }
  return std::nullopt;
}

bool is_jdk_package(std::string_view class_name) {
  constexpr std::string_view packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
  return std::any_of(std::begin(packages), std::end(packages), [&](auto p) { return class_name.starts_with(p); });
}

Snapshot replay_snapshot(const ReplayText& text, const Layout& layout) {
  constexpr uint64_t type_entry_flags = 3;
  Snapshot snapshot;
  snapshot.vm.name = "HotSpot";
  snapshot.layout = layout;
  for (const ReplayProfile& profile : text.profiles) {
    Method& method = snapshot.methods.emplace_back();
    method.class_name = profile.class_name;
    method.name = profile.name;
    method.descriptor = profile.descriptor;
    method.is_jdk = is_jdk_package(profile.class_name);
    method.mdo = rebuild_mdo(profile, layout);
    method.invocations = profile.invocations;
    method.mature = profile.mature;
    for (const auto& [cell, name] : profile.classes) snapshot.classes[profile.cells[cell] & ~type_entry_flags] = name;
    for (const auto& [cell, name] : profile.trap_methods) snapshot.trap_methods[profile.cells[cell]] = name;
  }
  if (text.unloaded_profiles != 0) snapshot.skipped["empty profiles"] = text.unloaded_profiles;
  return snapshot;
}

}  // namespace

Snapshot parse_replay(std::string_view contents, const SourceOptions& options) {
  if (options.jdk && std::none_of(std::begin(replay_headers), std::end(replay_headers),
                                  [&](const ReplayHeader& header) { return header.jdk == options.jdk; }))
    throw UsageError(fmt::format("--jdk {}: replay files can be read from JDK 8, 11, 17, 21 and 25", *options.jdk));
  const ReplayText text = parse_replay_text(contents);
  if (text.profiles.empty()) throw BadInput("the replay file has no ciMethodData line with a profile");

  std::vector<std::pair<uint32_t, Layout>> fits;
  for (const ReplayHeader& header : replay_headers)
    if (options.jdk ? header.jdk == options.jdk : could_be_from(text, header.jdk))
      if (auto layout = fit_layout(text, header)) fits.emplace_back(header.jdk, std::move(*layout));
  if (fits.empty())
    throw BadInput(options.jdk ? fmt::format("its profiles do not have the layout of JDK {}", *options.jdk)
                               : "its profiles have the layout of none of JDK 8, 11, 17, 21 and 25");
  const auto& [jdk, layout] = fits.front();
  std::string releases;
  bool ambiguous = false;
  for (const auto& [other_jdk, other_layout] : fits) {
    releases += fmt::format("{}{}", releases.empty() ? "" : " or ", other_jdk);
    ambiguous |= other_layout != fits.front().second;
  }
  if (ambiguous) throw BadInput(fmt::format("it could be from JDK {}, which differ; say which with --jdk", releases));

  MDA_LOG(fallback, "the replay file has no tables; using the layout of JDK {}, with {} rows", jdk,
          layout.type_profile_width);
  Snapshot snapshot = replay_snapshot(text, layout);
  if (options.jdk)
    snapshot.vm.version = std::to_string(jdk);
  else
    snapshot.notes.push_back(
        fmt::format("A replay file does not name its JDK. Of 8, 11, 17, 21 and 25, this one fits {}.", releases));
  return snapshot;
}

}  // namespace mda::hotspot
