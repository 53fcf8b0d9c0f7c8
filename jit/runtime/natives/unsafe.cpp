// jdk.internal.misc.Unsafe. A static field's base is null, and its offset is its address.
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/startup.h>
#include <mda/jit/runtime/routines/array_loops.h>
#include <mda/jit/runtime/values.h>
#include <sched.h>
#include <unistd.h>

#include <cstring>

namespace mda::jit {
namespace {

char* raw_address(Object* base, uint64_t offset) { return from_address<char>(to_bits(base) + offset); }

template <class T>
T read_raw(Object* base, uint64_t offset) {
  T value;
  std::memcpy(&value, raw_address(base, offset), sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  return value;
}

template <class T>
void write_raw(Object* base, uint64_t offset, T value) {
  std::memcpy(raw_address(base, offset), &value, sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  if constexpr (std::is_pointer_v<T>) card_table.mark(raw_address(base, offset));
}

template <class T>
void add_raw_access(Natives& natives, std::array<std::string_view, 2> getters,
                    std::array<std::string_view, 2> setters) {
  for (const std::string_view name : getters)
    natives.leaf(name, [](Object*, Object* base, uint64_t offset) { return read_raw<T>(base, offset); });
  natives.leaf(setters[0], [](Object*, Object* base, uint64_t offset, T value) { write_raw(base, offset, value); });
  natives.leaf(setters[1],
               [](Object*, Object* base, uint64_t offset, T value) { write_raw(base, offset, value), full_fence(); });
}

template <class T>
void add_compare_and_swap(Natives& natives, std::string_view set, std::string_view exchange) {
  static constexpr auto swap = [](Object*, Object* base, uint64_t offset, T expected, T value) {
    T old = expected;
    if (threads().is_parallel().load(std::memory_order_relaxed))
      std::atomic_ref{*reinterpret_cast<T*>(raw_address(base, offset))}.compare_exchange_strong(old, value);
    else if ((old = read_raw<T>(base, offset)) == expected)
      write_raw(base, offset, value);
    if constexpr (std::is_pointer_v<T>) card_table.mark(raw_address(base, offset));
    return old;
  };
  natives.leaf(exchange, swap).leaf(set, [](Object* self, Object* base, uint64_t offset, T expected, T value) {
    return swap(self, base, offset, expected, value) == expected;
  });
}

constexpr std::string_view scoped_access = "jdk/internal/misc/ScopedMemoryAccess";

bool is_in_scoped_access(const JavaThread& thread) {
  bool found = false;
  runtime().engine().walk_stack(thread, [&](const JavaMethod& method, int) {
    found = method.holder->name == scoped_access && !method.name.starts_with("closeScope");
    return !found;
  });
  return found;
}

// The memory of a shared arena is about to be freed. Every access that begins from now on sees that it is closed.
void wait_for_scoped_accesses() {
  std::optional<std::vector<JavaThread*>> inside;
  for (;; blocking([] { sched_yield(); })) {
    threads().stop_the_world([&] {
      const auto all = threads().all();
      if (!inside) inside.emplace(all.begin(), all.end());
      std::erase_if(*inside, [&](JavaThread* each) {
        return std::find(all.begin(), all.end(), each) == all.end() || !is_in_scoped_access(*each);
      });
    });
    if (inside->empty()) return;
  }
}

}  // namespace

Object* allocate_instance(Klass& klass) {
  if (klass.is_abstract() || klass.is_interface()) throw_java("java/lang/InstantiationException", klass.java_name());
  if (&klass == &known<"java/lang/Class">()) throw_java("java/lang/IllegalAccessException", klass.java_name());
  initialize(klass);
  return runtime().heap().new_object(klass);
}

Object* new_direct_buffer(const void* address, int64_t bytes) {
  return construct("java/nio/DirectByteBuffer", runtime().release() >= 21 ? "(JJ)" : "(JI)", address, bytes);
}

void add_unsafe_natives(Natives& natives) {
  natives.in(scoped_access)
      .no_op("registerNatives")
      .add("closeScope0", [] { return wait_for_scoped_accesses(), true; })
      .until(21)
      .add("closeScope0", [] { wait_for_scoped_accesses(); })
      .since(25);
  natives.in("jdk/internal/misc/UnsafeConstants").add("<clinit>", [] {
    Klass& constants = known<"jdk/internal/misc/UnsafeConstants">();
    static_field<int32_t>(constants, "ADDRESS_SIZE0") = sizeof(void*);
    static_field<int32_t>(constants, "PAGE_SIZE") = getpagesize();
    static_field<bool>(constants, "UNALIGNED_ACCESS") = true;
  });
  natives.in("jdk/internal/misc/Unsafe")
      .no_op("registerNatives")
      .no_op("loadFence")
      .no_op("storeFence")
      .leaf("fullFence", [] { full_fence(); })
      .leaf("arrayBaseOffset0", [] { return array_data_offset; })
      .leaf("arrayIndexScale0", [](Object*, Object* mirror) { return 1 << klass_of(mirror).element_size_log2; })
      .add("objectFieldOffset0", [](Object*, Object* reflected) { return int64_t{reflected_field(reflected).offset}; })
      .add("staticFieldOffset0", [](Object*, Object* reflected) { return int64_t{reflected_field(reflected).offset}; })
      .no_op("staticFieldBase0")
      .add("objectFieldOffset1",
           [](Object*, Object* mirror, Object* name) {
             const JavaField* found = klass_of(mirror).declared_field(to_modified_utf8(name));
             if (!found) throw_java("java/lang/InternalError", to_utf8(name));
             return int64_t{found->offset};
           })
      .leaf("shouldBeInitialized0", [](Object*, Object* mirror) { return !klass_of(mirror).is_initialized(); })
      .add("ensureClassInitialized0", [](Object*, Object* mirror) { initialize(klass_of(mirror)); })
      .add("allocateInstance", [](Object*, Object* mirror) { return allocate_instance(klass_of(non_null(mirror))); })
      .add("throwException", [](Object*, Object* throwable) { throw JavaException(non_null(throwable)); })
      .add("defineClass0",
           [](Object*, Object* name, Array* bytes, int32_t offset, int32_t length, Object* loader) {
             return mirror_of(define_for_loader(loader, name != nullptr ? slashed(to_modified_utf8(name)) : "",
                                                byte_range(bytes, offset, length)));
           })
      .leaf("allocateMemory0", [](Object*, size_t bytes) { return std::malloc(bytes); })
      .leaf("reallocateMemory0", [](Object*, void* memory, size_t bytes) { return std::realloc(memory, bytes); })
      .leaf("freeMemory0", [](Object*, void* memory) { std::free(memory); })
      .leaf("setMemory0", [](Object*, Object* base, uint64_t offset, size_t bytes,
                             uint8_t value) { std::memset(raw_address(base, offset), value, bytes); })
      .leaf("copyMemory0",
            [](Object*, Object* source, uint64_t from, Object* target, uint64_t to, size_t bytes) {
              std::memmove(raw_address(target, to), raw_address(source, from), bytes);
            })
      .leaf("copySwapMemory0",
            [](Object*, Object* source, uint64_t from, Object* target, uint64_t to, size_t bytes, size_t width) {
              char* start = static_cast<char*>(std::memmove(raw_address(target, to), raw_address(source, from), bytes));
              const auto reverse = width == 2   ? reverse_bytes_of_each<uint16_t>
                                   : width == 4 ? reverse_bytes_of_each<uint32_t>
                                                : reverse_bytes_of_each<uint64_t>;
              reverse(start, bytes / width);
            })
      .leaf("getLoadAverage0",
            [](Object*, Array* loads, int32_t count) { return getloadavg(loads->data<double>(), count); });

#define MDA_RAW_ACCESS(type, Name) \
  add_raw_access<type>(natives, {"get" #Name "(L", "get" #Name "Volatile"}, {"put" #Name "(L", "put" #Name "Volatile"})
  MDA_RAW_ACCESS(bool, Boolean);
  MDA_RAW_ACCESS(int8_t, Byte);
  MDA_RAW_ACCESS(uint16_t, Char);
  MDA_RAW_ACCESS(int16_t, Short);
  MDA_RAW_ACCESS(int32_t, Int);
  MDA_RAW_ACCESS(int64_t, Long);
  MDA_RAW_ACCESS(float, Float);
  MDA_RAW_ACCESS(double, Double);
  MDA_RAW_ACCESS(Object*, Reference);
#undef MDA_RAW_ACCESS
  add_compare_and_swap<int32_t>(natives, "compareAndSetInt", "compareAndExchangeInt");
  add_compare_and_swap<int64_t>(natives, "compareAndSetLong", "compareAndExchangeLong");
  add_compare_and_swap<Object*>(natives, "compareAndSetReference", "compareAndExchangeReference");
}

}  // namespace mda::jit
