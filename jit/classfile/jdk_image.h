// Reads a JDK's classes and resources in place from the mapped lib/modules (a "jimage").
#pragma once

#include <mda/jit/classfile/class_file.h>
#include <mda/jit/classfile/jdk_search.h>

#include <string>

namespace mda::jit {

class JdkImage {
 public:
  explicit JdkImage(JdkHome home);  // throws Error if it has no image
  ~JdkImage();
  JdkImage(const JdkImage&) = delete;
  JdkImage& operator=(const JdkImage&) = delete;

  const std::string& home() const { return home_.path; }
  const std::string& version() const { return home_.version; }
  int release() const { return home_.release; }
  Bytes bytes() const { return image_; }

  std::optional<Bytes> find(std::string_view module, std::string_view path) const;
  std::string_view module_of(std::string_view package) const;  // of "java/sql"; empty if none has it
  std::vector<std::string> class_names(std::string_view module) const;

 private:
  struct Location;
  Location location(size_t index) const;
  std::string_view string_at(uint64_t offset) const;

  JdkHome home_;
  Bytes image_, locations_, strings_, resources_;
  std::span<const int32_t> redirects_;
  std::span<const uint32_t> location_offsets_;
};

}  // namespace mda::jit
