// The heap on bdwgc, which is told of every root so that it scans no data segment.
#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <mda/jit/runtime/exceptions.h>
#include <mda/jit/runtime/runtime.h>

#include <cstring>

namespace mda::jit {
namespace {

constexpr size_t root_capacity = size_t{8} << 20;
constexpr size_t min_bytes_between_collections = size_t{8} << 20;
constexpr size_t overdraft_bytes = size_t{256} << 10;
constexpr int32_t max_array_length = INT32_MAX - 2;  // as HotSpot's

GC_push_other_roots_proc push_stacks = nullptr;

}  // namespace

size_t size_of(const Object& object) {
  const Klass& klass = object.klass();
  return klass.is_array() ? array_size(klass, static_cast<const Array&>(object).length) : klass.instance_size;
}

Heap::Heap(VmState& state, LowMemory& low, size_t max_bytes)
    : state_(state), max_bytes_(max_bytes), roots_(low.make_array<Object*>(root_capacity)) {
  GC_set_markers_count(1);
  GC_set_no_dls(1);
  GC_set_all_interior_pointers(0);
  GC_set_dont_precollect(1);
  GC_set_warn_proc(GC_ignore_warn_proc);
  GC_init();
  GC_set_free_space_divisor(1);
  GC_set_min_bytes_allocd(min_bytes_between_collections);
  GC_set_max_heap_size(max_bytes);
  GC_set_max_retries(1);  // at the limit, collect before giving up
  GC_expand_hp(std::min(min_bytes_between_collections, max_bytes / 2));
  // Unlike the collector's own pointer-free kind, this one is cleared.
  pointer_free_kind_ = static_cast<int>(GC_new_kind(GC_new_free_list(), GC_DS_LENGTH, 0, 1));

  push_stacks = GC_get_push_other_roots();
  GC_set_push_other_roots([] {
    Heap& heap = runtime().heap();
    std::memset(heap.state_.free_lists, 0, sizeof heap.state_.free_lists);
    GC_push_all(heap.roots_.data(), heap.roots_.data() + heap.root_count_);
    GC_push_all_eager(&heap.state_.pending_exception, &heap.state_.pending_exception + 1);
    push_stacks();
  });
}

void* Heap::try_allocate(bool pointer_free, size_t bytes) {
  const int kind = pointer_free ? pointer_free_kind_ : GC_I_NORMAL;
  if (bytes / granule_size >= free_list_count) return GC_generic_malloc(bytes, kind);
  void*& list = state_.free_lists[pointer_free][bytes / granule_size];
  void* cell = list;
  if (!cell) GC_generic_malloc_many(bytes, kind, &cell);
  if (cell) list = std::exchange(*static_cast<void**>(cell), nullptr);
  return cell;
}

void* Heap::allocate_under_pressure(bool pointer_free, size_t bytes) {
  if (overdraft_) {
    GC_set_max_heap_size(0);
    GC_expand_hp(overdraft_bytes + bytes);
    GC_set_max_heap_size(max_bytes_);
  } else {
    if (release_) release_();
    GC_gcollect_and_unmap();
  }
  if (void* cell = try_allocate(pointer_free, bytes)) return cell;
  if (overdraft_) runtime().exit(1, "the system has no more memory for the heap");
  throw JavaException(make_out_of_memory("Java heap space"));
}

Object* Heap::allocate_cell(Klass& klass, size_t bytes) {
  void* cell = try_allocate(klass.pointer_free, bytes);
  if (!cell) [[unlikely]]
    cell = allocate_under_pressure(klass.pointer_free, bytes);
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

Object* Heap::observed(Object* object) {
  if (observer_) [[unlikely]]
    observer_(*object, size_of(*object));
  return object;
}

Object* Heap::new_object(Klass& klass) { return observed(allocate(klass)); }
Array* Heap::new_array(Klass& array_class, int32_t length) {
  return static_cast<Array*>(observed(allocate_array(array_class, length)));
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
  return observed(static_cast<Object*>(std::memcpy(allocate_cell(original.klass(), bytes), &original, bytes)));
}

Object** Heap::new_root(Object* object) {
  if (root_count_ == roots_.size()) throw std::runtime_error("the program has too many constants and static fields");
  roots_[root_count_] = object;
  return &roots_[root_count_++];
}

void Heap::link_weakly(uintptr_t& slot, Object* object) {
  slot = GC_HIDE_POINTER(object);
  GC_general_register_disappearing_link(reinterpret_cast<void**>(&slot), object);
}

void Heap::unlink(uintptr_t& slot) {
  GC_unregister_disappearing_link(reinterpret_cast<void**>(&slot));
  slot = 0;
}

void Heap::set_stack(void* highest_address) {
  const GC_stack_base base{highest_address};
  GC_set_stackbottom(nullptr, &base);
}

void Heap::collect() { GC_gcollect(); }
size_t Heap::collections() const { return GC_get_gc_no(); }
size_t Heap::committed_bytes() const { return GC_get_heap_size(); }
size_t Heap::free_bytes() const { return GC_get_free_bytes(); }

}  // namespace mda::jit
