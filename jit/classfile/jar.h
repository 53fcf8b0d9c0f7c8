// The entries of a jar.
#pragma once

#include <cstdint>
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
  ~Jar();

  FileBytes read(const std::string& name, bool in_any_case = false);

 private:
  struct Archive;
  const std::string path_;
  std::unique_ptr<Archive> archive_;
};

}  // namespace mda::jit
