// Inline code for the usual case of what the VM would do: a native that may throw or allocate, or a multianewarray.
// These have no profile, so unlike an intrinsic, a shortcut need not be taken in every tier.
#pragma once

#include <mda/jit/frontend/builder.h>
#include <mda/jit/ir/graph_writer.h>

#include <functional>

namespace mda::jit::ir {

// These need the state of the frames, which only the parser has.
using Allocate = std::function<Node*(Op, Klass*, std::initializer_list<Node*>)>;
struct NativeSite {
  Allocate allocate;
  std::function<Node*(Node* klass, Node* wanted)> is_subtype;
  // One of these takes all that a shortcut leaves.
  std::function<Node*()> call{};       // of the native
  std::function<Node*(Test)> guard{};  // returns its proof
};

// Whether a guard will do.
bool mostly_takes_shortcut(const BuildRequest& request, const JavaMethod& callee);

// Returns the result, or null for void.
Node* call_with_shortcut(GraphWriter& out, const BuildRequest& request, const JavaMethod& native,
                         std::span<Node* const> arguments, const NativeSite& site);

// An array of two dimensions, made row by row.
bool is_small_matrix(const BuildRequest& request, const Node* rows);
Node* allocate_matrix(GraphWriter& out, Klass& klass, Node* rows, Node* columns, const Allocate& allocate);

}  // namespace mda::jit::ir
