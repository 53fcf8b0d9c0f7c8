// The collected heap: generational, and compacting around the objects that a stack points at.
#pragma once

#include <mda/jit/runtime/heap/identity_hashes.h>
#include <mda/jit/runtime/heap/sizing.h>
#include <mda/jit/runtime/threads/threads.h>

#include <tsl/robin_set.h>

#include <unordered_set>

namespace mda::jit {

class HeapObserver {
 public:
  using Allocate = std::function<Object*()>;
  enum class For : uint8_t { instruction, vm };
  virtual ~HeapObserver() = default;
  // Must call `allocate`, once, and return its result.
  virtual Object* on_allocation(For owner, Klass& klass, size_t bytes, const Allocate& allocate) = 0;
};

// All that the heap asks of the VM around it.
class HeapOwner {
 public:
  using VisitWords = std::function<void(std::span<const uint64_t>)>;
  virtual ~HeapOwner() = default;

  // Visits the words of a stopped thread's stack that may be references. `top` is where its innermost C++ frame is.
  virtual void scan_stack(const JavaThread& thread, const void* top, const VisitWords& visit) = 0;
  // Marks the ClassRoots of all code that a frame is in as reached, and returns the objects which that code names.
  virtual std::vector<Object*> reach_running_code() = 0;
  // Classes have been unloaded, or these objects, which were pinned, are no longer.
  virtual void drop_dead_code(const std::unordered_set<const Object*>& dead) = 0;
  // Whether a reference that has been cleared has a queue, or is a cleaner.
  virtual bool needs_handling(Object& reference) = 0;
  // A collection, whose pause has not ended, has left work for take_cleared_reference() or take_unfinalized().
  virtual void on_dead_objects() = 0;
  // These throw JavaException.
  [[noreturn]] virtual void refuse_length(int32_t length) = 0;
  [[noreturn]] virtual void refuse_memory(std::string_view message) = 0;
};

struct HeapOptions {
  size_t least_bytes, most_bytes;
  uint32_t collect_every;  // for tests: allocations; 0 for never
};

// Its roots are the threads and their stacks, the slots of new_root(), and what is pinned. Allocating is a safepoint.
class Heap {
 public:
  Heap(HeapOwner& owner, LowMemory& low, const HeapOptions& options);

  // The slow paths of generated code. They neither initialize the class nor tell the observer. With `registers`, no C++
  // frame above the stopped Java frame holds a reference.
  Object* allocate(Klass& klass, const uint64_t* registers = nullptr);
  Array* allocate_array(Klass& array_class, int32_t length, const uint64_t* registers = nullptr);

  // For natives and multianewarray: these tell the observer of every object.
  Object* new_object(Klass& klass) {
    Object* object = observer_ == nullptr ? try_buffer(klass, klass.inline_size) : nullptr;
    return object != nullptr ? object : new_object_slowly(klass);
  }
  Array* new_array(Klass& array_class, int32_t length) {
    const bool is_plain = observer_ == nullptr && length >= 0;
    auto* array = static_cast<Array*>(is_plain ? try_buffer(array_class, array_size(array_class, length)) : nullptr);
    return array != nullptr ? (array->length = length, array) : new_array_slowly(array_class, length);
  }
  // Where the elements of new_array()'s next result will be, if they take at most so much; else null. They may be
  // written meanwhile, with no safepoint, if all beyond them is zero again in the end.
  char* next_elements(size_t most_bytes) const {
    const ThreadState& state = JavaThread::current().state;
    const auto room = static_cast<size_t>(state.allocation_end - state.allocation_top);
    const bool fits = observer_ == nullptr && round_up(array_data_offset + most_bytes, array_granule) <= room;
    return fits ? state.allocation_top + array_data_offset : nullptr;
  }
  Array* new_multi_array(Klass& array_class, std::span<const int32_t> lengths);
  Object* clone(Object& original);
  Object* new_vm_object(Klass& klass);  // for no instruction
  void observe(HeapObserver& observer) { observer_ = &observer; }

  // A slot in low memory that keeps its object alive, and follows it.
  Object** new_root();
  void free_root(Object** root);
  // Keeps the object alive, and in its place: for as long as those classes are loaded, or else for ever.
  template <class T>
  T* pin(T* object, ClassRoots* owner = nullptr) {
    const std::lock_guard lock{mutex_};
    if (is_pinned_.emplace(object, owner).second) pinned_.emplace_back(object, owner);
    return object;
  }
  // Keeps it in its place, but not alive.
  Object* pin_weakly(Object* object) { return pin(object, &nobody_); }
  ClassRoots& new_class_roots();
  std::span<Object*> new_static_fields(size_t count, ClassRoots* owner);
  // While one lives, no class is unloaded and no pin is weak. It needs the VM's lock. Those in the background follow
  // each other closely, so a collection that is forced or asked for waits its turn between two.
  class KeepClasses {
   public:
    explicit KeepClasses(Heap& heap, bool in_background = false);
    ~KeepClasses();

   private:
    Heap& heap_;
    const bool in_background_;
  };
  void add_weak_table(WeakTable& table);
  int32_t identity_hash(const Object* object) { return hashes_.of(object); }
  const IdentityHashes& identity_hashes() const { return hashes_; }

  // Null if there is none.
  Object* take_cleared_reference() { return take(cleared_references_); }
  Object* take_unfinalized() { return take(unfinalized_); }
  bool has_cleared_references();
  bool has_unfinalized();

  // While one lives, this thread gets a little more than the limit allows, once a collection has found no room.
  class Overdraft {
   public:
    explicit Overdraft(bool allowed = true)
        : thread_(JavaThread::current()), was_allowed_(std::exchange(thread_.may_overdraw, allowed)) {}
    ~Overdraft() { thread_.may_overdraw = was_allowed_; }

   private:
    JavaThread& thread_;
    bool was_allowed_;
  };

  enum class Reach : uint8_t { as_needed, whole, soft_references_too };
  void collect(Reach reach, size_t wanted = 0);
  void collect_on_request();
  // For a thread that is ending, or stopped.
  void retire_buffer(JavaThread& thread);

  size_t max_bytes() const { return options_.most_bytes; }
  size_t committed_bytes();
  size_t used_bytes();
  size_t free_bytes();                                        // of those committed
  uint64_t allocated_bytes();                                 // since the start
  static uint64_t allocated_bytes(const JavaThread& thread);  // by the current thread, or one that is stopped

  struct Pauses {
    std::atomic<int64_t> count = 0, nanoseconds = 0;
    std::atomic<std::chrono::steady_clock::time_point> latest = std::chrono::steady_clock::now();  // or the start
  };
  Pauses young_pauses, whole_pauses;
  std::atomic<size_t> peak_bytes = 0;  // the most that a collection has found in use

 private:
  // As generated code does. Null if the thread's buffer has no room.
  static Object* try_buffer(Klass& klass, size_t bytes) {
    ThreadState& state = JavaThread::current().state;
    if (bytes > static_cast<size_t>(state.allocation_end - state.allocation_top)) return nullptr;
    auto* object = reinterpret_cast<Object*>(std::exchange(state.allocation_top, state.allocation_top + bytes));
    __builtin_prefetch(state.allocation_top + ThreadState::most_buffer_bytes, 1);
    object->klass_address = low_address(&klass);
    return object;
  }
  Object* new_object_slowly(Klass& klass);
  Array* new_array_slowly(Klass& array_class, int32_t length);
  Object* allocate_cell(Klass& klass, size_t bytes, const uint64_t* registers);
  void await_background_keepers();
  void* allocate_slowly(JavaThread& thread, size_t bytes);
  void* take_memory(JavaThread& thread, size_t bytes);
  void* take_from_buffer(JavaThread& thread, size_t bytes);
  Extent take_eden(size_t least, size_t most, bool& is_zero);
  Object* take(std::vector<Object*>& queue);
  template <class Allocate>
  Object* observed(Klass& klass, size_t bytes, Allocate allocate,
                   HeapObserver::For owner = HeapObserver::For::instruction);

  // collecting.cpp
  void collect_from_here(Reach reach, size_t wanted);
  std::vector<Object*> find_pinned(const void* own_top, bool whole, bool unloads);
  void offer_classes(Collection& collection, bool unloads);
  void unload_classes(const Collection& collection);
  void queue_dead_objects(const Collection& collection);

  HeapOwner& owner_;
  LowMemory& low_;
  const HeapOptions options_;
  HeapObserver* observer_ = nullptr;

  // A thread that holds this is never blocked, so a collection need not take it.
  std::mutex mutex_;
  Space space_;
  Sizing sizing_;
  IdentityHashes hashes_{space_};
  std::vector<WeakTable*> weak_tables_{&hashes_};
  std::span<Object*> roots_;
  size_t root_count_ = 0;
  std::vector<Object**> free_roots_;
  using Pin = std::pair<Object*, ClassRoots*>;
  std::vector<Pin> pinned_;
  // Of both parts: thousands of loaders may pin one object, and the set answers collisions by growing.
  struct PinHash {
    size_t operator()(const Pin& pin) const {
      constexpr uint64_t scatter = 0x9e3779b97f4a7c15;
      return (reinterpret_cast<uintptr_t>(pin.first) * scatter + reinterpret_cast<uintptr_t>(pin.second)) * scatter >>
             32;
    }
  };
  tsl::robin_set<Pin, PinHash> is_pinned_;
  std::vector<ClassRoots*> class_roots_;
  ClassRoots nobody_;
  std::atomic<int> class_keepers_ = 0;
  int background_keepers_ = 0, awaiting_keepers_ = 0;  // under the VM's lock
  std::vector<Object*> finalizable_;
  size_t old_pinned_ = 0, old_finalizable_ = 0;  // how many at the front are old
  std::vector<Object*> cleared_references_, unfinalized_;
  Extent promoted_;
  size_t large_young_bytes_ = 0;
  uint64_t handed_out_ = 0;  // in buffers and large objects, less what retired buffers had left
  std::atomic<uint64_t> allocations_ = 0;
  std::chrono::steady_clock::time_point last_collected_ = std::chrono::steady_clock::now();
};

}  // namespace mda::jit
