// A class loader of the program's own. The JDK's three have no record: one name space serves them, and null names it.
#pragma once

#include <mda/jit/runtime/objects/klass.h>

#include <tsl/robin_map.h>

namespace mda::jit {

// It keeps each hash, so a search reads no name but the one that it finds.
using ClassTable = tsl::robin_map<std::string_view, Klass*, std::hash<std::string_view>, std::equal_to<>,
                                  std::allocator<std::pair<std::string_view, Klass*>>, true>;

struct ClassLoader {
  // The record of a java.lang.ClassLoader.
  static ClassLoader* of(Object* loader);

  // Calls loadClass. Throws JavaException, but leaves a ClassNotFoundException in `absence` and returns null.
  Klass* ask_for(std::string_view name, Object*& absence) const;

  Object* object;  // until it is unloaded
  ClassRoots& roots;
  std::string name;    // empty if it has none
  std::string label;   // in profiles: its name or class, made unique
  ClassTable classes;  // those that it has defined, or has been asked for
};

}  // namespace mda::jit
