// Natives that stand in for the JDK's inner loops, as HotSpot's intrinsics do, with vector code or a library.
#pragma once

#include <mda/jit/runtime/natives/native.h>

namespace mda::jit {

void add_routine_natives(Natives& natives);  // all of those below
void add_array_natives(Natives& natives);
void add_checksum_natives(Natives& natives);
void add_cipher_natives(Natives& natives);
void add_digest_natives(Natives& natives);

inline bool in_range(const Array* array, int32_t offset, int32_t count) {
  return array != nullptr && (offset | count) >= 0 && count <= array->length - offset;
}

// For the arguments that a native leaves to the JDK's own method, such as all that make it throw.
template <Literal class_name, Literal selector, class Result = void, class... Args>
[[gnu::noinline]] Result call_original(Args... arguments) {
  return call<Result>(original<class_name, selector>(), arguments...);
}

}  // namespace mda::jit
