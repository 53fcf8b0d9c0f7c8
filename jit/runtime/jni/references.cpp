// A global or weak reference is the address of a slot, with its kind in the low bits.
#include <mda/jit/runtime/jni/jni.h>

#include <deque>

namespace mda::jit {
namespace {

constexpr uintptr_t global_tag = 1, weak_tag = 2, tag_bits = 3;

class WeakReferences final : public WeakTable {
 public:
  WeakReferences() { runtime().heap().add_weak_table(*this); }

  Object** add() {
    const std::lock_guard lock{mutex_};
    if (free_.empty()) return &slots_.emplace_back();
    Object** slot = free_.back();
    return free_.pop_back(), slot;
  }
  void remove(Object** slot) {
    const std::lock_guard lock{mutex_};
    *free_.emplace_back(slot) = nullptr;
  }
  void sweep(bool, const FateOf& fate_of) override {
    for (Object*& slot : slots_)
      if (slot != nullptr) slot = fate_of(slot).object;
  }

 private:
  std::mutex mutex_;
  std::deque<Object*> slots_;
  std::vector<Object**> free_;
};

WeakReferences& weak_references() {
  static WeakReferences& table = *new WeakReferences;
  return table;
}

uintptr_t tag_of(jobject reference) { return to_bits(reference) & tag_bits; }
Object** slot_behind(jobject reference) { return from_address<Object*>(to_bits(reference) & ~tag_bits); }

}  // namespace

Object* object_of(jobject reference) {
  return tag_of(reference) == 0 ? reinterpret_cast<Object*>(reference) : *slot_behind(reference);
}

jobject new_local(Object* object) {
  if (object != nullptr) JavaThread::current().jni.locals.push_back(object);
  return reinterpret_cast<jobject>(object);
}

// One that is not among the latest stays until its frame ends.
void delete_local(jobject reference) {
  constexpr size_t most_searched = 64;
  JavaThread::Jni& jni = JavaThread::current().jni;
  std::vector<Object*>& locals = jni.locals;
  const size_t first = jni.frames.empty() ? 0 : jni.frames.back();
  const auto end = locals.rbegin() + static_cast<ptrdiff_t>(std::min(locals.size() - first, most_searched));
  if (const auto found = std::find(locals.rbegin(), end, reinterpret_cast<Object*>(reference)); found != end)
    locals.erase(std::prev(found.base()));
}

jobject new_global(Object* object, bool is_weak) {
  if (object == nullptr) return nullptr;
  Object** slot = is_weak ? weak_references().add() : runtime().heap().new_root();
  *slot = object;
  return from_address<_jobject>(to_bits(slot) | (is_weak ? weak_tag : global_tag));
}

void delete_global(jobject reference) {
  if (tag_of(reference) == global_tag) runtime().heap().free_root(slot_behind(reference));
  if (tag_of(reference) == weak_tag) weak_references().remove(slot_behind(reference));
}

jobjectRefType type_of_reference(jobject reference) {
  constexpr jobjectRefType by_tag[] = {JNILocalRefType, JNIGlobalRefType, JNIWeakGlobalRefType, JNIInvalidRefType};
  return reference != nullptr ? by_tag[tag_of(reference)] : JNIInvalidRefType;
}

}  // namespace mda::jit
