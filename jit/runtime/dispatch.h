// Subtype tests and method selection, which fill Klass::answers for generated code to read.
#pragma once

#include <mda/jit/runtime/objects/klass.h>

namespace mda::jit {

// An index into Klass::answers, given out on first demand and never 0.
uint32_t selector_of(JavaMethod& method);
uint32_t selector_of(Klass& target);

// Never throws or loads. Where target.check_offset is 0, records the answer under selector_of(target).
bool is_subtype(Klass& klass, Klass& target);

// The method that a virtual or interface call runs. Where `resolved` has a selector, records the answer under it.
// Throws AbstractMethodError, IncompatibleClassChangeError or IllegalAccessError where try_select returns null.
JavaMethod& select(Klass& receiver, JavaMethod& resolved);
JavaMethod* try_select(Klass& receiver, JavaMethod& resolved);

// Resolution's searches (JVMS 5.4.3), through superclasses and then interfaces.
JavaMethod* find_method(Klass& klass, std::string_view name, std::string_view descriptor);
JavaField* find_field(Klass& klass, std::string_view name, std::string_view descriptor);

// Whether `method` overrides an inherited one of the same name and descriptor.
bool can_override(const JavaMethod& method, const JavaMethod& inherited);
bool same_package(const Klass& a, const Klass& b);

}  // namespace mda::jit
