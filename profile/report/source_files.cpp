// Turns a class's package and source file name into a path, and splits the file as javac numbers its lines.
#include <fmt/core.h>
#include <mda/layout/class_names.h>
#include <mda/layout/utf8.h>
#include <mda/profile/report/source_files.h>
#include <mda/profile/support/files.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

namespace mda {
namespace {

constexpr size_t tab_stop = 4;

SourceFiles::Lines source_lines(std::string_view text) {
  text = without_bom(text);
  SourceFiles::Lines lines(1);
  for (size_t i = 0; i < text.size(); ++i) {
    std::string& line = lines.back();
    if (text[i] == '\t')
      line.append(tab_stop - line.size() % tab_stop, ' ');
    else if (text[i] != '\n' && text[i] != '\r')
      line += text[i];
    else if (!text.substr(i).starts_with("\r\n"))
      lines.emplace_back();
  }
  return lines;
}

}  // namespace

SourceFiles::SourceFiles(std::vector<std::string> roots) : roots_(std::move(roots)) {
  for (const std::string& root : roots_)
    if (struct stat status{}; ::stat(root.c_str(), &status) != 0 || !S_ISDIR(status.st_mode))
      throw IoError(fmt::format("the source path {} is not a folder", root));
}

std::optional<size_t> SourceFiles::find(const Method& method) {
  // A class file may name any source file. With no slash in it and no dot left in the package, it cannot climb out.
  if (roots_.empty() || !method.source_file || method.source_file->find('/') != std::string::npos) return std::nullopt;
  const std::string path = method.source_path();

  const auto [known, is_new] = by_path_.try_emplace(path);
  if (!is_new || path.find('\0') != path.npos) return known->second;
  for (const std::string& root : roots_) {
    const std::string file = fmt::format("{}/{}", root, path);
    struct stat status {};
    if (::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
        std::cmp_greater(status.st_size, max_source_size))
      continue;
    files_.push_back(source_lines(read_file(file, max_source_size)));
    return known->second = files_.size() - 1;
  }
  return std::nullopt;
}

}  // namespace mda
