// One collection: its pause, its roots, and what it leaves to do.
#include <mda/jit/runtime/heap/heap.h>
#include <mda/jit/runtime/threads/monitors.h>
#include <mda/profile/support/log.h>

#include <ctime>

namespace mda::jit {
namespace {

std::chrono::nanoseconds processor_time() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds{now.tv_sec} + std::chrono::nanoseconds{now.tv_nsec};
}

// Stacks have gaps that a sanitizer would take for overflows.
__attribute__((no_sanitize("address", "thread"))) void add_addresses(const Space& space,
                                                                     std::span<const uint64_t> words,
                                                                     std::vector<char*>& addresses) {
  for (const uint64_t word : words)
    if (space.holds(from_address<char>(word))) addresses.push_back(from_address<char>(word));
}

}  // namespace

[[gnu::noinline]] void Heap::collect(Reach reach, size_t wanted) {
  __builtin_unwind_init();  // puts the registers that callers rely on into this frame
  collect_from_here(reach, wanted);
  asm volatile("");  // which a tail call would pop first
}

std::vector<Object*> Heap::find_pinned(const void* own_top, bool whole, bool unloads) {
  std::vector<char*> addresses;
  const auto visit = [&](std::span<const uint64_t> words) { add_addresses(space_, words, addresses); };
  for (const JavaThread* thread : threads().all()) {
    const ThreadState& state = thread->state;
    const auto address = [](const Object* object) { return reinterpret_cast<uint64_t>(object); };
    visit(std::array{address(thread->object), address(thread->settings), address(thread->scoped_value_cache),
                     address(thread->thrown), address(state.pending_exception), address(thread->jni.exception)});
    visit({reinterpret_cast<const uint64_t*>(thread->jni.locals.data()), thread->jni.locals.size()});
    visit({thread->monitor_base, state.monitor_top});
    visit(state.spilled);
    if (const void* top = thread == JavaThread::current_or_null() ? own_top : thread->stack_top)
      owner_.scan_stack(*thread, top, visit);
  }
  for (const auto& [object, owner] : std::span{pinned_}.subspan(whole ? 0 : old_pinned_))
    if (owner == nullptr || !unloads) addresses.push_back(reinterpret_cast<char*>(object));
  if (!whole) std::erase_if(addresses, [&](const char* address) { return !is_young(space_.age_of(address)); });
  return space_.objects_at(std::move(addresses));
}

void Heap::offer_classes(Collection& collection, bool unloads) {
  for (ClassRoots* roots : class_roots_) {
    roots->is_reached = roots->is_traced = false;
    if (!unloads)
      collection.slots.insert(collection.slots.end(), roots->static_fields.begin(), roots->static_fields.end());
  }
  if (!unloads) return;
  collection.classes = class_roots_;
  for (const auto& [object, owner] : pinned_) {
    if (owner != nullptr) collection.pinned_if_alive.push_back(object);
    if (owner != nullptr && owner != &nobody_) owner->pinned.push_back(object);
  }
  for (Object* object : owner_.reach_running_code()) collection.pinned.push_back(object);
}

void Heap::unload_classes(const Collection& collection) {
  const size_t unloaded = std::erase_if(class_roots_, [](ClassRoots* roots) {
    roots->pinned = {};
    if (roots->is_traced) return false;
    roots->is_unloaded = true;
    if (roots->on_unload) roots->on_unload();
    return true;
  });
  const std::unordered_set<const Object*> alive(collection.pinned_if_alive.begin(), collection.pinned_if_alive.end());
  std::unordered_set<const Object*> dead;  // or free to move again
  for (auto& pin : pinned_) {
    auto& [object, owner] = pin;
    if (owner == nullptr || (!owner->is_unloaded && alive.contains(object))) continue;
    is_pinned_.erase(pin);
    dead.insert(std::exchange(object, nullptr));
  }
  std::erase_if(pinned_, [](const Pin& pin) { return pin.first == nullptr; });
  old_pinned_ = 0;
  if (unloaded != 0 || !dead.empty()) owner_.drop_dead_code(dead);
}

[[gnu::noinline]] void Heap::collect_from_here(Reach reach, size_t wanted) {
  const void* here = __builtin_frame_address(0);
  const auto started = std::chrono::steady_clock::now();
  threads().stop_the_world([&] {
    const JavaThread::Busy busy{JavaThread::Task::collecting};
    const auto work_before = processor_time();
    const size_t used_before = space_.used_bytes();
    for (JavaThread* thread : threads().all()) retire_buffer(*thread);
    const size_t young_bytes = space_.bytes(Age::eden) + space_.bytes(Age::survivor);
    const bool whole =
        reach != Reach::as_needed || sizing_.needs_whole_collection(young_bytes - std::exchange(large_young_bytes_, 0));
    const bool unloads = whole && class_keepers_ == 0;
    Collection collection{find_pinned(here, whole, unloads),
                          {roots_.first(root_count_), cleared_references_, unfinalized_},
                          weak_tables_,
                          finalizable_,
                          old_finalizable_,
                          reach == Reach::soft_references_too,
                          sizing_.promotes_all()};
    offer_classes(collection, unloads);
    const size_t old_before = space_.bytes(Age::old), survivors_before = space_.bytes(Age::survivor);
    if (whole) {
      collect_whole(space_, collection);
      promoted_ = {};
      if (unloads) unload_classes(collection);
    } else {
      collect_young(space_, collection, promoted_);
    }
    space_.find_free_ranges();
    const auto is_old = [&](const Pin& pin) { return space_.age_of(pin.first) == Age::old; };
    old_pinned_ = static_cast<size_t>(
        std::partition(pinned_.begin() + static_cast<ptrdiff_t>(old_pinned_), pinned_.end(), is_old) - pinned_.begin());

    const auto now = std::chrono::steady_clock::now();
    if (whole) {
      sizing_.after_whole();
      space_.release(sizing_.planned_bytes() - space_.used_bytes());
    } else {
      sizing_.note_promotion(survivors_before, space_.bytes(Age::old) - old_before);
      sizing_.after_young(processor_time() - work_before, now - started, started - last_collected_);
    }
    sizing_.note_tables(hashes_.bytes());
    sizing_.plan(wanted);
    if (reach == Reach::as_needed) space_.prepare_growth();
    last_collected_ = now;
    Pauses& pauses = whole ? whole_pauses : young_pauses;
    ++pauses.count;
    pauses.latest = now;
    peak_bytes = std::max(peak_bytes.load(), used_before);
    pauses.nanoseconds += std::chrono::nanoseconds{now - started}.count();
    MDA_LOG(gc, "{} collection: {} KiB to {} KiB in {:.3f} ms", whole ? "whole" : "young", used_before >> 10,
            space_.used_bytes() >> 10, std::chrono::duration<double, std::milli>(now - started).count());
    queue_dead_objects(collection);
  });
}

void Heap::queue_dead_objects(const Collection& collection) {
  const size_t before = cleared_references_.size() + unfinalized_.size();
  std::copy_if(collection.cleared_references.begin(), collection.cleared_references.end(),
               std::back_inserter(cleared_references_),
               [&](Object* reference) { return owner_.needs_handling(*reference); });
  unfinalized_.insert(unfinalized_.end(), collection.to_finalize.begin(), collection.to_finalize.end());
  if (cleared_references_.size() + unfinalized_.size() != before) owner_.on_dead_objects();
}

}  // namespace mda::jit
