// Conversions of method invocation (JLS 5.3), on raw bits.
#include <fmt/core.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/java.h>
#include <mda/jit/runtime/values.h>

#include <cstring>

namespace mda::jit {
namespace {

template <class T>
uint64_t load_extended(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return static_cast<uint64_t>(value);  // NOLINT(bugprone-signed-char-misuse): a Java byte is signed
}

template <class T>
void store_truncated(uint64_t bits, void* address) {
  std::memcpy(address, &bits, sizeof(T));
}

template <class T>
uint64_t exchange_truncated(uint64_t expected, uint64_t bits, void* address) {
  auto old = static_cast<T>(expected);
  std::atomic_ref{*static_cast<T*>(address)}.compare_exchange_strong(old, static_cast<T>(bits));
  return old;
}

std::optional<Value> widen_value(Value value, ValueKind to) {
  if (value.kind == to) return value;
  // Each primitive widens to those after it, and char to int and beyond.
  constexpr std::string_view chain = "BSIJFD";
  const size_t source = chain.find(value.kind == ValueKind::char_ ? 'S' : info(value.kind).letter);
  const size_t target = chain.find(info(to).letter);
  if (target == chain.npos || source >= target) return std::nullopt;
  const auto integer = static_cast<int64_t>(value.bits);
  if (to == ValueKind::float_) return Value{to, to_bits(static_cast<float>(integer))};
  if (to != ValueKind::double_) return Value{to, value.bits};
  return Value{to,
               to_bits(value.kind == ValueKind::float_ ? from_bits<float>(value.bits) : static_cast<double>(integer))};
}

std::optional<Value> unbox(Object* object) {
  for (const ValueKind kind : primitive_kinds)
    if (object && object->klass().name == info(kind).box && kind != ValueKind::void_)
      return load_value(kind, &field<char>(object, "value"));
  return std::nullopt;
}

}  // namespace

Value load_value(ValueKind kind, const void* address) {
  switch (kind) {
    case ValueKind::boolean: return {kind, load_extended<uint8_t>(address)};
    case ValueKind::byte: return {kind, load_extended<int8_t>(address)};
    case ValueKind::char_: return {kind, load_extended<uint16_t>(address)};
    case ValueKind::short_: return {kind, load_extended<int16_t>(address)};
    case ValueKind::int_: return {kind, load_extended<int32_t>(address)};
    case ValueKind::float_: return {kind, load_extended<uint32_t>(address)};
    default: return {kind, load_extended<uint64_t>(address)};
  }
}

void store_value(Value value, void* address) {
  if (value.kind == ValueKind::reference) card_table.mark(address);
  switch (info(value.kind).size_log2) {
    case 0: return store_truncated<uint8_t>(value.bits, address);
    case 1: return store_truncated<uint16_t>(value.bits, address);
    case 2: return store_truncated<uint32_t>(value.bits, address);
    default: return store_truncated<uint64_t>(value.bits, address);
  }
}

Value compare_and_exchange(Value expected, Value value, void* address) {
  constexpr std::array by_size{exchange_truncated<uint8_t>, exchange_truncated<uint16_t>, exchange_truncated<uint32_t>,
                               exchange_truncated<uint64_t>};
  if (value.kind == ValueKind::reference) card_table.mark(address);
  return value_from_bits(value.kind, by_size[info(value.kind).size_log2](expected.bits, value.bits, address));
}

void full_fence() {
  if (threads().is_parallel().load(std::memory_order_relaxed))
    asm volatile("lock addl $0, -4(%%rsp)" ::: "memory", "cc");
}

Object* box(Value value) {
  if (value.kind == ValueKind::void_) return nullptr;
  if (value.kind == ValueKind::reference) return from_address<Object>(value.bits);
  static std::atomic<JavaMethod*> factories[std::size(kind_table)];
  const ValueKindInfo& kind = info(value.kind);
  JavaMethod* factory = made_once(factories[&kind - kind_table], [&] {
    return &method_named(initialized_class(kind.box), fmt::format("valueOf({})", kind.letter));
  });
  return call(*factory, value.bits);
}

std::optional<Value> convert_value(Value value, Klass& type) {
  if (type.is_primitive()) {
    const auto primitive = value.kind == ValueKind::reference ? unbox(from_address<Object>(value.bits)) : value;
    return primitive ? widen_value(*primitive, type.kind) : std::nullopt;
  }
  Object* object = box(value);
  if (object && !is_subtype(object->klass(), type)) return std::nullopt;
  return Value{ValueKind::reference, to_bits(object)};
}

}  // namespace mda::jit
