// What the files of shortcuts share.
#pragma once

#include <mda/jit/frontend/intrinsic_tables.h>
#include <mda/jit/frontend/shortcuts.h>

namespace mda::jit::ir {

// Writes a path that goes on only while its tests hold. They must all come before it allocates or stores.
struct Shortcut {
  GraphWriter& out;
  const JavaMethod& native;
  const NativeSite& site;
  Join left{out.graph.arena};  // to the native

  void require(Test test, double probability = 0.999) {
    site.guard ? void(site.guard(test)) : go_on_if(out, test, probability, left);
  }
  Node* require_object(Node* object) {
    if (out.is_non_null(object)) return out.recall(object);
    const Test is_object{{Relation::ne}, object, out.null()};
    if (site.guard) return out.checked(object, site.guard(is_object));
    require(is_object);
    return as_non_null(out, object);
  }
  void require_array_class(Node* klass) { require(klass_test(out, klass, offsetof(Klass, element), -1, Relation::ne)); }
};

// An allocation profile hears from the heap of what the VM allocates.
inline bool may_allocate(const BuildRequest& request) { return !request.site_counters.counts_allocations; }

// shortcuts_arrays.cpp
Node* copy_short_array(Shortcut& way, Arguments arguments);
Node* fill_short_array(Shortcut& way, Arguments arguments);
Node* clone_object(Shortcut& way, Arguments arguments);
Node* copy_references(Shortcut& way, Arguments arguments);
Node* copy_reference_range(Shortcut& way, Arguments arguments);
Node* new_reflected_array(Shortcut& way, Arguments arguments);
Node* reflected_length(Shortcut& way, Arguments arguments);

}  // namespace mda::jit::ir
