// Finds a jar's entries as java does, which takes archives that libzip and minizip refuse: it ignores the number of
// entries and their checksums. libdeflate inflates them. The records are those of PKWARE's APPNOTE, section 4.3.
#include <mda/jit/classfile/jar.h>
#include <mda/jit/classfile/shared_library.h>
#include <mda/layout/cells.h>
#include <mda/profile/support/files.h>

#include <fmt/core.h>
#include <libdeflate.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace mda::jit {
namespace {

// Each record's mark, the size of its fixed part, and the offsets of its fields.
namespace zip {
struct Local {
  static constexpr std::string_view mark = "PK\3\4";
  static constexpr size_t size = 30, name_length = 26, extra_length = 28;
};
struct Entry {
  static constexpr std::string_view mark = "PK\1\2";
  static constexpr size_t size = 46, flags = 8, method = 10, stored_size = 20, full_size = 24, name_length = 28,
                          extra_length = 30, comment_length = 32, local_offset = 42;
};
struct End {
  static constexpr std::string_view mark = "PK\5\6";
  static constexpr size_t size = 22, directory_size = 12, directory_offset = 16, comment_length = 20;
};
struct WideEnd {
  static constexpr std::string_view mark = "PK\6\6", locator_mark = "PK\6\7";
  static constexpr size_t size = 56, directory_size = 40, directory_offset = 48, locator_size = 20, located = 8;
};
constexpr uint16_t encrypted = 1, stored = 0, deflated = 8, wide_extra = 1;
}  // namespace zip

template <class T>
T little(const char* record, size_t offset) {
  return load_ordered<T>(reinterpret_cast<const uint8_t*>(record + offset), std::endian::little);
}

template <class Record>
bool begins_with(std::string_view bytes) {
  return bytes.size() >= Record::size && bytes.starts_with(Record::mark);
}

// The full size, the stored size and the local offset. Each that does not fit its field is in an extra one.
std::array<uint64_t, 3> extent_of(const char* entry) {
  using E = zip::Entry;
  std::array<uint64_t, 3> values{little<uint32_t>(entry, E::full_size), little<uint32_t>(entry, E::stored_size),
                                 little<uint32_t>(entry, E::local_offset)};
  std::string_view extras{entry + E::size + little<uint16_t>(entry, E::name_length),
                          little<uint16_t>(entry, E::extra_length)};
  while (extras.size() >= 4 && little<uint16_t>(extras.data(), 0) != zip::wide_extra)
    extras.remove_prefix(std::min<size_t>(4 + little<uint16_t>(extras.data(), 2), extras.size()));
  size_t next = 4;
  for (uint64_t& value : values)
    if (value == UINT32_MAX && next + 8 <= extras.size())
      value = little<uint64_t>(extras.data(), std::exchange(next, next + 8));
  return values;
}

struct Libdeflate {
  const SharedLibrary library{MDA_LIBDEFLATE};
  MDA_IMPORT(library, libdeflate_alloc_decompressor);
  MDA_IMPORT(library, libdeflate_free_decompressor);
  MDA_IMPORT(library, libdeflate_deflate_decompress);
};

bool inflate_whole(std::span<const uint8_t> deflated, std::span<uint8_t> bytes) {
  const Libdeflate& lib = imported<Libdeflate>();
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state{
      lib.libdeflate_alloc_decompressor(), lib.libdeflate_free_decompressor};
  if (!state) throw std::bad_alloc();
  return lib.libdeflate_deflate_decompress(state.get(), deflated.data(), deflated.size(), bytes.data(), bytes.size(),
                                           nullptr) == LIBDEFLATE_SUCCESS;
}

}  // namespace

std::vector<uint8_t> buffer_for(uint64_t size, std::string_view name) {
  if (size > max_class_file_size)
    throw BadInput(fmt::format("{} has {} bytes, past the limit of {}", name, size, max_class_file_size));
  return std::vector<uint8_t>(size);
}

Jar::Jar(std::string path) : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rbe"), std::fclose) {
  const off_t size = file_ ? lseek(fileno(file_.get()), 0, SEEK_END) : -1;
  if (size < 0) refuse(std::strerror(errno));
  size_ = static_cast<uint64_t>(size);
  const std::optional<End> end = find_end();
  if (!end) refuse("it is not a zip archive, or is cut short");
  read_directory(*end);
}

void Jar::refuse(std::string_view cause) const { throw BadInput(fmt::format("cannot open {}: {}", path_, cause)); }

std::string Jar::bytes_at(uint64_t position, uint64_t size) const {
  std::string bytes(std::min(size, size_ - std::min(position, size_)), '\0');
  const ssize_t got =
      bytes.empty() ? 0 : pread(fileno(file_.get()), bytes.data(), bytes.size(), static_cast<off_t>(position));
  bytes.resize(static_cast<size_t>(std::max<ssize_t>(got, 0)));
  return bytes;
}

// A comment follows the record, and may hold its mark. Padding may follow that.
std::optional<Jar::End> Jar::find_end() const {
  for (const uint64_t reach : {zip::End::size, zip::End::size + UINT16_MAX}) {
    const uint64_t start = size_ - std::min(size_, reach);
    const std::string tail = bytes_at(start, reach);
    for (size_t at = tail.size(); at != 0 && (at = tail.rfind(zip::End::mark, at - 1)) != tail.npos;) {
      if (tail.size() - at < zip::End::size) continue;
      const char* record = &tail[at];
      const End end = widened({start + at, little<uint32_t>(record, zip::End::directory_size),
                               little<uint32_t>(record, zip::End::directory_offset)});
      if (end.directory_size > end.position || end.directory_offset > end.position - end.directory_size) continue;
      const bool is_empty = end.position == 0;
      if (is_empty || bytes_at(end.position - end.directory_size, zip::Entry::mark.size()) == zip::Entry::mark)
        return end;
    }
  }
  return std::nullopt;
}

// With a script in front, the locator misses the record, which then lies just before it.
Jar::End Jar::widened(End end) const {
  using W = zip::WideEnd;
  if (end.position < W::size + W::locator_size) return end;
  const std::string locator = bytes_at(end.position - W::locator_size, W::locator_size);
  if (locator.size() < W::locator_size || !locator.starts_with(W::locator_mark)) return end;
  for (const uint64_t at : {little<uint64_t>(locator.data(), W::located), end.position - W::locator_size - W::size})
    if (const std::string record = bytes_at(at, W::size); begins_with<W>(record))
      return {at, little<uint64_t>(record.data(), W::directory_size),
              little<uint64_t>(record.data(), W::directory_offset)};
  return end;
}

void Jar::read_directory(const End& end) {
  using E = zip::Entry;
  constexpr size_t usual_entry_size = 100;
  directory_ = bytes_at(end.position - end.directory_size, end.directory_size);
  prefix_ = end.position - end.directory_size - end.directory_offset;
  entries_.reserve(directory_.size() / usual_entry_size);
  for (std::string_view rest = directory_; !rest.empty();) {
    if (!begins_with<E>(rest)) refuse("its list of entries is damaged");
    const auto field = [&](size_t offset) -> size_t { return little<uint16_t>(rest.data(), offset); };
    const size_t size = E::size + field(E::name_length) + field(E::extra_length) + field(E::comment_length);
    if (size > rest.size()) refuse("its list of entries is damaged");
    if ((field(E::flags) & zip::encrypted) != 0 ||
        (field(E::method) != zip::stored && field(E::method) != zip::deflated))
      refuse("it is encrypted, or compressed in a way that java does not know");
    entries_[rest.substr(E::size, field(E::name_length))] = rest.data();  // of two with one name, java takes the last
    rest.remove_prefix(size);
  }
}

FileBytes Jar::read(const std::string& name, bool in_any_case) const {
  auto entry = entries_.find(name);
  if (in_any_case && entry == entries_.end())
    entry = std::find_if(entries_.begin(), entries_.end(), [&](const auto& each) {
      return each.first.size() == name.size() && strncasecmp(each.first.data(), name.data(), name.size()) == 0;
    });
  if (entry == entries_.end()) return std::nullopt;

  const auto damaged = [&](std::string_view part) {
    return BadInput(fmt::format("cannot read {} from {}: its {} is damaged", name, path_, part));
  };
  const auto [full_size, stored_size, offset] = extent_of(entry->second);
  const std::string local = bytes_at(prefix_ + offset, zip::Local::size);
  if (!begins_with<zip::Local>(local)) throw damaged("header");
  const uint64_t start = prefix_ + offset + zip::Local::size + little<uint16_t>(local.data(), zip::Local::name_length) +
                         little<uint16_t>(local.data(), zip::Local::extra_length);
  std::vector<uint8_t> bytes = buffer_for(full_size, name);
  const std::string stored = bytes_at(start, std::min<uint64_t>(stored_size, 2 * max_class_file_size));
  if (little<uint16_t>(entry->second, zip::Entry::method) == zip::deflated) {
    if (!inflate_whole(as_bytes(stored), bytes)) throw damaged("compressed data");
  } else {
    if (stored.size() != bytes.size()) throw damaged("size");
    std::ranges::copy(stored, bytes.begin());
  }
  return bytes;
}

}  // namespace mda::jit
