// Builds a Klass from a class file: field offsets, methods, the vtable and the display.
#pragma once

#include <mda/jit/runtime/objects/klass.h>

namespace mda::jit {

// Throws JavaException if the class overrides a final method.
Klass& lay_out_class(const ClassFile& file, Klass* super, std::span<Klass* const> interfaces, ClassLoader* loader,
                     ClassRoots* roots);

// A class with no file: it has just what it inherits.
Klass& derive_class(Klass* super, std::span<Klass* const> interfaces, size_t own_vtable_slots = 0);

}  // namespace mda::jit
