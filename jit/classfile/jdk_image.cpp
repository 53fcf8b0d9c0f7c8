// A jimage is a header, a perfect hash table of locations, their strings, and then the resources' bytes.
#include <fcntl.h>
#include <fmt/core.h>
#include <mda/jit/classfile/descriptor.h>
#include <mda/jit/classfile/jdk_image.h>
#include <mda/profile/support/files.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

namespace mda::jit {
namespace {

struct ImageHeader {
  uint32_t magic, version, flags, resource_count, table_length, locations_size, strings_size;
};
constexpr uint32_t image_magic = 0xcafedada;
constexpr uint32_t image_hash_multiplier = 0x01000193;

uint32_t image_hash(std::string_view name, uint32_t seed) {
  for (const char c : name) seed = seed * image_hash_multiplier ^ static_cast<uint8_t>(c);
  return seed & INT32_MAX;
}

Bytes map_image(const std::string& path) {
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) throw_io_error("open", path);
  const auto size = static_cast<size_t>(lseek(fd, 0, SEEK_END));
  void* mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);
  const int error = errno;
  close(fd);
  if (mapping == MAP_FAILED) throw_io_error("map", path, error);
  return {static_cast<const uint8_t*>(mapping), size};
}

template <class T>
std::span<const T> take_array(ByteReader& reader, size_t count) {
  return {reinterpret_cast<const T*>(reader.take(count * sizeof(T)).data()), count};
}

}  // namespace

struct JdkImage::Location {
  std::string_view module, parent, base, extension;
  uint64_t offset, compressed_size, size;

  std::string path() const {
    std::string text{parent};
    if (!parent.empty()) text += '/';
    text += base;
    if (!extension.empty()) text.append(".").append(extension);
    return text;
  }
};

JdkImage::JdkImage(JdkHome home) : home_(std::move(home)) {
  const std::string path = home_.path + "/lib/modules";
  image_ = map_image(path);
  try {
    ByteReader reader{image_};
    const ImageHeader& header = take_array<ImageHeader>(reader, 1)[0];
    if (header.magic != image_magic || header.table_length == 0) throw ClassFormatError("wrong magic");
    redirects_ = take_array<int32_t>(reader, header.table_length);
    location_offsets_ = take_array<uint32_t>(reader, header.table_length);
    locations_ = reader.take(header.locations_size);
    strings_ = reader.take(header.strings_size);
    resources_ = reader.rest();
  } catch (const ClassFormatError&) {
    throw BadInput(fmt::format("{} is cut short, or is not a module image", path));
  }
}

JdkImage::~JdkImage() { munmap(const_cast<uint8_t*>(image_.data()), image_.size()); }

std::string_view JdkImage::string_at(uint64_t offset) const {
  return offset < strings_.size() ? reinterpret_cast<const char*>(&strings_[offset]) : "";
}

// A location is a run of attributes, each a byte of kind and length, then a big-endian value.
JdkImage::Location JdkImage::location(size_t index) const {
  ByteReader reader{locations_};
  reader.take(location_offsets_[index]);
  uint64_t values[32] = {};
  for (uint8_t head = reader.u1(); head >> 3 != 0; head = reader.u1())
    for (const uint8_t byte : reader.take((head & 7U) + 1)) values[head >> 3] = values[head >> 3] << 8 | byte;
  return {string_at(values[1]),
          string_at(values[2]),
          string_at(values[3]),
          string_at(values[4]),
          values[5],
          values[6],
          values[7]};
}

std::optional<Bytes> JdkImage::find(std::string_view module, std::string_view path) const {
  const std::string name = fmt::format("/{}/{}", module, path);
  const int32_t redirect = redirects_[image_hash(name, image_hash_multiplier) % redirects_.size()];
  if (redirect == 0) return std::nullopt;
  const size_t index =
      redirect < 0 ? static_cast<size_t>(~redirect) : image_hash(name, static_cast<uint32_t>(redirect));
  const Location found = location(index % redirects_.size());
  if (found.module != module || found.path() != path) return std::nullopt;
  if (found.compressed_size != 0)
    throw Unsupported(fmt::format("{} was linked with --compress: give a full JDK with --java-home", home_.path));
  ByteReader reader{resources_};
  reader.take(found.offset);
  return reader.take(found.size);
}

std::string_view JdkImage::module_of(std::string_view package) const {
  // A package's entry lists pairs: whether it is empty in a module, and that module's name.
  const Bytes pairs = find("packages", dotted(package)).value_or(Bytes{});
  for (size_t at = 0; at + 8 <= pairs.size(); at += 8) {
    uint32_t pair[2];
    std::memcpy(pair, &pairs[at], sizeof pair);
    if (pair[0] == 0) return string_at(pair[1]);
  }
  return {};
}

std::vector<std::string> JdkImage::class_names(std::string_view module) const {
  std::vector<std::string> names;
  for (size_t index = 0; index < location_offsets_.size(); ++index) {
    const Location found = location(index);
    if (found.module == module && found.extension == "class" && found.base != "module-info")
      names.push_back(fmt::format("{}/{}", found.parent, found.base));
  }
  return names;
}

}  // namespace mda::jit
