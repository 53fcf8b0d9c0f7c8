// Calls Java methods and reaches Java fields by name, for natives and the rest of the runtime.
#pragma once

#include <mda/jit/runtime/exceptions.h>
#include <mda/jit/runtime/linker.h>
#include <mda/jit/runtime/runtime.h>

#include <algorithm>
#include <bit>

namespace mda::jit {

template <class Action>
struct Finally {
  Action action;
  ~Finally() { action(); }
};
template <class Action>
Finally(Action) -> Finally<Action>;

template <size_t size>
struct Literal {
  constexpr Literal(const char (&literal)[size]) { std::copy_n(literal, size, text); }
  char text[size];
};

template <class T, class Make>
[[gnu::cold, gnu::noinline]] T* make_unless_made(std::atomic<T*>& slot, Make make) {
  const VmLock lock;
  if (T* made = slot == nullptr ? make() : nullptr; slot == nullptr) slot = made;
  return slot;
}
// In place of a static local, whose guard would hold up a safepoint. Should `make` run Java, it may be called twice.
template <class T, class Make>
T* made_once(std::atomic<T*>& slot, Make make) {
  T* made = slot.load(std::memory_order_acquire);
  return made != nullptr ? made : make_unless_made(slot, make);
}

// A JDK class, loaded but perhaps not initialized, and a field in it: each is looked up once, at a safepoint.
template <Literal name>
Klass& known() {
  static std::atomic<Klass*> klass;
  return *made_once(klass, [] { return &runtime().classes().load(name.text); });
}
JavaField& field_named(Klass& klass, std::string_view name);  // searches the superclasses too
template <class T, Literal class_name, Literal name>
Stored<T>& known_field(Object* object) {
  static std::atomic<JavaField*> field;
  return made_once(field, [] { return &field_named(known<class_name>(), name.text); })->template in<T>(object);
}

Klass& initialized_class(std::string_view name);
template <class T>
Stored<T>& field(Object* object, std::string_view name) {
  return field_named(object->klass(), name).in<T>(object);
}
template <class T>
Stored<T>& static_field(Klass& klass, std::string_view name) {
  return field_named(klass, name).in<T>(nullptr);
}

// A selector is a name, and as much of the descriptor as tells the overloads apart: "put(Ljava/lang/Object;".
bool matches(const JavaMethod& method, std::string_view selector);
JavaMethod& method_named(Klass& klass, std::string_view selector);  // searches the supertypes too

template <class T>
uint64_t to_bits(T value) {
  if constexpr (std::is_null_pointer_v<T>)
    return 0;
  else if constexpr (std::is_pointer_v<T>)
    return reinterpret_cast<uintptr_t>(value);
  else if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<uint32_t>(value);
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<uint64_t>(value);
  else
    return static_cast<uint64_t>(value);
}

template <class T>
uint64_t to_bits(const Ref<T>& reference) {
  return to_bits<T*>(reference);
}

template <class T>
T from_bits(uint64_t bits) {
  if constexpr (std::is_void_v<T>)
    return;
  else if constexpr (std::is_pointer_v<T>)
    return from_address<std::remove_pointer_t<T>>(bits);
  else if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<double>(bits);
  else if constexpr (std::is_same_v<T, bool>)
    return (bits & 1) != 0;
  else
    return static_cast<T>(bits);
}

// All of these throw JavaException.
template <class Result = Object*, class... Args>
Result call(JavaMethod& method, Args... arguments) {
  const std::array<uint64_t, sizeof...(Args)> bits{to_bits(arguments)...};
  return from_bits<Result>(runtime().engine().invoke(method, bits));
}
template <class Result = Object*, class... Args>
Result call_static(std::string_view class_name, std::string_view selector, Args... arguments) {
  return call<Result>(method_named(initialized_class(class_name), selector), arguments...);
}
template <class Result = Object*, class... Args>
Result call_virtual(Object* receiver, std::string_view selector, Args... arguments) {
  return call<Result>(method_named(non_null(receiver)->klass(), selector), receiver, arguments...);
}
// `parameters` begins the constructor's descriptor: "(I)".
template <class... Args>
Object* construct(std::string_view class_name, std::string_view parameters, Args... arguments) {
  Klass& klass = initialized_class(class_name);
  Object* object = runtime().heap().new_object(klass);
  call<void>(method_named(klass, "<init>" + std::string{parameters}), object, arguments...);
  return object;
}

Array* new_byte_array(Bytes bytes);
Array* new_byte_array(std::string_view bytes);
// An array of `element` that holds make(item) for each item.
template <class Items, class Make>
Array* new_object_array(Klass& element, const Items& items, Make make) {
  Array* array =
      runtime().heap().new_array(runtime().classes().array_of(element), static_cast<int32_t>(std::size(items)));
  Ref<Object>* next = array->data<Object*>();
  for (auto& item : items) *next++ = make(item);
  return array;
}
// The elements [offset, offset + length) of a byte[]; throws if they are not all there.
std::span<uint8_t> byte_range(Array* array, int32_t offset, int32_t length);

inline void walk_own_stack(const std::function<bool(JavaMethod&, int bci)>& visit) {
  runtime().engine().walk_stack(JavaThread::current(), visit);
}

// A method of its own with the same bytecode, if any.
JavaMethod& copy_without_native(const JavaMethod& method);

// Of the calls between a caller and what it asked for: reflection's, and those of method handles.
bool is_reflection_frame(const JavaMethod& method);

// The method that called the innermost one `depth` calls ago, passing over reflection's frames; null if none did.
JavaMethod* calling_method(int depth);

}  // namespace mda::jit
