// The abstract interpreter behind build_graph(). One Parser reads one activation of a method, and inlining nests them.
// Its work is spread by subject over parse_*.cpp.
#pragma once

#include <mda/jit/frontend/builder.h>
#include <mda/jit/frontend/bytecode_map.h>
#include <mda/jit/frontend/skipped_monitors.h>
#include <mda/jit/ir/graph_writer.h>

#include <functional>

namespace mda::jit::ir {

// Thrown when a loop turns out not to have the shape that javac gives it. The build starts again, assuming nothing.
struct IrregularLoop {};

// Null unless the value is a constant reference to an object.
Object* constant_object(const Node* value);

// What the Parsers of one compilation share.
struct Build {
  const BuildRequest& request;
  GraphWriter out;
  bool regular_loops;
  std::span<const SkippedMonitor::Site> must_lock;  // as earlier tries have shown
  List<SkippedMonitor*> skipped_monitors{out.graph.arena};
  const Node* untraced = nullptr;                      // an exception that is being constructed only for its counts
  double peak_frequency = 1;                           // an estimate for the root's hottest block
  List<const Object*> stable_arrays{out.graph.arena};  // whose elements never change once they are set
};

class Parser {
 public:
  Parser(Build& build, JavaMethod& method, Parser* caller);

  void parse_root();

 private:
  // The innermost of the monitors that this activation has entered with an instruction, as far as they are known.
  struct HeldMonitor {
    const Node* object;
    const HeldMonitor* outer;
    SkippedMonitor* skipped;
  };

  // A block of bytecode. Code entered in the middle of a loop has a copy of it for each enclosing loop, told apart by
  // `floor`, the lowest bci reached so far: that gives every loop a single entry again.
  struct Target {
    uint32_t bci, floor;
    struct Arrival {
      Path path;
      std::span<Node*> slots;
      const HeldMonitor* held;
    };
    List<Arrival> arrivals;
    uint32_t order = 0, edges = 0;
    bool on_path = false, is_header = false, parsed = false;
    double back_count = 0;
    Arrival header{};
  };

  // parse_flow.cpp: blocks, merges and branches.
  Node* parse_inlined(std::span<Node* const> arguments);
  void enter(std::span<Node* const> arguments);
  void resume(const Continuation& continuation);
  void parse_from(uint32_t bci);
  Target& target(uint32_t bci, uint32_t floor);
  void sort_targets(Target& first);
  void parse_block(Target& block);
  void merge_arrivals(Target& block);
  void open_loop(Target& block);
  void close_loop(Target& block);
  void go_to(uint32_t bci);
  void take_edge(uint64_t* counter, uint32_t bci, bool counts_backedge);
  void parse_branch(const Instruction& instruction);
  void parse_switch(const Instruction& instruction);
  void parse_subroutine_return(const Instruction& instruction);
  void parse_return(Type type);
  void return_to_caller(Node* value);

  // parse_values.cpp: locals, the stack and arithmetic.
  void parse(const Instruction& instruction);
  void push(Node* value);
  Node* pop(Type type);
  Node* read_local(uint32_t slot, Type type);
  void write_local(uint32_t slot, Node* value);
  void parse_local_access(const Instruction& instruction);
  void parse_stack_shuffle(Opcode opcode);
  void parse_arithmetic(Opcode opcode);
  void parse_conversion(Opcode opcode);
  Node* narrow_to(ValueKind kind, Node* value);

  // parse_checks.cpp: frame states, guards and probes.
  FrameState* capture(uint32_t bci, BytecodeMap::Locals locals, uint32_t depth);
  FrameState* resume_state();
  FrameState* call_state();
  FrameState* throw_state();
  Node* may_throw(Node* node, TrapKind trap, Guess guess = Guess::none);
  // These two return the proof that the test holds, or null if it needs none.
  Node* guard(Test test, TrapKind trap, Guess guess = Guess::none, Node* operand = nullptr);
  Node* check(Test test, TrapKind trap, Guess guess);
  void leave(TrapKind trap, Guess guess = Guess::none, Node* operand = nullptr);
  bool allows(Guess guess) const { return profile_ != nullptr && speculation_.allows(*profile_, bci_, guess); }
  Node* check_null(Node* object);  // returns it, checked
  void probe(uint64_t* counter, int8_t step = 1);
  Node* count_event(uint64_t* counter, TrapKind notification, uint32_t period);
  void add_stress_guard();

  // parse_exceptions.cpp: throws that become jumps to a handler.
  struct Catch {
    Parser* parser;
    uint32_t handler;
    Klass* klass;       // null for any
    bool is_joined;     // else the VM must go there
    uint32_t monitors;  // of the synchronized methods that it lies outside of
  };
  bool joins(const ExceptionHandler& entry) const;
  List<Catch> catches_of(Klass* exact);
  bool ignores_exception(uint32_t handler);
  void go_to_handler(uint32_t handler, Node* exception);
  void jump_to(const Catch& caught, Node* exception);
  void parse_throw(Node* exception);
  bool has_thrown(Guess guess) const;
  Klass* class_caught_here(TrapKind trap, Guess guess);
  Node* branch_or_throw(Test test, TrapKind trap, Klass& thrown, std::initializer_list<Node*> operands);
  Node* make_thrown(TrapKind trap, std::span<Node* const> operands);
  void count_construction(TrapKind trap, Klass& thrown, const Catch& caught);
  FrameState* handler_state(uint32_t handler);
  Node* check_cast(Test test, Node* klass, Klass& wanted);
  Node* enter_native(std::span<Node* const> arguments);

  // parse_objects.cpp: fields, arrays and allocation.
  bool is_usable(Klass& klass);
  bool leaves_unlinked();
  Node* link(Type type);
  void parse_field(const Instruction& instruction);
  Node* check_index(Node* array, Node* index);  // returns the array, checked
  void parse_array_load(Width width);
  void parse_array_store(Width width);
  Node* allocate(Op op, Klass* klass, std::initializer_list<Node*> inputs);
  void parse_allocation(const Instruction& instruction);

  // parse_constants.cpp: what is known from the pool, and from fields that cannot change. Null where nothing is.
  void parse_constant(uint16_t index, bool wide);
  Node* constant_value(Width width, const void* address);
  Node* constant_field(const JavaField& field, Node* base);
  Node* constant_element(Width width, Node* array, Node* index);

  // parse_handles.cpp: calls through method handles.
  Node* call_through_handle(JavaMethod& linker, std::span<Node* const> arguments);
  JavaMethod* known_target(const JavaMethod& linker, std::span<Node* const> arguments);
  Node* load_target(HandleCall call, std::span<Node* const> arguments);

  // parse_reflection.cpp: the results of natives that ask about classes. Null where there is none.
  Node* answer_reflection(const JavaMethod& callee, std::span<Node* const> arguments);
  Node* known_caller();
  Node* is_instance_of(Node* object, Node* wanted);
  Node* is_subtype_of(Node* klass, Node* wanted);

  // parse_threads.cpp: monitors, and what one thread can do without.
  bool assumes_one_thread() const;
  Test has_one_thread();
  bool checks_for_one_thread();
  void move_monitor_top(Node* entered);
  bool locks_inline() const;
  void lock(Node* object);
  void call_to_unlock();
  void unlock();
  void parse_monitor_enter(Node* object);
  void parse_monitor_exit();
  bool holds(const Node* object) const;
  SkippedMonitor* try_to_skip_monitor(Node* object, const Parser& at);
  static void need_monitors(const HeldMonitor* held);
  void note_real_monitor();
  void enter_synchronized(Node* object);

  // parse_calls.cpp: calls and inlining.
  void parse_invoke(const Instruction& instruction);
  std::span<Node*> pop_arguments(const Instruction& instruction, Type& result);
  Node* call(CallKind kind, const void* target, Type result, std::span<Node* const> arguments);
  Node* call_through_cache(Type result, std::span<Node* const> arguments);
  Node* call_bound(JavaMethod& callee, std::span<Node* const> arguments);
  Node* call_exactly(JavaMethod& callee, std::span<Node* const> arguments);
  Node* note_boxing(const JavaMethod& callee, std::span<Node* const> arguments, Node* result);
  Node* call_virtually(JavaMethod& resolved, Type result, std::span<Node*> arguments);
  Node* dispatch(JavaMethod& resolved, Type result, std::span<Node* const> arguments);
  bool is_sole_target(const JavaMethod& resolved) const;
  void guard_sole_target(const JavaMethod& resolved);
  Node* call_native(std::span<Node* const> arguments);
  void throw_if_pending();
  uint32_t nesting() const;
  double share_of_peak() const { return out_.frequency() / build_.peak_frequency; }
  bool decide_inlining(const JavaMethod& callee);
  tiering::InlineCandidate as_candidate(const JavaMethod& callee) const;

  // parse_paths.cpp: megamorphic calls.
  Speculation::Classes classes_on_path(JavaMethod& resolved, Node* receiver, Speculation::Classes classes);
  void add_sampler(Node* receiver, PathProfile& path, std::span<const Receiver> known, bool may_guess);

  // parse_types.cpp: tests of an object's class.
  using ClassArm = std::function<Node*(Node* object, Klass* exact)>;
  Node* dispatch_on_class(Node* object, const Speculation::Classes& classes, const ClassArm& arm);
  Node* parse_type_check(Opcode opcode, Node* object, Node* array = nullptr);
  Node* check_class(Opcode opcode, Node* object, Klass* exact, Klass* wanted, Node* array);
  void guess_array_class(Node* array);
  Klass* declared_class(const Node* value) const;
  void check_store(Node* array, Node* object);
  Test subtype_test(Node* klass, Klass& wanted);

  // parse_site_counters.cpp: allocation and specialization profiles, if they were asked for.
  void count_allocation(Node* object);
  void count_classes(std::span<Node* const> values);  // of those that are references

  bool counts() const { return kind_ != CodeKind::optimized; }
  [[noreturn]] void reject(std::string_view problem) const { throw VerifyFailure(bci_, problem); }
  Node** stack() const { return slots_.data() + max_locals_; }

  Build& build_;
  GraphWriter& out_;
  Graph& graph_;
  const Speculation& speculation_;
  Classes& classes_;
  const CodeKind kind_;
  JavaMethod& method_;
  Klass& holder_;
  MethodProfile* profile_;  // null for a native
  Parser* caller_;
  Scope* scope_;
  std::optional<BytecodeMap> map_;
  const uint32_t max_locals_;
  double runs_per_count_ = 1;  // turns a count in the profile into a block frequency

  std::span<Node*> slots_;  // a long or double leaves its second slot null
  uint32_t depth_ = 0;
  uint32_t bci_ = 0;
  uint32_t depth_at_bci_ = 0;
  const Node* own_monitor_ = nullptr;  // of a synchronized method, unless this is its continuation
  SkippedMonitor* skipped_ = nullptr;
  const HeldMonitor* held_ = nullptr;
  FrameState *resume_state_ = nullptr, *call_state_ = nullptr, *throw_state_ = nullptr;  // of the current bci

  List<uint32_t> used_handlers_;  // as of the start, since the order of the blocks depends on them
  List<std::pair<uint32_t, std::span<Target*>>> copies_;  // by floor, then by bci
  List<Target*> targets_;                                 // in reverse postorder
  size_t next_target_ = 0;
  uint32_t floor_ = 0;
  Join returns_;
};

}  // namespace mda::jit::ir
