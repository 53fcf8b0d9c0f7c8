// memmove for callers that mostly move a few characters of a string, where the call would cost more than the move.
#pragma once

#include <cstdint>
#include <cstring>

namespace mda::jit {

// Moves `size` bytes, which is from one to two Ts, with two loads and two stores that may overlap.
template <class T>
void move_both_ends(char* target, const char* source, size_t size) {
  T head, tail;
  std::memcpy(&head, source, sizeof(T));
  std::memcpy(&tail, source + size - sizeof(T), sizeof(T));
  std::memcpy(target, &head, sizeof(T));
  std::memcpy(target + size - sizeof(T), &tail, sizeof(T));
}

inline void move_bytes(char* target, const char* source, size_t size) {
  if (size > 16)
    std::memmove(target, source, size);
  else if (size >= 8)
    move_both_ends<uint64_t>(target, source, size);
  else if (size >= 4)
    move_both_ends<uint32_t>(target, source, size);
  else if (size >= 2)
    move_both_ends<uint16_t>(target, source, size);
  else if (size == 1)
    *target = *source;
}

}  // namespace mda::jit
