// Gathers the natives and the generators of call sites.
#include <mda/jit/runtime/indy/access_mode.h>
#include <mda/jit/runtime/indy/call_sites.h>
#include <mda/jit/runtime/launch/jdk_library.h>
#include <mda/jit/runtime/natives/native.h>

namespace mda::jit {
namespace {

class JdkLibrary final : public Library {
 public:
  JdkLibrary() {
    for (const auto add_all : {add_object_natives, add_system_natives, add_thread_natives, add_throwable_natives,
                               add_reference_natives, add_class_natives, add_reflection_natives, add_loader_natives,
                               add_unsafe_natives, add_management_natives, add_var_handle_natives, add_math_natives,
                               add_string_natives, add_io_natives, add_nio_natives, add_zip_natives})
      add_all(natives);
  }

  void bind_natives(Klass& klass) override { natives.bind(klass); }
  JavaMethod& link_call_site(Klass& host, const DynamicRef& site) override { return jit::link_call_site(host, site); }
  JavaMethod& link_var_handle_call(Klass& host, const MemberRef& called) override {
    return jit::link_var_handle_call(host, called.name, called.descriptor);
  }
  bool is_var_handle_call(const MemberRef& called) override {
    return called.class_name == "java/lang/invoke/VarHandle" && find_access_mode(called.name);
  }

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
