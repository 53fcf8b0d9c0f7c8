// The JNI functions on arrays and strings.
#include <fmt/core.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/jni/functions.h>
#include <mda/layout/utf8.h>

#include <cstring>

namespace mda::jit {
namespace {

void check_region(int32_t length, jsize start, jsize count, std::string_view error) {
  if (start < 0 || count < 0 || count > length - start)
    throw_java(error, count < 0 ? fmt::format("Length {} is negative", count)
                                : fmt::format("Array region {}..{} out of bounds for length {}", start,
                                              int64_t{start} + count, length));
}

std::span<char> array_region(Array* array, jsize start, jsize count) {
  check_region(array->length, start, count, "java/lang/ArrayIndexOutOfBoundsException");
  const int shift = array->klass().element_size_log2;
  return {array->data<char>() + (static_cast<size_t>(start) << shift), static_cast<size_t>(count) << shift};
}

std::u16string string_region(String* string, jsize start, jsize count) {
  check_region(string->length(), start, count, "java/lang/StringIndexOutOfBoundsException");
  if (string->coder == String::utf16) return {string->value->data<char16_t>() + start, static_cast<size_t>(count)};
  return {string->value->data<uint8_t>() + start, string->value->data<uint8_t>() + start + count};
}

// With zeros behind it, for native code to keep until it is released.
template <class Items>
void* copy_for_native(const Items& items, jboolean* is_copy) {
  const auto bytes = std::as_bytes(std::span{items});
  void* copy = std::calloc(bytes.size() + sizeof(char16_t), 1);
  if (copy == nullptr) throw JavaException(make_out_of_memory("C heap space"));
  if (is_copy != nullptr) *is_copy = JNI_TRUE;
  return std::memcpy(copy, bytes.data(), bytes.size());
}

Ref<Object>& element_at(Array* array, jsize index) {
  if (index < 0 || index >= array->length) throw JavaException(make_index_out_of_bounds(index, array->length));
  return array->data<Object*>()[index];
}

template <ValueKind kind>
void fill_array_access(auto& make, auto& get_elements, auto& release, auto& get_region, auto& set_region) {
  make = JniFunction{
      [](jsize length) { return runtime().heap().new_array(runtime().classes().primitive_array(kind), length); }};
  get_elements = JniFunction{
      [](Array* array, jboolean* is_copy) { return copy_for_native(array_region(array, 0, array->length), is_copy); }};
  release = JniFunction{[](Array* array, void* elements, jint mode) {
    const std::span<char> all = array_region(array, 0, array->length);
    if (mode != JNI_ABORT) std::memcpy(all.data(), elements, all.size());
    if (mode != JNI_COMMIT) std::free(elements);
  }};
  get_region = JniFunction{[](Array* array, jsize start, jsize count, void* out) {
    std::ranges::copy(array_region(array, start, count), static_cast<char*>(out));
  }};
  set_region = JniFunction{[](Array* array, jsize start, jsize count, const void* in) {
    const std::span<char> region = array_region(array, start, count);
    std::copy_n(static_cast<const char*>(in), region.size(), region.begin());
  }};
}

void add_array_functions(JniTable& table) {
#define MDA_JNI_ARRAYS(Name, type, kind)                                                               \
  fill_array_access<ValueKind::kind>(table.New##Name##Array, table.Get##Name##ArrayElements,           \
                                     table.Release##Name##ArrayElements, table.Get##Name##ArrayRegion, \
                                     table.Set##Name##ArrayRegion);
  MDA_JNI_PRIMITIVES(MDA_JNI_ARRAYS)
#undef MDA_JNI_ARRAYS
  table.GetArrayLength = JniFunction{[](Array* array) { return array->length; }};
  table.NewObjectArray = JniFunction{[](jsize length, Klass& element, Object* initial) {
    Array* array = runtime().heap().new_array(runtime().classes().array_of(element), length);
    for (Ref<Object>& slot : array->elements<Object*>()) slot = initial;
    return array;
  }};
  table.GetObjectArrayElement =
      JniFunction{[](Array* array, jsize index) -> Object* { return element_at(array, index); }};
  table.SetObjectArrayElement = JniFunction{[](Array* array, jsize index, Object* value) {
    Ref<Object>& slot = element_at(array, index);
    if (value != nullptr && !is_subtype(value->klass(), *array->klass().element))
      throw JavaException(make_array_store(value->klass()));
    slot = value;
  }};
  table.GetPrimitiveArrayCritical = JniFunction{[](Array* array, jboolean* is_copy) {
    if (is_copy != nullptr) *is_copy = JNI_FALSE;
    return new_local(array), array->data<char>();
  }};
  table.ReleasePrimitiveArrayCritical = JniFunction{[](Array* array, void*, jint mode) {
    if (mode != JNI_COMMIT) delete_local(reinterpret_cast<jobject>(array));
  }};
}

void add_string_functions(JniTable& table) {
  table.NewString =
      JniFunction{[](const jchar* units, jsize count) { return new_string(std::u16string(units, units + count)); }};
  table.NewStringUTF = JniFunction{[](const char* text) { return text != nullptr ? new_string(text) : nullptr; }};
  table.GetStringLength = JniFunction{[](String* string) { return string->length(); }};
  table.GetStringUTFLength = JniFunction{[](String* string) { return to_modified_utf8(string).size(); }};
  table.GetStringChars = table.GetStringCritical = JniFunction{[](String* string, jboolean* is_copy) {
    return copy_for_native(string_region(string, 0, string->length()), is_copy);
  }};
  table.GetStringUTFChars = JniFunction{[](Object* string, jboolean* is_copy) {
    return string != nullptr ? copy_for_native(to_modified_utf8(string), is_copy) : nullptr;
  }};
  table.ReleaseStringChars =
      table.ReleaseStringCritical = [](JNIEnv*, jstring, const jchar* units) { std::free(const_cast<jchar*>(units)); };
  table.ReleaseStringUTFChars = [](JNIEnv*, jstring, const char* text) { std::free(const_cast<char*>(text)); };
  table.GetStringRegion = JniFunction{[](String* string, jsize start, jsize count, jchar* out) {
    std::ranges::copy(string_region(string, start, count), out);
  }};
  table.GetStringUTFRegion = JniFunction{[](String* string, jsize start, jsize count, char* out) {
    const std::string text = utf8_from_utf16(string_region(string, start, count), Utf8Form::modified);
    if (out != nullptr) std::copy_n(text.c_str(), text.size() + 1, out);
  }};
}

}  // namespace

void add_array_and_string_functions(JniTable& table) {
  add_array_functions(table);
  add_string_functions(table);
}

}  // namespace mda::jit
