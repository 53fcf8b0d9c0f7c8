// The table of C++ functions that stand in for the JDK's native methods, and for a few of its Java ones.
#pragma once

#include <mda/jit/runtime/java.h>
#include <mda/jit/runtime/strings.h>
#include <mda/jit/runtime/threads/vm_lock.h>

namespace mda::jit {

// Call in a handler: makes a JavaException the pending one, and ends the program for any other.
void leave_pending() noexcept;

// Turns a lambda without captures into a C function that keeps JavaMethod::native's conventions.
template <class Lambda, class Call = decltype(&Lambda::operator())>
struct NativeAdapter;

template <class Lambda, class Result, class... Args>
struct NativeAdapter<Lambda, Result (Lambda::*)(Args...) const> {
  using Wide = std::conditional_t<std::is_integral_v<Result> && !std::is_same_v<Result, int64_t> &&
                                      !std::is_same_v<Result, uint64_t>,
                                  int32_t, Result>;

  static_assert(!std::is_class_v<Result>, "return the pointer, and not a Ref");

  static Wide leaf(Args... arguments) noexcept {
    acquire_what_was_linked();
    return static_cast<Wide>(Lambda{}(arguments...));
  }
  static Wide guarded(Args... arguments) noexcept {
    acquire_what_was_linked();
    try {
      return static_cast<Wide>(Lambda{}(arguments...));
    } catch (...) {
      leave_pending();
      return Wide();
    }
  }

  // A letter for the result and each argument: L, I (or narrower), J, F, D or V. A pointer to a non-object is a J.
  template <class T>
  static constexpr char letter() {
    if constexpr (std::is_void_v<T>)
      return 'V';
    else if constexpr (std::is_floating_point_v<T>)
      return sizeof(T) == 4 ? 'F' : 'D';
    else if constexpr (std::is_pointer_v<T>)
      return std::is_convertible_v<T, const Object*> ? 'L' : 'J';
    else
      return sizeof(T) == 8 ? 'J' : 'I';
  }
  static constexpr char shape[] = {letter<Result>(), letter<Args>()..., 0};
};

template <class Lambda>
void* native_entry(Lambda) {
  return reinterpret_cast<void*>(&NativeAdapter<Lambda>::guarded);
}

// A lambda takes the receiver first, and may leave out arguments at the end. Selectors are as matches() takes them.
class Natives {
 public:
  enum class Mode : uint8_t { plain, leaf, wrapper, prerequisite, exemption };
  struct Entry {
    std::string_view selector;
    void* function;
    const char* shape;
    Mode mode;
    bool may_be_absent = false;
    int first_release = 0, last_release = INT32_MAX;

    bool is_for(int release) const { return first_release <= release && release <= last_release; }
  };
  using Table = std::unordered_map<std::string_view, std::vector<Entry>>;  // by class

  Natives& in(std::string_view class_name);

  template <class Lambda>
  Natives& add(std::string_view selector, Lambda lambda) {
    return add(selector, native_entry(lambda), NativeAdapter<Lambda>::shape, Mode::plain);
  }
  template <class Lambda>
  Natives& leaf(std::string_view selector, Lambda) {
    return add(selector, reinterpret_cast<void*>(&NativeAdapter<Lambda>::leaf), NativeAdapter<Lambda>::shape,
               Mode::leaf);
  }
  // For a lambda that goes on to call original(): its own frame is hidden.
  template <class Lambda>
  Natives& wrap(std::string_view selector, Lambda lambda) {
    return add(selector, native_entry(lambda), NativeAdapter<Lambda>::shape, Mode::wrapper);
  }
  Natives& no_op(std::string_view selector);  // returns nothing, 0, false or null
  // Leaves the method as it is, but for JavaMethod::prerequisite. An empty selector stands for all that are not exempt.
  Natives& before(std::string_view selector, bool (*prerequisite)());
  Natives& exempt(std::string_view selector);

  // These mark the entry just added: as one that some updates of a JDK have no method for, or as for some releases
  // only.
  Natives& if_present();
  Natives& since(int release);
  Natives& until(int release);

  const Table& table() const { return table_; }
  void bind(Klass& klass) const;

 private:
  Natives& add(std::string_view selector, void* function, const char* shape, Mode mode);

  Table table_;
  std::vector<Entry>* current_ = nullptr;
};

// The bytecode that a native has replaced, as a method of its own.
template <Literal class_name, Literal selector>
JavaMethod& original() {
  static std::atomic<JavaMethod*> method;
  return *made_once(method, [] { return &copy_without_native(method_named(known<class_name>(), selector.text)); });
}

// Memory outside the heap that a Cleaner will free. It brings collections about.
class NativeMemory {
 public:
  static void allocate(size_t bytes);
  static void release(size_t bytes);

 private:
  static inline std::atomic<size_t> held_, low_mark_;
};

// One for each file of natives.
void add_object_natives(Natives& natives);
void add_system_natives(Natives& natives);
void add_property_natives(Natives& natives);
void add_signal_natives(Natives& natives);
void add_security_natives(Natives& natives);
void add_thread_natives(Natives& natives);
void add_throwable_natives(Natives& natives);
void add_stack_walker_natives(Natives& natives);
void add_reference_natives(Natives& natives);
void add_class_natives(Natives& natives);
void add_reflection_natives(Natives& natives);
void add_loader_natives(Natives& natives);
void add_package_natives(Natives& natives);
void add_assertion_natives(Natives& natives);
void add_module_natives(Natives& natives);
void add_unsafe_natives(Natives& natives);
void add_management_natives(Natives& natives);
void add_thread_management_natives(Natives& natives);
void add_math_natives(Natives& natives);
void add_string_natives(Natives& natives);

// What those files share.
bool needs_handling(Object& cleared_reference);
void handle_dead_objects();
Object* allocate_instance(Klass& klass);  // initializes the class, and runs no constructor
Object* new_direct_buffer(const void* address, int64_t bytes);
JavaField& reflected_field(Object* reflected);
JavaMethod& reflected_method(Object* reflected);
Object* reflect_field(const JavaField& field);
Object* reflect_method(JavaMethod& method);
bool is_trusted_final(const JavaField& field);  // reflection cannot set it
Klass& nest_host_of(Klass& klass);
Object* string_or_null(std::string_view text);                                                // null if it is empty
Object* attribute_bytes(const Klass& klass, const Attributes& table, std::string_view name);  // null if absent
Array* new_mirror_array(std::span<Klass* const> classes);
Array* load_mirror_array(std::span<const std::string_view> class_names, const Klass& user);
Array* new_string_array(std::span<const std::string> strings);
std::string null_pointer_message(const JavaMethod& method, uint32_t bci);  // empty if that instruction did not raise it

}  // namespace mda::jit
