// Loaded classes and their members. All live in low memory, and generated code reads them at their offsetof().
#pragma once

#include <mda/jit/classfile/class_file.h>
#include <mda/jit/classfile/descriptor.h>
#include <mda/jit/runtime/objects/class_roots.h>

#include <string>
#include <type_traits>

namespace mda::jit {

struct ClassLoader;

struct JavaField {
  Klass* holder = nullptr;
  std::string_view name, descriptor;
  uint32_t offset = 0;  // in the object; for a static field, its address
  uint16_t flags = 0;
  ValueKind kind = ValueKind::void_;
  bool per_thread = false;  // a static field in the ThreadState
  bool is_stable = false;   // once it is not zero it never changes, nor do its elements

  bool is_static() const { return flags & access::static_; }
  bool is_final() const { return flags & access::final_; }
  bool is_volatile() const { return flags & access::volatile_; }
  template <class T>
  Stored<T>& in(Object* object) const {  // a null object for a static field
    return *from_address<Stored<T>>(reinterpret_cast<uintptr_t>(object) + offset);
  }
};

// The methods through which java.lang.invoke calls what a MethodHandle or a MemberName, their last argument, stands
// for.
enum class HandleCall : uint8_t { none, invoke_basic, to_static, to_special, to_virtual };
// Where a MemberName holds the 32-bit address of its JavaMethod or JavaField.
inline constexpr uint32_t member_target_offset = first_field_offset;

struct JavaMethod {
  enum class Inline : uint8_t { if_hot, always, never };

  const void* entry = nullptr;  // called with the JavaMethod in eax; Engine::compile_stub() at first
  // If set, this SysV C function stands in for the bytecode. It takes the receiver first, passes kinds narrower than
  // int as int32_t, and throws by setting ThreadState::pending_exception.
  void* native = nullptr;
  void* compiled = nullptr;  // the engine's own
  // Sets up what java would have before main. It runs ahead of each call, until it returns true.
  bool (*prerequisite)() = nullptr;
  std::atomic<void*> jni_function = nullptr;
  Klass* holder = nullptr;
  std::string_view name, descriptor;
  CodeAttribute code;                  // empty if the method is abstract or declared native
  int32_t vtable_index = -1;           // -1 for an interface's methods, and for those that can_bind_statically() only
  std::atomic<uint32_t> selector = 0;  // see selector_of()
  uint16_t flags = 0;
  bool overridden = false;        // by a loaded class; not kept for an interface's methods
  bool hidden = false;            // left out of stack traces
  bool leaf = false;              // `native` never throws, allocates or walks the stack
  bool does_nothing = false;      // `native` only returns zero
  bool spills_arguments = false;  // `native` takes just this method, finds its arguments spilled, and returns raw bits
  bool is_caller_sensitive = false;
  Inline inlining = Inline::if_hot;
  HandleCall handle_call = HandleCall::none;

  bool is_static() const { return flags & access::static_; }
  bool is_private() const { return flags & access::private_; }
  bool is_abstract() const { return flags & access::abstract; }
  bool is_synchronized() const { return flags & access::synchronized; }
  bool is_constructor() const { return name == "<init>"; }
  bool initializes(const Klass& klass) const { return holder == &klass && name == "<clinit>"; }
  bool can_bind_statically() const;  // nothing can override it
  Signature signature() const { return {descriptor, !is_static()}; }
  std::vector<LineNumber> lines() const;
  int line_at(int bci) const;     // -1 if unknown
  std::string java_name() const;  // "int pkg.A.f(long, java.lang.String)"
};

// Equal for equal methods and seldom for others, so that a search can pass over most without touching them.
inline uint32_t method_key(std::string_view name, std::string_view descriptor) {
  const auto letter = [&](size_t at) { return name.empty() ? 0U : static_cast<uint8_t>(name[at]); };
  return static_cast<uint32_t>(name.size() << 24 ^ descriptor.size() << 16) ^ letter(name.size() / 2) << 8 ^
         letter(name.size() - 1);
}

inline constexpr size_t display_size = 8;

// The vtable, an array of 32-bit JavaMethod addresses, follows the Klass at vtable_offset.
struct Klass {
  enum class State : uint8_t { loaded, initializing, initialized, failed };
  enum class Origin : uint8_t { jdk, user };  // an array or generated class has its element's or host's
  enum class Strength : uint8_t { none, soft, weak, phantom };  // of a java.lang.ref.Reference
  enum Answer : uint32_t { unknown, no, yes };

  // S is a subtype of T iff the 32 bits at S + T.check_offset hold T's address. Where check_offset is 0 (interfaces,
  // arrays, deep classes), ask S.answers[T.selector].
  uint32_t check_offset = 0;
  std::atomic<uint32_t> selector = 0;
  uint32_t display[display_size] = {};  // the superclass at each depth, from Object down
  // By selector: a JavaMethod address, or an Answer; 0 until select() or is_subtype() has filled it. answers[0] stays
  // 0.
  std::atomic<uint32_t*> answers = nullptr;
  std::atomic<uint32_t> answer_count = 0;
  uint32_t instance_size = 0;             // 0 for arrays
  uint32_t inline_size = 0;               // the same, but too large to fit where generated code must ask the VM
  std::atomic<Object*> mirror = nullptr;  // null until mirror_of() has made it
  Klass* element = nullptr;               // set for arrays only, those of primitives too
  std::span<uint32_t> reference_offsets;  // of an instance's fields
  ClassRoots* roots = nullptr;            // null if it is never unloaded
  uint8_t element_size_log2 = 0;
  bool pointer_free = false;
  bool has_finalizer = false;
  Strength strength = Strength::none;
  uint32_t referent_offset = 0;  // which is not among `reference_offsets`
  std::atomic<State> state = State::loaded;
  Origin origin = Origin::jdk;
  ValueKind kind = ValueKind::reference;  // else this is the class of a primitive
  bool hidden = false;                    // not found by name
  bool is_generated = false;              // by the VM, which trusts it

  uint16_t flags = 0;
  uint32_t depth = 0;
  uint32_t vtable_length = 0;
  uint32_t fields_end = 0;
  std::atomic<int32_t> modifiers = -1;  // as reflection reports them, once it has asked

  std::string_view name;  // "java/lang/String", "[I", "int"
  Klass* super = nullptr;
  std::atomic<Klass*> array_class = nullptr;  // null until array_of() has made it
  Klass* host = nullptr;                      // of a hidden class that shares another's nest
  ClassLoader* loader = nullptr;              // the one that defined it, unless that is one of the JDK's
  Object* protection_domain = nullptr;        // if its loader gave one
  const ClassFile* file = nullptr;            // null for arrays and primitives
  std::string_view location;                  // the JDK's module, or the class path's folder or jar, if either
  std::span<Klass*> interfaces;               // the direct ones
  std::span<Klass*> all_interfaces;
  std::span<JavaField> fields;  // the declared ones, in the order of `file`
  std::span<JavaMethod> methods;
  std::span<uint32_t> method_keys, vtable_keys;              // by method_key()
  const std::vector<BootstrapMethod>* bootstraps = nullptr;  // parsed at the first invokedynamic
  const void* initializer = nullptr;                         // the thread
  Object* failure = nullptr;                                 // why initialization failed
  std::span<void*> resolved;                                 // by pool index

  // Whether its instances have a word of the VM's, which is no field.
  bool holds_address() const { return name == "java/lang/Class" || name == "java/lang/invoke/MemberName"; }
  bool is_array() const { return element != nullptr; }
  bool is_primitive() const { return kind != ValueKind::reference; }
  bool is_interface() const { return flags & access::interface; }
  bool is_abstract() const { return flags & access::abstract; }
  bool is_final() const { return flags & access::final_; }  // set for every array class, even one that has subtypes
  bool is_initialized() const { return state == State::initialized; }
  bool is_unloaded() const { return roots != nullptr && roots->is_unloaded; }
  const ConstantPool& pool() const { return file->pool; }
  std::span<uint32_t> vtable() { return {reinterpret_cast<uint32_t*>(this + 1), vtable_length}; }
  std::string_view package() const;  // "java/lang"
  std::string descriptor() const;
  std::string java_name() const;    // "pkg.Outer$Inner", "long[]"
  std::string binary_name() const;  // as Class.getName has it
  size_t index_of(const JavaMethod& method) const { return static_cast<size_t>(&method - methods.data()); }
  JavaMethod* declared_method(std::string_view method_name, std::string_view method_descriptor) const;
  JavaField* declared_field(std::string_view field_name) const;
};

inline constexpr size_t vtable_offset = sizeof(Klass);
static_assert(std::is_standard_layout_v<Klass> && std::is_standard_layout_v<JavaMethod>);
static_assert(offsetof(JavaMethod, entry) == 0);

inline size_t array_size(const Klass& klass, int32_t length) {
  return round_up(array_data_offset + (static_cast<size_t>(length) << klass.element_size_log2), array_granule);
}
inline size_t size_of(const Object& object) {
  const Klass& klass = object.klass();
  return klass.is_array() ? array_size(klass, static_cast<const Array&>(object).length) : klass.instance_size;
}
inline char* end_of(Object& object) { return reinterpret_cast<char*>(&object) + size_of(object); }

inline bool JavaMethod::can_bind_statically() const {
  return (flags & (access::static_ | access::private_ | access::final_)) || holder->is_final() || is_constructor();
}

}  // namespace mda::jit
