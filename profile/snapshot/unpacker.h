// Copies strings and vectors into a FlatBuffer, and out of a verified one. Internal to the snapshot reader and writer.
#pragma once

#include <flatbuffers/flatbuffers.h>
#include <mda/layout/error.h>
#include <mda/profile/snapshot_file.h>

#include <cstring>
#include <optional>
#include <string>
#include <vector>

namespace mda {

inline void check_packed_size(size_t size) {
  if (size > max_snapshot_size)
    throw Unsupported("the snapshot would exceed the limit of " + std::to_string(max_snapshot_size >> 20) + " MiB");
}

inline flatbuffers::Offset<flatbuffers::String> pack_maybe(flatbuffers::FlatBufferBuilder& out,
                                                           const std::optional<std::string>& text) {
  return text ? out.CreateString(*text) : 0;
}

template <typename T, typename Convert>
auto pack_structs(flatbuffers::FlatBufferBuilder& out, const std::vector<T>& from, Convert convert) {
  std::vector<decltype(convert(from[0]))> structs;
  structs.reserve(from.size());
  for (const T& each : from) structs.push_back(convert(each));
  return from.empty() ? 0 : out.CreateVectorOfStructs(structs);
}

template <typename T, typename Pack>
auto pack_tables(flatbuffers::FlatBufferBuilder& out, const std::vector<T>& from, Pack pack) {
  std::vector<decltype(pack(from[0]))> offsets;
  offsets.reserve(from.size());
  for (const T& each : from) {
    offsets.push_back(pack(each));
    check_packed_size(out.GetSize());
  }
  return out.CreateVector(offsets);
}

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
    for (const auto element : *vector) {
      if constexpr (std::is_pointer_v<T>) {
        // A struct. The verifier does not check that it is aligned to 8 bytes.
        std::remove_cvref_t<decltype(*element)> copy;
        std::memcpy(&copy, static_cast<const void*>(element), sizeof copy);
        result.push_back(convert(&copy));
      } else {
        result.push_back(convert(element));
      }
    }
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
