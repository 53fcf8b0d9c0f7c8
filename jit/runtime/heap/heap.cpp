// Allocation: each thread bumps a pointer through a buffer of its own, and a full budget starts a collection.
#include <mda/jit/runtime/heap/heap.h>
#include <mda/layout/error.h>

#include <cstring>
#include <thread>

namespace mda::jit {
namespace {

constexpr size_t root_capacity = size_t{8} << 20;
constexpr int32_t max_array_length = INT32_MAX - 2;  // as HotSpot's
constexpr size_t most_buffer_bytes = ThreadState::most_buffer_bytes;
// A busy thread sets many aside at once, so that it shares no line of the card table, and seldom fetches ahead into
// another's. An idle one takes little, and none more than a share of what is left.
constexpr size_t least_set_aside = 1 << 10, most_set_aside = 2 << 20, shares_of_room = 4;
constexpr size_t largest_in_buffer = most_buffer_bytes / 4;

void close_buffer(JavaThread& thread) {
  ThreadState& state = thread.state;
  thread.eden.unused_bytes += static_cast<size_t>(state.allocation_end - state.allocation_top);
  state.allocation_top = state.allocation_end = nullptr;
}

// The collector's tables take up to a twentieth of the heap, which comes out of a large limit.
size_t capacity_within(size_t limit) {
  constexpr size_t tolerated = size_t{16} << 20;
  return limit - (std::max(limit / 20, tolerated) - tolerated);
}

// The VM's lock guards the count.
void wait_until_none(const int& count) {
  while (count != 0) {
    const VmLock::Released unlocked;
    blocking([] { std::this_thread::sleep_for(std::chrono::microseconds{100}); });
  }
}

}  // namespace

Heap::KeepClasses::KeepClasses(Heap& heap, bool in_background) : heap_(heap), in_background_(in_background) {
  if (in_background_) wait_until_none(heap_.awaiting_keepers_), ++heap_.background_keepers_;
  ++heap_.class_keepers_;
}

Heap::KeepClasses::~KeepClasses() {
  --heap_.class_keepers_;
  if (in_background_) --heap_.background_keepers_;
}

// It lets go of the VM's lock meanwhile, which a caller that held it already would not expect.
void Heap::await_background_keepers() {
  ++awaiting_keepers_;
  wait_until_none(background_keepers_);
  --awaiting_keepers_;
}

void Heap::collect_on_request() {
  const bool may_wait = !VmLock::is_held();
  const VmLock lock;
  if (may_wait) await_background_keepers();
  collect(Reach::whole);
}

Heap::Heap(HeapOwner& owner, LowMemory& low, const HeapOptions& options)
    : owner_(owner),
      low_(low),
      options_(options),
      space_(capacity_within(options.most_bytes)),
      sizing_(space_, options.least_bytes),
      roots_(low.make_array<Object*>(root_capacity)) {}

void Heap::retire_buffer(JavaThread& thread) {
  const std::lock_guard lock{mutex_};
  close_buffer(thread);
  JavaThread::Eden& own = thread.eden;
  own.retired_bytes = allocated_bytes(thread);
  for (const std::span<char> buffer : own.buffers) {
    space_.add_run({buffer.data(), buffer.data() + buffer.size()});
    handed_out_ += buffer.size();
  }
  own.buffers.clear();
  handed_out_ -= std::exchange(own.unused_bytes, 0);
  own.set_aside = {};
  own.set_aside_bytes /= 4;
}

Extent Heap::take_eden(size_t least, size_t most, bool& is_zero) {
  if (least > sizing_.room() || hashes_.wants_collection()) return {};
  const size_t fair = std::max(sizing_.room() / shares_of_room, most_buffer_bytes);
  return space_.take(least, std::clamp(fair, least, most), Age::eden, &is_zero);
}

void* Heap::take_from_buffer(JavaThread& thread, size_t bytes) {
  close_buffer(thread);
  JavaThread::Eden& own = thread.eden;
  if (own.set_aside.size() < bytes) {
    own.set_aside_bytes = std::clamp(2 * own.set_aside_bytes, least_set_aside, most_set_aside);
    const std::lock_guard lock{mutex_};
    const Extent taken = take_eden(bytes, std::max(bytes, own.set_aside_bytes), own.is_zero);
    if ((own.set_aside = {taken.start, taken.end}).empty()) return nullptr;
  }
  const std::span<char> buffer =
      own.buffers.emplace_back(own.set_aside.first(std::min(own.set_aside.size(), most_buffer_bytes)));
  own.set_aside = own.set_aside.subspan(buffer.size());
  if (!own.is_zero) std::memset(buffer.data(), 0, buffer.size());
  thread.state.allocation_top = buffer.data() + bytes;
  thread.state.allocation_end = buffer.data() + buffer.size();
  return buffer.data();
}

// Null if a collection is due first.
void* Heap::take_memory(JavaThread& thread, size_t bytes) {
  // Under a test of the collector there are no buffers, so that generated code asks for every object.
  if (bytes <= largest_in_buffer && options_.collect_every == 0) return take_from_buffer(thread, bytes);
  Extent extent;
  bool is_zero = false;
  {
    const std::lock_guard lock{mutex_};
    extent = take_eden(bytes, bytes, is_zero);
    if (extent.size() == 0) return nullptr;
    space_.add_run(extent);
    handed_out_ += bytes;
    thread.eden.retired_bytes += bytes;
    if (bytes >= large_object_bytes) large_young_bytes_ += bytes;
  }
  if (!is_zero) std::memset(extent.start, 0, extent.size());
  return extent.start;
}

void* Heap::allocate_slowly(JavaThread& thread, size_t bytes) {
  if (const uint32_t every = options_.collect_every; every != 0) {
    constexpr uint64_t young_for_each_whole = 16;
    if (const uint64_t count = ++allocations_; count % every == 0)
      collect(count / every % young_for_each_whole == 0 ? Reach::whole : Reach::as_needed);
  }
  thread.poll();
  if (void* cell = take_memory(thread, bytes)) return cell;
  const bool may_wait = !VmLock::is_held();
  // No other thread can collect under this lock, but one may just have, and any may take what a collection frees.
  const VmLock lock;
  void* cell = take_memory(thread, bytes);
  for (const Reach reach : {Reach::as_needed, Reach::whole, Reach::soft_references_too}) {
    if (cell != nullptr) break;
    if (reach != Reach::as_needed && may_wait) await_background_keepers();
    threads().stop_the_world([&] {
      collect(reach, bytes);
      const bool overdraws = reach == Reach::soft_references_too && thread.may_overdraw && sizing_.is_full(bytes);
      if (overdraws ? sizing_.overdraw(bytes) : !sizing_.is_full(bytes)) cell = take_memory(thread, bytes);
    });
  }
  return cell;
}

Object* Heap::allocate_cell(Klass& klass, size_t bytes, const uint64_t* registers) {
  Object* object = try_buffer(klass, bytes);
  if (object == nullptr) {
    std::optional<JavaThread::WithoutNativeRoots> exactly;
    if (registers != nullptr) exactly.emplace(registers);
    object = static_cast<Object*>(allocate_slowly(JavaThread::current(), bytes));
    exactly.reset();
    if (object == nullptr) owner_.refuse_memory("Java heap space");
    object->klass_address = low_address(&klass);
  }
  if (klass.has_finalizer) {
    const std::lock_guard lock{mutex_};
    finalizable_.push_back(object);
  }
  return object;
}

Object* Heap::allocate(Klass& klass, const uint64_t* registers) {
  return allocate_cell(klass, klass.instance_size, registers);
}

Array* Heap::allocate_array(Klass& array_class, int32_t length, const uint64_t* registers) {
  if (length < 0) owner_.refuse_length(length);
  if (length > max_array_length) owner_.refuse_memory("Requested array size exceeds VM limit");
  auto* array = static_cast<Array*>(allocate_cell(array_class, array_size(array_class, length), registers));
  array->length = length;
  return array;
}

template <class Allocate>
Object* Heap::observed(Klass& klass, size_t bytes, Allocate allocate, HeapObserver::For owner) {
  return observer_ ? observer_->on_allocation(owner, klass, bytes, std::ref(allocate)) : allocate();
}

Object* Heap::new_object_slowly(Klass& klass) {
  return observed(klass, klass.instance_size, [&] { return allocate(klass); });
}

Object* Heap::new_vm_object(Klass& klass) {
  return observed(
      klass, klass.instance_size, [&] { return allocate(klass); }, HeapObserver::For::vm);
}

Array* Heap::new_array_slowly(Klass& array_class, int32_t length) {
  return static_cast<Array*>(observed(array_class, array_size(array_class, std::max(length, 0)),
                                      [&] { return allocate_array(array_class, length); }));
}

Array* Heap::new_multi_array(Klass& array_class, std::span<const int32_t> lengths) {
  for (const int32_t length : lengths)
    if (length < 0) owner_.refuse_length(length);
  Array* array = new_array(array_class, lengths[0]);
  if (lengths.size() > 1)
    for (Ref<Object>& element : array->elements<Object*>())
      element = new_multi_array(*array_class.element, lengths.subspan(1));
  return array;
}

// The copy is young, so its references need no cards.
Object* Heap::clone(Object& original) {
  const size_t bytes = size_of(original);
  return observed(original.klass(), bytes, [&] {
    return static_cast<Object*>(std::memcpy(allocate_cell(original.klass(), bytes, nullptr), &original, bytes));
  });
}

Object** Heap::new_root() {
  if (const std::lock_guard lock{mutex_}; !free_roots_.empty()) {
    Object** root = free_roots_.back();
    return free_roots_.pop_back(), root;
  }
  return new_static_fields(1, nullptr).data();
}

ClassRoots& Heap::new_class_roots() {
  const std::lock_guard lock{mutex_};
  return *class_roots_.emplace_back(low_.make<ClassRoots>());
}

std::span<Object*> Heap::new_static_fields(size_t count, ClassRoots* owner) {
  const std::lock_guard lock{mutex_};
  if (owner != nullptr && count != 0) return owner->static_fields.emplace_back(low_.make_array<Object*>(count));
  if (count > roots_.size() - root_count_)
    throw Unsupported("the program has too many static fields and global references");
  return roots_.subspan(std::exchange(root_count_, root_count_ + count), count);
}

void Heap::free_root(Object** root) {
  const std::lock_guard lock{mutex_};
  *free_roots_.emplace_back(root) = nullptr;
}

void Heap::add_weak_table(WeakTable& table) {
  const std::lock_guard lock{mutex_};
  weak_tables_.push_back(&table);
}

Object* Heap::take(std::vector<Object*>& queue) {
  const std::lock_guard lock{mutex_};
  if (queue.empty()) return nullptr;
  Object* object = queue.back();
  queue.pop_back();
  return object;
}

bool Heap::has_cleared_references() {
  const std::lock_guard lock{mutex_};
  return !cleared_references_.empty();
}

bool Heap::has_unfinalized() {
  const std::lock_guard lock{mutex_};
  return !unfinalized_.empty();
}

size_t Heap::committed_bytes() {
  const std::lock_guard lock{mutex_};
  return sizing_.planned_bytes();
}

size_t Heap::used_bytes() {
  const std::lock_guard lock{mutex_};
  return space_.used_bytes();
}

size_t Heap::free_bytes() {
  const std::lock_guard lock{mutex_};
  return sizing_.planned_bytes() - space_.used_bytes();
}

uint64_t Heap::allocated_bytes(const JavaThread& thread) {
  uint64_t bytes = thread.eden.retired_bytes - thread.eden.unused_bytes;
  for (const std::span<char> buffer : thread.eden.buffers) bytes += buffer.size();
  return bytes - static_cast<uint64_t>(thread.state.allocation_end - thread.state.allocation_top);
}

uint64_t Heap::allocated_bytes() {
  uint64_t bytes = 0;
  threads().stop_the_world([&] {
    for (JavaThread* thread : threads().all()) retire_buffer(*thread);
    bytes = handed_out_;
  });
  return bytes;
}

}  // namespace mda::jit
