// An open file that is read at given offsets and closed with its owner.
#pragma once

#include <mda/profile/hotspot/memory.h>

#include <cstdint>
#include <span>
#include <string>

namespace mda::hotspot {

class File {
 public:
  // Throws IoError unless `path` is a regular file that can be read.
  explicit File(const std::string& path);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  const std::string& path() const { return path_; }
  int descriptor() const { return descriptor_; }
  uint64_t size() const { return size_; }
  // False if the file ends before `out` is full.
  bool read(uint64_t offset, std::span<uint8_t> out) const;

 private:
  std::string path_;
  int descriptor_ = -1;
  uint64_t size_ = 0;
};

// Its addresses are offsets in the file.
class FileMemory final : public Memory {
 public:
  explicit FileMemory(const std::string& path) : file_(path) {}
  bool read(Address address, std::span<uint8_t> out) const override { return file_.read(address, out); }

 private:
  File file_;
};

}  // namespace mda::hotspot
