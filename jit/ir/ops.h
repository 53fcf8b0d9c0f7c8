// The vocabulary of the IR: value types, conditions, operations, and the reasons that code calls for the VM's help.
#pragma once

#include <mda/jit/classfile/descriptor.h>

#include <cstdint>
#include <string_view>

namespace mda::jit::ir {

// An i32 always has zeros in the upper half of its register, so it can index memory as it stands. A proof is no
// value at run time: it stands for a test that has passed.
enum class Type : uint8_t { none, i32, i64, f32, f64, ref, proof };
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
constexpr Width width_of(ValueKind kind) {
  switch (kind) {
    case ValueKind::boolean:
    case ValueKind::byte: return Width::i8;
    case ValueKind::char_: return Width::u16;
    case ValueKind::short_: return Width::i16;
    case ValueKind::long_: return Width::i64;
    case ValueKind::float_: return Width::f32;
    case ValueKind::double_: return Width::f64;
    case ValueKind::reference: return Width::ref;
    default: return Width::i32;
  }
}
constexpr Type type_of(ValueKind kind) { return kind == ValueKind::void_ ? Type::none : type_of(width_of(kind)); }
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
  trait_tests = 16,  // compares its first two inputs, as its Cond says
};

// name, traits, signature. A comment gives the inputs, then the type of the node's Detail.
//
// A signature has a letter for the result, a colon, and one for each input; what follows a `?` may be absent, and `*`
// is any number more. The letters are: - nothing; i, l, r, p an i32, i64, ref or proof; x any value; a an address
// (i32, i64 or ref); n a number, z an integer, f a float, v any value, each of them the same type wherever it stands;
// m a number and w a value, likewise; t a type that the op's Detail or stage decides.
#define MDA_IR_OPS(X)                                                                                             \
  X(constant, trait_pure, "t:") /* Constant; it belongs to no block */                                            \
  X(parameter, 0, "x:")         /* Parameter */                                                                   \
  X(phi, 0, "v:*")              /* one for each predecessor; Phi */                                               \
  X(add, trait_pure | trait_commutative, "n:nn")                                                                  \
  X(sub, trait_pure, "n:nn")                                                                                      \
  X(mul, trait_pure | trait_commutative, "n:nn")                                                                  \
  X(div, trait_pure, "n:nn") /* an integer divisor has been checked for zero */                                   \
  X(rem, trait_pure, "z:zz")                                                                                      \
  X(neg, trait_pure, "n:n")                                                                                       \
  X(bit_and, trait_pure | trait_commutative, "z:zz")                                                              \
  X(bit_or, trait_pure | trait_commutative, "z:zz")                                                               \
  X(bit_xor, trait_pure | trait_commutative, "z:zz")                                                              \
  X(shl, trait_pure, "z:zi")                                                                                      \
  X(sar, trait_pure, "z:zi")                                                                                      \
  X(shr, trait_pure, "z:zi")                                                                                      \
  X(rotate_left, trait_pure, "z:zi") /* by a constant */                                                          \
  X(mul_high, trait_pure | trait_commutative, "l:ll")                                                             \
  X(bit_count, trait_pure, "i:z")                                                                                 \
  X(leading_zeros, trait_pure, "i:z")                                                                             \
  X(trailing_zeros, trait_pure, "i:z")                                                                            \
  X(reverse_bytes, trait_pure, "z:z")                                                                             \
  X(mismatch, trait_effect, "l:rrl")          /* arrays, bytes: the first that differs, or at least that many */  \
  X(hash_elements, trait_effect, "i:riii")    /* array, count, seed, constant mask for an element; Width */       \
  X(byte_marks, trait_effect, "i:ri?i")       /* array, index, [byte]: which of 16 are that, or else negative */  \
  X(move_short, trait_effect, "-:rlrll")      /* source, offset, target, offset, up to 32 bytes; then a fence */  \
  X(fill_short, trait_effect, "-:rlll")       /* target, offset, up to 64 bytes, 8 to repeat; likewise */         \
  X(exchange, trait_effect, "v:vrl")          /* value, base, offset; atomic, between fences; Access */           \
  X(exchange_add, trait_effect, "z:zrl")      /* likewise */                                                      \
  X(compare_exchange, trait_effect, "v:vrlv") /* likewise, if the old value is the last input */                  \
  X(float_min, trait_pure, "f:ff")                                                                                \
  X(float_max, trait_pure, "f:ff")                                                                                \
  X(sqrt, trait_pure, "f:f")                                                                                      \
  X(abs, trait_pure, "f:f")                                                                                       \
  X(round, trait_pure, "f:f") /* Rounding */                                                                      \
  X(fma, trait_pure, "f:fff")                                                                                     \
  X(convert, trait_pure, "n:m") /* as Java casts */                                                               \
  X(narrow, trait_pure, "i:i")  /* cut, and extended again; Width */                                              \
  X(bit_cast, trait_pure, "v:w")                                                                                  \
  X(compare, trait_pure, "i:nn")                 /* gives -1, 0 or 1; Unordered */                                \
  X(select, trait_pure | trait_tests, "v:wwvv")  /* a, b, value if the test holds, value if not */                \
  X(checked, trait_pure, "r:rt")                 /* a reference, a proof or `checked` that it must not precede */ \
  X(boxed, trait_pure, "r:rx")                   /* a box, and the value that is in it */                         \
  X(known, trait_tests, "p:ww")                  /* a, b: the test holds here */                                  \
  X(reached, 0, "p:")                            /* all the tests on the way here have passed */                  \
  X(load, 0, "t:a?z")                            /* base, [index]; Access */                                      \
  X(store, trait_effect, "-:ta?z")               /* value, base, [index]; Access */                               \
  X(new_object, 0, "r:?l")                       /* [class]; Klass*, if it is linked */                           \
  X(new_array, trait_effect, "r:z?l")            /* length or lengths, [class]; likewise */                       \
  X(link, trait_effect, "x:")                    /* LinkSlot */                                                   \
  X(type_answer, trait_pure, "i:i")              /* class; Klass*, the supertype that it is tested for */         \
  X(store_check, trait_effect, "-:ir")           /* array class, stored object; Klass* of Object[] */             \
  X(guard, trait_effect | trait_tests, "t:ww?i") /* a, b, [operand]: traps unless the test holds */               \
  X(stack_check, trait_effect, "-:")                                                                              \
  X(poll, trait_effect, "-:")                                                                                     \
  X(fence, trait_effect, "-:")         /* no access moves across it; Fence */                                     \
  X(mirror, trait_pure, "r:i")         /* class */                                                                \
  X(probe, trait_effect, "-:?l")       /* [amount]; Probe */                                                      \
  X(notify, trait_effect, "-:?i")      /* [class]: counts like a probe, and traps periodically; Notification */   \
  X(tally, trait_effect, "-:*")        /* classes; ClassTally* */                                                 \
  X(keep, trait_effect, "-:r")         /* an object that must exist, and stay reachable until here */             \
  X(call, trait_effect, "t:*")         /* arguments; Call */                                                      \
  X(virtual_object, 0, "r:*")          /* field values of an object never allocated; VirtualShape* */             \
  X(vector_loop, trait_effect, "t:l*") /* iterations, then what its steps name; VectorLoop* */                    \
  X(jump, trait_effect | trait_ends_block, "-:")                                                                  \
  X(branch, trait_effect | trait_ends_block | trait_tests, "-:ww") /* to successor 0 if the test holds */         \
  X(multi_branch, trait_effect | trait_ends_block, "-:i")          /* to successor 0 by default */                \
  X(ret, trait_effect | trait_ends_block, "-:?x")                                                                 \
  X(exit, trait_effect | trait_ends_block, "-:?xx") /* the operands of its trap */

enum class Op : uint8_t {
#define MDA_IR_ENUM(name, traits, signature) name,
  MDA_IR_OPS(MDA_IR_ENUM)
#undef MDA_IR_ENUM
};

struct OpInfo {
  std::string_view name;
  uint8_t traits;
  std::string_view signature;
};
inline constexpr OpInfo op_table[] = {
#define MDA_IR_ROW(name, traits, signature) {#name, (traits), (signature)},
    MDA_IR_OPS(MDA_IR_ROW)
#undef MDA_IR_ROW
};
constexpr const OpInfo& info(Op op) { return op_table[static_cast<int>(op)]; }
constexpr bool has_trait(Op op, OpTraits trait) { return (info(op).traits & trait) != 0; }

enum class Rounding : uint8_t { nearest, down, up };

enum class CallKind : uint8_t {
  direct,        // of a JavaMethod or an inline cache: anything that starts with a code address
  vtable,        // of the resolved JavaMethod
  interface,     // likewise
  computed,      // of the JavaMethod in the last argument, which the callee ignores
  continuation,  // the one argument is a frame buffer, which starts with a code address
  native,        // of a C function that may throw, allocate or walk the stack
  leaf,          // of a C function that does none of these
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
  sample,
  mirror,
  poll,
  stack_check,  // also a poll
  // These throw.
  null_pointer,
  out_of_bounds,  // index, length
  divide_by_zero,
  class_cast,     // the object's class
  throw_object,   // exception
  throw_pending,  // a native left an exception behind
  // Goes on in first-compiled code, from the start of the current bytecode.
  deoptimize,
};

constexpr bool resumes(TrapKind trap) { return trap < TrapKind::null_pointer; }

}  // namespace mda::jit::ir
