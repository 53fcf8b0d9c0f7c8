// Searches the class path in the order that java does.
#include <fmt/core.h>
#include <mda/jit/classfile/class_path.h>
#include <mda/jit/classfile/search_path.h>
#include <mda/layout/utf8.h>
#include <mda/profile/support/files.h>
#include <strings.h>
#include <sys/stat.h>

#include <charconv>
#include <cstring>
#include <fstream>
#include <memory>
#include <utility>

namespace mda::jit {
namespace {

FileBytes read_from_folder(const std::string& path) {
  struct stat status;
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  auto bytes = buffer_for(static_cast<uint64_t>(status.st_size), path);
  if (!std::ifstream{path, std::ios::binary}.read(reinterpret_cast<char*>(bytes.data()), status.st_size))
    throw_io_error("read", path);
  return bytes;
}

std::vector<std::string> expand_wildcard(const std::string& entry) {
  if (entry != "*" && !entry.ends_with("/*")) return {entry};
  auto jars = folder_entries(entry == "*" ? "." : entry.substr(0, entry.size() - 1));
  std::erase_if(jars, [](const std::string& path) { return !path.ends_with(".jar") && !path.ends_with(".JAR"); });
  return jars;
}

// java takes no blank after the value, and no line break within it.
bool is_multi_release(const std::string& manifest) {
  constexpr std::string_view line = "Multi-Release: true";
  const char* found = strcasestr(manifest.c_str(), line.data());
  return found != nullptr && found[line.size()] != ' ' &&
         strcasecmp(manifest_value(manifest, "Multi-Release").c_str(), "true") == 0;
}

// An entry of Class-Path is a URL, relative to its jar.
std::string resolve_url(std::string_view url, std::string_view jar_path) {
  if (url.starts_with("file:")) url.remove_prefix(5);
  std::string path{url.starts_with('/') ? "" : jar_path.substr(0, jar_path.rfind('/') + 1)};
  for (size_t at = 0; at < url.size(); ++at) {
    auto byte = static_cast<uint8_t>(url[at]);
    if (byte == '%' && at + 2 < url.size()) {
      std::from_chars(url.data() + at + 1, url.data() + at + 3, byte, 16);
      at += 2;
    }
    path += static_cast<char>(byte);
  }
  return path;
}

}  // namespace

std::string manifest_value(std::string_view manifest, std::string_view key) {
  manifest = without_bom(manifest);
  std::string value;
  bool in_value = false, in_section = false;
  while (!manifest.empty()) {
    const std::string line{manifest.substr(0, manifest.find_first_of("\r\n"))};
    manifest.remove_prefix(line.size());
    manifest.remove_prefix(manifest.starts_with("\r\n") ? 2 : manifest.empty() ? 0 : 1);
    if (line.empty() && in_section) break;  // the main section ends
    in_section = !line.empty();
    if (line.starts_with(' ')) {
      if (in_value) value += line.substr(1);
      continue;
    }
    in_value = line.find(':') == key.size() && strncasecmp(line.c_str(), key.data(), key.size()) == 0;
    if (in_value) value = line.substr(key.size() + 1);
  }
  value.erase(value.find_last_not_of(' ') + 1);
  return value.erase(0, value.find_first_not_of(' '));
}

ClassPath::ClassPath(std::string_view path) {
  for (const std::string& part : split_path(path)) {
    for (const std::string& entry : expand_wildcard(part)) {
      entries_.push_back({.path = entry.empty() ? "." : entry});
      text_ += (text_.empty() ? "" : ":") + entries_.back().path;
    }
  }
}

void ClassPath::open(std::list<Entry>::iterator entry) {
  if (std::exchange(entry->opened, true)) return;
  const std::string real = real_path(entry->path);
  struct stat status;
  if (stat(real.c_str(), &status) != 0 || !opened_paths_.insert(real).second) return;
  entry->is_folder = S_ISDIR(status.st_mode);
  if (entry->is_folder) return;

  try {
    entry->jar = std::make_unique<Jar>(entry->path);
  } catch (const BadInput& error) {
    if (problem_.empty()) problem_ = error.what();
    return;
  }
  if (const auto bytes = entry->jar->read("META-INF/MANIFEST.MF", true))
    entry->manifest.assign(bytes->begin(), bytes->end());
  entry->multi_release = is_multi_release(entry->manifest);
  const auto next = std::next(entry);
  for (const std::string& url : split_path(manifest_value(entry->manifest, "Class-Path"), ' '))
    if (!url.empty()) entries_.insert(next, {.path = resolve_url(url, real)});
}

std::optional<ClassPath::Found> ClassPath::find(const std::string& file) {
  constexpr int oldest_versioned_release = 8;
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    open(entry);
    FileBytes bytes;
    if (entry->is_folder) bytes = read_from_folder(entry->path + '/' + file);
    for (int each = release; entry->multi_release && !bytes && each >= oldest_versioned_release; --each)
      bytes = entry->jar->read(fmt::format("META-INF/versions/{}/{}", each, file));
    if (entry->jar && !bytes) bytes = entry->jar->read(file);
    if (bytes) return Found{std::move(*bytes), entry->path};
  }
  return std::nullopt;
}

const std::string& ClassPath::manifest() {
  if (!entries_.empty()) open(entries_.begin());
  if (!problem_.empty()) throw BadInput(problem_);
  if (entries_.empty() || !entries_.front().jar) throw IoError(fmt::format("there is no jar {}", text_));
  return entries_.front().manifest;
}

std::string_view ClassPath::manifest_of(std::string_view location) const {
  for (const Entry& entry : entries_)
    if (entry.path == location) return entry.manifest;
  return {};
}

std::string ClassPath::main_class() {
  std::string name = manifest_value(manifest(), "Main-Class");
  if (name.empty()) throw BadInput(fmt::format("{} has no Main-Class in its manifest: use -cp", text_));
  return name;
}

}  // namespace mda::jit
