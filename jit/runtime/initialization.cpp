// Class initialization (JVMS 5.5).
#include <fmt/core.h>
#include <mda/jit/runtime/java.h>
#include <mda/jit/runtime/strings.h>
#include <mda/jit/runtime/values.h>

namespace mda::jit {
namespace {

JavaMethod* initializer_of(const Klass& klass) {
  JavaMethod* initializer = klass.declared_method("<clinit>", "()V");
  return initializer && !initializer->does_nothing ? initializer : nullptr;
}

bool has_default_methods(const Klass& interface) {
  return std::any_of(interface.methods.begin(), interface.methods.end(),
                     [](const JavaMethod& method) { return !method.is_abstract() && !method.is_static(); });
}

// Whether `action` holds for each class that must be initialized before this one.
template <class Action>
bool all_prerequisites(const Klass& klass, Action action) {
  if (klass.is_interface() || !klass.super) return true;
  if (!action(*klass.super)) return false;
  for (Klass* interface : klass.all_interfaces.subspan(klass.super->all_interfaces.size()))
    if (!interface->is_initialized() && has_default_methods(*interface) && !action(*interface)) return false;
  return true;
}

void set_constant_fields(Klass& klass) {
  const Heap::Overdraft overdraft;
  for (size_t i = 0; i < klass.fields.size(); ++i) {
    const JavaField& field = klass.fields[i];
    const auto attribute =
        field.is_static() ? klass.file->fields[i].attributes.find(klass.pool(), "ConstantValue") : std::nullopt;
    if (!attribute) continue;
    const uint16_t index = ByteReader{*attribute}.u2();
    const uint64_t bits =
        field.kind == ValueKind::reference ? resolve_constant(klass, index) : klass.pool().number_bits(index);
    store_value({field.kind, bits}, &field.in<char>(nullptr));
  }
}

// java has initialized hundreds of the JDK's classes before main. Here the first use of one may come when stack or
// heap is nearly spent, and a failure would break the class for good.
void run_initializer(JavaMethod& initializer) {
  if (initializer.holder->origin == Klass::Origin::user) return call<void>(initializer);
  const StackAllowance stack;
  const Heap::Overdraft heap;
  call<void>(initializer);
}

// Under the VM's lock: the name of the thread in which each class failed.
std::unordered_map<const Klass*, std::string>& failed_in() {
  static auto& names = *new std::unordered_map<const Klass*, std::string>;
  return names;
}

void finish(Klass& klass, Klass::State state) {
  klass.state = state;
  if (threads().is_parallel()) klass.state.notify_all();
}

[[noreturn]] void throw_earlier_failure(const Klass& klass) {
  Object* message = field<Object*>(klass.failure, "detailMessage");
  Object* cause = make_exception("java/lang/ExceptionInInitializerError",
                                 fmt::format("Exception {}{} [in thread \"{}\"]", klass.failure->klass().java_name(),
                                             message ? ": " + to_utf8(message) : "", failed_in()[&klass]));
  throw_with_cause("java/lang/NoClassDefFoundError", "Could not initialize class " + klass.java_name(), cause);
}

}  // namespace

void initialize(Klass& klass) {
  if (klass.is_initialized()) return;
  // Beforehand, since it may itself need this class, and another thread may be at it.
  if (const JavaMethod* initializer = initializer_of(klass); initializer != nullptr && initializer->prerequisite)
    initializer->prerequisite();
  const VmLock lock;
  const JavaThread& thread = JavaThread::current();
  while (klass.state == Klass::State::initializing && klass.initializer != &thread) {
    const VmLock::Released unlocked;
    blocking([&] { klass.state.wait(Klass::State::initializing); });
  }
  if (klass.state == Klass::State::failed) throw_earlier_failure(klass);
  if (klass.state != Klass::State::loaded) return;
  klass.state = Klass::State::initializing;
  klass.initializer = &thread;
  try {
    set_constant_fields(klass);
    all_prerequisites(klass, [](Klass& other) { return initialize(other), true; });
    if (JavaMethod* initializer = initializer_of(klass)) run_initializer(*initializer);
    finish(klass, Klass::State::initialized);
  } catch (const JavaException& failure) {
    klass.failure = runtime().heap().pin(failure.throwable, klass.roots);
    failed_in()[&klass] = thread.status != nullptr ? to_utf8(field<Object*>(thread.object, "name")) : "main";
    finish(klass, Klass::State::failed);
    if (is_instance(klass.failure, "java/lang/Error")) throw JavaException(klass.failure);
    throw JavaException(construct("java/lang/ExceptionInInitializerError", "(Ljava/lang/Throwable;)", klass.failure));
  }
}

bool try_initialize_trivially(Klass& klass) {
  const VmLock lock;
  if (klass.state == Klass::State::loaded && !initializer_of(klass) &&
      all_prerequisites(klass, try_initialize_trivially)) {
    set_constant_fields(klass);
    klass.state = Klass::State::initialized;
  }
  return klass.is_initialized();
}

}  // namespace mda::jit
