// When to collect, and how much.
#pragma once

#include <mda/jit/runtime/heap/space.h>

#include <chrono>

namespace mda::jit {

class Sizing {
 public:
  using Duration = std::chrono::nanoseconds;

  // The heap is not collected whole, or given back, below `least_bytes`.
  Sizing(const Space& space, size_t least_bytes);

  // How much more may be allocated before a collection.
  size_t room() const { return budget_ - std::min(budget_, space_.bytes(Age::eden)); }
  // `copyable` is the part of the young generation that is not in large objects.
  bool needs_whole_collection(size_t copyable) const;
  // With so little free, a program would do little but collect.
  bool is_full(size_t wanted) const;

  // `work` is the processor time of the collection, `pause` its wall time, and `interval` that since the one before.
  void after_young(Duration work, Duration pause, Duration interval);
  // Where many survive one collection and most of those the next, copying them twice is a waste.
  bool promotes_all() const { return promote_all_for_ != 0; }
  void note_promotion(size_t survivors_before, size_t promoted);
  void after_whole();
  // What the VM keeps for objects outside the space, which counts against its capacity.
  void note_tables(size_t bytes) { table_bytes_ = bytes; }
  // Sets the next budget, which has room for `wanted` if the heap has.
  void plan(size_t wanted);
  // Lets a little more be allocated than the heap has room for.
  bool overdraw(size_t bytes);

  // What the heap may reach before it is collected whole.
  size_t planned_bytes() const;

 private:
  size_t free_bytes() const { return space_.capacity - std::min(space_.capacity, space_.used_bytes() + table_bytes_); }

  const Space& space_;
  const size_t least_bytes_;
  size_t eden_bytes_, old_limit_, budget_ = 0, table_bytes_ = 0;
  double share_ = 0;              // of the time, that young collections have lately taken
  uint32_t promote_all_for_ = 0;  // this many young collections
};

}  // namespace mda::jit
