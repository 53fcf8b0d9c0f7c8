// The Emitter's frame, blocks, branches, traps and calls.
#include <mda/jit/ir/printer.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/objects/invariant.h>
#include <mda/jit/x64/emitter.h>
#include <mda/jit/x64/vector_emitter.h>

#include <fmt/core.h>

#include <algorithm>

namespace mda::jit::x64 {

using namespace Xbyak::util;
using ir::CallKind;
using ir::Op;
using ir::TrapKind;

namespace {

constexpr uint32_t stack_adjustment_bytes = 7;
constexpr uint32_t longest_repeated_test = 32;

}  // namespace

Emitter::Emitter(const ir::Graph& graph, Assembler& assembler, const Stubs& stubs, const Threads& threads,
                 MachineCode& code, std::vector<Remark>* remarks, List<bool>& overlong_loops)
    : graph_(graph),
      a_(assembler),
      stubs_(stubs),
      threads_(threads),
      code_(code),
      remarks_(remarks),
      liveness_(graph),
      registers_(graph, liveness_, assembler),
      sites_(graph, registers_, code),
      labels_(graph.arena),
      skipped_(graph.blocks.size(), false, graph.arena),
      loop_tests_(graph.loops.size(), graph.arena),
      slow_paths_(graph.arena),
      jump_tables_(graph.arena),
      stack_adjustments_(graph.arena),
      caller_words_(graph.arena),
      overlong_loops_(overlong_loops) {
  labels_.reserve(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    labels_.push_back(a_.new_label());
    calls_ |=
        std::any_of(block->nodes.begin(), block->nodes.end(), [](const Node* node) { return node->op == Op::call; });
  }
}

bool Emitter::emit_all() {
  bool loops_fit = true;
  for (const Block* block : graph_.blocks) {
    if (!skipped_[block->order]) emit_block(*block);
    if (!loop_jumps_short_ || liveness_.of(*block).last != liveness_.of(*block->loop).in_line.last) continue;
    loop_jumps_short_ = false;
    if (a_.offset() - loop_start_ > CodeCache::code_alignment)
      overlong_loops_[block->loop->index] = true, loops_fit = false;
  }
  if (!loops_fit) return false;
  for (const SlowPath& path : slow_paths_) {
    remark(*path.node, "slow path of ");
    sites_.mark(a_.offset(), path.node->site->at);
    a_.bind(path.entry);
    if (path.last_try) path.last_try(path.rejoin);
    a_.call_to(stubs_.trap);
    add_site(path.site);
    if (ir::resumes(path.site.trap)) a_.jump(Flag::always, path.rejoin);
  }
  code_.instructions_size = a_.offset();
  for (const JumpTable& table : jump_tables_) {
    a_.align_to(4);
    a_.bind(table.start);
    for (const Label target : table.targets) {
      a_.dd(0);
      a_.point_at(target);
    }
  }
  a_.emit_pool();
  finish_frame();
  return true;
}

void Emitter::emit_block(const Block& block) {
  block_ = &block;
  if (graph_.kind != CodeKind::first && block.is_loop_header() && block.nodes.size() > 1) align_loop(block);
  if (block.is_loop_header()) loop_start_ = a_.offset();
  a_.bind(labels_[block.order]);
  block_start_ = {a_.offset(), references()};
  if (remarks_ != nullptr) remarks_->push_back({a_.offset(), fmt::format("B{}:", block.id)});
  registers_.begin_block(block);
  if (&block == graph_.entry()) emit_prologue();
  for (const Node* node : block.nodes) {
    remark(*node);
    sites_.mark(a_.offset(), node->at);
    registers_.begin_node(*node);
    emit_node(*node);
    registers_.end_node();
  }
}

void Emitter::remark(const Node& node, std::string_view prefix) {
  if (remarks_ == nullptr) return;
  const std::string place = node.at.scope != nullptr ? ir::to_text(node.at) + "  " : "";
  remarks_->push_back({a_.offset(), fmt::format("  ; {}{}{}", place, prefix, ir::to_text(node))});
}

void Emitter::emit_node(const Node& node) {
  const bool is_float = ir::is_float(node.type);
  switch (node.op) {
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return is_float ? emit_float_binary(node) : emit_integer_binary(node);
    case Op::div:
    case Op::rem:
    case Op::mul_high: return is_float ? emit_float_binary(node) : emit_division(node);
    case Op::shl:
    case Op::sar:
    case Op::shr:
    case Op::rotate_left: return emit_shift(node);
    case Op::neg:
    case Op::bit_count:
    case Op::leading_zeros:
    case Op::trailing_zeros:
    case Op::reverse_bytes:
    case Op::narrow:
    case Op::sqrt:
    case Op::abs:
    case Op::round: return is_float ? emit_float_unary(node) : emit_integer_unary(node);
    case Op::fma: return emit_fma(node);
    case Op::convert:
    case Op::bit_cast: return emit_conversion(node);
    case Op::compare: return emit_three_way(node);
    case Op::select: return emit_select(node);
    case Op::load: return emit_load(node);
    case Op::store: return emit_store(node);
    case Op::new_object:
    case Op::new_array: return emit_allocation(node);
    case Op::link: return emit_link(node);
    case Op::type_answer: return emit_type_answer(node);
    case Op::store_check: return emit_store_check(node);
    case Op::probe: return emit_probe(node);
    case Op::notify: return emit_notification(node);
    case Op::tally: return emit_tally(node);
    case Op::vector_loop: return emit_vector_loop(node, registers_, a_);
    case Op::guard: return emit_guard(node);
    case Op::stack_check:
      if (!calls_) return;
      a_.own().cmp(rsp, a_.qword[Assembler::low(&state_.stack_limit)]);
      return trap_if(Flag::b, node, {});
    case Op::poll: note_fault(sites_.describe(node)); return a_.test(a_.dword[Assembler::low(threads_.poll_page)], eax);
    case Op::fence: return emit_fence(node);
    case Op::float_min:
    case Op::float_max: return emit_float_extreme(node);
    case Op::mismatch: return emit_mismatch(node);
    case Op::byte_marks: return emit_byte_marks(node);
    case Op::hash_elements: return emit_element_hash(node);
    case Op::fill_short: return emit_short_fill(node);
    case Op::move_short: return emit_short_move(node);
    case Op::exchange:
    case Op::exchange_add:
    case Op::compare_exchange: return emit_atomic(node);
    case Op::mirror: return emit_mirror(node);
    case Op::call: return emit_call(node);
    case Op::jump: registers_.jump(*block_); return go_to(*block_->succs[0]);
    case Op::branch: return emit_branch(node);
    case Op::multi_branch: return emit_multi_branch(node);
    case Op::ret: return emit_return(node);
    case Op::exit: return trap_now(node, node.in);
    case Op::constant:
    case Op::parameter:
    case Op::phi:
    case Op::keep:
    case Op::virtual_object: return;
    case Op::checked:
    case Op::boxed:
    case Op::known:
    case Op::reached: break_invariant("a proof reached the back end");
  }
}

void Emitter::emit_prologue() {
  adjust_stack(true);
  ArgumentPlaces places;
  uint32_t index = 0;
  for (const Node* node : block_->nodes) {
    if (node->op != Op::parameter) continue;
    Reg reg = no_reg;
    for (; index <= node->as<ir::Parameter>().index; ++index) reg = places.next(graph_.parameters[index]);
    if (reg != no_reg) {
      registers_.define_in(node, reg);
      continue;
    }
    registers_.define_in_frame(node);
    a_.mov(rax, a_.qword[rsp + size_unknown]);
    caller_words_.emplace_back(a_.offset() - 4, places.stack_words());
    a_.store_word(registers_.frame_address(node), reg_rax);
  }
}

void Emitter::adjust_stack(bool entering) {
  stack_adjustments_.push_back(a_.offset());
  if (entering)
    a_.sub(rsp, size_unknown);
  else
    a_.add(rsp, size_unknown);
}

void Emitter::finish_frame() {
  // With the return address, an odd number of words keeps the stack aligned for calls.
  code_.frame_words = registers_.frame_words() | (calls_ ? 1 : 0);
  code_.outgoing_words = liveness_.outgoing_words();
  for (const auto& [at, word] : caller_words_) a_.patch(at, 8 * (code_.frame_words + word));
  const uint32_t end = a_.offset();
  for (const uint32_t at : stack_adjustments_) {
    a_.patch(at + stack_adjustment_bytes - 4, 8 * code_.frame_words);
    a_.setSize(at);
    if (code_.frame_words == 0) a_.nop(stack_adjustment_bytes);
  }
  a_.setSize(end);
}

bool Emitter::comes_next(const Block& block) const {
  uint32_t next = block_->order + 1;
  while (next < block.order && skipped_[next]) ++next;
  return next == block.order;
}

// Where a branch should go: past a successor that would only jump on.
const Block& Emitter::edge_to(const Block& successor) {
  const bool is_empty = successor.nodes.size() == 1 && successor.last()->op == Op::jump;
  if (is_empty && registers_.is_free_jump(successor)) {
    skipped_[successor.order] = true;
    return *successor.succs[0];
  }
  registers_.enter(successor);
  return successor;
}

// A short loop that straddles two lines of the cache takes up to half as long again.
void Emitter::align_loop(const Block& header) {
  constexpr double fewest_iterations = 3;  // that repay the padding
  if (header.loop->size == 1 && header.frequency > fewest_iterations * header.dominator->frequency)
    a_.align_to(CodeCache::code_alignment), loop_start_ = a_.offset();
}

// Within a small loop, a few bytes decide whether it fits a line of the cache.
void Emitter::jump_to(Flag flag, const Block& block) {
  constexpr uint32_t most_positions = 28;
  const ir::Loop* loop = block_->loop;
  if (loop == nullptr || block.loop != loop || loop->size != 1 || overlong_loops_[loop->index])
    return a_.jump(flag, labels_[block.order]);
  const auto [first, last] = liveness_.of(*loop).in_line;
  if (last - first > most_positions || block.order <= block_->order || liveness_.of(block).last > last)
    return a_.jump(flag, labels_[block.order]);
  loop_jumps_short_ = true;
  a_.jump_short(flag, labels_[block.order]);
}

void Emitter::go_to(const Block& block) {
  if (comes_next(block)) return;
  // Repeating a loop's test at its end saves a jump on each iteration.
  const LoopTest* test = block.is_loop_header() ? &loop_tests_[block.loop->index] : nullptr;
  if (test == nullptr || test->stay == nullptr || block_->last()->op != Op::jump) return jump_to(Flag::always, block);
  a_.db(a_.getCode() + test->start, test->size);
  a_.jump(test->stays_if, labels_[test->stay->order]);
  if (!comes_next(*test->leave)) a_.jump(Flag::always, labels_[test->leave->order]);
}

void Emitter::emit_branch(const Node& node) {
  Flag flag = emit_test(node);
  const Block* taken = &edge_to(*block_->succs[0]);
  const Block* other = &edge_to(*block_->succs[1]);
  if (comes_next(*taken) || (!comes_next(*other) && block_->succs[1]->frequency > block_->succs[0]->frequency)) {
    std::swap(taken, other);
    flag = !flag;
  }
  const uint32_t size = a_.offset() - block_start_.offset;
  const bool is_loop_test =
      graph_.kind != CodeKind::first && block_->is_loop_header() && !block_->loop->contains(*taken);
  const bool can_be_copied = size <= longest_repeated_test && references() == block_start_.references;
  if (is_loop_test && can_be_copied)
    loop_tests_[block_->loop->index] = {block_start_.offset, size, !flag, other, taken};
  jump_to(flag, *taken);
  go_to(*other);
  if (is_loop_test && can_be_copied && comes_next(*other)) align_loop(*block_);
}

void Emitter::emit_return(const Node& node) {
  if (!node.in.empty()) registers_.copy_to(ir::is_float(node.in[0]->type) ? reg_xmm0 : reg_rax, node.in[0]);
  adjust_stack(false);
  a_.ret();
}

void Emitter::emit_guard(const Node& node) {
  if (node.is_faulting_null_check()) {
    const Reg object = registers_.use(node.in[0]);
    note_fault(sites_.describe(node));
    return a_.test(a_.dword[gpr(object)], eax);
  }
  const Flag holds = emit_test(node);
  trap_if(!holds, node, node.trap_operands());
}

// Leaves the answer in eax.
void Emitter::emit_answer_lookup(Reg klass, uint32_t selector, Label unknown) {
  a_.cmp(a_.dword[gpr(klass) + offsetof(Klass, answer_count)], selector);
  a_.jump(Flag::be, unknown);
  a_.mov(rax, a_.qword[gpr(klass) + offsetof(Klass, answers)]);
  a_.mov(eax, a_.dword[rax + size_t{4} * selector]);
  a_.test(eax, eax);
  a_.jump(Flag::e, unknown);
}

void Emitter::emit_call(const Node& node) {
  registers_.prepare_call(node);
  const auto [kind, target] = node.as<ir::Call>();
  auto* method = static_cast<JavaMethod*>(const_cast<void*>(target));
  switch (kind) {
    case CallKind::direct: a_.load_constant(reg_rax, ir::Type::i32, low_address(target)); break;
    case CallKind::vtable:
      a_.mov(eax, a_.dword[rdi]);
      a_.mov(eax, a_.dword[rax + vtable_offset + 4 * static_cast<size_t>(method->vtable_index)]);
      break;
    case CallKind::interface: {
      SlowPath& select = slow_path(node, {});
      select.site.trap = TrapKind::select_method;
      a_.mov(eax, a_.dword[rdi]);
      emit_answer_lookup(reg_rax, selector_of(*method), select.entry);
      a_.bind(select.rejoin);
      break;
    }
    case CallKind::computed: {
      ArgumentPlaces places;
      Reg last = no_reg;
      for (const Node* argument : node.in) last = places.next(argument->type);
      last != no_reg ? a_.mov(eax, gpr(last, false)) : a_.mov(eax, a_.dword[rsp + 8 * (places.stack_words() - 1)]);
      break;
    }
    case CallKind::continuation: a_.mov(rax, rdi); break;
    case CallKind::native:
    case CallKind::leaf:
    case CallKind::pure:
      a_.lea(rax, a_.ptr[rsp - 8]);
      a_.own().mov(a_.qword[Assembler::low(&state_.last_java_sp)], rax);
      a_.mov(rax, reinterpret_cast<uint64_t>(target));
      break;
  }
  const bool is_java = kind < CallKind::native;
  if (is_java)
    a_.call_through_rax();
  else
    a_.call(rax);
  if (node.site != nullptr) add_site(sites_.describe(node));
  if (ir::is_float(node.type))
    registers_.define_in(&node, reg_xmm0);
  else if (node.type != ir::Type::none)
    define_from_rax(node);
}

void Emitter::define_from_rax(const Node& node) {
  if (registers_.dies(&node)) return;
  const Reg result = registers_.define(&node);
  ir::is_wide(node.type) ? a_.move(result, reg_rax) : a_.mov(gpr(result, false), eax);
}

void Emitter::add_site(Site site) {
  site.offset = a_.offset();
  code_.sites.push_back(site);
}

void Emitter::trap_now(const Node& node, std::span<Node* const> operands) {
  a_.call_to(stubs_.trap);
  add_site(sites_.describe(node, operands));
}

// First-tier code is kept small, and the rest straight.
void Emitter::trap_if(Flag flag, const Node& node, std::span<Node* const> operands) {
  if (graph_.kind != CodeKind::first) {
    const SlowPath path = slow_path(node, operands);
    a_.jump(flag, path.entry);
    return a_.bind(path.rejoin);
  }
  const uint32_t passes = a_.skip(!flag);
  trap_now(node, operands);
  a_.land(passes);
}

Emitter::SlowPath& Emitter::slow_path(const Node& node, std::span<Node* const> operands) {
  return slow_paths_.emplace_back(SlowPath{a_.new_label(), a_.new_label(), sites_.describe(node, operands), &node});
}

}  // namespace mda::jit::x64
