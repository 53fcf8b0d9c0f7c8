// The VM's side of java.lang.invoke.
#pragma once

#include <mda/jit/runtime/objects/klass.h>

namespace mda::jit {

class Natives;
void add_method_handle_natives(Natives& natives);

JavaMethod& method_in(Object* member_name);

// As Library has them. The first runs the bootstrap method, whichever it is.
JavaMethod& bootstrap_call_site(Klass& host, const DynamicRef& site);
JavaMethod& link_polymorphic_call(Klass& host, JavaMethod& declared, std::string_view descriptor);
Object* make_constant(Klass& host, uint16_t index);

}  // namespace mda::jit
