// Small helpers for lists of paths.
#include <mda/jit/classfile/search_path.h>

#include <algorithm>
#include <filesystem>

namespace mda::jit {

std::vector<std::string> split_path(std::string_view list, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; start <= list.size(); start += parts.back().size() + 1)
    parts.emplace_back(list.substr(start, list.find(separator, start) - start));
  return parts;
}

std::string real_path(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored);
}

std::vector<std::string> folder_entries(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator{folder, ignored}) paths.push_back(entry.path());
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace mda::jit
