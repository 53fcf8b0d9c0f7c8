// Copies the young generation's survivors, depth first. One that survives a second time becomes old, or the
// first time if the collection says so.
#include <mda/jit/runtime/heap/collection.h>
#include <mda/jit/runtime/heap/dirty_cards.h>
#include <mda/layout/error.h>

#include <cstring>

namespace mda::jit {
namespace {

// In the low bits of a header, which a class's address leaves free.
constexpr uint32_t forwarded = 1, stays = 2;
constexpr size_t copy_buffer_bytes = 32 << 10;
constexpr size_t longest_slice = 256;  // of an array, so that the stack stays short

uint64_t& header_of(Object* object) { return *reinterpret_cast<uint64_t*>(object); }

class YoungCollector {
 public:
  YoungCollector(Space& space, Collection& collection, Extent& promoted)
      : space_(space), collection_(collection), promoted_(promoted), promotes_all_(collection.promotes_all) {}

  void run() {
    for (Object* object : collection_.pinned)
      if (is_young(space_.age_of(object))) leave_in_place(object);
    scan_dirty_cards(space_, [&](const PointersToYoung& pointers) { keep_targets(pointers); });
    for (const std::span<Object*> slots : collection_.slots) keep(slots);
    process_references(*this, collection_, collection_.old_finalizable);
    for (Object* reference : discovered) update(slot_at(*reference, class_of(reference).referent_offset));
    keep(std::span{collection_.finalizable}.subspan(collection_.old_finalizable));
    const auto is_old = [&](Object* object) { return !fate_of(object).is_young; };
    auto& finalizable = collection_.finalizable;
    collection_.old_finalizable =
        static_cast<size_t>(std::partition(finalizable.begin() + static_cast<ptrdiff_t>(collection_.old_finalizable),
                                           finalizable.end(), is_old) -
                            finalizable.begin());
    for (WeakTable* table : collection_.weak_tables)
      table->sweep(false, [&](Object* object) { return fate_of(object); });
    free_young_cards();
  }

  bool is_live(Object* object) const { return fate_of(object).object != nullptr; }

  void keep(std::span<Object*> slots) {
    slices_.push_back(slots);
    drain();
  }

  static const Klass& class_of(const Object* object) { return *from_address<Klass>(object->klass_address & ~stays); }

  std::vector<Object*> discovered;

 private:
  Fate fate_of(Object* object) const {
    const Age age = space_.age_of(object);
    if (!is_young(age)) return {object, age == Age::next_survivor};
    if ((object->klass_address & forwarded) != 0)
      return {from_address<Object>(header_of(object) - forwarded), stays_young(age)};
    return {is_staying(object) ? object : nullptr, stays_young(age)};
  }

  bool stays_young(Age age) const { return age == Age::eden && !promotes_all_; }
  static bool is_staying(const Object* object) { return (object->klass_address & stays) != 0; }

  void leave_in_place(Object* object) {
    staying_.push_back(object);
    scan(*object, object->klass());
    object->klass_address |= stays;
  }

  [[gnu::always_inline]] void push(Object*& slot) {
    if (slot == nullptr || space_.age_of(slot) == Age::old) return;
    __builtin_prefetch(slot);
    unscanned_.push_back(&slot);
  }

  [[gnu::always_inline]] void scan(Object& object, const Klass& klass) {
    if (klass.pointer_free) return;
    if (klass.is_array()) return void(slices_.push_back(slots_of(static_cast<Array&>(object))));
    // The first field ends up on top, which tends to follow the order of use.
    for (size_t i = klass.reference_offsets.size(); i-- > 0;) push(slot_at(object, klass.reference_offsets[i]));
    if (klass.strength != Klass::Strength::none) [[unlikely]]
      discover(object, klass);
  }

  void discover(Object& reference, const Klass& klass) {
    if (klass.strength == Klass::Strength::soft) return push(slot_at(reference, klass.referent_offset));
    discovered.push_back(&reference);
  }

  void drain() {
    for (;;) {
      while (!unscanned_.empty()) {
        Object*& slot = *unscanned_.back();
        unscanned_.pop_back();
        update(slot);
      }
      if (slices_.empty()) return;
      std::span<Object*>& rest = slices_.back();
      const std::span<Object*> slice = rest.first(std::min(rest.size(), longest_slice));
      if ((rest = rest.subspan(slice.size())).empty()) slices_.pop_back();
      for (size_t i = slice.size(); i-- > 0;) push(slice[i]);
    }
  }

  // The card of a slot whose object is still young must be found again next time.
  [[gnu::always_inline]] void update(Object*& slot) {
    Object* object = slot;
    if (object == nullptr) return;
    const Age age = space_.age_of(object);
    if (is_young(age)) {
      if ((object->klass_address & forwarded) != 0)
        slot = from_address<Object>(header_of(object) - forwarded);
      else if (!is_staying(object))
        slot = evacuate(object, age);
    }
    if (stays_young(age) || age == Age::next_survivor) card_table.mark(&slot);
  }

  [[gnu::always_inline]] Object* evacuate(Object* object, Age age) {
    const Klass& klass = object->klass();
    const size_t bytes = size_of(*object);
    if (bytes >= large_object_bytes) return leave_in_place(object), object;
    Extent& buffer = stays_young(age) ? survivors_ : promoted_;
    if (bytes > buffer.size()) refill(buffer, bytes, stays_young(age) ? Age::next_survivor : Age::old);
    auto* copy = reinterpret_cast<Object*>(std::exchange(buffer.start, buffer.start + bytes));
    copy_words(copy, object, bytes);
    header_of(object) = reinterpret_cast<uintptr_t>(copy) + forwarded;
    space_.note_start(copy);
    scan(*copy, klass);
    return copy;
  }

  void return_rest(Extent buffer) {
    buffer.start = from_address<char>(round_up(reinterpret_cast<uintptr_t>(buffer.start), card_bytes));
    space_.set_age(buffer, Age::stale);
  }

  void refill(Extent& buffer, size_t bytes, Age age) {
    return_rest(buffer);
    buffer = space_.take(bytes, std::max(bytes, copy_buffer_bytes), age);
    if (buffer.size() == 0) throw Unsupported("the heap's address space is used up");
    std::fill_n(space_.starts + space_.card_of(buffer.start), buffer.size() / card_bytes, 0);
  }

  // The slots are scattered, so each is fetched well before its turn.
  void keep_targets(const PointersToYoung& pointers) {
    constexpr size_t batch = 16;
    const std::vector<Object**>& slots = pointers.slots;
    for (size_t i = 0; i < slots.size(); ++i) {
      __builtin_prefetch(slots[std::min(i + batch, slots.size() - 1)]);
      push(*slots[i]);
      if (i % batch == batch - 1) drain();
    }
    for (Object* reference : pointers.references) discover(*reference, reference->klass());
  }

  void free_young_cards() {
    return_rest(survivors_);
    std::vector<Age> next_ages;
    for (Object* object : staying_) {
      object->klass_address &= ~stays;
      next_ages.push_back(stays_young(space_.age_of(object)) ? Age::next_survivor : Age::old);
      std::fill(space_.starts + space_.card_of(object), space_.starts + space_.card_of(end_of(*object) - 1) + 1, 0);
    }
    for (size_t i = 0; i < staying_.size(); ++i) {
      space_.set_age({reinterpret_cast<char*>(staying_[i]), end_of(*staying_[i])}, next_ages[i]);
      space_.note_start(staying_[i]);
    }
    space_.change_all(Age::eden, Age::stale);
    space_.change_all(Age::survivor, Age::stale);
    space_.change_all(Age::next_survivor, Age::survivor);
  }

  Space& space_;
  Collection& collection_;
  Extent& promoted_;
  const bool promotes_all_;
  Extent survivors_;
  std::vector<Object**> unscanned_;
  std::vector<std::span<Object*>> slices_;
  std::vector<Object*> staying_;
};

}  // namespace

void collect_young(Space& space, Collection& collection, Extent& promoted) {
  YoungCollector{space, collection, promoted}.run();
}

}  // namespace mda::jit
