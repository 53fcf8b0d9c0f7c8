// Turns a replay file into a Snapshot. The file states neither its JDK nor its layout, so every known one is tried.
#include <fmt/core.h>
#include <mda/layout/class_names.h>
#include <mda/profile/hotspot/hotspot.h>
#include <mda/profile/hotspot/metadata.h>
#include <mda/profile/hotspot/replay_releases.h>
#include <mda/profile/support/log.h>

#include <algorithm>
#include <set>

namespace mda::hotspot {
namespace {

// With the size of the normal data still 0, every record reads as extra data, which shows where each part begins.
void mark_parts(std::vector<uint8_t>& mdo, const Layout& layout, bool has_extra_data) {
  const MethodData unparted{mdo, layout};
  uint32_t normal_size = 0, handlers = unparted.extra_data_size();
  bool has_arg_info = false;
  for (const Record& record : unparted.extra_records()) {
    const Kind kind = record.stored_kind();
    const bool is_extra =
        kind <= Kind::bit || kind == Kind::arg_info || kind == Kind::parameters_type || kind == Kind::speculative_trap;
    if (!is_extra && record.position() != normal_size) throw BadInput("a record is out of place");
    if (!is_extra) normal_size += record.size();
    if (has_arg_info && kind == Kind::bit) handlers = std::min(handlers, record.position());
    has_arg_info |= kind == Kind::arg_info;
  }
  if (handlers != unparted.extra_data_size() && !layout.header.handlers_index)
    throw BadInput("a record is out of place");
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
  if (profile.header.size() + replay_own_fields != header.data) throw BadInput("its header has another size");
  std::vector<uint8_t> mdo(header.data + profile.cells.size() * layout.word_size);
  store_ordered(&mdo[header.size], static_cast<uint32_t>(mdo.size()), layout.order);
  std::copy(profile.header.begin(), profile.header.end(), &mdo[replay_own_fields]);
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
std::optional<Layout> fit_to_cells(const ReplayText& text, Layout layout) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    layout.order = order;
    for (const int width : {2, 0, 1, 3, 4, 5, 6, 7, 8}) {
      layout.type_profile_width = static_cast<uint8_t>(width);
      if (all_decode(text, layout)) return layout;
    }
  }
  return std::nullopt;
}

bool has_type_check(const ReplayText& text, const Layout& layout) {
  for (const ReplayProfile& profile : text.profiles) {
    const std::vector<uint8_t> mdo = rebuild_mdo(profile, layout);
    for (const Record& record : MethodData{mdo, layout}.records())
      if (record.kind() == Kind::type_check) return true;
  }
  return false;
}

// Of two Layouts under which the text decodes.
bool cells_mean_the_same(const ReplayText& text, const Layout& a, const Layout& b) {
  return a.word_size == b.word_size && a.order == b.order && a.trap_bits == b.trap_bits &&
         (a.type_check_overflow == b.type_check_overflow || !has_type_check(text, a));
}

// Leaves unknown what two readings of a header disagree on.
void keep_common_part(Layout& kept, Layout other) {
  HeaderOffsets& header = kept.header;
  if (header.decompiles != other.header.decompiles)
    header.decompiles = header.overflow_recompiles = header.overflow_traps = std::nullopt;
  if (header.trap_history != other.header.trap_history) header.trap_history.reset();
  kept.has_osr_history &= other.has_osr_history && kept.trap_history_length == other.trap_history_length;
  kept.trap_history_length = std::max(kept.trap_history_length, other.trap_history_length);
  kept.trap_reasons.resize(kept.trap_history_length);
  other.trap_reasons.resize(kept.trap_history_length);
  for (size_t number = 0; number < kept.trap_reasons.size(); ++number)
    if (kept.trap_reasons[number] != other.trap_reasons[number])
      kept.trap_reasons[number] = fmt::format("unknown_{}", number);
}

// "11, or 13 to 21"
std::string list_releases(const std::set<uint32_t>& jdks) {
  std::string text;
  for (const uint32_t jdk : jdks) {
    if (!jdks.contains(jdk - 1))
      text += fmt::format("{}{}", text.empty() ? "" : ", or ", jdk);
    else if (!jdks.contains(jdk + 1))
      text += fmt::format(" {} {}", jdks.contains(jdk - 2) ? "to" : "or", jdk);
  }
  return text;
}

struct ReplayFit {
  Layout layout;
  std::set<uint32_t> jdks;
  bool in_doubt = false;
};

ReplayFit fit_releases(const ReplayText& text, std::optional<uint32_t> given) {
  ReplayFit fit;
  bool cells_agree = true;
  for (uint32_t jdk = given.value_or(oldest_jdk); jdk <= given.value_or(newest_jdk); ++jdk) {
    if (!given && !could_be_from(text, jdk)) continue;
    for (const Layout& build : replay_layouts(text.profiles.front(), jdk)) {
      const std::optional<Layout> layout = fit_to_cells(text, build);
      if (!layout) continue;
      if (fit.jdks.empty()) fit.layout = *layout;
      fit.jdks.insert(jdk);
      fit.in_doubt |= layout->trap_reasons != fit.layout.trap_reasons || layout->header != fit.layout.header;
      cells_agree &= cells_mean_the_same(text, fit.layout, *layout);
      keep_common_part(fit.layout, *layout);
    }
  }
  if (fit.jdks.empty())
    throw BadInput(given ? fmt::format("its profiles do not have the layout of JDK {}", *given)
                         : fmt::format("its profiles have the layout of no JDK from {} to {}", oldest_jdk, newest_jdk));
  if (!cells_agree)
    throw BadInput(fmt::format("it could be from JDK {}, which count differently; {}", list_releases(fit.jdks),
                               given ? "keep more of its lines" : "say which with --jdk"));
  return fit;
}

// A vendor's build may differ in its classes, so the user's word stands.
std::optional<std::string> doubt_about_release(const ReplayText& text, uint32_t given) {
  if (could_be_from(text, given)) return std::nullopt;
  std::set<uint32_t> likely;
  for (uint32_t jdk = oldest_jdk; jdk <= newest_jdk; ++jdk)
    if (could_be_from(text, jdk)) likely.insert(jdk);
  return fmt::format(
      "--jdk {} may be wrong, and so may the names of trap reasons: the file's first lines and classes {}.", given,
      likely.empty() ? "fit no release" : "fit JDK " + list_releases(likely));
}

// The compiler lists what it has inlined in the order of a walk from the root.
CompiledCode replay_code(const ReplayCompilation& compilation) {
  CompiledCode code;
  code.lists_calls = false;
  std::map<MethodRef, uint32_t> numbers;
  const auto number_of = [&](const MethodRef& method) {
    const auto [entry, is_new] = numbers.try_emplace(method, static_cast<uint32_t>(code.methods.size()));
    if (is_new) code.methods.push_back({method, std::nullopt, is_jdk_package(method.class_name)});
    return entry->second;
  };
  CompiledMethod& compiled = code.compilations.emplace_back(CompiledMethod{
      .method = number_of(compilation.method), .level = compilation.level, .osr_bci = compilation.osr_bci});
  if (!compilation.inlined) return code;
  compiled.scopes.push_back({compiled.method});
  std::vector<uint32_t> callers{0};  // by depth
  for (const auto& [method, depth, bci] : *compilation.inlined) {
    callers.resize(depth);
    compiled.scopes.push_back({number_of(method), callers.back(), bci});
    callers.push_back(static_cast<uint32_t>(compiled.scopes.size() - 1));
  }
  code.check();
  return code;
}

Snapshot replay_snapshot(const ReplayText& text, const Layout& layout) {
  constexpr uint64_t type_entry_flags = 3;
  Snapshot snapshot;
  snapshot.vm.name = "HotSpot";
  snapshot.layout = layout;
  for (const ReplayProfile& profile : text.profiles) {
    Method& method = snapshot.methods.emplace_back();
    method.class_name = profile.method.class_name;
    method.name = profile.method.name;
    method.descriptor = profile.method.descriptor;
    method.is_jdk = is_jdk_package(method.class_name);
    method.mdo = rebuild_mdo(profile, layout);
    method.invocations = profile.invocations;
    method.mature = profile.mature;
    for (const auto& [cell, name] : profile.classes) snapshot.classes[profile.cells[cell] & ~type_entry_flags] = name;
    for (const auto& [cell, name] : profile.trap_methods) snapshot.trap_methods[profile.cells[cell]] = name;
  }
  if (text.compilation) snapshot.code = replay_code(*text.compilation);
  if (text.unloaded_profiles != 0) snapshot.skipped["empty profiles"] = text.unloaded_profiles;
  return snapshot;
}

}  // namespace

Snapshot parse_replay(std::string_view contents, const SourceOptions& options) {
  constexpr uint64_t newest_format = 3;
  if (options.jdk && (*options.jdk < oldest_jdk || *options.jdk > newest_jdk))
    throw UsageError(
        fmt::format("--jdk {}: replay files can be read from JDK {} to {}", *options.jdk, oldest_jdk, newest_jdk));
  const ReplayText text = parse_replay_text(contents);
  if (text.version > newest_format)
    throw BadInput(fmt::format("its version is {}, so it is from a JDK after {}", *text.version, newest_jdk));
  if (text.profiles.empty()) throw BadInput("the replay file has no ciMethodData line with a profile");

  const ReplayFit fit = fit_releases(text, options.jdk);
  MDA_LOG(fallback, "the replay file has no tables; using the layout of JDK {}, with {} rows", list_releases(fit.jdks),
          fit.layout.type_profile_width);
  Snapshot snapshot = replay_snapshot(text, fit.layout);
  if (options.jdk) {
    snapshot.vm.version = std::to_string(*options.jdk);
    if (std::optional<std::string> doubt = doubt_about_release(text, *options.jdk))
      snapshot.notes.push_back(std::move(*doubt));
  } else {
    snapshot.notes.push_back(fmt::format(
        "A replay file does not name its JDK. This one fits {}{}.", list_releases(fit.jdks),
        fit.in_doubt ? ", which number their trap reasons differently, so some are unknown; --jdk names them" : ""));
  }
  return snapshot;
}

}  // namespace mda::hotspot
