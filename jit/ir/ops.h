// The vocabulary of the IR: value types, conditions, operations, and the reasons that code calls for the VM's help.
#pragma once

#include <cstdint>
#include <string_view>

namespace mda::jit::ir {

// An i32 always has zeros in the upper half of its register, so it can index memory as it stands.
enum class Type : uint8_t { none, i32, i64, f32, f64, ref };
constexpr bool is_float(Type type) { return type == Type::f32 || type == Type::f64; }
constexpr bool is_wide(Type type) { return type == Type::i64 || type == Type::f64 || type == Type::ref; }
constexpr uint32_t slot_count(Type type) {
  return type == Type::none ? 0 : type == Type::i64 || type == Type::f64 ? 2 : 1;
}

// What a load or store moves.
enum class Width : uint8_t { i8, i16, u16, i32, i64, f32, f64, ref };
constexpr Type type_of(Width width) {
  constexpr Type types[] = {Type::i32, Type::i32, Type::i32, Type::i32, Type::i64, Type::f32, Type::f64, Type::ref};
  return types[static_cast<int>(width)];
}
constexpr Width width_of(Type type) {
  constexpr Width widths[] = {Width::i32, Width::i32, Width::i64, Width::f32, Width::f64, Width::ref};
  return widths[static_cast<int>(type)];
}
constexpr int size_of(Width width) {
  constexpr int sizes[] = {1, 2, 2, 4, 8, 4, 8, 8};
  return sizes[static_cast<int>(width)];
}

// In the order of the JVM's if<cond> opcodes, then the unsigned ones. Each stands next to its negation.
enum class Relation : uint8_t { eq, ne, lt, ge, gt, le, below, above_eq, above, below_eq };

struct Cond {
  Relation relation = Relation::eq;
  bool if_unordered = false;  // the answer when a floating-point operand is NaN

  bool operator==(const Cond&) const = default;
  constexpr Cond negated() const { return {static_cast<Relation>(static_cast<int>(relation) ^ 1), !if_unordered}; }
  constexpr Cond swapped() const {
    using enum Relation;
    constexpr Relation mirror[] = {eq, ne, gt, le, lt, ge, above, below_eq, below, above_eq};
    return {mirror[static_cast<int>(relation)], if_unordered};
  }
};

enum OpTraits : uint8_t {
  trait_pure = 1,         // the result depends on the inputs alone
  trait_commutative = 2,  // the first two inputs may change places
  trait_effect = 4,       // stays even when nothing uses it
  trait_ends_block = 8,
};

// name, traits. The comments give inputs, then the meaning of `imm`.
#define MDA_IR_OPS(X)                                                                         \
  X(constant, trait_pure) /* the bits; constants belong to no block */                        \
  X(parameter, 0)         /* position in the argument list */                                 \
  X(phi, 0)               /* one input per predecessor */                                     \
  X(add, trait_pure | trait_commutative)                                                      \
  X(sub, trait_pure)                                                                          \
  X(mul, trait_pure | trait_commutative)                                                      \
  X(div, trait_pure) /* an integer divisor has been checked for zero */                       \
  X(rem, trait_pure)                                                                          \
  X(neg, trait_pure)                                                                          \
  X(bit_and, trait_pure | trait_commutative)                                                  \
  X(bit_or, trait_pure | trait_commutative)                                                   \
  X(bit_xor, trait_pure | trait_commutative)                                                  \
  X(shl, trait_pure)                                                                          \
  X(sar, trait_pure)                                                                          \
  X(shr, trait_pure)                                                                          \
  X(rotate_left, trait_pure) /* x, constant distance */                                       \
  X(mul_high, trait_pure | trait_commutative)                                                 \
  X(bit_count, trait_pure)                                                                    \
  X(leading_zeros, trait_pure)                                                                \
  X(trailing_zeros, trait_pure)                                                               \
  X(reverse_bytes, trait_pure)                                                                \
  X(sqrt, trait_pure)                                                                         \
  X(abs, trait_pure)   /* floating-point only */                                              \
  X(round, trait_pure) /* a Rounding */                                                       \
  X(fma, trait_pure)                                                                          \
  X(convert, trait_pure) /* between any two numeric types, as Java casts */                   \
  X(narrow, trait_pure)  /* an i32 cut to `width` and extended again */                       \
  X(bit_cast, trait_pure)                                                                     \
  X(compare, trait_pure)       /* a, b: -1, 0 or 1; imm is the result for NaN */              \
  X(select, trait_pure)        /* a, b, value if `cond`, value if not */                      \
  X(load, 0)                   /* base, [index]; displacement */                              \
  X(store, trait_effect)       /* value, base, [index]; displacement */                       \
  X(new_object, 0)             /* [class]; the class, if it is linked */                      \
  X(new_array, trait_effect)   /* length, [class]; the class, if it is linked */              \
  X(link, trait_effect)        /* a word that its trap fills from the pool */                 \
  X(type_answer, trait_pure)   /* class; the supertype that it is tested for */               \
  X(store_check, trait_effect) /* array class, stored object */                               \
  X(guard, trait_effect)       /* a, b, [operand]: traps unless `cond` holds */               \
  X(stack_check, trait_effect)                                                                \
  X(probe, trait_effect)  /* [amount]; address of the counter */                              \
  X(notify, trait_effect) /* counts like a probe, and traps periodically */                   \
  X(tally, trait_effect)  /* classes; the ClassTally that counts them */                      \
  X(keep, trait_effect)   /* an object that must be allocated, even if unused */              \
  X(call, trait_effect)   /* arguments; the target, as `call_kind` says */                    \
  X(virtual_object, 0)    /* field values of an object never allocated */                     \
  X(jump, trait_effect | trait_ends_block)                                                    \
  X(branch, trait_effect | trait_ends_block)       /* a, b: to successor 0 if `cond` holds */ \
  X(multi_branch, trait_effect | trait_ends_block) /* key: to successor 0 by default */       \
  X(ret, trait_effect | trait_ends_block)          /* [value] */                              \
  X(exit, trait_effect | trait_ends_block)         /* up to two operands of its trap */

enum class Op : uint8_t {
#define MDA_IR_ENUM(name, traits) name,
  MDA_IR_OPS(MDA_IR_ENUM)
#undef MDA_IR_ENUM
};

struct OpInfo {
  std::string_view name;
  uint8_t traits;
};
inline constexpr OpInfo op_table[] = {
#define MDA_IR_ROW(name, traits) {#name, (traits)},
    MDA_IR_OPS(MDA_IR_ROW)
#undef MDA_IR_ROW
};
constexpr bool has_trait(Op op, OpTraits trait) { return (op_table[static_cast<int>(op)].traits & trait) != 0; }

enum class CodeKind : uint8_t {
  first,      // level 3, compiled at the first call: one probe for each cell, and no guesses
  hot,        // level 3, compiled again once hot: optimized, and as exact, with far fewer probes
  optimized,  // level 4: no probes
};

enum class Rounding : uint8_t { nearest, down, up };

enum class CallKind : uint8_t {
  direct,        // imm is a JavaMethod or an inline cache: anything that starts with a code address
  vtable,        // imm is the resolved JavaMethod
  interface,     // likewise
  continuation,  // the one argument is a frame buffer, which starts with a code address
  native,        // imm is a C function that may throw, allocate or walk the stack
  leaf,          // imm is a C function that does none of these
  pure,          // a leaf that also leaves memory alone
};

// Why code stops at a site. The VM does the work, and either resumes the code or leaves the frame.
enum class TrapKind : uint8_t {
  none,
  // These resume, unless the work throws.
  call,
  link,
  allocate,
  type_answer,
  select_method,
  store_check,
  tally,
  notify_call,
  notify_loop,
  // These throw.
  stack_overflow,
  null_pointer,
  out_of_bounds,  // index, length
  divide_by_zero,
  class_cast,     // the object's class
  throw_object,   // exception
  throw_pending,  // a native left an exception behind
  // Goes on in first-compiled code, from the start of the current bytecode.
  deoptimize,
};

constexpr bool resumes(TrapKind trap) { return trap < TrapKind::stack_overflow; }

// The guess that a deoptimizing trap withdraws.
enum class Guess : uint8_t {
  none,
  untaken_branch,
  never_null,
  one_class,
  two_classes,
  in_bounds,
  non_zero,
  unlinked,
  not_overridden,
  hoisted_null_check,
  hoisted_range_check,
  hoisted_guard,
  stress,
};

}  // namespace mda::jit::ir
