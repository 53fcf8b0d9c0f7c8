// An archive has no tables of offsets, so each version that mda knows is a row here, checked against the file.
#include <fmt/core.h>
#include <mda/profile/hotspot/aot_archive.h>
#include <mda/profile/hotspot/jdk_releases.h>
#include <mda/profile/support/files.h>

#include <algorithm>

namespace mda::hotspot {

// HotSpot changes the header without changing the version, so its size is part of the key.
struct ArchiveFormat {
  uint32_t version, header_size, release;
  uint32_t link_size, link_scale;  // of the header's three offsets into the metadata
  uint32_t base_address;           // in the header
  uint32_t training_vtable;        // in the list of C++ vtables
  uint32_t method_size, pool_size;
};

namespace {

constexpr ArchiveFormat archive_formats[] = {{19, 984, 25, 8, 1, 856, 12, 88, 72},
                                             {19, 1032, 26, 8, 1, 856, 12, 88, 80},
                                             {20, 1016, 27, 4, 8, 840, 12, 88, 80},
                                             {20, 1040, 28, 4, 8, 840, 15, 104, 80}};
constexpr uint32_t cache_magic = 0xf00baba2, configuration_magic = 0xcafea07c, dynamic_archive_magic = 0xf00baba8;
constexpr uint32_t archive_word = 8, const_method_size = 56, archive_page = 4096;

// Offsets in the header. The links to the vtables and to two parts of serialized data come before the VM's identity.
namespace archive_header {
constexpr uint32_t version = 8, size = 12, regions = 24, region_size = 96, links = 560, identity_size = 256;
constexpr uint32_t type_width_from_end = 24, bci_width_from_end = 16;
}  // namespace archive_header

std::optional<std::endian> archive_order(std::span<const uint8_t> start) {
  if (start.size() < 4) return std::nullopt;
  for (const std::endian order : {std::endian::little, std::endian::big})
    for (const uint32_t magic : {cache_magic, configuration_magic, dynamic_archive_magic})
      if (load_ordered<uint32_t>(start.data(), order) == magic) return order;
  return std::nullopt;
}

const ArchiveFormat& find_archive_format(uint32_t version, uint32_t header_size) {
  for (const ArchiveFormat& format : archive_formats)
    if (format.version == version && format.header_size == header_size) return format;
  if (version < archive_formats[0].version)
    throw Unsupported(fmt::format("its archive version is {}, from before JDK 25, so it holds no profiles", version));
  throw Unsupported(fmt::format("archive version {} with a header of {} bytes is not one that mda knows (JDK 25 to {})",
                                version, header_size, newest_jdk));
}

// OpenJDK 64-Bit Server VM (25.0.3+9-LTS) for linux-amd64 ...
VmInfo parse_vm_identity(const std::string& identity) {
  const size_t bracket = std::min(identity.find(" ("), identity.size());
  const std::string build = identity.substr(std::min(bracket + 2, identity.size()));
  return {identity.substr(0, bracket), build.substr(0, build.find_first_of("+-)"))};
}

}  // namespace

bool looks_like_archive(std::string_view start_of_file) { return archive_order(as_bytes(start_of_file)).has_value(); }

AotArchive::AotArchive(const Memory& file) : file_(file) {
  const auto cut_short = [] { return BadInput("the archive is cut short"); };
  std::array<uint8_t, archive_page> page{};
  if (!file.read(0, page)) throw cut_short();
  if (const auto found = archive_order(page))
    order = *found;
  else
    throw BadInput("it is not an AOT cache");
  const auto number = [&](uint32_t offset, uint32_t size) { return load_word(&page[offset], size, order); };
  if (number(0, 4) == dynamic_archive_magic)
    throw Unsupported("it is a dynamic class archive, which holds no profiles");
  is_configuration = number(0, 4) == configuration_magic;
  format_ = &find_archive_format(static_cast<uint32_t>(number(archive_header::version, 4)),
                                 static_cast<uint32_t>(number(archive_header::size, 4)));

  const std::string_view identity =
      as_text(page).substr(archive_header::links + 3 * format_->link_size, archive_header::identity_size);
  vm = parse_vm_identity(std::string{identity.substr(0, identity.find('\0'))});
  if (feature_release(vm.version.value_or("")) != static_cast<int>(format_->release))
    throw Unsupported(
        fmt::format("it was written by JDK {:.20}, but has the archive version that mda knows from JDK {}",
                    vm.version.value_or(""), format_->release));
  type_profile_width = saturate<uint8_t>(number(format_->header_size - archive_header::type_width_from_end, 8));
  bci_profile_width = saturate<uint8_t>(number(format_->header_size - archive_header::bci_width_from_end, 8));

  const Address base = number(format_->base_address, 8);
  uint32_t entry = archive_header::regions;
  for (Region* region : {&writable_, &read_only_}) {
    const uint64_t used = number(entry + 40, 8);
    if (used == 0 || used > UINT32_MAX / 2) throw BadInput("the archive is damaged: a region has no likely size");
    *region = {number(entry + 24, 8), base + number(entry + 32, 8),
               round_up(static_cast<uint32_t>(used), archive_page)};
    if (uint8_t last = 0; !file.read(region->in_file + region->size - 1, {&last, 1})) throw cut_short();
    entry += archive_header::region_size;
  }

  Reader reader{*this, archive_word, order};
  const auto link = [&](uint32_t index) {
    return base + number(archive_header::links + index * format_->link_size, format_->link_size) * format_->link_scale;
  };
  // The serialized data opens with a tag, then the sizes of some types, for the JVM to check as we do.
  const auto stated_size = [&](uint64_t index) { return reader.word(link(2) + index * archive_word); };
  if (stated_size(1) != format_->method_size || stated_size(2) != const_method_size ||
      stated_size(4) != format_->pool_size)
    throw UnknownLayout("its methods or constant pools have another size");
  // A vtable follows the word that holds its length.
  training_vtable_ = base +
                     reader.word(link(0) + uint64_t{format_->training_vtable} * archive_word) * format_->link_scale +
                     archive_word;
}

uint32_t AotArchive::release() const { return format_->release; }

bool AotArchive::read(Address address, std::span<uint8_t> out) const {
  for (const Region& region : {writable_, read_only_})
    if (const uint64_t offset = address - region.start; offset < region.size && out.size() <= region.size - offset)
      return file_.read(region.in_file + offset, out);
  return false;
}

// MDOs themselves are no use to search for: the file also holds some that the writing JVM made for itself.
std::vector<Address> AotArchive::training_records() const {
  constexpr uint64_t step = 16 * archive_page;
  std::array<uint8_t, archive_word> wanted{};
  store_ordered(wanted.data(), training_vtable_, order);
  std::vector<Address> records;
  std::vector<uint8_t> bytes;
  for (uint64_t offset = 0; offset < writable_.size; offset += step) {
    const Address start = writable_.start + offset;
    bytes.resize(static_cast<size_t>(std::min(step, writable_.size - offset)));
    if (!read(start, bytes)) throw Fault("memory", start);
    const std::string_view text = as_text(bytes);
    for (size_t at = 0; (at = text.find(as_text(wanted), at)) != std::string_view::npos; ++at)
      if (at % archive_word == 0) records.push_back(start + at);
  }
  return records;
}

VmOffsets AotArchive::offsets() const {
  VmOffsets at{};
  at.klass.name = 24;
  at.symbol = {.length = 4, .body = 6};
  at.method.const_method = 8;
  at.method.access_flags = 44;
  at.method.access_flags_size = 2;
  at.const_method = {.size = const_method_size,
                     .pool = 8,
                     .flags = 28,
                     .flags_size = 4,
                     .code_size = 34,
                     .name = 36,
                     .descriptor = 38,
                     .parameter_slots = 46,
                     .lines_exclude_zero = true,
                     .has_flat_field_opcodes = release() >= 28};
  at.counters.invocations = 8;
  at.counters.backedges = 12;
  const uint32_t pool_size = format_->pool_size;  // it grew in the middle
  at.pool = {.size = pool_size,
             .holder = 24,
             .length = pool_size - 12,
             .tags = 8,
             .cache = 16,
             .source_file = pool_size - 18,
             .reference_map = std::nullopt,
             .resolved_classes = pool_size - 32};
  at.cache.fields = {.array = 48, .first = 8, .stride = 24, .index = 14, .index_size = 2};
  at.cache.methods = {.array = 56, .first = 8, .stride = 24, .index = 16, .index_size = 2};
  at.cache.dynamic_calls = {.array = 40, .first = 8, .stride = 16, .index = 10, .index_size = 2};
  at.cache.reference_map = 24;
  at.mdo.method = 8;
  at.pointer_array_data = 8;
  at.byte_array_data = 4;
  return at;
}

}  // namespace mda::hotspot
