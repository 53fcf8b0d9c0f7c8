// Maps a core's addresses to file offsets, finds libjvm.so in it, and fills in the pages that it lacks.
#include <elf.h>
#include <fmt/core.h>
#include <mda/profile/hotspot/core_memory.h>
#include <mda/profile/hotspot/loaded_library.h>
#include <mda/profile/support/files.h>
#include <mda/profile/support/log.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

constexpr uint64_t smallest_page = 4096;
constexpr uint64_t max_library_size = 1u << 30;

}  // namespace

CoreMemory::CoreMemory(const std::string& path, const SourceOptions& options) : core_(path) {
  if (core_.type != ET_CORE) throw BadInput(fmt::format("{} is an ELF file, but not a core", path));
  for (const Segment& segment : core_.segments)
    if (segment.type == PT_LOAD && segment.file_size != 0)
      dumped_[segment.address] = {segment.file_size, &core_.file, segment.offset};

  const std::vector<Mapping> mappings = file_mappings();
  if (mappings.empty())
    MDA_LOG(fallback, "{} lists no files; searching for the dynamic linker's entry of libjvm.so", path);
  libjvm_ = mappings.empty() ? search_link_maps() : find_libjvm(mappings);
  if (libjvm_.empty()) throw BadInput(fmt::format("{} is not a core of a JVM: the process had no libjvm.so", path));
  const std::string original = libjvm_.front().path;

  // A wrong library is refused at once if the user named it. Otherwise the core may well hold all that is needed.
  if (!options.libjvm.empty()) attach_libjvm(options.libjvm);
  try {
    if (!libjvm_file_) attach_libjvm(options.sysroot + original);
    // The JDK's own archive lies beside libjvm.so, which vouches for it.
    for (const Mapping& mapping : mappings) {
      if (!mapping.path.ends_with(".jsa") && !mapping.path.ends_with(".aot")) continue;
      const std::string folder = folder_prefix(mapping.path);
      const bool moved = !options.libjvm.empty() && folder == folder_prefix(original);
      attach_archive(mapping, moved ? folder_prefix(options.libjvm) + mapping.path.substr(folder.size())
                                    : options.sysroot + mapping.path);
    }
  } catch (const Error& error) {
    missing_file_ = fmt::format("{}; name the JVM's files with --libjvm or --sysroot", error.what());
    MDA_LOG(skip, "pages that the core lacks stay missing: {}", error.what());
  }
}

bool CoreMemory::read(Address address, std::span<uint8_t> out) const {
  const auto read_some = [&](const Extents& extents) -> size_t {
    auto found = extents.upper_bound(address);
    if (found == extents.begin()) return 0;
    const auto& [start, extent] = *--found;
    if (address - start >= extent.size) return 0;
    const size_t size = static_cast<size_t>(std::min<uint64_t>(out.size(), extent.size - (address - start)));
    return extent.file->read(extent.offset + (address - start), out.first(size)) ? size : 0;
  };
  while (!out.empty()) {
    size_t size = read_some(dumped_);
    if (size == 0) size = read_some(filled_);
    if (size == 0) return false;
    address += size;
    out = out.subspan(size);
  }
  return true;
}

std::optional<FilePlace> CoreMemory::file_at(Address address) const {
  auto found = filled_.upper_bound(address);
  if (found == filled_.begin()) return std::nullopt;
  const auto& [start, extent] = *--found;
  if (address - start >= extent.size) return std::nullopt;
  return FilePlace{extent.file->path(), extent.offset + (address - start)};
}

// NT_FILE holds a count, a page size, then (start, end, offset in pages) for each mapping, then their paths.
std::vector<Mapping> CoreMemory::file_mappings() const {
  const std::vector<uint8_t>& note = core_.mapped_files;
  const size_t words = note.size() / core_.word_size;
  const auto word = [&](size_t i) { return load_word(&note[i * core_.word_size], core_.word_size, core_.order); };
  if (words < 2 || word(0) > (words - 2) / 3) return {};

  const auto count = static_cast<size_t>(word(0));
  std::string_view paths = as_text(note).substr((2 + 3 * count) * core_.word_size);
  std::vector<Mapping> mappings;
  for (size_t i = 0; i < count && !paths.empty(); ++i) {
    std::string_view path = paths.substr(0, paths.find('\0'));
    paths.remove_prefix(std::min(paths.size(), path.size() + 1));
    if (constexpr std::string_view mark = " (deleted)"; path.ends_with(mark)) path.remove_suffix(mark.size());
    mappings.push_back({word(2 + 3 * i), word(3 + 3 * i), word(4 + 3 * i) * word(1), std::string{path}});
  }
  return mappings;
}

// qemu names no files, and leaves out the pages that lead to the dynamic linker's list. So look for the list's entry
// itself: a load address where a segment starts, a name, and a dynamic section a little above the load address.
Library CoreMemory::search_link_maps() const {
  std::vector<Address> starts;
  std::vector<Segment> writable;
  for (const Segment& segment : core_.segments) {
    if (segment.type != PT_LOAD) continue;
    starts.push_back(segment.address);
    if ((segment.flags & PF_W) != 0) writable.push_back(segment);
  }
  std::sort(starts.begin(), starts.end());
  // The linker's heap is small, and the Java heap is best never reached.
  std::sort(writable.begin(), writable.end(), [](auto& a, auto& b) { return a.file_size < b.file_size; });

  Reader reader{*this, core_.word_size, core_.order};
  const uint64_t word = core_.word_size;
  uint64_t budget = core_.file.size();  // segments may overlap
  for (const Segment& segment : writable) {
    if (segment.file_size > budget) break;
    budget -= segment.file_size;
    for (uint64_t at = 0; at + 3 * word <= segment.file_size; at += word) {
      const Address entry = segment.address + at;
      try {
        const Address base = reader.word(entry);
        if (base == 0 || base % smallest_page != 0 || !std::binary_search(starts.begin(), starts.end(), base)) continue;
        const Address dynamic = reader.word(entry + 2 * word);
        if (dynamic <= base || dynamic - base > max_library_size) continue;
        std::string path = reader.c_string(reader.word(entry + word));
        if (is_libjvm(path)) return {{base, base + smallest_page, 0, std::move(path)}};
      } catch (const Fault& fault) {
        if (fault.address == entry) break;
      }
    }
  }
  return {};
}

void CoreMemory::attach_libjvm(const std::string& path) {
  auto library = std::make_unique<ElfFile>(path);
  if (!ran(*library)) throw BadInput(fmt::format("{} is not the build of libjvm.so that the process ran", path));
  for (const Segment& segment : library->segments) {
    if (segment.type != PT_LOAD) continue;
    const uint64_t lead = segment.address % smallest_page;  // whole pages were mapped
    const uint64_t size = (lead + segment.file_size + smallest_page - 1) / smallest_page * smallest_page;
    const Address start = libjvm_.front().start + segment.address - lead;
    filled_[start] = {size, &library->file, segment.offset - lead};
    libjvm_.push_back({start, start + size, segment.offset - lead, path});
  }
  libjvm_file_ = std::move(library);
  MDA_LOG(fallback, "pages that the core lacks come from {}", path);
}

// Compares the first page, which has the build id, if it was dumped. The dynamic section always is, since the linker
// writes to it, and it holds the sizes of the code and of the relocations.
bool CoreMemory::ran(const ElfFile& library) const {
  if (library.word_size != core_.word_size || library.order != core_.order || library.machine != core_.machine)
    return false;
  const Address base = libjvm_.front().start;
  if (starts_alike(*this, base, library.file) == false) return false;

  const auto dynamic = std::find_if(library.segments.begin(), library.segments.end(),
                                    [](const Segment& segment) { return segment.type == PT_DYNAMIC; });
  if (dynamic == library.segments.end() || dynamic->file_size == 0) return false;
  std::vector<uint8_t> in_core(static_cast<size_t>(dynamic->file_size)), in_file(in_core.size());
  if (!read(base + dynamic->address, in_core) || !library.file.read(dynamic->offset, in_file)) return false;
  for (size_t at = 0; at + core_.word_size <= in_core.size(); at += core_.word_size) {
    const uint64_t loaded = load_word(&in_core[at], core_.word_size, core_.order);
    const uint64_t stored = load_word(&in_file[at], core_.word_size, core_.order);
    if (loaded != stored && loaded != stored + base) return false;
  }
  return true;
}

void CoreMemory::attach_archive(const Mapping& mapping, const std::string& path) {
  const File& file = archives_.try_emplace(path, path).first->second;
  filled_[mapping.start] = {mapping.end - mapping.start, &file, mapping.offset};
  MDA_LOG(fallback, "pages that the core lacks from {:#x} come from {}", mapping.start, path);
}

}  // namespace mda::hotspot
