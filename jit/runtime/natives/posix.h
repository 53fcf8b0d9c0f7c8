// What the natives of java.io and java.nio share.
#pragma once

#include <mda/jit/runtime/natives/native.h>

#include <cerrno>
#include <cstring>

namespace mda::jit {

inline int32_t& descriptor_number(Object* file_descriptor) {
  return known_field<int32_t, "java/io/FileDescriptor", "fd">(file_descriptor);
}

// Makes a system call that may block, again if a signal interrupts it. It must not look into any object.
template <class Call>
auto blocking_call(Call system_call) {
  return blocking([&] {
    for (;;)
      if (const auto result = system_call(); result != -1 || errno != EINTR) return result;
  });
}

template <class T>
T or_io_exception(T result) {
  if (result == -1) throw_java("java/io/IOException", std::strerror(errno));
  return result;
}

int64_t file_size(int fd);
void close_descriptor(int fd);

}  // namespace mda::jit
