// All that the runtime asks of the code that stands between it and the class library.
#pragma once

#include <mda/jit/runtime/objects/klass.h>

namespace mda::jit {

// All but the first two and the last two may run Java, and throw JavaException.
class Library {
 public:
  virtual ~Library() = default;

  // Gives the methods of a JDK class that has just been laid out the natives that are the VM's own.
  virtual void bind_natives(Klass& klass) = 0;
  // Has any other native go through JNI.
  virtual void link_native(JavaMethod& method) = 0;
  virtual void ask_module_path(std::string_view class_name) = 0;  // which defines the class, if it has it

  // These return a static method that takes what the instruction passes, a receiver included.
  virtual JavaMethod& link_call_site(Klass& host, const DynamicRef& site) = 0;
  virtual JavaMethod& link_polymorphic_call(Klass& host, JavaMethod& declared, std::string_view descriptor) = 0;
  // Of a method type, a method handle or a dynamic constant, which is boxed if it is a primitive.
  virtual Object* make_constant(Klass& host, uint16_t index) = 0;

  // As HeapOwner has them.
  virtual bool needs_handling(Object& reference) = 0;
  virtual void handle_dead_objects() = 0;
};

}  // namespace mda::jit
