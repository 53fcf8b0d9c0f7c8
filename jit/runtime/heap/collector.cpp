// Allocation, marking and sweeping.
#include <mda/jit/runtime/heap/collector.h>
#include <mda/jit/runtime/heap/heap.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace mda::jit {
namespace {

constexpr size_t kib = 1024, page_bytes = 4 * kib;
// Beyond the limit, for Heap::Overdraft.
constexpr size_t spare_bytes = 32 * kib * kib;
// A run is zeroed just before it is filled, so it should fit the first-level cache.
constexpr size_t run_bytes = 16 * kib;
constexpr size_t smallest_gap_bytes = 256, large_gap_bytes = 4 * kib;

// Every collection marks all that lives, so what is allocated in between sets its share of the run. A small heap gets
// many times its live size, and a large one twice that size.
constexpr size_t least_budget = 4096 * kib, generous_budget = 128 * kib * kib, small_heap_factor = 16;
// Fresh pages cost more than marking, so it gets that only as a share of all that has been allocated.
constexpr size_t growth_divisor = 4;

char* align_up(char* address, size_t alignment) {
  return address + (-reinterpret_cast<uintptr_t>(address) & (alignment - 1));
}

}  // namespace

inline void WordBitmap::set_range(size_t first, size_t count) {
  for (uint64_t* bits = bits_ + first / 64; count > 0; ++bits, first = 0) {
    const size_t here = std::min(count, 64 - first % 64);
    *bits |= ~uint64_t{0} >> (64 - here) << first % 64;
    count -= here;
  }
}

void WordBitmap::clear(size_t words) { std::fill_n(bits_, words / 64 + 1, 0); }

size_t WordBitmap::next(size_t from, size_t end, bool value) const {
  const uint64_t flip = value ? 0 : ~uint64_t{0};
  for (; from < end; from = (from | 63) + 1)
    if (const uint64_t bits = (bits_[from / 64] ^ flip) >> from % 64; bits != 0)
      return std::min(end, from + static_cast<size_t>(std::countr_zero(bits)));
  return end;
}

size_t WordBitmap::previous_set(size_t from) const {
  for (;; from = (from & ~size_t{63}) - 1)
    if (const uint64_t bits = bits_[from / 64] << (63 - from % 64); bits != 0)
      return from - static_cast<size_t>(std::countl_zero(bits));
}

// Survivors never move, so the address space leaves room for the gaps between them.
Collector::Collector(VmState& state, size_t max_bytes)
    : state_(state),
      max_bytes_(max_bytes),
      reserved_bytes_(3 * max_bytes + spare_bytes),
      base_(reserve_memory(reserved_bytes_)),
      top_(base_),
      untouched_(base_),
      starts_(reserved_bytes_ / word_size),
      occupied_(reserved_bytes_ / word_size),
      unscanned_(reinterpret_cast<Object**>(reserve_memory(max_bytes + spare_bytes))) {
  plan(0);
}

void* Collector::allocate_slowly(size_t bytes, bool over_limit) {
  if (taken_bytes_ + bytes > budget_ && !over_limit) return nullptr;
  // A large object goes apart, and leaves the current run open.
  const bool goes_apart = bytes > large_gap_bytes;
  const Span span = take(bytes, goes_apart || allocates_singly ? bytes : run_bytes);
  if (span.start == nullptr) return nullptr;
  if (span.start < untouched_)
    std::memset(span.start, 0, static_cast<size_t>(std::min(span.end, untouched_) - span.start));
  untouched_ = std::max(untouched_, span.end);
  taken_bytes_ += span.size();
  if (goes_apart) return runs_.emplace_back(span).start;
  close_run();
  state_.allocation_top = span.start + bytes;
  state_.allocation_end = span.end;
  return run_start_ = span.start;
}

// Low addresses go first, which keeps the heap dense.
Collector::Span Collector::take(size_t least, size_t most) {
  if (!small_gaps_.empty() && small_gaps_.back().size() >= least) {
    if (allocates_singly)
      return {std::exchange(small_gaps_.back().start, small_gaps_.back().start + least), small_gaps_.back().start};
    const Span gap = small_gaps_.back();
    small_gaps_.pop_back();
    return gap;
  }
  while (!large_gaps_.empty() && large_gaps_.back().size() < large_gap_bytes) large_gaps_.pop_back();
  const auto gap =
      std::find_if(large_gaps_.rbegin(), large_gaps_.rend(), [&](const Span& span) { return span.size() >= least; });
  if (gap != large_gaps_.rend())
    return {std::exchange(gap->start, gap->start + std::min(most, gap->size())), gap->start};
  if (most > reserved_bytes_ - static_cast<size_t>(top_ - base_)) return {};
  return {std::exchange(top_, top_ + most), top_};
}

void Collector::close_run() {
  if (run_start_ != nullptr) runs_.push_back({run_start_, state_.allocation_top});
  taken_bytes_ -= static_cast<size_t>(state_.allocation_end - state_.allocation_top);
  run_start_ = state_.allocation_top = state_.allocation_end = nullptr;
}

void Collector::collect(std::span<const uintptr_t> stack, std::vector<std::span<Object* const>> roots, size_t wanted) {
  close_run();
  const std::vector<Object*> on_stack = objects_on(stack);
  starts_.clear(word_of(top_));
  occupied_.clear(word_of(top_));
  roots.emplace_back(on_stack);
  trace(roots);
  clear_weak_slots();
  sweep();
  allocated_earlier_ += std::exchange(taken_bytes_, 0);
  ++collections_;
  plan(wanted);
}

// A word counts only if it points into an object that survived the last collection or has been allocated since. The
// fields of any other may point at memory that has been reused.
std::vector<Object*> Collector::objects_on(std::span<const uintptr_t> stack) {
  std::vector<Object*> objects;
  std::vector<char*> young;
  for (const uintptr_t word : stack) {
    char* address = from_address<char>(word);
    if (!holds(address)) continue;
    if (!occupied_.test(word_of(address)))
      young.push_back(address);
    else
      objects.push_back(reinterpret_cast<Object*>(base_ + starts_.previous_set(word_of(address)) * word_size));
  }
  std::sort(young.begin(), young.end());
  for (const Span& run : runs_) {
    char* start = run.start;
    for (auto address = std::lower_bound(young.begin(), young.end(), start);
         address != young.end() && *address < run.end; ++address) {
      for (size_t size = 0; start + (size = size_of(*reinterpret_cast<Object*>(start))) <= *address;) start += size;
      objects.push_back(reinterpret_cast<Object*>(start));
    }
  }
  runs_.clear();
  return objects;
}

// Works on copies of the members, which stores to the bitmaps would otherwise force out of their registers.
void Collector::trace(std::span<const std::span<Object* const>> roots) {
  const auto base = reinterpret_cast<uintptr_t>(base_), size = static_cast<uintptr_t>(top_ - base_);
  WordBitmap starts = starts_, occupied = occupied_;
  Object** const bottom = unscanned_;
  Object** top = bottom;
  const auto mark = [&](Object* object) {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(object) - base;
    if (offset >= size || starts.test(offset / word_size)) return;
    starts.set(offset / word_size);
    __builtin_prefetch(object);
    *top++ = object;
  };
  for (const std::span<Object* const> slots : roots) std::for_each(slots.begin(), slots.end(), mark);

  size_t live = 0;
  while (top != bottom) {
    Object& object = **--top;
    const Klass& klass = object.klass();
    const size_t bytes = size_of(object);
    live += bytes;
    occupied.set_range((reinterpret_cast<uintptr_t>(&object) - base) / word_size, bytes / word_size);
    // The first field ends up on top, which tends to follow the order of allocation.
    for (size_t i = klass.reference_offsets.size(); i-- > 0;) mark(object.at<Object*>(klass.reference_offsets[i]));
    if (klass.is_array() && !klass.pointer_free)
      for (Object* element : static_cast<Array&>(object).elements<Object*>()) mark(element);
  }
  live_bytes_ = live;
}

void Collector::clear_weak_slots() {
  std::erase_if(weak_slots, [&](uintptr_t* slot) {
    if (holds(slot) && !occupied_.test(word_of(slot))) return true;
    if (const Object* object = Heap::follow(*slot); holds(object) && !starts_.test(word_of(object))) *slot = 0;
    return *slot == 0;
  });
}

void Collector::sweep() {
  small_gaps_.clear();
  large_gaps_.clear();
  const size_t end = word_of(top_);
  for (size_t word = occupied_.next(0, end, false); word < end;) {
    const size_t survivor = occupied_.next(word, end, true);
    const Span gap{base_ + word * word_size, base_ + survivor * word_size};
    if (survivor == end)
      top_ = gap.start;
    else if (gap.size() >= smallest_gap_bytes)
      (gap.size() < large_gap_bytes ? small_gaps_ : large_gaps_).push_back(gap);
    word = occupied_.next(survivor, end, false);
  }
  std::reverse(small_gaps_.begin(), small_gaps_.end());
  std::reverse(large_gaps_.begin(), large_gaps_.end());
}

void Collector::plan(size_t wanted) {
  const size_t ideal = std::max(std::min(live_bytes_ * small_heap_factor, generous_budget), 2 * live_bytes_);
  budget_ =
      std::max({least_budget, live_bytes_, std::min<size_t>(ideal, allocated_earlier_ / growth_divisor)}) + wanted;
  budget_ = std::min(budget_, max_bytes_ - std::min(live_bytes_, max_bytes_));
  // What the next cycle cannot reach goes back to the system, if that is most of the heap.
  char* needed = align_up(top_ + budget_, page_bytes);
  if (untouched_ - needed > std::max<ptrdiff_t>(needed - base_, generous_budget)) {
    madvise(needed, static_cast<size_t>(untouched_ - needed), MADV_DONTNEED);
    untouched_ = needed;
  }
}

}  // namespace mda::jit
