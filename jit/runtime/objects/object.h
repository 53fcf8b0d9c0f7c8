// How Java objects and arrays lie in memory.
#pragma once

#include <mda/jit/runtime/objects/reference.h>
#include <mda/layout/cells.h>

namespace mda::jit {

struct Klass;
struct Object;

// An object's size is a multiple of the first, and an array's of the second.
inline constexpr size_t word_size = 8, array_granule = 16;

template <class T>
using Stored = std::conditional_t<std::is_pointer_v<T> && std::is_convertible_v<T, const Object*>,
                                  Ref<std::remove_pointer_t<T>>, T>;

// Fields follow from offset 4, naturally aligned. An object moves only while no stack points at or into it, so C++ may
// hold one in a local, but not in a container or a global unless it is pinned.
struct Object {
  uint32_t klass_address;

  Klass& klass() const { return *from_address<Klass>(klass_address); }
  template <class T>
  Stored<T>& at(size_t offset) {
    return *reinterpret_cast<Stored<T>*>(reinterpret_cast<char*>(this) + offset);
  }
};

// No page is ever mapped below this, so an access to a field of null faults.
inline constexpr uint32_t null_page_bytes = 4096;

inline constexpr uint32_t first_field_offset = 4;
inline constexpr uint32_t array_length_offset = 4;
inline constexpr uint32_t array_data_offset = 8;

struct Array : Object {
  int32_t length;

  template <class T>
  T* data() {
    static_assert(std::is_same_v<Stored<T>, T>, "references() gives those");
    return &at<T>(array_data_offset);
  }
  template <class T>
  std::span<T> elements() {
    return {data<T>(), static_cast<size_t>(length)};
  }
  template <class T = Object>
  Refs<T> references() {
    return {data<char>(), static_cast<size_t>(length)};
  }
};

}  // namespace mda::jit
