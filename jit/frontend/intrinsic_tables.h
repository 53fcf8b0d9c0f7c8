// What the files of intrinsics share. Each has tables for a few classes.
#pragma once

#include <mda/jit/ir/graph_writer.h>
#include <mda/jit/runtime/classes.h>

namespace mda::jit::ir {

using Arguments = std::span<Node* const>;

struct Intrinsic {
  std::string_view name, descriptor;
  Node* (*expand)(GraphWriter&, Arguments);
  bool is_counted = false;  // HotSpot runs its bytecode, so code that counts does too
};
// In place of `expand`: the method's native is a leaf that changes no Java memory, so what is known of that stays.
inline constexpr decltype(Intrinsic::expand) as_pure_call = nullptr;

struct IntrinsicTable {
  std::string_view holder;
  std::span<const Intrinsic> methods;
};

std::span<const IntrinsicTable> number_intrinsics();
std::span<const IntrinsicTable> array_intrinsics();
std::span<const IntrinsicTable> object_intrinsics();
// Its methods come in families, one for each kind of value.
bool expand_unsafe_method(GraphWriter& out, const JavaMethod& callee, Arguments arguments, Node*& result);

inline Node* call_purely(GraphWriter& out, const void* function, Type result, Arguments arguments) {
  return out.append(out.graph.new_node(Op::call, result, arguments, Call{CallKind::pure, function}));
}

inline Node* as_boolean(GraphWriter& out, Test test) {
  return out.select(test, out.int_constant(1), out.int_constant(0));
}

inline void go_on_if(GraphWriter& out, Test test, double probability, Join& otherwise) {
  const Path failed = out.split(test, probability), passed = std::exchange(out.path, failed);
  out.arrive(otherwise);
  out.path = passed;
}

// The bits that `mask` picks from a member of a Klass that never changes. Only a load of 32 aligned bits folds.
inline Node* klass_bits(GraphWriter& out, Node* klass, size_t offset, int32_t mask) {
  Node* word = out.load(Width::i32, Alias::immutable, klass, offset / 4 * 4);
  Node* member = out.compute(Op::shr, word, out.int_constant(static_cast<int64_t>(offset % 4 * 8)));
  return out.compute(Op::bit_and, member, out.int_constant(mask));
}

// Compares those bits with `value`, where they lie.
inline Test klass_test(GraphWriter& out, Node* klass, size_t offset, int32_t mask, Relation relation,
                       int32_t value = 0) {
  const auto in_place = [&](int32_t bits) { return out.int_constant(bits << offset % 4 * 8); };
  Node* word = out.load(Width::i32, Alias::immutable, klass, offset / 4 * 4);
  return {{relation}, out.compute(Op::bit_and, word, in_place(mask)), in_place(value)};
}

// The class that a mirror stands for.
inline Node* klass_in(GraphWriter& out, Node* mirror) {
  if (const Node* made = unchecked(mirror); made->op == Op::mirror) return made->in[0];
  return out.load(Width::i32, Alias::immutable, mirror, mirror_klass_offset);
}

// A class has no mirror until it is first asked for.
inline Node* mirror_for(GraphWriter& out, Node* klass) {
  if (klass->is_constant())
    return out.object_constant(mirror_of(*from_address<Klass>(static_cast<uint64_t>(klass->bits()))));
  Node* mirror = out.may_trap(out.append(Op::mirror, Type::ref, {klass}), TrapKind::mirror);
  mirror->non_null = true;
  return mirror;
}

// An object that a test on the way here, or the JDK's only callers, keep from being null.
inline Node* as_non_null(GraphWriter& out, Node* object) {
  return out.checked(object, out.known({{Relation::ne}, object, out.null()}));
}

}  // namespace mda::jit::ir
