// The collected heap.
#pragma once

#include <mda/jit/runtime/klass.h>
#include <mda/jit/runtime/vm_state.h>

#include <functional>

namespace mda::jit {

constexpr size_t round_to_granule(size_t bytes) { return (bytes + granule_size - 1) & ~(granule_size - 1); }
inline size_t array_size(const Klass& klass, int32_t length) {
  return round_to_granule(array_data_offset + (static_cast<size_t>(length) << klass.element_size_log2));
}
size_t size_of(const Object& object);

// Its roots are the guest's stack, the registers, VmState::pending_exception and the slots of new_root(); C++
// containers and globals are not. Allocation throws JavaException: OutOfMemoryError or NegativeArraySizeException.
class Heap {
 public:
  Heap(VmState& state, LowMemory& low, size_t max_bytes);

  // The slow paths of generated code. They neither initialize the class nor tell the observer.
  Object* allocate(Klass& klass);
  Array* allocate_array(Klass& array_class, int32_t length);

  // For natives and multianewarray: these tell the observer of every object.
  Object* new_object(Klass& klass);
  Array* new_array(Klass& array_class, int32_t length);
  Array* new_multi_array(Klass& array_class, std::span<const int32_t> lengths);
  Object* clone(Object& original);
  void observe(std::function<void(Object&, size_t bytes)> observer) { observer_ = std::move(observer); }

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

  void set_stack(void* highest_address);
  void collect();
  size_t collections() const;
  size_t max_bytes() const { return max_bytes_; }
  size_t committed_bytes() const;
  size_t free_bytes() const;

 private:
  Object* allocate_cell(Klass& klass, size_t bytes);
  void* allocate_under_pressure(bool pointer_free, size_t bytes);
  void* try_allocate(bool pointer_free, size_t bytes);
  Object* observed(Object* object);

  VmState& state_;
  size_t max_bytes_;
  std::span<Object*> roots_;
  size_t root_count_ = 0;
  int pointer_free_kind_ = 0;
  bool overdraft_ = false;
  std::function<void(Object&, size_t)> observer_;
  std::function<void()> release_;
};

}  // namespace mda::jit
