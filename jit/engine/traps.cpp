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

// One stop of compiled code. Each method returns null to resume it, or the code to jump to.
class Stop {
 public:
  explicit Stop(x64::SavedRegisters& registers)
      : machine_(Machine::current()), registers_(registers), frame_(machine_.table.frame_at(registers.stack())) {
    runtime().state().last_java_sp = registers.stack();
  }

  // No C++ exception may reach compiled code.
  template <const void* (Stop::*work)()>
  static const void* handle(x64::SavedRegisters& registers) {
    Stop stop{registers};
    std::string failure;
    try {
      Object* exception = nullptr;
      try {
        return (stop.*work)();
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
  const void* raise(Object* exception) { return machine_.transfers.unwind(exception, registers_); }
  const void* fail_check(Object* (*make)(Klass&, Klass&), Klass& actual, Klass& wanted);

  uint64_t link();
  Object* allocate();
  const void* tally_classes();
  const void* call_through(InlineCache& cache);
  const void* check_type_through(InlineCache& cache);
  uint32_t count_receiver(Klass& klass);
  bool use_rows(InlineCache& cache);
  uint32_t if_counting(const void* cell) const;

  Machine& machine_;
  x64::SavedRegisters& registers_;
  Frame frame_;
};

Object* make_failed_store(Klass& value, Klass&) { return make_array_store(value); }

const void* Stop::on_trap() {
  switch (frame_.site->trap) {
    case TrapKind::link: return resume_with(*subject<uint64_t>() = link());
    case TrapKind::allocate: return resume_with(allocate());
    case TrapKind::type_answer:
      return resume_with(is_subtype(class_operand(0), *subject<Klass>()) ? Klass::yes : Klass::no);
    case TrapKind::select_method: return resume_with(&select(argument(x64::reg_rdi)->klass(), *subject<JavaMethod>()));
    case TrapKind::store_check: {
      Klass& stored = from_address<Object>(operand(1))->klass();
      return is_subtype(stored, *class_operand(0).element) ? nullptr
                                                           : fail_check(make_failed_store, stored, class_operand(0));
    }
    case TrapKind::tally: return tally_classes();
    case TrapKind::notify_call: machine_.tiers.on_call_notification(frame_.method()); return nullptr;
    case TrapKind::notify_loop:
      if (!machine_.tiers.on_loop_notification(frame_.method(), frame_.site->at.bci)) return nullptr;
      return machine_.transfers.enter_hot_loop(frame_, registers_);
    case TrapKind::stack_overflow: return raise(make_stack_overflow());
    case TrapKind::null_pointer:
      if (frame_.site->faults && frame_.code->kind == CodeKind::hot) machine_.tiers.on_failed_guess(frame_);
      return raise(make_null_pointer());
    case TrapKind::out_of_bounds: return raise(make_index_out_of_bounds(int_operand(0), int_operand(1)));
    case TrapKind::divide_by_zero: return raise(make_division_by_zero());
    case TrapKind::class_cast:
      return fail_check(make_class_cast, class_operand(0), resolve_class(holder(), instruction().u2()));
    case TrapKind::throw_object: return raise(from_address<Object>(operand(0)));
    case TrapKind::throw_pending: return raise(std::exchange(runtime().state().pending_exception, nullptr));
    case TrapKind::deoptimize:
      machine_.tiers.on_failed_guess(frame_);
      return machine_.transfers.deoptimize(frame_, registers_);
    case TrapKind::none:
    case TrapKind::call: break;
  }
  break_invariant("compiled code trapped at a site that has no trap");
}

const void* Stop::fail_check(Object* (*make)(Klass&, Klass&), Klass& actual, Klass& wanted) {
  if (frame_.code->counts()) --*profile().cell(record(), cell::count);
  return raise(make(actual, wanted));
}

uint64_t Stop::link() {
  const Instruction at = instruction();
  const auto initialized = [&](Klass& klass) -> Klass& {
    initialize(klass);
    machine_.tiers.assume_initialized(klass, *frame_.code, [slot = subject<uint64_t>()] { *slot = 0; });
    return klass;
  };
  switch (at.opcode) {
    case Opcode::new_: return low_address(&initialized(resolve_new(holder(), at.u2())));
    case Opcode::anewarray: return low_address(&runtime().classes().array_of(resolve_class(holder(), at.u2())));
    case Opcode::multianewarray: return low_address(&resolve_class(holder(), at.u2()));
    case Opcode::getstatic... Opcode::putfield: {
      const JavaField& field = resolve_field(holder(), at.u2(), static_cast<FieldAccess>(at.opcode));
      if (field.is_static()) initialized(*field.holder);
      return field.offset;
    }
    default: return reinterpret_cast<uint64_t>(resolve_constant(holder(), at.pool_index()));
  }
}

Object* Stop::allocate() {
  Heap& heap = runtime().heap();
  const size_t operands = frame_.site->operands.count;
  Klass& klass = frame_.site->subject != 0 ? *subject<Klass>() : class_operand(operands - 1);
  if (operands == 2 && instruction().opcode == Opcode::multianewarray)
    return heap.new_multi_array(klass, {from_address<int32_t>(operand(0)), instruction().u1(3)});
  const auto allocate = [&] {
    return klass.is_array() ? heap.allocate_array(klass, int_operand(0)) : heap.allocate(klass);
  };
  if (machine_.options.allocation_listeners == nullptr) return allocate();
  const size_t bytes = klass.is_array() ? array_size(klass, std::max(int_operand(0), 0)) : klass.instance_size;
  return machine_.allocations.announce({&frame_.method(), frame_.site->at.bci}, klass, bytes, allocate);
}

const void* Stop::tally_classes() {
  ClassTally::ClassList classes(frame_.site->operands.count);
  for (size_t i = 0; i < classes.size(); ++i) classes[i] = static_cast<uint32_t>(operand(i));
  subject<ClassTally>()->count_miss(classes);
  return nullptr;
}

const void* Stop::on_first_call() {
  JavaMethod& method = *from_address<JavaMethod>(registers_.values[x64::reg_rax]);
  machine_.tiers.compile_first(method);
  return method.entry;
}

const void* Stop::on_cache_miss() {
  auto& cache = *from_address<InlineCache>(registers_.values[x64::reg_rax]);
  return opcode_info(instruction().opcode).record == Kind::type_check ? check_type_through(cache) : call_through(cache);
}

// The address for an inline cache to write to.
uint32_t Stop::if_counting(const void* cell) const {
  static const auto* const nowhere = runtime().low().make<uint64_t>();
  return low_address(frame_.code->counts() && cell != nullptr ? cell : nowhere);
}

uint32_t Stop::count_receiver(Klass& klass) {
  const Record site = record();
  if (frame_.code->counts()) profile().data.count_receiver(site, low_address(&klass));
  return if_counting(profile().receiver_cell(site, klass));
}

// Once the rows are all taken they never change, and a stub can search them.
bool Stop::use_rows(InlineCache& cache) {
  const Record site = record();
  if (!frame_.code->counts() || site.row(site.row_count() - 1).klass == 0) return false;
  cache.rows = low_address(profile().cell(site, native_layout().receiver_cell(0)));
  cache.counter = low_address(profile().overflow_cell(site));
  return true;
}

const void* Stop::call_through(InlineCache& cache) {
  const x64::Stubs& stubs = machine_.stubs;
  const Instruction at = instruction();
  JavaMethod* target = at.opcode == Opcode::invokedynamic
                           ? &resolve_call_site(holder(), at.u2())
                           : &resolve_method(holder(), at.u2(), static_cast<Invoke>(at.opcode));
  if (at.opcode == Opcode::invokestatic) {
    initialize(*target->holder);
    machine_.tiers.assume_initialized(*target->holder, *frame_.code,
                                      [&cache, &stubs] { cache.entry = stubs.cache_miss; });
  }
  if (at.opcode == Opcode::invokespecial || target->can_bind_statically()) {
    cache.counter = if_counting(profile().cell(record(), cell::count));
    ++*from_address<uint64_t>(cache.counter);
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
      cache.counter = counter;
      cache.klass = low_address(&klass);
      cache.entry = stubs.same_receiver;
    } else if (resolved.vtable_index >= 0) {
      cache.lookup = static_cast<uint32_t>(vtable_offset) + 4 * static_cast<uint32_t>(resolved.vtable_index);
      cache.entry = stubs.by_vtable;
    } else {
      cache.lookup = selector_of(resolved);
      cache.entry = stubs.by_selector;
    }
  }
  cache.result = low_address(target);
  resume_with(target);
  return target->entry;
}

const void* Stop::check_type_through(InlineCache& cache) {
  const Instruction at = instruction();
  const bool is_store = at.opcode == Opcode::aastore;
  const bool throws = is_store || at.opcode == Opcode::checkcast;
  const x64::Stubs& stubs = machine_.stubs;
  if (cache.entry == stubs.cache_miss) cache.entry = is_store ? stubs.store_check : stubs.type_check;
  cache.record_flags = if_counting(profile().address(record()) + record_header::flags);
  const Object* object = argument(x64::reg_rdi);
  if (object == nullptr) return cache.entry;

  Klass& klass = object->klass();
  Klass* array = is_store ? &argument(x64::reg_rsi)->klass() : nullptr;
  Klass& wanted = is_store ? *array->element : resolve_class(holder(), at.u2());
  const uint32_t counter = count_receiver(klass);
  const bool passes = is_subtype(klass, wanted);
  if (!passes && throws) return fail_check(is_store ? make_failed_store : make_class_cast, klass, wanted);
  const uint64_t* failures = profile().cell(record(), cell::count);
  cache.failures = if_counting(passes ? nullptr : failures);
  --*from_address<uint64_t>(cache.failures);
  if (!is_store && wanted.check_offset != 0 && use_rows(cache)) {
    cache.lookup = wanted.check_offset;
    cache.result = low_address(&wanted);
    cache.failures = throws ? 0 : low_address(failures);
    cache.entry = stubs.by_display;
  } else {
    cache.klass = low_address(&klass);
    cache.array_klass = low_address(array);
    cache.result = passes ? 1 : 0;
    cache.counter = counter;
  }
  return resume_with(passes ? 1 : uint64_t{0});
}

}  // namespace

x64::Handlers trap_handlers() {
  return {Stop::handle<&Stop::on_trap>, Stop::handle<&Stop::on_first_call>, Stop::handle<&Stop::on_cache_miss>};
}

}  // namespace mda::jit
