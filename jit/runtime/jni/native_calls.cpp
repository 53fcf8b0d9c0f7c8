// Finds the C function of a native method, and calls it.
#include <fmt/core.h>
#include <mda/jit/runtime/jni/jni.h>
#include <mda/jit/runtime/natives/startup.h>
#include <mda/jit/runtime/threads/monitors.h>
#include <mda/jit/runtime/values.h>
#include <mda/layout/utf8.h>

namespace mda::jit {
namespace {

// The arguments of any C function, as the System V ABI places them. The callee ignores those that it does not take.
template <size_t stack_words>
class NativeArguments {
 public:
  struct Result {
    uint64_t integer;  // comes back in rax
    double floating;   // and in xmm0
  };

  void add(uint64_t bits, bool is_floating = false) {
    if (is_floating && float_count_ < floats_.size())
      floats_[float_count_++] = std::bit_cast<double>(bits);
    else
      (!is_floating && integer_count_ < integers_.size() ? integers_[integer_count_++] : stack_[stack_count_++]) = bits;
  }

  Result call(void* function) const {
    return std::apply(
        [&](auto... registers) {
          return reinterpret_cast<Result (*)(decltype(registers)..., Stack)>(function)(registers..., stack_);
        },
        std::tuple_cat(integers_, floats_));
  }

 private:
  using Stack = std::array<uint64_t, stack_words>;
  std::array<uint64_t, 6> integers_{};
  std::array<double, 8> floats_{};
  Stack stack_{};
  size_t integer_count_ = 0, float_count_ = 0, stack_count_ = 0;
};

bool is_floating(ValueKind kind) { return kind == ValueKind::float_ || kind == ValueKind::double_; }

std::string mangled(std::string_view name) {
  std::string text;
  for (const char16_t unit : utf16_from_utf8(name)) {
    constexpr std::u16string_view escaped = u"_;[";
    if (unit == '/')
      text += '_';
    else if (unit < 0x80 && std::isalnum(unit) != 0)
      text += static_cast<char>(unit);
    else if (const size_t index = escaped.find(unit); index != escaped.npos)
      text += fmt::format("_{}", index + 1);
    else
      text += fmt::format("_0{:04x}", static_cast<uint16_t>(unit));
  }
  return text;
}

void* find_in_loaded_libraries(JavaMethod& method, const std::string& name) {
  Object* loader = loader_of(*method.holder);
  JavaMethod& find = method_named(known<"java/lang/ClassLoader">(), "findNative(");
  return runtime().release() >= 25
             ? call<void*>(find, loader, mirror_of(*method.holder), new_string(name), intern(method.name))
             : call<void*>(find, loader, new_string(name));
}

void* find_jni_function(JavaMethod& method) {
  const std::string short_name = fmt::format("Java_{}_{}", mangled(method.holder->name), mangled(method.name));
  const std::string long_name =
      short_name + "__" + mangled(method.descriptor.substr(1, method.descriptor.find(')') - 1));
  for (const std::string& name : {short_name, long_name})
    if (void* function = method.holder->origin == Klass::Origin::jdk ? libjava_function(name) : nullptr)
      return function;
  for (const std::string& name : {short_name, long_name})
    if (void* function = find_in_loaded_libraries(method, name)) return function;
  throw JavaException(make_missing_body(method));
}

// The references among the arguments need no handles: they lie in this frame, which pins them.
template <size_t stack_words>
uint64_t call_with_room(JavaMethod& method, const Signature& signature) {
  NativeArguments<stack_words> arguments;
  uint64_t* spilled = JavaThread::current().state.spilled;
  Object* receiver = method.is_static() ? mirror_of(*method.holder) : from_address<Object>(*spilled);
  arguments.add(to_bits(jni_environment()));
  if (method.is_static()) arguments.add(to_bits(receiver));
  for (const ValueKind kind : signature.arguments()) arguments.add(std::exchange(*spilled++, 0), is_floating(kind));
  void* function = method.jni_function;
  if (function == nullptr) method.jni_function = function = find_jni_function(method);
  std::optional<Synchronized> lock;
  if (method.is_synchronized()) lock.emplace(receiver);
  return in_native(
      &method, [&] { return arguments.call(function); },
      [&](const auto& result) {
        const ValueKind kind = signature.result();
        if (kind == ValueKind::reference) return to_bits(object_of(from_address<_jobject>(result.integer)));
        const uint64_t bits = value_from_bits(kind, is_floating(kind) ? to_bits(result.floating) : result.integer).bits;
        return kind == ValueKind::boolean ? uint64_t{bits != 0} : bits;
      });
}

uint64_t call_jni_function(JavaMethod& method) {
  constexpr size_t few = 8;
  const Signature signature = method.signature();
  return signature.arguments().size() <= few ? call_with_room<few>(method, signature)
                                             : call_with_room<ThreadState::most_spilled>(method, signature);
}

}  // namespace

void call_through_jni(JavaMethod& method) {
  method.spills_arguments = true;
  method.native = native_entry([](JavaMethod* called) { return call_jni_function(*called); });
}

}  // namespace mda::jit
