// Resolution of what may run a bootstrap method (JVMS 5.4.3.5 and 5.4.3.6): constants, call sites and polymorphic
// calls.
#include <mda/jit/runtime/java.h>
#include <mda/jit/runtime/strings.h>
#include <mda/jit/runtime/values.h>
#include <mda/layout/bytecode.h>

namespace mda::jit {
namespace {

// The first to finish settles it for all threads, and so does a LinkageError.
struct Outcome {
  uint64_t bits = 0;
  Object* failure = nullptr;
};

template <class Compute>
uint64_t settle(const Klass& owner, void*& slot, Compute compute) {
  if (slot == nullptr) {
    Outcome outcome;
    try {
      outcome.bits = compute();
    } catch (const JavaException& thrown) {
      if (!is_instance(thrown.throwable, "java/lang/LinkageError")) throw;
      outcome.failure = runtime().heap().pin(thrown.throwable, owner.roots);
    }
    if (slot == nullptr) slot = runtime().low().make<Outcome>(outcome);
  }
  const Outcome& outcome = *static_cast<const Outcome*>(slot);
  return outcome.failure == nullptr ? outcome.bits : throw JavaException(outcome.failure);
}

std::optional<uint64_t> settled(const void* slot) {
  const auto* outcome = static_cast<const Outcome*>(slot);
  return outcome != nullptr && outcome->failure == nullptr ? std::optional{outcome->bits} : std::nullopt;
}

// Each instruction links by itself, even where several share an entry of the pool.
void*& call_site_slot(const JavaMethod& caller, uint32_t bci) {
  static auto& slots = *new std::unordered_map<const uint8_t*, void*>;
  return slots[&caller.code.bytes[bci]];
}

uint64_t make_constant(Klass& from, uint16_t index) {
  Object* object = runtime().library().make_constant(from, index);
  const bool is_dynamic = from.pool().tag(index) == PoolTag::dynamic;
  const ValueKind kind = is_dynamic ? kind_of(from.pool().dynamic_constant(index).descriptor) : ValueKind::reference;
  if (kind != ValueKind::reference) return load_value(kind, &field<char>(object, "value")).bits;
  return object != nullptr ? to_bits(runtime().heap().pin(object, from.roots)) : 0;
}

HandleCall handle_call_named(std::string_view name) {
  constexpr std::pair<std::string_view, HandleCall> calls[] = {{"invokeBasic", HandleCall::invoke_basic},
                                                               {"linkToStatic", HandleCall::to_static},
                                                               {"linkToSpecial", HandleCall::to_special},
                                                               {"linkToVirtual", HandleCall::to_virtual},
                                                               {"linkToInterface", HandleCall::to_virtual}};
  for (const auto& [known_name, call] : calls)
    if (name == known_name) return call;
  return HandleCall::none;
}

}  // namespace

JavaMethod& resolve_call_site(const JavaMethod& caller, uint32_t bci) {
  const VmLock lock;
  Klass& host = *caller.holder;
  const DynamicRef site = host.pool().invoke_dynamic(decode(caller.code.bytes, bci).u2());
  return *from_address<JavaMethod>(settle(host, call_site_slot(caller, bci),
                                          [&] { return to_bits(&runtime().library().link_call_site(host, site)); }));
}

JavaMethod* peek_call_site(const JavaMethod& caller, uint32_t bci) {
  const VmLock lock;
  return from_address<JavaMethod>(settled(call_site_slot(caller, bci)).value_or(0));
}

uint64_t resolve_constant(Klass& from, uint16_t index) {
  const VmLock lock;
  switch (from.pool().tag(index)) {
    case PoolTag::string:
      if (from.resolved[index] == nullptr)
        from.resolved[index] = runtime().heap().pin(intern(from.pool().string(index)), from.roots);
      return to_bits(from.resolved[index]);
    case PoolTag::class_: return to_bits(mirror_of(resolve_class(from, index)));
    case PoolTag::method_handle:
    case PoolTag::method_type:
    case PoolTag::dynamic: return settle(from, from.resolved[index], [&] { return make_constant(from, index); });
    default: throw_wrong_entry(from, index);
  }
}

std::optional<uint64_t> peek_constant(Klass& from, uint16_t index) {
  const VmLock lock;
  const Heap::Overdraft overdraft;
  const PoolTag tag = from.pool().tag(index);
  if (tag != PoolTag::string && tag != PoolTag::class_) return settled(from.resolved[index]);
  if (tag == PoolTag::class_ && peek_class(from, index) == nullptr) return std::nullopt;
  return resolve_constant(from, index);
}

JavaMethod* signature_polymorphic(Klass& klass, std::string_view name) {
  constexpr uint16_t varargs = 0x80, marks = access::native | varargs;
  if (klass.name != "java/lang/invoke/MethodHandle" && klass.name != "java/lang/invoke/VarHandle") return nullptr;
  for (JavaMethod& method : klass.methods)
    if (method.name == name && (method.flags & marks) == marks) return &method;
  return nullptr;
}

JavaMethod* handle_call_method(const JavaMethod& declared, std::string_view descriptor) {
  static auto& methods = *new std::map<std::pair<const JavaMethod*, std::string>, JavaMethod*>;
  const HandleCall call = handle_call_named(declared.name);
  if (call == HandleCall::none) return nullptr;
  const VmLock lock;
  const auto [entry, is_new] = methods.try_emplace({&declared, std::string{descriptor}});
  if (is_new) {
    JavaMethod& method = *(entry->second = &copy_without_native(declared));
    method.descriptor = entry->first.second;
    method.native = &method;  // never called: it says that there is no bytecode to profile
    method.handle_call = call;
    method.hidden = true;
  }
  return entry->second;
}

}  // namespace mda::jit
