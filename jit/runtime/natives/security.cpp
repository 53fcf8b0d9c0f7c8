// The access control contexts of the JDKs that have a security manager.
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/startup.h>
#include <mda/jit/runtime/natives/threads.h>

namespace mda::jit {
namespace {

// That of the innermost privileged call that was given one. The call's own frame keeps it in place.
thread_local Object* privileged_context = nullptr;

template <Literal selector>
Object* execute_privileged(Object* action, Object* context, Object* caller) {
  const Finally restore{[outer = std::exchange(privileged_context, context)] { privileged_context = outer; }};
  const Finally keep_in_frame{[&] { asm volatile("" : : "g"(context)); }};
  static std::atomic<JavaMethod*> method;
  return call(*made_once(method,
                         [] {
                           JavaMethod& copy = original<"java/security/AccessController", selector>();
                           copy.hidden = true;  // as the JDK marks it
                           return &copy;
                         }),
              action, context, caller);
}

// Without a manager nothing looks at the domains, which would take the loaders to make.
std::vector<Klass*> classes_up_to_privileged_call(bool& is_privileged) {
  const bool wants_domains = known_field<Object*, "java/lang/System", "security">(nullptr) != nullptr;
  std::vector<Klass*> classes;
  if (!wants_domains && privileged_context == nullptr) return classes;
  walk_own_stack([&](const JavaMethod& method, int) {
    if (method.holder == &known<"java/security/AccessController">()) {
      is_privileged |= method.name == "executePrivileged";
      return true;
    }
    if (wants_domains && (classes.empty() || classes.back() != method.holder)) classes.push_back(method.holder);
    return !is_privileged;  // its caller is the last to count
  });
  return classes;
}

Object* stack_context() {
  if (LoaderWork::is_going_on()) return nullptr;
  bool is_privileged = false;
  std::vector<Object*> domains;  // which are pinned
  for (Klass* klass : classes_up_to_privileged_call(is_privileged))
    if (Object* domain = protection_domain_of(*klass);
        domain != nullptr && std::find(domains.begin(), domains.end(), domain) == domains.end())
      domains.push_back(domain);
  if (is_privileged && domains.empty() && privileged_context == nullptr) return nullptr;
  Array* array =
      domains.empty() ? nullptr : new_object_array(known<"java/security/ProtectionDomain">(), domains, std::identity{});
  Object* context =
      construct("java/security/AccessControlContext", "([Ljava/security/ProtectionDomain;Z)", array, is_privileged);
  field<Object*>(context, "privilegedContext") = is_privileged ? privileged_context : nullptr;
  return context;
}

}  // namespace

void add_security_natives(Natives& natives) {
  natives.in("java/security/AccessController")
      .wrap("executePrivileged(Ljava/security/PrivilegedAction;",
            [](Object* action, Object* context, Object* caller) {
              return execute_privileged<"executePrivileged(Ljava/security/PrivilegedAction;">(action, context, caller);
            })
      .until(21)
      .wrap("executePrivileged(Ljava/security/PrivilegedExceptionAction;",
            [](Object* action, Object* context, Object* caller) {
              return execute_privileged<"executePrivileged(Ljava/security/PrivilegedExceptionAction;">(action, context,
                                                                                                       caller);
            })
      .until(21)
      .add("getProtectionDomain", [](Object* mirror) { return protection_domain_of(klass_of(mirror)); })
      .until(21)
      .leaf("isPrivileged()", [] { return true; })
      .until(21)  // asserted only within a privileged call
      .no_op("ensureMaterializedForStackWalk")
      .until(21)
      .add("getStackAccessControlContext", [] { return stack_context(); })
      .until(21)
      .add("getInheritedAccessControlContext",
           []() -> Object* { return field<Object*>(current_thread(), "inheritedAccessControlContext"); })
      .until(21);
}

}  // namespace mda::jit
