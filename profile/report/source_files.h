// Finds the source files of methods under the roots of source trees.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace mda {

inline constexpr uint64_t max_source_size = 8u << 20;  // a larger file is not shown

class SourceFiles {
 public:
  using Lines = std::vector<std::string>;  // without line ends or a BOM, and with tabs as spaces

  explicit SourceFiles(std::vector<std::string> roots);  // throws IoError unless each is a folder

  // An index into files(). Reads ROOT/package/folders/File.java, and nothing outside the roots' names.
  std::optional<size_t> find(const Method& method);
  const std::vector<Lines>& files() const { return files_; }

 private:
  std::vector<std::string> roots_;
  std::unordered_map<std::string, std::optional<size_t>> by_path_;
  std::vector<Lines> files_;
};

}  // namespace mda
