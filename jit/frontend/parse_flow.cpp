// The Parser's control flow: entries, the order of blocks, merges, loops, branches and returns.
#include <mda/jit/frontend/intrinsics.h>
#include <mda/jit/frontend/parser.h>
#include <mda/jit/runtime/classes.h>

#include <algorithm>

namespace mda::jit::ir {
namespace {

constexpr size_t most_loop_copies = 4;
constexpr double assumed_iterations = 8;

// Never quite 0 or 1, so that no block that is compiled has a frequency of 0.
double share(uint64_t part, uint64_t whole, size_t arms) {
  return (static_cast<double>(part) + 0.1) / (static_cast<double>(whole) + 0.1 * static_cast<double>(arms));
}

void count_subroutine_return(MethodProfile* profile, uint32_t bci, uint32_t target) {
  const VmLock lock;
  profile->data.count_return(profile->record(bci), target);
}

}  // namespace

size_t frame_buffer_size(const JavaMethod& method) {
  return sizeof(FrameBuffer) + sizeof(uint64_t) * (size_t{method.code.max_locals} + method.code.max_stack);
}

Graph& build_graph(const BuildRequest& request, std::pmr::memory_resource* arena, LowMemory::Lease& data,
                   LowMemory::Lease& edge_counters, std::optional<Graph>& storage) {
  std::vector<SkippedMonitor::Site> must_lock;
  for (bool regular_loops = !request.continuation || request.kind != CodeKind::first;;) {
    Graph& graph = storage.emplace(request.kind, arena, data, edge_counters);
    Build build{request, GraphWriter{graph, graph.new_block(1)}, regular_loops, must_lock};
    // Parsing is what checks bytecode, so the first compilation of the program's own code must see all of it.
    build.out.folds_branches = request.kind != CodeKind::first || request.method.holder->origin == Klass::Origin::jdk;
    try {
      Parser{build, request.method, nullptr}.parse_root();
    } catch (const IrregularLoop&) {
      regular_loops = false;
      continue;
    }
    const size_t locked_before = must_lock.size();
    for (const SkippedMonitor* monitor : build.skipped_monitors)
      if (!monitor->was_needless(graph)) must_lock.push_back(monitor->site);
    if (must_lock.size() == locked_before) return graph;
  }
}

Parser::Parser(Build& build, JavaMethod& method, Parser* caller)
    : build_(build),
      out_(build.out),
      graph_(build.out.graph),
      speculation_(build.request.speculation),
      classes_(build.request.classes),
      kind_(build.request.kind),
      method_(method),
      holder_(*method.holder),
      profile_(method.native != nullptr ? nullptr : MethodProfile::of(method)),
      caller_(caller),
      scope_(graph_.make<Scope>(&method, caller != nullptr ? caller->scope_ : nullptr,
                                caller != nullptr ? caller->bci_ : 0, static_cast<uint32_t>(graph_.scopes.size()))),
      max_locals_(method.code.max_locals),
      slots_(graph_.make_array<Node*>(max_locals_ + method.code.max_stack)),
      used_handlers_(graph_.arena),
      copies_(graph_.arena),
      targets_(graph_.arena),
      returns_(graph_.arena) {
  graph_.scopes.push_back(scope_);
  out_.at = {scope_, 0};
  if (profile_ == nullptr) return;
  map_.emplace(method, graph_.arena);
  if (kind_ != CodeKind::first) {
    profile_->refresh_guide(classes_);
    used_handlers_.assign(profile_->used_handlers().begin(), profile_->used_handlers().end());
    runs_per_count_ = out_.frequency() / static_cast<double>(std::max<uint64_t>(*profile_->guide().invocations(), 1));
  }
  if (map_->return_points().empty()) return;
  std::fill_n(slots_.begin(), max_locals_, out_.long_constant(0));
  graph_.has_untyped_words = true;
}

void Parser::parse_root() {
  if (build_.request.continuation) return resume(*build_.request.continuation);

  const Signature signature = method_.signature();
  const auto arguments = graph_.make_array<Node*>(signature.arguments().size());
  graph_.parameters = graph_.make_array<Type>(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    graph_.parameters[i] = type_of(signature.arguments()[i]);
    arguments[i] = out_.append(Op::parameter, graph_.parameters[i], {}, Parameter{static_cast<uint32_t>(i)});
  }
  if (!method_.is_static()) {
    arguments[0]->non_null = true;
    if (holder_.is_final()) arguments[0]->exact = &holder_;
  }
  out_.may_trap(out_.append(Op::stack_check, Type::none), TrapKind::stack_check);
  // An intrinsic's bytecode never runs, or its counts would depend on when each caller was compiled.
  if (Node* result = nullptr; expand_intrinsic(out_, method_, arguments, result)) return return_to_caller(result);
  if (profile_ != nullptr) return enter(arguments);
  return_to_caller(enter_native(arguments));
}

Node* Parser::parse_inlined(std::span<Node* const> arguments) {
  if (profile_ == nullptr) return enter_native(arguments);
  if (method_.inlining != JavaMethod::Inline::always)
    graph_.inlined_bytes += static_cast<uint32_t>(method_.code.bytes.size());
  const double frequency = out_.frequency();
  enter(arguments);
  Node* result = out_.finish(returns_);
  if (skipped_ != nullptr) skipped_->end_id = graph_.node_count();
  // Rounding in the callee's loops must not make the rest of the caller look hot or cold.
  if (out_.reachable()) out_.path.block->frequency = frequency;
  return result;
}

void Parser::enter(std::span<Node* const> arguments) {
  uint32_t slot = 0;
  for (Node* argument : arguments) {
    if (slot + slot_count(argument->type) > max_locals_) reject("arguments do not fit into the locals");
    write_local(slot, argument);
    slot += slot_count(argument->type);
  }
  if (method_.is_synchronized())
    enter_synchronized(method_.is_static() ? out_.object_constant(mirror_of(holder_)) : arguments[0]);
  count_event(profile_->invocations(), TrapKind::notify_call, build_.request.call_period);
  parse_from(0);
}

void Parser::resume(const Continuation& continuation) {
  graph_.parameters = graph_.make_array<Type>(1);
  graph_.parameters[0] = Type::i64;
  Node* buffer = out_.append(Op::parameter, Type::i64, {}, Parameter{0});
  bci_ = continuation.bci;
  out_.at.bci = bci_;
  depth_ = continuation.stack_depth;
  if (depth_ > method_.code.max_stack) reject("operand stack overflow");
  const auto live = map_->live(bci_);
  for (uint32_t slot = 0; slot < max_locals_ + depth_; ++slot) {
    const Type type = continuation.slots[slot];
    if (type == Type::none || (slot < max_locals_ && !BytecodeMap::contains(live, slot))) continue;
    slots_[slot] = out_.load(width_of(type), Alias::frame_buffer, buffer, sizeof(FrameBuffer) + 8 * slot);
  }
  if (!continuation.in_call) return parse_from(bci_);

  const Instruction& instruction = map_->at(bci_);
  Node* inner = out_.compute(Op::add, buffer, out_.long_constant(static_cast<int64_t>(frame_buffer_size(method_))));
  // A handler waits for the constructor of an exception that it drops. See count_construction().
  if (instruction.opcode < Opcode::invokevirtual || instruction.opcode > Opcode::invokedynamic)
    return call(CallKind::continuation, nullptr, Type::none, {&inner, 1}), parse_from(bci_);
  const std::string_view descriptor = holder_.pool().call_descriptor(instruction.u2());
  if (Node* result = call(CallKind::continuation, nullptr, type_of(kind_of(result_type(descriptor))), {&inner, 1}))
    push(result);
  parse_from(instruction.next());
}

void Parser::parse_from(uint32_t bci) {
  floor_ = build_.regular_loops ? bci : 0;
  sort_targets(target(bci, floor_));
  if (caller_ == nullptr)
    for (const Target* block : targets_)
      build_.peak_frequency = std::max(build_.peak_frequency, block->back_count * runs_per_count_);
  go_to(bci);
  while (next_target_ < targets_.size())
    if (Target& block = *targets_[next_target_++]; !block.parsed && !block.arrivals.empty()) parse_block(block);
}

Parser::Target& Parser::target(uint32_t bci, uint32_t floor) {
  floor = std::min(floor, bci);
  const auto find = [&] {
    return std::find_if(copies_.begin(), copies_.end(), [&](auto& c) { return c.first == floor; });
  };
  if (copies_.size() >= most_loop_copies && find() == copies_.end()) floor = 0;
  auto copy = find();
  if (copy == copies_.end()) copy = copies_.emplace(copy, floor, graph_.make_array<Target*>(method_.code.bytes.size()));
  Target*& found = copy->second[bci];
  if (found == nullptr) found = graph_.make<Target>(bci, floor, List<Target::Arrival>(graph_.arena));
  return *found;
}

void Parser::sort_targets(Target& first) {
  struct Step {
    Target* block;
    const Instruction* from;
    bool leaving;
  };
  constexpr size_t usual_blocks = 16;
  List<Step> steps(graph_.arena);
  steps.reserve(2 * usual_blocks);
  targets_.reserve(usual_blocks);
  steps.push_back({&first, nullptr, false});
  while (!steps.empty()) {
    const Step step = steps.back();
    steps.pop_back();
    Target& block = *step.block;
    if (step.leaving) {
      block.on_path = false;
      targets_.push_back(&block);
    } else if (block.edges++ == 0) {
      block.on_path = true;
      steps.push_back({&block, nullptr, true});
      const Instruction& last = map_->last_of_block(block.bci);
      const auto size = static_cast<ptrdiff_t>(steps.size());
      map_->for_each_successor(last, [&](uint32_t bci) { steps.push_back({&target(bci, block.floor), &last, false}); });
      for (size_t i = 0; kind_ != CodeKind::first && i < method_.code.handler_count(); ++i)
        if (const ExceptionHandler entry = method_.code.handler(i);
            entry.start <= last.bci && block.bci < entry.end && joins(entry))
          steps.push_back({&target(entry.handler, block.floor), &last, false});
      std::reverse(steps.begin() + size, steps.end());
    } else {
      block.is_header |= block.on_path || !build_.regular_loops;
      const Kind kind = opcode_info(step.from->opcode).record;
      if (block.on_path && kind_ != CodeKind::first && (kind == Kind::jump || kind == Kind::branch))
        block.back_count += static_cast<double>(profile_->guide_at(step.from->bci).taken());
    }
  }
  std::reverse(targets_.begin(), targets_.end());
  for (uint32_t i = 0; i < targets_.size(); ++i) targets_[i]->order = i;
}

void Parser::parse_block(Target& block) {
  if (build_.request.in_background) VmLock::let_waiters_in();
  block.parsed = true;
  floor_ = block.floor;
  bci_ = block.bci;
  merge_arrivals(block);
  if (block.is_header) open_loop(block);
  for (const Instruction* instruction = &map_->at(block.bci);; ++instruction) {
    bci_ = instruction->bci;
    out_.at = {scope_, bci_};
    depth_at_bci_ = depth_;
    resume_state_ = call_state_ = throw_state_ = nullptr;
    if (build_.request.adds_stress) add_stress_guard();
    const HeldMonitor* held = held_;
    parse(*instruction);
    for (; held != nullptr; held = held->outer)
      if (held->skipped != nullptr) held->skipped->end_id = graph_.node_count();
    if (!out_.reachable()) return;
    if (map_->starts_block(instruction->next())) return go_to(instruction->next());
  }
}

void Parser::merge_arrivals(Target& block) {
  const auto& arrivals = block.arrivals;
  const std::span<Node*> first = arrivals[0].slots;
  depth_ = static_cast<uint32_t>(first.size()) - max_locals_;
  std::copy(first.begin(), first.end(), slots_.begin());
  out_.path = arrivals[0].path;
  held_ = arrivals[0].held;
  if (arrivals.size() == 1) return;

  List<Path> paths(graph_.arena);
  paths.reserve(arrivals.size());
  for (const Target::Arrival& arrival : arrivals) {
    if (arrival.slots.size() != first.size()) reject("inconsistent stack height");
    paths.push_back(arrival.path);
    if (arrival.held != held_) need_monitors(arrival.held), need_monitors(std::exchange(held_, nullptr));
  }
  out_.merge(paths);
  List<Node*> values(arrivals.size(), graph_.arena);
  for (uint32_t slot = 0; slot < first.size(); ++slot) {
    for (size_t i = 0; i < arrivals.size(); ++i) values[i] = arrivals[i].slots[slot];
    if (std::all_of(values.begin(), values.end(), [&](const Node* value) { return value == first[slot]; })) continue;
    const bool dead = slot < max_locals_ && !BytecodeMap::contains(map_->live(block.bci), slot);
    slots_[slot] = dead ? nullptr : out_.merge_values(values);
    if (slot >= max_locals_ && slots_[slot] == nullptr) reject("inconsistent types on the operand stack");
  }
}

void Parser::open_loop(Target& block) {
  const auto live = map_->live(block.bci);
  const auto written = map_->written_in_loop(block.bci);
  Block* before = out_.path.block;
  if (kind_ != CodeKind::first) before->loop_entry = capture(block.bci, live, depth_);
  Block* header = graph_.new_block(kind_ == CodeKind::first ? before->frequency * assumed_iterations
                                                            : before->frequency + block.back_count * runs_per_count_);
  graph_.end_with_jump(before, header);
  out_.path = {header, build_.regular_loops ? out_.path.facts : nullptr};
  if (!build_.regular_loops) need_monitors(std::exchange(held_, nullptr));
  for (uint32_t slot = 0; slot < max_locals_ + depth_; ++slot) {
    Node*& value = slots_[slot];
    if (slot < max_locals_ && !BytecodeMap::contains(live, slot)) value = nullptr;
    if (value == nullptr || (slot < max_locals_ && build_.regular_loops && !BytecodeMap::contains(written, slot)))
      continue;
    value = graph_.new_phi(header, value->type, {&value, 1});
    value->as<Phi>().grows = true;
  }
  block.header = {out_.path, graph_.make_array<Node*>(max_locals_ + depth_), held_};
  std::copy_n(slots_.begin(), block.header.slots.size(), block.header.slots.begin());
}

void Parser::close_loop(Target& block) {
  const auto [header, expected, held] = block.header;
  if (!block.is_header || common_facts(header.facts, out_.path.facts) != header.facts ||
      (held != nullptr && held != held_))
    throw IrregularLoop{};
  if (held != held_) need_monitors(held_);
  if (expected.size() != max_locals_ + depth_) reject("inconsistent stack height");
  for (size_t slot = 0; slot < expected.size(); ++slot) {
    Node* phi = expected[slot];
    if (phi == nullptr) continue;
    if (slots_[slot] == nullptr || slots_[slot]->type != phi->type) reject("inconsistent types in a loop");
    if (phi->op == Op::phi && phi->block == header.block)
      graph_.add_phi_input(phi, slots_[slot]);
    else if (slots_[slot] != phi)
      throw IrregularLoop{};
  }
  graph_.end_with_jump(out_.path.block, header.block);
}

void Parser::go_to(uint32_t bci) {
  if (!out_.reachable()) return;
  Target& block = target(bci, floor_);
  if (block.parsed) {
    close_loop(block);
  } else {
    block.arrivals.push_back({out_.path, graph_.make_array<Node*>(max_locals_ + depth_), held_});
    std::copy_n(slots_.begin(), max_locals_ + depth_, block.arrivals.back().slots.begin());
    next_target_ = std::min<size_t>(next_target_, block.order);
  }
  out_.path = {};
}

void Parser::take_edge(uint64_t* counter, uint32_t bci, bool counts_backedge) {
  if (!out_.reachable()) return;
  probe(counter);
  if (counts_backedge && bci <= bci_) {
    if (Node* notify = count_event(profile_->backedges(), TrapKind::notify_loop, build_.request.loop_period)) {
      notify->site->state = capture(bci, map_->live(bci), depth_);
      notify->site->at.bci = bci;
    }
  }
  go_to(bci);
}

void Parser::parse_branch(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const Record record = profile_->guide_at(bci_);
  uint64_t* taken = profile_->cell(record, cell::taken);
  if (record.kind() == Kind::jump) {
    const bool is_call = opcode == Opcode::jsr || opcode == Opcode::jsr_w;
    if (is_call) push(graph_.constant(Type::ref, instruction.next()));
    return take_edge(taken, instruction.target(), !is_call);
  }

  const bool references = opcode > Opcode::if_icmple;
  const bool with_zero = opcode <= Opcode::ifle || opcode >= Opcode::ifnull;
  const Type type = references ? Type::ref : Type::i32;
  Node* b = with_zero ? graph_.constant(type, 0) : pop(type);
  Node* a = pop(type);
  const uint32_t relation =
      opcode >= Opcode::ifnull ? steps_from(Opcode::ifnull, opcode) : steps_from(Opcode::ifeq, opcode) % 6;
  const Test test{{static_cast<Relation>(relation)}, a, b};

  // Any operand that goes the other way will do for resuming, so the outcome of an earlier test need not be computed.
  const auto guard_against = [&](Test untaken) {
    if (with_zero && !references && (a->op == Op::compare || a->op == Op::select)) {
      for (const int64_t outcome : {-1, 0, 1})
        if (*decide(untaken.cond.relation, {outcome, outcome}, {0, 0})) stack()[depth_] = out_.int_constant(outcome);
      resume_state_ = nullptr;
    }
    return guard(untaken.negated(), TrapKind::deoptimize, Guess::untaken_branch);
  };
  Path falls;
  Node* guarded = nullptr;
  if (opcode >= Opcode::ifnull && out_.is_non_null(a) && out_.folds_branches) {
    if (opcode == Opcode::ifnull) falls = std::exchange(out_.path, {});
  } else if (record.taken() == 0 && speculation_.may_prune(*profile_, record)) {
    guarded = guard_against(test);
    falls = std::exchange(out_.path, {});
  } else if (record.not_taken() == 0 && speculation_.may_prune(*profile_, record)) {
    guarded = guard_against(test.negated());
  } else {
    falls = out_.split(test,
                       kind_ == CodeKind::first ? 0.5 : share(record.taken(), record.taken() + record.not_taken(), 2));
  }
  const auto learn_non_null = [&] {
    if (out_.reachable() && !out_.is_non_null(a))
      out_.learn(a, guarded != nullptr ? guarded : out_.known({{Relation::ne}, a, b}));
  };
  if (opcode == Opcode::ifnonnull) learn_non_null();
  take_edge(taken, instruction.target(), true);
  out_.path = falls;
  if (opcode == Opcode::ifnull) learn_non_null();
  take_edge(profile_->cell(record, cell::not_taken), instruction.next(), false);
}

void Parser::parse_switch(const Instruction& instruction) {
  const Switch arms{instruction};
  const Record record = profile_->guide_at(bci_);
  const uint64_t total = record.execution_count().value_or(0);
  const auto keys = graph_.make_array<int32_t>(arms.case_count());
  const auto probabilities = graph_.make_array<double>(keys.size() + 1);
  for (uint32_t arm = 0; arm < probabilities.size(); ++arm) {
    probabilities[arm] = share(record.cell(cell::arm_count(arm)), total, probabilities.size());
    if (arm > 0) keys[arm - 1] = arms.key(arm - 1);
    if (arm > 1 && keys[arm - 2] >= keys[arm - 1]) reject("switch keys out of order");
  }
  const bool may_prune = speculation_.may_prune(*profile_, record);
  const auto paths = out_.split(pop(Type::i32), keys, probabilities);
  for (uint32_t arm = 0; arm < paths.size(); ++arm) {
    out_.path = paths[arm];
    uint64_t* counter = profile_->cell(record, cell::arm_count(arm));
    if (may_prune && record.cell(cell::arm_count(arm)) == 0) leave(TrapKind::deoptimize, Guess::untaken_branch);
    take_edge(counter, arm == 0 ? arms.default_target() : arms.target(arm - 1), false);
  }
}

void Parser::parse_subroutine_return(const Instruction& instruction) {
  const auto points = map_->return_points();
  if (points.empty()) reject("ret without jsr");
  Node* address = read_local(instruction.local(), Type::i32);
  if (counts()) {
    Node* arguments[] = {out_.address(profile_), out_.int_constant(bci_), address};
    call(CallKind::native, reinterpret_cast<const void*>(&count_subroutine_return), Type::none, arguments);
  }
  const auto keys = graph_.make_array<int32_t>(points.size() - 1);
  std::copy(points.begin() + 1, points.end(), keys.begin());
  const List<double> probabilities(points.size(), 1 / static_cast<double>(points.size()), graph_.arena);
  const auto paths = out_.split(address, keys, probabilities);
  for (size_t i = 0; i < paths.size(); ++i) {
    out_.path = paths[i];
    go_to(points[i]);
  }
}

void Parser::parse_return(Type type) {
  const ValueKind kind = kind_of(result_type(method_.descriptor));
  if (type != type_of(kind)) reject("wrong kind of return");
  Node* value = type == Type::none ? nullptr : narrow_to(kind, pop(type));
  need_monitors(held_);
  if (method_.is_synchronized() && skipped_ == nullptr) unlock();
  return_to_caller(value);
}

void Parser::return_to_caller(Node* value) {
  if (caller_ != nullptr) return out_.arrive(returns_, value);
  out_.end(graph_.new_node(Op::ret, Type::none, {&value, value != nullptr ? 1U : 0U}));
}

}  // namespace mda::jit::ir
