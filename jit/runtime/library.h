// All that the runtime asks of the code that stands in for the JDK's natives and bootstrap methods.
#pragma once

#include <mda/jit/runtime/objects/klass.h>

namespace mda::jit {

class Library {
 public:
  virtual ~Library() = default;

  // Gives the methods of a JDK class that has just been laid out their natives.
  virtual void bind_natives(Klass& klass) = 0;

  // These return a static method with the site's descriptor, and throw JavaException.
  virtual JavaMethod& link_call_site(Klass& host, const DynamicRef& site) = 0;
  virtual JavaMethod& link_var_handle_call(Klass& host, const MemberRef& called) = 0;
  virtual bool is_var_handle_call(const MemberRef& called) = 0;

  // As HeapOwner has them.
  virtual bool needs_handling(Object& reference) = 0;
  virtual void handle_dead_objects() = 0;
};

}  // namespace mda::jit
