// How Java objects and arrays lie in memory.
#pragma once

#include <mda/jit/runtime/objects/low_memory.h>

namespace mda::jit {

struct Klass;

// Fields follow from offset 4, naturally aligned. References are 8 bytes wide, and objects never move.
struct Object {
  uint32_t klass_address;

  Klass& klass() const { return *from_address<Klass>(klass_address); }
  template <class T>
  T& at(size_t offset) {
    return *reinterpret_cast<T*>(reinterpret_cast<char*>(this) + offset);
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
    return &at<T>(array_data_offset);
  }
  template <class T>
  std::span<T> elements() {
    return {data<T>(), static_cast<size_t>(length)};
  }
};

inline int32_t identity_hash(const Object* object) {
  return static_cast<int32_t>((reinterpret_cast<uintptr_t>(object) >> 3) * 0x9e3779b97f4a7c15 >> 33);
}

}  // namespace mda::jit
