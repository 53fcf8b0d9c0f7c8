// Finds JDK 17, and reads its classes and resources in place from the mapped lib/modules (a "jimage").
#pragma once

#include <mda/jit/classfile/class_file.h>

#include <string>

namespace mda::jit {

class JdkImage {
 public:
  // With an empty `java_home`, takes the first JDK 17 among JAVA_HOME, the javac and java on PATH, and /usr/lib/jvm.
  // Throws Error if there is none.
  explicit JdkImage(const std::string& java_home);
  ~JdkImage();
  JdkImage(const JdkImage&) = delete;
  JdkImage& operator=(const JdkImage&) = delete;

  const std::string& home() const { return home_; }
  const std::string& version() const { return version_; }  // "17.0.15"
  Bytes bytes() const { return image_; }

  std::optional<Bytes> find(std::string_view module, std::string_view path) const;
  std::string_view module_of(std::string_view package) const;  // of "java/sql"; empty if none has it
  std::vector<std::string> modules() const;
  std::vector<std::string> class_names(std::string_view module) const;

 private:
  struct Location;
  Location location(size_t index) const;
  std::string_view string_at(uint64_t offset) const;

  std::string home_, version_;
  Bytes image_, locations_, strings_, resources_;
  std::span<const int32_t> redirects_;
  std::span<const uint32_t> location_offsets_;
};

}  // namespace mda::jit
