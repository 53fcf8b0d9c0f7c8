// Copies strings and vectors out of a verified FlatBuffer. Internal to the snapshot reader.
#pragma once

#include <flatbuffers/flatbuffers.h>
#include <mda/layout/error.h>

#include <optional>
#include <string>
#include <vector>

namespace mda {

// Many offsets in a FlatBuffer may point at one object, so a small file could unpack into any amount of memory.
// Our writer shares nothing, and so the reader refuses to copy more bytes than the buffer holds.
class Unpacker {
 public:
  explicit Unpacker(size_t buffer_size) : left_(buffer_size) {}

  std::string text(const flatbuffers::String* string) { return maybe_text(string).value_or(""); }
  std::optional<std::string> maybe_text(const flatbuffers::String* string) {
    if (!string) return std::nullopt;
    charge(string->size() + sizeof(flatbuffers::uoffset_t));
    return string->str();
  }
  std::vector<uint8_t> bytes(const flatbuffers::Vector<uint8_t>* vector) {
    if (!vector) return {};
    charge(vector->size());
    return {vector->data(), vector->data() + vector->size()};
  }
  template <typename T, typename Convert>
  auto list(const flatbuffers::Vector<T>* vector, Convert convert) {
    std::vector<decltype(convert(vector->Get(0)))> result;
    if (!vector) return result;
    charge(vector->size() * sizeof(flatbuffers::uoffset_t));
    for (const auto element : *vector) result.push_back(convert(element));
    return result;
  }
  std::vector<std::string> texts(const flatbuffers::Vector<flatbuffers::Offset<flatbuffers::String>>* vector) {
    return list(vector, [&](const flatbuffers::String* string) { return text(string); });
  }

 private:
  void charge(size_t bytes) {
    if (bytes > left_) throw BadInput("the snapshot is damaged: its parts overlap");
    left_ -= bytes;
  }

  size_t left_;
};

}  // namespace mda
