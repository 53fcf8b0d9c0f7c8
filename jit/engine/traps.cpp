// What the VM does when compiled code stops at a site: link, allocate, count, throw, or change tier.
#include <mda/jit/engine/machine.h>
#include <mda/jit/profiling/inline_cache.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/exceptions.h>
#include <mda/jit/runtime/linker.h>
#include <mda/jit/runtime/objects/invariant.h>
#include <mda/layout/bytecode.h>

namespace mda::jit {
namespace {

using ir::TrapKind;

constexpr uint64_t minus_one = UINT64_MAX;

// One stop of compiled code. Each method returns null to resume it, or the code to jump to.
class Stop {
 public:
  explicit Stop(x64::SavedRegisters& registers)
      : machine_(Machine::current()), registers_(registers), frame_(machine_.table.frame_at(registers.stack())) {
    thread_.state.last_java_sp = registers.stack();
    add_held_counts(1);
  }

  // No C++ exception may reach compiled code.
  template <const void* (Stop::*work)()>
  static const void* handle(x64::SavedRegisters& registers) {
    Stop stop{registers};
    std::string failure;
    try {
      Object* exception = nullptr;
      try {
        const void* target = (stop.*work)();
        if (target == nullptr) stop.add_held_counts(-1);
        return target;
      } catch (const JavaException& thrown) {
        exception = thrown.throwable;
      }
      return stop.raise(exception);
    } catch (const std::exception& error) {
      failure = error.what();
    }
    runtime().exit(1, std::move(failure));
  }

  const void* on_trap();
  const void* on_first_call();
  const void* on_cache_miss();

 private:
  template <class T>
  T* subject() const {
    return from_address<T>(frame_.site->subject);
  }
  uint64_t operand(size_t index) const {
    return read_location(frame_, registers_, frame_.site->operands.of(frame_.code->locations)[index]);
  }
  int32_t int_operand(size_t index) const { return static_cast<int32_t>(operand(index)); }
  Klass& class_operand(size_t index) const { return *from_address<Klass>(operand(index)); }
  Object* argument(x64::Reg reg) const { return from_address<Object>(registers_.values[reg]); }
  Instruction instruction() const { return decode(frame_.method().code.bytes, frame_.site->at.bci); }
  Klass& holder() const { return *frame_.method().holder; }
  MethodRecord& profile() const { return MethodRecord::of(frame_.method()); }
  Record record() const { return profile().record(frame_.site->at.bci); }

  const void* resume_with(uint64_t result) {
    registers_.values[x64::reg_rax] = result;
    return nullptr;
  }
  const void* resume_with(const void* result) { return resume_with(reinterpret_cast<uint64_t>(result)); }
  const void* raise(Object* exception) {
    const VmLock lock;
    return machine_.transfers.unwind(exception, registers_);
  }
  // Counts in registers are in memory for as long as the frame is stopped, in case it is left or looked at.
  void add_held_counts(int64_t sign) const {
    if (!frame_) return;
    for (const x64::Location& held : frame_.site->held_counts.of(frame_.code->locations))
      thread_.count(*from_address<uint64_t>(held.slot),
                    read_location(frame_, registers_, held) * static_cast<uint64_t>(sign));
  }
  const void* poll();
  const void* sample();
  const void* fail_check(Object* (*make)(Klass&, Klass&), Klass& actual, Klass& wanted);

  const void* on_trap_under_lock();
  const void* link();
  Object* allocate();
  const void* tally_classes();
  const void* call_through(InlineCache& cache);
  const void* check_type_through(InlineCache& cache);
  uint32_t count_receiver(Klass& klass);
  void add_class(InlineCache& first, Klass& klass, Klass* array, uint32_t result, uint32_t counter,
                 uint32_t failures = 0);
  bool use_rows(InlineCache& cache);
  uint32_t if_counting(const void* cell) const;

  Machine& machine_;
  JavaThread& thread_ = JavaThread::current();
  x64::SavedRegisters& registers_;
  Frame frame_;
};

Object* make_failed_store(Klass& value, Klass&) { return make_array_store(value); }

// These need no lock, so that threads do not queue for it.
const void* Stop::on_trap() {
  switch (frame_.site->trap) {
    case TrapKind::allocate: return resume_with(allocate());
    case TrapKind::poll: return poll();
    case TrapKind::throw_object: {
      auto* exception = from_address<Object>(operand(0));
      const void* handler = machine_.transfers.unwind_as_before(frame_, exception, registers_);
      return handler != nullptr ? handler : raise(exception);
    }
    case TrapKind::stack_check:
      return reinterpret_cast<uintptr_t>(frame_.words()) < thread_.stack_limit() ? raise(make_stack_overflow())
                                                                                 : poll();
    case TrapKind::type_answer:
      return resume_with(is_subtype(class_operand(0), *subject<Klass>()) ? Klass::yes : Klass::no);
    case TrapKind::select_method: return resume_with(&select(argument(x64::reg_rdi)->klass(), *subject<JavaMethod>()));
    case TrapKind::sample: return subject<Sampler>()->is_done ? nullptr : sample();
    case TrapKind::mirror: return resume_with(mirror_of(class_operand(0)));
    case TrapKind::notify_call:
      if (profile().awaits_compiler) return nullptr;
      [[fallthrough]];
    default: {
      const VmLock lock;
      return on_trap_under_lock();
    }
  }
}

const void* Stop::poll() {
  const JavaThread::WithoutNativeRoots exactly{registers_.values};
  thread_.poll();
  if (frame_.site->faults) --*frame_.return_slot;  // to the start of the load, which runs again
  return nullptr;
}

const void* Stop::sample() {
  const VmLock lock;
  const bool leaves = machine_.tiers.on_sample(frame_, *subject<Sampler>(), class_operand(0));
  return leaves ? machine_.transfers.deoptimize(frame_, registers_) : nullptr;
}

const void* Stop::on_trap_under_lock() {
  switch (frame_.site->trap) {
    case TrapKind::link: return link();
    case TrapKind::store_check: {
      Klass& stored = from_address<Object>(operand(1))->klass();
      return is_subtype(stored, *class_operand(0).element) ? nullptr
                                                           : fail_check(make_failed_store, stored, class_operand(0));
    }
    case TrapKind::tally: return tally_classes();
    case TrapKind::notify_call: machine_.tiers.on_call_notification(frame_.method()); return nullptr;
    case TrapKind::notify_loop: return machine_.transfers.on_loop_notification(frame_, registers_);
    case TrapKind::null_pointer:
      if (frame_.site->faults && frame_.code->kind == CodeKind::hot) machine_.tiers.on_failed_guess(frame_);
      return raise(make_null_pointer());
    case TrapKind::out_of_bounds: return raise(make_index_out_of_bounds(int_operand(0), int_operand(1)));
    case TrapKind::divide_by_zero: return raise(make_division_by_zero());
    case TrapKind::class_cast:
      return fail_check(make_class_cast, class_operand(0), resolve_class(holder(), instruction().u2()));
    case TrapKind::throw_pending: return raise(std::exchange(thread_.state.pending_exception, nullptr));
    case TrapKind::deoptimize:
      machine_.tiers.on_failed_guess(frame_);
      return machine_.transfers.deoptimize(frame_, registers_);
    default: break;
  }
  break_invariant("compiled code trapped at a site that has no trap");
}

const void* Stop::fail_check(Object* (*make)(Klass&, Klass&), Klass& actual, Klass& wanted) {
  if (frame_.code->counts()) thread_.count(*profile().cell(record(), cell::count), minus_one);
  return raise(make(actual, wanted));
}

const void* Stop::link() {
  const Instruction at = instruction();
  const std::atomic_ref slot{*subject<uint64_t>()};
  Klass* used = nullptr;
  const auto resolve = [&]() -> uint64_t {
    switch (at.opcode) {
      case Opcode::new_: return low_address(used = &resolve_new(holder(), at.u2()));
      case Opcode::anewarray: return low_address(&runtime().classes().array_of(resolve_class(holder(), at.u2())));
      case Opcode::multianewarray: return low_address(&resolve_class(holder(), at.u2()));
      case Opcode::getstatic... Opcode::putfield: {
        const JavaField& field = resolve_field(holder(), at.u2(), static_cast<FieldAccess>(at.opcode));
        if (field.is_static()) used = field.holder;
        return field.offset;
      }
      default: return resolve_constant(holder(), at.pool_index());
    }
  };
  const uint64_t word = resolve();
  if (used != nullptr) initialize(*used);
  if (used == nullptr || machine_.tiers.assume_initialized(*used, *frame_.code, [slot] { slot = 0; })) slot = word;
  return resume_with(word);
}

Object* Stop::allocate() {
  Heap& heap = runtime().heap();
  const size_t operands = frame_.site->operands.count;
  Klass& klass = frame_.site->subject != 0 ? *subject<Klass>() : class_operand(operands - 1);
  std::ignore = klass.state.load(std::memory_order_acquire);  // generated code handed it over, which C++ cannot see
  if (operands == 2 && instruction().opcode == Opcode::multianewarray) {
    std::vector<int32_t> lengths(operand(0));
    std::transform(thread_.state.spilled, thread_.state.spilled + lengths.size(), lengths.begin(),
                   [](uint64_t& word) { return static_cast<int32_t>(std::exchange(word, 0)); });
    return heap.new_multi_array(klass, lengths);
  }
  const auto allocate = [&] {
    return klass.is_array() ? heap.allocate_array(klass, int_operand(0), registers_.values)
                            : heap.allocate(klass, registers_.values);
  };
  if (machine_.options.allocation_listeners == nullptr) return allocate();
  const size_t bytes = klass.is_array() ? array_size(klass, std::max(int_operand(0), 0)) : klass.instance_size;
  return machine_.allocations.announce({&frame_.method(), frame_.site->at.bci}, klass, bytes, allocate);
}

const void* Stop::tally_classes() {
  ClassTally::ClassList classes(frame_.site->operands.count);
  for (size_t i = 0; i < classes.size(); ++i) classes[i] = static_cast<uint32_t>(operand(i));
  subject<ClassTally>()->count_miss(classes, thread_.copy);
  return nullptr;
}

const void* Stop::on_first_call() {
  JavaMethod& method = *from_address<JavaMethod>(registers_.values[x64::reg_rax]);
  const VmLock lock;
  return machine_.tiers.compile_first(method);
}

const void* Stop::on_cache_miss() {
  const VmLock lock;
  InlineCache& cache = *subject<InlineCache>();
  return opcode_info(instruction().opcode).record == Kind::type_check ? check_type_through(cache) : call_through(cache);
}

// The address for an inline cache to write to.
uint32_t Stop::if_counting(const void* cell) const {
  static const auto* const nowhere = threads().counters.memory().make<uint64_t>();
  return low_address(frame_.code->counts() && cell != nullptr ? cell : nowhere);
}

// A row is claimed once, for all threads.
uint32_t Stop::count_receiver(Klass& klass) {
  const Record site = record();
  if (frame_.code->counts()) profile().data.count_receiver(site, low_address(&klass), 0);
  const uint32_t counter = if_counting(profile().receiver_cell(site, klass));
  thread_.count(*from_address<uint64_t>(counter));
  return counter;
}

void Stop::add_class(InlineCache& first, Klass& klass, Klass* array, uint32_t result, uint32_t counter,
                     uint32_t failures) {
  InlineCache* last = &first;
  for (;; last = from_address<InlineCache>(last->next)) {
    if (last->klass == low_address(&klass) && last->array_klass == low_address(array))
      return;  // another thread was quicker
    if (last->next == 0) break;
  }
  InlineCache& added = first.klass == 0 ? first : *frame_.code->data.make<InlineCache>();
  added.array_klass = low_address(array);
  added.result = result;
  added.counter = counter;
  added.failures = failures;
  added.klass = low_address(&klass);
  if (&added != last) last->next = low_address(&added);
}

// Once the rows are all taken they never change, and a stub can search them.
bool Stop::use_rows(InlineCache& cache) {
  const Record site = record();
  if (!frame_.code->counts() || (site.row_count() != 0 && site.row(site.row_count() - 1).klass == 0)) return false;
  cache.rows = low_address(profile().cell(site, native_layout().receiver_cell(0)));
  cache.overflow = low_address(profile().overflow_cell(site));
  return true;
}

const void* Stop::call_through(InlineCache& cache) {
  const x64::Stubs& stubs = machine_.stubs;
  const Instruction at = instruction();
  JavaMethod* target = at.opcode == Opcode::invokedynamic
                           ? &resolve_call_site(frame_.method(), at.bci)
                           : &resolve_method(holder(), at.u2(), static_cast<Invoke>(at.opcode));
  if (at.opcode == Opcode::invokestatic) initialize(*target->holder);
  if (at.opcode == Opcode::invokespecial || target->can_bind_statically()) {
    cache.result = low_address(target);
    cache.counter = if_counting(profile().cell(record(), cell::count));
    thread_.count(*from_address<uint64_t>(cache.counter));
    if (at.opcode != Opcode::invokestatic ||
        machine_.tiers.assume_initialized(*target->holder, *frame_.code,
                                          [&cache, &stubs] { cache.entry = stubs.cache_miss; }))
      cache.entry = stubs.any_receiver;
  } else {
    Klass& klass = argument(x64::reg_rdi)->klass();
    // HotSpot links a site with its first receiver, and from then on counts even one that lacks the method.
    const bool counted = try_select(klass, *target) != nullptr ||
                         (cache.entry != stubs.cache_miss && is_subtype(klass, *target->holder));
    const uint32_t counter = counted ? count_receiver(klass) : 0;
    JavaMethod& resolved = *target;
    target = &select(klass, resolved);
    if (!use_rows(cache)) {
      add_class(cache, klass, nullptr, low_address(target), counter);
      cache.entry = stubs.same_receiver;
    } else if (resolved.vtable_index >= 0) {
      cache.lookup = static_cast<uint32_t>(vtable_offset) + 4 * static_cast<uint32_t>(resolved.vtable_index);
      cache.entry = stubs.by_vtable;
    } else {
      cache.lookup = selector_of(resolved);
      cache.entry = stubs.by_selector;
    }
  }
  resume_with(target);
  return target->entry;
}

const void* Stop::check_type_through(InlineCache& cache) {
  const Instruction at = instruction();
  const bool is_store = at.opcode == Opcode::aastore;
  const bool throws = is_store || at.opcode == Opcode::checkcast;
  const x64::Stubs& stubs = machine_.stubs;
  cache.record_flags = if_counting(profile().address(record()) + record_header::flags);
  if (cache.entry == stubs.cache_miss) cache.entry = is_store ? stubs.store_check : stubs.type_check;
  const Object* object = argument(x64::reg_rdi);
  if (object == nullptr) return resume_with(&cache), cache.entry.load();

  Klass& klass = object->klass();
  Klass* array = is_store ? &argument(x64::reg_rsi)->klass() : nullptr;
  Klass& wanted = is_store ? *array->element : resolve_class(holder(), at.u2());
  if (is_store) profile().note_array(at.bci, *array);
  const uint32_t counter = count_receiver(klass);
  const bool passes = is_subtype(klass, wanted);
  if (!passes && throws) return fail_check(is_store ? make_failed_store : make_class_cast, klass, wanted);
  const uint64_t* failure_cell = profile().cell(record(), cell::count);
  const uint32_t failures = if_counting(passes ? nullptr : failure_cell);
  thread_.count(*from_address<uint64_t>(failures), minus_one);
  if (!is_store && wanted.check_offset != 0 && use_rows(cache)) {
    cache.lookup = wanted.check_offset;
    cache.wanted = low_address(&wanted);
    cache.all_failures = throws ? 0 : low_address(failure_cell);
    cache.entry = stubs.by_display;
  } else {
    add_class(cache, klass, array, passes ? 1 : 0, counter, failures);
  }
  return resume_with(passes ? 1 : uint64_t{0});
}

}  // namespace

x64::Handlers trap_handlers() {
  return {Stop::handle<&Stop::on_trap>, Stop::handle<&Stop::on_first_call>, Stop::handle<&Stop::on_cache_miss>};
}

}  // namespace mda::jit
