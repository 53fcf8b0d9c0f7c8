// Java values of any kind, as raw bits: loads, stores, widening and boxing.
#pragma once

#include <mda/jit/runtime/objects/klass.h>

#include <optional>

namespace mda::jit {

struct Value {
  ValueKind kind;
  uint64_t bits;  // an integer is extended to 64 bits, as its kind is
};

Value load_value(ValueKind kind, const void* address);
void store_value(Value value, void* address);
// Atomically. Returns what was there.
Value compare_and_exchange(Value expected, Value value, void* address);
// Keeps a later load behind an earlier store.
void full_fence();
inline Value value_from_bits(ValueKind kind, uint64_t bits) { return load_value(kind, &bits); }

Object* box(Value value);  // a reference is itself, and void is null

// The value as reflection passes it to a variable of class `type`: unboxed, widened, boxed or checked.
// Empty if it does not convert.
std::optional<Value> convert_value(Value value, Klass& type);

}  // namespace mda::jit
