// One operation of the IR: its inputs, what is particular to its op, and the place where it may stop.
#pragma once

#include <mda/jit/ir/ops.h>
#include <mda/jit/profiling/guess.h>

#include <span>
#include <variant>

namespace mda::jit {
class ClassTally;
struct JavaMethod;
struct Klass;
struct Object;
struct Sampler;
}  // namespace mda::jit

namespace mda::jit::ir {

struct Block;
struct Node;
struct VectorLoop;
struct VirtualShape;

// One activation of a method: the root, or an inlined call.
struct Scope {
  JavaMethod* method;
  const Scope* caller;
  uint32_t caller_bci;
  uint32_t index;
  bool skips_monitor = false;  // see SkippedMonitor
};

struct Position {
  const Scope* scope = nullptr;
  uint32_t bci = 0;

  bool operator==(const Position&) const = default;
};

struct SlotValue {
  static constexpr uint32_t of_skipped_monitor = UINT32_MAX;
  uint32_t slot;  // locals first, then the operand stack
  Node* value;
};

// The live values of one frame, and through `caller` of all frames outside it.
struct FrameState {
  Position at;
  uint32_t stack_depth;
  std::span<SlotValue> values;
  FrameState* caller;
  uint32_t last_walk = 0;  // see StateWalk
};

// What to add to a counter, should the frame be left here.
struct HeldCount {
  uint64_t* counter;
  Node* value;
};

// All that the VM needs where a node stops for it. A pass that lets one node stop in another's place moves this whole.
struct TrapSite {
  TrapKind kind;
  Position at;
  FrameState* state = nullptr;
  Guess guess = Guess::none;
  bool has_failed = false;     // a check that has thrown before: it is neither left to a fault nor hoisted
  uint32_t probes_before = 0;  // in its block, before place_counters() took them
  Position hoisted_from{};
  std::span<HeldCount> held_counts{};

  bool is_hoisted() const { return hoisted_from.scope != nullptr; }
  Position origin() const { return is_hoisted() ? hoisted_from : at; }
};

// Memory that a load or store may touch. Beyond these, alias_of() names one field or one word of the VM's.
enum class Alias : uintptr_t {
  immutable,  // an object's class, an array's length
  any,        // Unsafe, and fields that are not linked yet
  fresh,      // what another thread or the collector may change at any time
  buffer,     // of stores alone: any bytes of a primitive array, or outside the heap
  monitor_top,
  held_monitor,
  frame_buffer,
  first_element,
};
constexpr Alias element_alias(Width width) {
  return Alias{static_cast<uintptr_t>(Alias::first_element) + static_cast<uintptr_t>(width)};
}
constexpr bool is_in_buffers(Alias alias) { return alias >= Alias::first_element && alias < element_alias(Width::ref); }
inline Alias alias_of(const void* variable) { return Alias{reinterpret_cast<uintptr_t>(variable)}; }

// The details, as MDA_IR_OPS assigns them.
struct Constant {
  int64_t bits;
  bool is_class = false;  // for listings
  bool operator==(const Constant&) const = default;
};
struct Parameter {
  uint32_t index;
  bool operator==(const Parameter&) const = default;
};
struct Phi {
  bool grows = false;      // it may not have all its inputs yet
  bool counts_up = false;  // it is never negative
  bool operator==(const Phi&) const = default;
};
enum class Unordered : int8_t { less = -1, greater = 1 };  // how NaN compares
// The card that a store marks. That of an object's start stands for all its fields.
enum class Card : uint8_t { none, of_slot, of_object };
struct Access {
  Alias alias;
  int32_t offset;
  Width width;
  uint8_t scale;            // of the index
  bool per_thread = false;  // in the thread's copy of the Counters
  Card card = Card::none;
  bool is_unsigned = false;  // of an i8
  bool is_of_field = false;  // if set, the alias is a JavaField
  bool operator==(const Access&) const = default;
};
enum class Fence : bool { for_compiler, for_processor };  // the second keeps a later load behind an earlier store
struct LinkSlot {
  uint64_t* word;  // 0 until the trap has filled it from the pool
  bool operator==(const LinkSlot&) const = default;
};
struct Probe {
  enum class Of : uint8_t { cell, edge, allocation, classes };  // level 4 has only the last two
  uint64_t* counter;
  Of of = Of::cell;
  int8_t step = 1;
  const uint64_t* counted_in = nullptr;  // if set, the probe stands for the total of this counter
  bool operator==(const Probe&) const = default;
};
struct Notification {
  uint64_t* counter;
  uint32_t period;             // a power of two
  bool comes_early = false;    // also at each power of two within a period
  Sampler* sampler = nullptr;  // of the class that is the node's input
  bool operator==(const Notification&) const = default;
};
struct Call {
  CallKind kind;
  const void* target;
  bool operator==(const Call&) const = default;
};
using Detail =
    std::variant<std::monostate, Constant, Parameter, Phi, Cond, Rounding, Width, Unordered, Access, Fence, LinkSlot,
                 Probe, Notification, Call, Klass*, ClassTally*, const VirtualShape*, const VectorLoop*>;

struct Test {
  Cond cond;
  Node* a;
  Node* b;

  Test negated() const { return {cond.negated(), a, b}; }
  Test swapped() const { return {cond.swapped(), b, a}; }
};

struct Node {
  Op op;
  Type type;
  bool non_null = false;  // by the way it is made, and not by any test
  uint32_t id = 0;
  std::span<Node*> in{};
  Detail detail{};
  Klass* exact = nullptr;  // the class of a reference, likewise
  Position at{};
  TrapSite* site = nullptr;  // null if it never stops
  Block* block = nullptr;
  Node* replacement = nullptr;

  // Throws if the node has another kind of detail.
  template <class T>
  T& as() {
    return std::get<T>(detail);
  }
  template <class T>
  const T& as() const {
    return std::get<T>(detail);
  }

  int64_t bits() const { return as<Constant>().bits; }
  bool is_constant() const { return op == Op::constant; }
  bool is_constant(int64_t value) const { return op == Op::constant && bits() == value; }
  bool is_allocation() const { return op == Op::new_object || op == Op::new_array; }
  bool is_access() const { return op == Op::load || op == Op::store; }
  bool is_load_of(Alias alias) const { return op == Op::load && as<Access>().alias == alias; }
  bool traps_for(TrapKind kind) const { return site != nullptr && site->kind == kind; }

  Test test() const { return {as<Cond>(), in[0], in[1]}; }
  void set_test(Test test) {
    detail = test.cond;
    in[0] = test.a;
    in[1] = test.b;
  }

  bool is_range_check() const { return op == Op::guard && site->guess == Guess::in_bounds; }
  // A null check that any access to its object can make, by faulting.
  bool is_faulting_null_check() const {
    return op == Op::guard && as<Cond>().relation == Relation::ne && in[0]->type == Type::ref &&
           !in[0]->is_constant() && in[1]->is_constant(0) && !site->has_failed;
  }
  // What a guard hands to the VM.
  std::span<Node*> trap_operands() const { return traps_for(TrapKind::out_of_bounds) ? in : in.subspan(2); }

  // Of a load or store: the base, then any index.
  std::span<Node*> address() const { return in.subspan(op == Op::store ? 1 : 0); }
  // As every Throwable starts as its own cause.
  bool is_store_into_itself() const {
    return op == Op::store && in.size() == 2 && in[0] == in[1] && !clobbers_memory();
  }
  // Class initializers run arbitrary code, so linking counts as a call.
  bool clobbers_memory() const {
    return (op == Op::call && as<Call>().kind != CallKind::pure) || op == Op::link || op == Op::fence ||
           op == Op::vector_loop || (is_access() && as<Access>().alias == Alias::any);
  }
};

// The object that a reference is, whatever has been checked about it. Compare references by this.
template <class SomeNode>
SomeNode* unchecked(SomeNode* value) {
  while (value->op == Op::checked) value = value->in[0];
  return value;
}

}  // namespace mda::jit::ir
