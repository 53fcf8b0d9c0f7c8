// The collected heap.
#pragma once

#include <mda/jit/runtime/heap/collector.h>

#include <functional>

namespace mda::jit {

constexpr size_t round_up(size_t bytes, size_t multiple) { return (bytes + multiple - 1) & ~(multiple - 1); }
inline size_t array_size(const Klass& klass, int32_t length) {
  return round_up(array_data_offset + (static_cast<size_t>(length) << klass.element_size_log2), array_granule);
}
inline size_t size_of(const Object& object) {
  const Klass& klass = object.klass();
  return klass.is_array() ? array_size(klass, static_cast<const Array&>(object).length) : klass.instance_size;
}

class HeapObserver {
 public:
  using Allocate = std::function<Object*()>;
  enum class For : uint8_t { instruction, vm };
  virtual ~HeapObserver() = default;
  // Must call `allocate`, once, and return its result.
  virtual Object* on_allocation(For owner, Klass& klass, size_t bytes, const Allocate& allocate) = 0;
};

// Its roots are the guest's stack, the registers, VmState::pending_exception and the slots of new_root(); C++
// containers and globals are not. Allocation throws JavaException: OutOfMemoryError or NegativeArraySizeException.
class Heap {
 public:
  Heap(VmState& state, LowMemory& low, size_t max_bytes, uint32_t collect_every);

  // The slow paths of generated code. They neither initialize the class nor tell the observer.
  Object* allocate(Klass& klass);
  Array* allocate_array(Klass& array_class, int32_t length);

  // For natives and multianewarray: these tell the observer of every object.
  Object* new_object(Klass& klass);
  Array* new_array(Klass& array_class, int32_t length);
  Array* new_multi_array(Klass& array_class, std::span<const int32_t> lengths);
  Object* clone(Object& original);
  Object* new_vm_object(Klass& klass);  // for no instruction, so the stack need not be fit to walk
  void observe(HeapObserver& observer) { observer_ = &observer; }

  // A slot in low memory that keeps its object alive.
  Object** new_root(Object* object = nullptr);

  // Stores `object` in a form that the collector does not trace, and zeroes the slot when the object dies.
  void link_weakly(uintptr_t& slot, Object* object);
  void unlink(uintptr_t& slot);
  static Object* follow(uintptr_t weak_slot) { return weak_slot ? from_address<Object>(~weak_slot) : nullptr; }
  // Called when the heap is full, before one more collection and OutOfMemoryError.
  void on_pressure(std::function<void()> release) { release_ = std::move(release); }

  // While one lives, the heap ignores its limit: for the few small objects that must not fail.
  class Overdraft {
   public:
    explicit Overdraft(Heap& heap) : heap_(heap), was_allowed_(std::exchange(heap.overdraft_, true)) {}
    ~Overdraft() { heap_.overdraft_ = was_allowed_; }

   private:
    Heap& heap_;
    bool was_allowed_;
  };

  void set_stack(const void* end) { stack_end_ = static_cast<const uintptr_t*>(end); }
  void collect(size_t wanted = 0);
  size_t collections() const { return collector_.collections(); }
  size_t max_bytes() const { return max_bytes_; }
  size_t committed_bytes() const { return collector_.planned_bytes(); }
  size_t free_bytes() const { return committed_bytes() - collector_.used_bytes(); }
  uint64_t allocated_bytes() const { return collector_.allocated_bytes(); }  // since the start

 private:
  Object* allocate_cell(Klass& klass, size_t bytes);
  void* allocate_after_collection(size_t bytes);
  void collect_from_here(size_t wanted);
  template <class Allocate>
  Object* observed(Klass& klass, size_t bytes, Allocate allocate,
                   HeapObserver::For owner = HeapObserver::For::instruction);

  VmState& state_;
  size_t max_bytes_;
  Collector collector_;
  const uintptr_t* stack_end_ = nullptr;
  std::span<Object*> roots_;
  size_t root_count_ = 0;
  bool overdraft_ = false;
  uint32_t collect_every_, since_collection_ = 0;
  HeapObserver* observer_ = nullptr;
  std::function<void()> release_;
};

}  // namespace mda::jit
