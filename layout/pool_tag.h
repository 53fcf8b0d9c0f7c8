// The kinds of entry in a class file's constant pool.
#pragma once

#include <cstdint>

namespace mda {

enum class PoolTag : uint8_t {
  invalid = 0,
  utf8 = 1,
  int_ = 3,
  float_,
  long_,
  double_,
  class_,
  string,
  field,
  method,
  interface_method,
  name_and_type,
  method_handle = 15,
  method_type,
  dynamic,
  invoke_dynamic,
  module,
  package
};

}  // namespace mda
