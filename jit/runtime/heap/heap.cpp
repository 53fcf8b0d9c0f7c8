// Objects and arrays on the collector's memory, its roots, and running out of it.
#include <mda/jit/runtime/exceptions.h>
#include <mda/jit/runtime/heap/heap.h>
#include <mda/layout/error.h>

#include <cstring>

namespace mda::jit {
namespace {

constexpr size_t root_capacity = size_t{8} << 20;
constexpr int32_t max_array_length = INT32_MAX - 2;  // as HotSpot's
// With less than this share of the heap free, a program would do little but collect.
constexpr size_t nearly_full_divisor = 100;

}  // namespace

Heap::Heap(VmState& state, LowMemory& low, size_t max_bytes, uint32_t collect_every)
    : state_(state),
      max_bytes_(max_bytes),
      collector_(state, max_bytes),
      roots_(low.make_array<Object*>(root_capacity)),
      collect_every_(collect_every) {
  collector_.allocates_singly = collect_every != 0;
}

// A word of its own, and of every frame above it, may be the only reference to an object.
[[gnu::noinline]] void Heap::collect_from_here(size_t wanted) {
  const auto* here = static_cast<const uintptr_t*>(__builtin_frame_address(0));
  collector_.collect(
      {here, stack_end_},
      {roots_.first(root_count_), {&state_.pending_exception, 1}, {state_.monitor_base, state_.monitor_top}}, wanted);
}

[[gnu::noinline]] void Heap::collect(size_t wanted) {
  __builtin_unwind_init();  // puts the registers that callers rely on into this frame
  collect_from_here(wanted);
  asm volatile("");  // which a tail call would pop first
}

void* Heap::allocate_after_collection(size_t bytes) {
  const auto attempt = [&] {
    collect(bytes);
    return collector_.used_bytes() < max_bytes_ - max_bytes_ / nearly_full_divisor ? collector_.allocate(bytes)
                                                                                   : nullptr;
  };
  if (void* cell = attempt()) return cell;
  if (release_) release_();
  if (void* cell = attempt()) return cell;
  if (!overdraft_) throw JavaException(make_out_of_memory("Java heap space"));
  if (void* cell = collector_.allocate(bytes, true)) return cell;
  throw Unsupported("the heap's address space is used up");
}

Object* Heap::allocate_cell(Klass& klass, size_t bytes) {
  if (collect_every_ != 0 && ++since_collection_ % collect_every_ == 0) collect();
  void* cell = collector_.allocate(bytes);
  if (!cell) [[unlikely]]
    cell = allocate_after_collection(bytes);
  auto* object = static_cast<Object*>(cell);
  object->klass_address = low_address(&klass);
  return object;
}

Object* Heap::allocate(Klass& klass) { return allocate_cell(klass, klass.instance_size); }

Array* Heap::allocate_array(Klass& array_class, int32_t length) {
  if (length < 0) throw JavaException(make_negative_array_size(length));
  if (length > max_array_length) throw JavaException(make_out_of_memory("Requested array size exceeds VM limit"));
  auto* array = static_cast<Array*>(allocate_cell(array_class, array_size(array_class, length)));
  array->length = length;
  return array;
}

template <class Allocate>
Object* Heap::observed(Klass& klass, size_t bytes, Allocate allocate, HeapObserver::For owner) {
  return observer_ ? observer_->on_allocation(owner, klass, bytes, std::ref(allocate)) : allocate();
}

Object* Heap::new_object(Klass& klass) {
  return observed(klass, klass.instance_size, [&] { return allocate(klass); });
}

Object* Heap::new_vm_object(Klass& klass) {
  return observed(
      klass, klass.instance_size, [&] { return allocate(klass); }, HeapObserver::For::vm);
}

Array* Heap::new_array(Klass& array_class, int32_t length) {
  return static_cast<Array*>(observed(array_class, array_size(array_class, std::max(length, 0)),
                                      [&] { return allocate_array(array_class, length); }));
}

Array* Heap::new_multi_array(Klass& array_class, std::span<const int32_t> lengths) {
  for (const int32_t length : lengths)
    if (length < 0) throw JavaException(make_negative_array_size(length));
  Array* array = new_array(array_class, lengths[0]);
  if (lengths.size() > 1)
    for (Object*& element : array->elements<Object*>())
      element = new_multi_array(*array_class.element, lengths.subspan(1));
  return array;
}

Object* Heap::clone(Object& original) {
  const size_t bytes = size_of(original);
  return observed(original.klass(), bytes, [&] {
    return static_cast<Object*>(std::memcpy(allocate_cell(original.klass(), bytes), &original, bytes));
  });
}

Object** Heap::new_root(Object* object) {
  if (root_count_ == roots_.size()) throw Unsupported("the program has too many constants and static fields");
  roots_[root_count_] = object;
  return &roots_[root_count_++];
}

void Heap::link_weakly(uintptr_t& slot, Object* object) {
  slot = ~reinterpret_cast<uintptr_t>(object);
  collector_.weak_slots.insert(&slot);
}

void Heap::unlink(uintptr_t& slot) {
  collector_.weak_slots.erase(&slot);
  slot = 0;
}

}  // namespace mda::jit
