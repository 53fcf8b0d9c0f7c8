// What a set of classes keeps alive: the classes of one loader, or one hidden class. When nothing leads to them any
// more they are unloaded, which frees their objects. Their Klass and their profiles stay.
#pragma once

#include <mda/jit/runtime/objects/object.h>

#include <functional>

namespace mda::jit {

struct ClassRoots {
  const Object* key = nullptr;  // the loader or the mirror, which they pin; while it is null they cannot be unloaded
  std::vector<std::span<Object*>> static_fields;
  std::function<void()> on_unload;  // called in the pause
  std::atomic<bool> is_unloaded = false;

  // During a whole collection.
  std::vector<Object*> pinned;
  bool is_reached = false;  // from an instance or a frame
  bool is_traced = false;
};

}  // namespace mda::jit
