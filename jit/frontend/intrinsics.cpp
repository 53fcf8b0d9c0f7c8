// Finds a method in the tables of intrinsics.
#include <mda/jit/frontend/intrinsic_tables.h>
#include <mda/jit/frontend/intrinsics.h>
#include <mda/jit/runtime/objects/klass.h>

namespace mda::jit::ir {
namespace {

const Intrinsic* find_intrinsic(const JavaMethod& method) {
  for (const auto tables : {object_intrinsics(), array_intrinsics(), number_intrinsics()})
    for (const IntrinsicTable& table : tables)
      if (table.holder == method.holder->name)
        for (const Intrinsic& intrinsic : table.methods)
          if (intrinsic.name == method.name && intrinsic.descriptor == method.descriptor) return &intrinsic;
  return nullptr;
}

}  // namespace

bool expand_intrinsic(GraphWriter& out, const JavaMethod& callee, Arguments arguments, Node*& result) {
  if (callee.holder->origin != Klass::Origin::jdk) return false;
  if (callee.holder->name == "jdk/internal/misc/Unsafe") return expand_unsafe_method(out, callee, arguments, result);
  const Intrinsic* intrinsic = find_intrinsic(callee);
  if (intrinsic == nullptr || (intrinsic->expand == as_pure_call && !callee.leaf)) return false;
  if (intrinsic->is_counted && out.graph.kind != CodeKind::optimized) return false;
  result = intrinsic->expand != as_pure_call
               ? intrinsic->expand(out, arguments)
               : call_purely(out, callee.native, type_of(callee.signature().result()), arguments);
  return true;
}

}  // namespace mda::jit::ir
