// Method look-up (JVMS 5.4.3), selection (5.4.6) and subtyping.
#include <fmt/core.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/exceptions.h>
#include <mda/jit/runtime/runtime.h>

#include <algorithm>
#include <bit>

namespace mda::jit {
namespace {

// Never held at a safepoint, so that a leaf native may ask. Readers take no lock.
std::mutex answers_mutex;

uint32_t selector_in(std::atomic<uint32_t>& slot) {
  static uint32_t last_selector = 0;
  if (const uint32_t known = slot) return known;
  const std::lock_guard lock{answers_mutex};
  return slot != 0 ? slot.load() : slot = ++last_selector;
}

uint32_t known_answer(const Klass& klass, uint32_t selector) {
  return selector < klass.answer_count ? std::atomic_ref{klass.answers[selector]}.load(std::memory_order_relaxed) : 0;
}

// The count grows last, so a reader never indexes past the table that it finds.
void record_answer(Klass& klass, uint32_t selector, uint32_t answer) {
  const std::lock_guard lock{answers_mutex};
  if (selector >= klass.answer_count) {
    const auto grown = runtime().low().make_array<uint32_t>(std::bit_ceil(selector + 1));
    std::copy_n(klass.answers.load(), klass.answer_count.load(), grown.begin());
    klass.answers = grown.data();
    klass.answer_count = static_cast<uint32_t>(grown.size());
  }
  std::atomic_ref{klass.answers[selector]}.store(answer, std::memory_order_relaxed);
}

bool has_interface(const Klass& klass, const Klass* interface) {
  return std::find(klass.all_interfaces.begin(), klass.all_interfaces.end(), interface) != klass.all_interfaces.end();
}

bool search_supertypes(Klass& klass, Klass& target) {
  if (&klass == &target) return true;
  if (target.is_interface()) return has_interface(klass, &target);
  if (target.is_array()) return klass.is_array() && is_subtype(*klass.element, *target.element);
  const Klass* super = &klass;
  while (super->depth > target.depth) super = super->super;
  return super == &target;
}

// The methods of the class's interfaces that no other of them overrides.
std::vector<JavaMethod*> maximally_specific(const Klass& klass, std::string_view name, std::string_view descriptor) {
  std::vector<JavaMethod*> found;
  for (const Klass* interface : klass.all_interfaces) {  // each follows those that it extends
    JavaMethod* method = interface->declared_method(name, descriptor);
    if (!method || method->is_static() || method->is_private()) continue;
    std::erase_if(found, [&](const JavaMethod* other) { return has_interface(*interface, other->holder); });
    found.push_back(method);
  }
  return found;
}

std::vector<JavaMethod*> default_methods(const Klass& klass, std::string_view name, std::string_view descriptor) {
  auto found = maximally_specific(klass, name, descriptor);
  std::erase_if(found, [](const JavaMethod* method) { return method->is_abstract(); });
  return found;
}

JavaMethod* select_in_classes(Klass& receiver, JavaMethod& resolved) {
  if (resolved.can_bind_statically()) return &resolved;
  if (resolved.vtable_index >= 0)
    return from_address<JavaMethod>(receiver.vtable()[static_cast<size_t>(resolved.vtable_index)]);
  for (const Klass* klass = &receiver; klass; klass = klass->super) {
    JavaMethod* method = klass->declared_method(resolved.name, resolved.descriptor);
    if (method && !method->is_static() && !method->is_private()) return method;
  }
  return nullptr;
}

}  // namespace

uint32_t selector_of(JavaMethod& method) { return selector_in(method.selector); }
uint32_t selector_of(Klass& target) { return selector_in(target.selector); }

bool is_subtype(Klass& klass, Klass& target) {
  if (target.check_offset != 0) return klass.display[target.depth] == low_address(&target);
  const uint32_t selector = selector_of(target);
  if (const uint32_t answer = known_answer(klass, selector)) return answer == Klass::yes;
  const bool found = search_supertypes(klass, target);
  record_answer(klass, selector, found ? Klass::yes : Klass::no);
  return found;
}

bool same_package(const Klass& a, const Klass& b) { return a.loader == b.loader && a.package() == b.package(); }

bool can_override(const JavaMethod& method, const JavaMethod& inherited) {
  if (inherited.flags & (access::public_ | access::protected_)) return true;
  return !inherited.is_private() && same_package(*method.holder, *inherited.holder);
}

JavaMethod* try_select(Klass& receiver, JavaMethod& resolved) {
  if (const uint32_t answer = known_answer(receiver, resolved.selector)) return from_address<JavaMethod>(answer);
  if (!is_subtype(receiver, *resolved.holder)) return nullptr;
  JavaMethod* method = select_in_classes(receiver, resolved);
  if (!method) {
    const auto defaults = default_methods(receiver, resolved.name, resolved.descriptor);
    if (defaults.size() != 1) return nullptr;
    method = defaults[0];
  }
  if (method->is_abstract()) return nullptr;
  if (resolved.holder->is_interface() && !(method->flags & (access::public_ | access::private_))) return nullptr;
  if (resolved.selector != 0) record_answer(receiver, resolved.selector, low_address(method));
  return method;
}

JavaMethod& select(Klass& receiver, JavaMethod& resolved) {
  if (JavaMethod* method = try_select(receiver, resolved)) return *method;
  Klass& holder = *resolved.holder;
  if (!is_subtype(receiver, holder))
    throw_java("java/lang/IncompatibleClassChangeError",
               fmt::format("Class {} does not implement the requested interface {}", receiver.java_name(),
                           holder.java_name()));
  const JavaMethod* method = select_in_classes(receiver, resolved);
  if (method && !method->is_abstract())
    throw_java("java/lang/IllegalAccessError", fmt::format("'{}'", method->java_name()));
  if (const auto defaults = default_methods(receiver, resolved.name, resolved.descriptor);
      !method && defaults.size() > 1)
    throw_java("java/lang/IncompatibleClassChangeError",
               fmt::format("Conflicting default methods: {}.{} {}.{}", defaults[0]->holder->name, resolved.name,
                           defaults[1]->holder->name, resolved.name));
  throw_java(
      "java/lang/AbstractMethodError",
      fmt::format("Receiver class {} does not define or inherit an implementation of the resolved method "
                  "'{}{} {}({})' of {} {}.",
                  receiver.java_name(), resolved.is_abstract() ? "abstract " : "",
                  source_name(result_type(resolved.descriptor)), resolved.name, source_parameters(resolved.descriptor),
                  holder.is_interface() ? "interface" : "abstract class", holder.java_name()));
}

JavaMethod* find_method(Klass& klass, std::string_view name, std::string_view descriptor) {
  for (const Klass* holder = &klass; holder; holder = holder->super) {
    JavaMethod* method = holder->declared_method(name, descriptor);
    // An interface inherits only Object's public methods.
    if (method && (holder == &klass || !klass.is_interface() || (method->flags & access::public_))) return method;
  }
  const auto candidates = maximally_specific(klass, name, descriptor);
  for (JavaMethod* method : candidates)
    if (!method->is_abstract()) return method;
  return candidates.empty() ? nullptr : candidates[0];
}

JavaField* find_field(Klass& klass, std::string_view name, std::string_view descriptor) {
  const auto declared_in = [&](const Klass& holder) -> JavaField* {
    for (JavaField& field : holder.fields)
      if (field.name == name && field.descriptor == descriptor) return &field;
    return nullptr;
  };
  for (const Klass* holder = &klass; holder; holder = holder->super) {
    if (JavaField* field = declared_in(*holder)) return field;
    for (const Klass* direct : holder->interfaces) {
      if (JavaField* field = declared_in(*direct)) return field;
      for (size_t i = direct->all_interfaces.size(); i-- > 0;)
        if (JavaField* field = declared_in(*direct->all_interfaces[i])) return field;
    }
  }
  return nullptr;
}

}  // namespace mda::jit
