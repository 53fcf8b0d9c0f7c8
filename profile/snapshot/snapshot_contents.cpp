// Converts between a Snapshot and the FlatBuffer of snapshot.fbs.
#include <mda/profile/snapshot/code_packing.h>
#include <mda/profile/snapshot/event_packing.h>
#include <mda/profile/snapshot/sample_packing.h>
#include <mda/profile/snapshot/snapshot_packing.h>
#include <mda/profile/snapshot/unpacker.h>
#include <mda/profile/snapshot_file.h>
#include <snapshot_generated.h>

#include <algorithm>

namespace mda {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;
using NamedValues = flatbuffers::Vector<Offset<schema::Named>>;

Offset<schema::Layout> pack_layout(FlatBufferBuilder& out, const Layout& layout) {
  const HeaderOffsets& h = layout.header;
  const auto header =
      schema::CreateHeader(out, h.size, h.data_size, h.data, h.parameters_index, h.handlers_index, h.invocations,
                           h.backedges, h.invocations_start, h.backedges_start, h.trap_history, h.decompiles,
                           h.overflow_recompiles, h.overflow_traps, h.ir_size);
  const auto kinds = out.CreateVectorScalarCast<uint8_t>(layout.kind_of_tag.data(), layout.kind_of_tag.size());
  const auto reasons = out.CreateVectorOfStrings(layout.trap_reasons);
  return schema::CreateLayout(
      out, layout.word_size, layout.order == std::endian::big, header, kinds, layout.record_header_size,
      layout.trap_bits, layout.type_profile_width, layout.bci_profile_width, layout.method_profile_width,
      layout.has_nonprofiled_count, static_cast<uint8_t>(layout.type_check_overflow), layout.null_seen_flag,
      layout.exception_seen_flag, layout.handler_entered_flag, layout.counter_size, layout.counter_shift, reasons,
      layout.trap_history_length, layout.has_osr_history, layout.history_has_exceptions, layout.has_spare_rows);
}

Layout unpack_layout(Unpacker& in, const schema::Layout& from) {
  const schema::Header& h = *from.header();
  Layout layout{
      .word_size = from.word_size(),
      .order = from.big_endian() ? std::endian::big : std::endian::little,
      .header = {h.size(), h.data_size(), h.data(), h.parameters_index(), h.handlers_index(), h.invocations(),
                 h.backedges(), h.invocations_start(), h.backedges_start(), h.trap_history(), h.decompiles(),
                 h.overflow_recompiles(), h.overflow_traps(), h.ir_size()},
      .record_header_size = from.record_header_size(),
      .trap_bits = from.trap_bits(),
      .type_profile_width = from.type_profile_width(),
      .bci_profile_width = from.bci_profile_width(),
      .method_profile_width = from.method_profile_width(),
      .has_nonprofiled_count = from.has_nonprofiled_count(),
      .type_check_overflow = static_cast<TypeCheckOverflow>(from.type_check_overflow()),
      .null_seen_flag = from.null_seen_flag(),
      .exception_seen_flag = from.exception_seen_flag(),
      .handler_entered_flag = from.handler_entered_flag(),
      .counter_size = from.counter_size(),
      .counter_shift = from.counter_shift(),
      .trap_reasons = in.texts(from.trap_reasons()),
      .trap_history_length = from.trap_history_length(),
      .has_osr_history = from.has_osr_history(),
      .history_has_exceptions = from.history_has_exceptions(),
      .has_spare_rows = from.has_spare_rows(),
  };
  for (uint32_t tag = 0; tag < from.kind_of_tag()->size() && tag < layout.kind_of_tag.size(); ++tag)
    layout.kind_of_tag[tag] = static_cast<Kind>(from.kind_of_tag()->Get(tag));
  return layout;
}

Offset<flatbuffers::Vector<Offset<schema::MergedSite>>> pack_merged_sites(FlatBufferBuilder& out,
                                                                          const Method& method) {
  std::vector<Offset<schema::MergedSite>> sites;
  for (const MergedSite& site : method.merged_sites) {
    const auto receivers = pack_structs(out, site.receivers, [](const Receiver& row) {
      return schema::Receiver{row.klass, row.count};
    });
    sites.push_back(
        schema::CreateMergedSite(out, site.bci, receivers, site.other, site.bound, site.failed, site.others_unknown));
  }
  return sites.empty() ? 0 : out.CreateVector(sites);
}

std::vector<MergedSite> unpack_merged_sites(Unpacker& in, const schema::Method& from) {
  const auto unpack_receiver = [](const schema::Receiver* row) { return Receiver{row->klass(), row->count()}; };
  return in.list(from.merged_sites(), [&](const schema::MergedSite* site) {
    return MergedSite{site->bci(),    in.list(site->receivers(), unpack_receiver),
                      site->other(),  site->bound(),
                      site->failed(), site->others_unknown()};
  });
}

Method unpack_method(Unpacker& in, const schema::Method& from, const Layout& layout, Reading reading) {
  const auto if_whole = [&](const auto* field) { return reading == Reading::whole ? field : nullptr; };
  const std::string text = in.text(if_whole(from.reference_text()));
  uint32_t start = 0;
  const auto unpack_reference = [&](const schema::Reference* reference) {
    if (reference->end() < start || reference->end() > text.size())
      throw BadInput("the snapshot is damaged: a reference lies outside its text");
    const uint32_t first = std::exchange(start, reference->end());
    return Reference{reference->bci(), text.substr(first, start - first)};
  };
  const auto unpack_constant = [](const schema::Constant* each) { return Constant{each->bci(), each->digest()}; };
  // Refused at once, so that a file cannot claim more methods than it has bytes for.
  if (from.mdo()->size() < layout.header.data) throw BadInput("the snapshot is damaged: a profile has no header");
  return {
      .class_name = in.text(from.class_name()),
      .name = in.text(from.name()),
      .descriptor = in.text(from.descriptor()),
      .loader = in.maybe_text(from.loader()),
      .is_jdk = from.is_jdk(),
      .source_file = in.maybe_text(from.source_file()),
      .access_flags = from.access_flags(),
      .mdo = in.bytes(from.mdo()),
      .bytecode = in.bytes(from.bytecode()),
      .lines = in.list(if_whole(from.lines()),
                       [](const schema::Line* line) {
                         return LineEntry{line->bci(), line->line()};
                       }),
      .references = in.list(if_whole(from.references()), unpack_reference),
      .constants = in.list(if_whole(from.constants()), unpack_constant),
      .invocations = from.invocations(),
      .backedges = from.backedges(),
      .level = from.level(),
      .osr_level = from.osr_level(),
      .barred_from_optimizer = from.barred_from_optimizer(),
      .mature = from.mature(),
      .barred_from_osr = from.barred_from_osr(),
      .barred_from_baseline = from.barred_from_baseline(),
      .mdo_with_training = from.mdo_with_training() ? std::optional{in.bytes(from.mdo_with_training())} : std::nullopt,
      .recent = from.recent() ? unpack_recent(in, *from.recent()) : RecentCounts{},
      .merged_sites = unpack_merged_sites(in, from),
  };
}

Offset<schema::UnprofiledMethod> pack_unprofiled(FlatBufferBuilder& out, const UnprofiledMethod& method) {
  const auto class_name = out.CreateString(method.class_name);
  const auto name = out.CreateString(method.name);
  return schema::CreateUnprofiledMethod(out, class_name, name, out.CreateString(method.descriptor), method.access_flags,
                                        method.invocations, method.backedges, method.level, method.is_trivial);
}

UnprofiledMethod unpack_unprofiled(Unpacker& in, const schema::UnprofiledMethod& from) {
  return {{in.text(from.class_name()), in.text(from.name()), in.text(from.descriptor())},
          from.access_flags(),
          from.invocations(),
          from.backedges(),
          from.level(),
          from.is_trivial()};
}

template <typename Map>
Offset<NamedValues> pack_by_name(FlatBufferBuilder& out, const Map& values) {
  std::vector<Offset<schema::Named>> entries;
  entries.reserve(values.size());
  for (const auto& [name, value] : values)
    entries.push_back(
        schema::CreateNamed(out, out.CreateString(name.data(), name.size()), static_cast<uint64_t>(value)));
  return out.CreateVector(entries);
}

Offset<NamedValues> pack_by_address(FlatBufferBuilder& out, const std::unordered_map<uint64_t, std::string>& names) {
  std::vector<std::pair<std::string_view, uint64_t>> sorted;
  sorted.reserve(names.size());
  for (const auto& [address, name] : names) sorted.emplace_back(name, address);
  std::sort(sorted.begin(), sorted.end());
  return pack_by_name(out, sorted);
}

std::vector<std::pair<std::string, uint64_t>> unpack_named(Unpacker& in, const NamedValues* values) {
  return in.list(values, [&](const schema::Named* entry) { return std::pair{in.text(entry->name()), entry->value()}; });
}

}  // namespace

// Each part is made in a statement of its own, so that every compiler writes the same file.
DescriptionOffsets pack_description(FlatBufferBuilder& out, const Method& method) {
  DescriptionOffsets at{};
  at.class_name = out.CreateString(method.class_name).o;
  at.name = out.CreateString(method.name).o;
  at.descriptor = out.CreateString(method.descriptor).o;
  at.loader = pack_maybe(out, method.loader).o;
  at.source_file = pack_maybe(out, method.source_file).o;
  at.bytecode = out.CreateVector(method.bytecode).o;
  const auto pack_line = [](const LineEntry& entry) { return schema::Line{entry.bci, entry.line}; };
  at.lines = pack_structs(out, method.lines, pack_line).o;

  std::string text;
  const auto pack_reference = [&](const Reference& entry) {
    return schema::Reference{entry.bci, static_cast<uint32_t>((text += entry.text).size())};
  };
  at.references = pack_structs(out, method.references, pack_reference).o;
  at.reference_text = out.CreateString(text).o;
  const auto pack_constant = [](const Constant& entry) { return schema::Constant{entry.bci, entry.digest}; };
  at.constants = pack_structs(out, method.constants, pack_constant).o;
  return at;
}

Offset<schema::Method> pack_method(FlatBufferBuilder& out, const Method& method, const DescriptionOffsets& at) {
  const auto mdo = out.CreateVector(method.mdo);
  const auto mdo_with_training = method.mdo_with_training ? out.CreateVector(*method.mdo_with_training) : 0;
  const auto recent = method.recent.any() ? pack_recent(out, method.recent) : 0;
  const auto merged_sites = pack_merged_sites(out, method);
  return schema::CreateMethod(out, at.class_name, at.name, at.descriptor, at.loader, method.is_jdk, at.source_file,
                              method.access_flags, mdo, at.bytecode, at.lines, at.references, at.reference_text,
                              method.invocations, method.backedges, method.level, method.osr_level,
                              method.barred_from_optimizer, method.mature, at.constants, method.barred_from_osr,
                              mdo_with_training, recent, merged_sites, method.barred_from_baseline);
}

void pack_head(FlatBufferBuilder& out, const Snapshot& snapshot, size_t method_count) {
  uint8_t* unfilled = nullptr;
  const Offset<flatbuffers::Vector<Offset<schema::Method>>> methods =
      out.CreateUninitializedVector(method_count, sizeof(flatbuffers::uoffset_t), &unfilled);
  const auto vm_name = out.CreateString(snapshot.vm.name);
  const auto vm_version = pack_maybe(out, snapshot.vm.version);
  const auto command = pack_maybe(out, snapshot.process.command);
  const auto flags = pack_by_name(out, snapshot.flags);
  const auto layout = pack_layout(out, snapshot.layout);
  const auto classes = pack_by_address(out, snapshot.classes);
  const auto trap_methods = pack_by_address(out, snapshot.trap_methods);
  const auto notes = out.CreateVectorOfStrings(snapshot.notes);
  const auto skipped = pack_by_name(out, snapshot.skipped);
  const auto events = pack_events(out, snapshot.events);
  const auto policy = pack_maybe(out, snapshot.policy);
  const auto code = snapshot.code ? pack_code(out, *snapshot.code) : 0;
  const auto health = pack_health(out, snapshot.health);
  const auto activity = snapshot.activity ? pack_activity(out, *snapshot.activity) : 0;
  const auto checked_types = pack_tables(out, snapshot.checked_types, [&](const CheckedType& type) {
    return schema::CreateCheckedType(out, out.CreateString(type.name), type.is_interface, type.needs_search);
  });
  const auto searched = out.CreateVectorOfStrings(snapshot.searched);
  const auto unprofiled =
      pack_tables(out, snapshot.unprofiled, [&](const UnprofiledMethod& each) { return pack_unprofiled(out, each); });
  const auto samples = snapshot.samples ? pack_samples(out, *snapshot.samples) : 0;
  out.Finish(schema::CreateSnapshot(
      out, vm_name, vm_version, snapshot.process.pid, snapshot.process.started_ms, command, snapshot.taken_ms, flags,
      layout, methods, classes, trap_methods, notes, skipped, events, policy, snapshot.merged_weight, code, health,
      activity, checked_types, searched, unprofiled, snapshot.process.identity, snapshot.uptime_ms, samples));
}

Snapshot decode_snapshot_contents(std::span<const uint8_t> contents, Reading reading) {
  if (contents.size() > max_snapshot_size) throw BadInput("the snapshot is larger than the limit");
  // No table is smaller than its offset to its vtable, and none of ours is shared.
  flatbuffers::Verifier verifier{contents.data(), contents.size(), 16, static_cast<uint32_t>(contents.size() / 4)};
  if (contents.size() < 8 || !schema::VerifySnapshotBuffer(verifier))
    throw BadInput("the snapshot is damaged: its contents do not follow the schema");
  const schema::Snapshot& from = *schema::GetSnapshot(contents.data());

  Unpacker in{contents.size()};
  Snapshot snapshot;
  snapshot.vm = {in.text(from.vm_name()), in.maybe_text(from.vm_version())};
  snapshot.process = {from.pid(), from.started_ms(), in.maybe_text(from.command()), from.identity()};
  snapshot.uptime_ms = from.uptime_ms();
  snapshot.taken_ms = from.taken_ms();
  snapshot.policy = in.maybe_text(from.policy());
  snapshot.merged_weight = from.merged_weight();
  snapshot.layout = unpack_layout(in, *from.layout());
  snapshot.layout.check();
  snapshot.methods = in.list(from.methods(), [&](const schema::Method* method) {
    return unpack_method(in, *method, snapshot.layout, reading);
  });
  for (auto& [name, value] : unpack_named(in, from.flags())) snapshot.flags[name] = static_cast<int64_t>(value);
  for (auto& [name, count] : unpack_named(in, from.skipped())) snapshot.skipped[name] = count;
  for (auto& [name, address] : unpack_named(in, from.classes())) snapshot.classes[address] = std::move(name);
  for (auto& [name, address] : unpack_named(in, from.trap_methods())) snapshot.trap_methods[address] = std::move(name);
  snapshot.notes = in.texts(from.notes());
  if (reading == Reading::whole) {
    snapshot.events = unpack_events(in, from.events());
    if (from.code()) snapshot.code = unpack_code(in, *from.code());
    if (from.samples()) snapshot.samples = unpack_samples(in, *from.samples());
  }
  if (from.health()) snapshot.health = unpack_health(*from.health());
  if (from.activity()) snapshot.activity = unpack_activity(in, *from.activity());
  snapshot.checked_types = in.list(from.checked_types(), [&](const schema::CheckedType* type) {
    return CheckedType{in.text(type->name()), type->is_interface(), type->needs_search()};
  });
  snapshot.searched = in.texts(from.searched());
  snapshot.unprofiled = in.list(from.unprofiled(), [&](auto* method) { return unpack_unprofiled(in, *method); });
  snapshot.check();
  return snapshot;
}

}  // namespace mda
