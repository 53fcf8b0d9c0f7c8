// The user's class path: folders, jars, wildcards, and the jars that manifests add.
#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include <mda/jit/classfile/jar.h>

namespace mda::jit {

// The value of a main attribute of a jar's manifest; empty if it has none.
std::string manifest_value(std::string_view manifest, std::string_view key);

class ClassPath {
 public:
  struct Found {
    std::vector<uint8_t> bytes;
    std::string_view location;  // the folder or jar
  };

  // Jars are opened when a search first reaches them. As with java, a missing entry is skipped.
  explicit ClassPath(std::string_view path);

  ClassPath(const ClassPath&) = delete;
  ClassPath& operator=(const ClassPath&) = delete;

  // These throw Error for a damaged jar, or a file past max_class_file_size.
  std::optional<Found> find(const std::string& file);
  const std::string& manifest();                                  // of the first entry, which must be a jar
  std::string main_class();                                       // which that must name
  std::string_view manifest_of(std::string_view location) const;  // empty if there is none

  int release = 0;  // the newest whose classes a multi-release jar gives

  const std::string& text() const { return text_; }  // with wildcards expanded
  // Why the first jar that had to be skipped could not be opened; empty if all could.
  const std::string& problem() const { return problem_; }

 private:
  struct Entry {
    std::string path;
    bool opened = false, is_folder = false, multi_release = false;
    std::unique_ptr<Jar> jar{};
    std::string manifest{};
  };
  void open(std::list<Entry>::iterator entry);

  std::list<Entry> entries_;
  std::unordered_set<std::string> opened_paths_;
  std::string text_, problem_;
};

}  // namespace mda::jit
