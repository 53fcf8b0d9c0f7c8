// The entries of a jar.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mda::jit {

inline constexpr size_t max_class_file_size = size_t{64} << 20;

using FileBytes = std::optional<std::vector<uint8_t>>;
// Throws BadInput past max_class_file_size.
std::vector<uint8_t> buffer_for(uint64_t size, std::string_view name);

// Throws BadInput if it is damaged.
class Jar {
 public:
  explicit Jar(std::string path);

  Jar(const Jar&) = delete;
  Jar& operator=(const Jar&) = delete;

  FileBytes read(const std::string& name, bool in_any_case = false) const;

 private:
  struct End {
    uint64_t position, directory_size, directory_offset;
  };
  std::string bytes_at(uint64_t position, uint64_t size) const;  // fewer where the file ends
  std::optional<End> find_end() const;
  End widened(End end) const;
  void read_directory(const End& end);
  [[noreturn]] void refuse(std::string_view cause) const;

  const std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  uint64_t size_ = 0, prefix_ = 0;  // of the file, and of any script in front, which offsets do not count
  std::string directory_;
  tsl::robin_map<std::string_view, const char*, std::hash<std::string_view>, std::equal_to<>,
                 std::allocator<std::pair<std::string_view, const char*>>, true>
      entries_;  // in `directory_`
};

}  // namespace mda::jit
