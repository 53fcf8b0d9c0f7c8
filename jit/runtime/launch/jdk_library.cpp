// Gathers the natives and the generators of call sites.
#include <mda/jit/runtime/indy/call_sites.h>
#include <mda/jit/runtime/indy/method_handles.h>
#include <mda/jit/runtime/jni/jni.h>
#include <mda/jit/runtime/launch/jdk_library.h>
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/routines.h>
#include <mda/jit/runtime/natives/startup.h>

namespace mda::jit {
namespace {

class JdkLibrary final : public Library {
 public:
  JdkLibrary() {
    for (const auto add_all : {add_object_natives,        add_system_natives,       add_property_natives,
                               add_signal_natives,        add_security_natives,     add_thread_natives,
                               add_throwable_natives,     add_stack_walker_natives, add_reference_natives,
                               add_class_natives,         add_reflection_natives,   add_loader_natives,
                               add_package_natives,       add_assertion_natives,    add_module_natives,
                               add_unsafe_natives,        add_management_natives,   add_thread_management_natives,
                               add_method_handle_natives, add_math_natives,         add_strict_math_natives,
                               add_string_natives})
      add_all(natives);
    add_routine_natives(natives);
  }

  void bind_natives(Klass& klass) override { natives.bind(klass); }
  void link_native(JavaMethod& method) override { call_through_jni(method); }
  void ask_module_path(std::string_view class_name) override { jit::ask_module_path(class_name); }

  JavaMethod& link_call_site(Klass& host, const DynamicRef& site) override { return jit::link_call_site(host, site); }
  JavaMethod& link_polymorphic_call(Klass& host, JavaMethod& declared, std::string_view descriptor) override {
    return jit::link_polymorphic_call(host, declared, descriptor);
  }
  Object* make_constant(Klass& host, uint16_t index) override { return jit::make_constant(host, index); }

  bool needs_handling(Object& reference) override { return jit::needs_handling(reference); }
  void handle_dead_objects() override { jit::handle_dead_objects(); }

  Natives natives;
};

JdkLibrary& instance() {
  static JdkLibrary& library = *new JdkLibrary;  // never destroyed: the process ends sooner without
  return library;
}

}  // namespace

Library& jdk_library() { return instance(); }
const Natives& jdk_natives() { return instance().natives; }

}  // namespace mda::jit
