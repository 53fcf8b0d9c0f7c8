// Marks and compacts the whole heap. Where an object goes follows from the live words before it in its card, so no
// object needs a word for that, and one pass both updates and moves (Kermany and Petrank, 2006).
#include <mda/jit/runtime/heap/collection.h>

#include <sys/mman.h>

#include <array>
#include <bit>

namespace mda::jit {
namespace {

constexpr size_t longest_marked_slice = 256;  // of an array, so that the stack stays short
constexpr size_t does_not_move = SIZE_MAX;

struct CardPlan {
  uint64_t live;       // a bit for each word
  size_t destination;  // for objects that start here: their word, less the live words before them in the card
};

class WholeCollector {
 public:
  WholeCollector(Space& space, Collection& collection)
      : space_(space),
        collection_(collection),
        plan_bytes_((space.top() + 1) * sizeof(CardPlan)),
        plans_(reinterpret_cast<CardPlan*>(reserve_memory(plan_bytes_))) {
    madvise(plans_, plan_bytes_, MADV_HUGEPAGE);
  }
  ~WholeCollector() { munmap(plans_, plan_bytes_); }

  void run() {
    std::fill_n(space_.starts, space_.top(), 0);
    for (const std::span<Object*> slots : collection_.slots) trace(slots);
    keep(collection_.pinned);
    process_references(*this, collection_, 0);
    std::erase_if(collection_.pinned_if_alive, [&](const Object* object) { return !is_live(object); });
    plan();
    for (const std::span<Object*> slots : collection_.slots) update(slots);
    for (auto* objects : {&collection_.finalizable, &collection_.to_finalize, &collection_.cleared_references})
      update(*objects);
    collection_.old_finalizable = collection_.finalizable.size();
    for (WeakTable* table : collection_.weak_tables)
      table->sweep(true, [&](Object* object) {
        return Fate{is_live(object) ? destination_of(object) : nullptr, false};
      });
    move_objects();
    for (const Age age : {Age::eden, Age::survivor, Age::old}) space_.change_all(age, Age::stale);
    for (const Extent& extent : filled_) space_.set_age(extent, Age::old);
    std::fill_n(card_table.dirty, space_.top(), 0);
  }

  static const Klass& class_of(const Object* object) { return object->klass(); }
  bool is_live(const Object* object) const {
    return (space_.starts[space_.card_of(object)] >> space_.word_of(object) % card_words & 1) != 0;
  }

  // With all the classes that this leads to.
  void keep(std::span<Object*> slots) {
    trace(slots);
    while (std::count_if(collection_.classes.begin(), collection_.classes.end(),
                         [&](ClassRoots* roots) { return trace_if_reached(*roots); }) != 0)
      continue;
  }

  std::vector<Object*> discovered;

 private:
  bool trace_if_reached(ClassRoots& roots) {
    if (roots.is_traced || !(roots.is_reached || roots.key == nullptr || is_live(roots.key))) return false;
    trace(roots.pinned);
    for (const std::span<Object*> fields : roots.static_fields) trace(collection_.slots.emplace_back(fields));
    return roots.is_traced = true;
  }

  void trace(std::span<Object*> slots) {
    for (slices_.push_back(slots); !slices_.empty(); drain()) {
      std::span<Object*>& rest = slices_.back();
      const std::span<Object*> slice = rest.first(std::min(rest.size(), longest_marked_slice));
      if ((rest = rest.subspan(slice.size())).empty()) slices_.pop_back();
      for (size_t i = slice.size(); i-- > 0;) mark(slice[i]);
    }
  }

  [[gnu::always_inline]] void mark(Object* object) {
    if (object == nullptr || is_live(object)) return;
    space_.note_start(object);
    unscanned_.push_back(object);
  }

  // Each object waits in a short queue while its memory is fetched.
  void drain() {
    std::array<Object*, 8> fetching{};
    size_t next = 0, waiting = 0;
    for (; waiting != 0 || !unscanned_.empty(); next = (next + 1) % fetching.size()) {
      if (Object* object = std::exchange(fetching[next], nullptr)) {
        scan(*object);
        --waiting;
      }
      if (unscanned_.empty()) continue;
      __builtin_prefetch(fetching[next] = unscanned_.back());
      unscanned_.pop_back();
      ++waiting;
    }
  }

  [[gnu::always_inline]] void scan(Object& object) {
    const Klass& klass = object.klass();
    size_t first = space_.word_of(&object);
    for (size_t words = size_of(object) / word_size, here = 0; words > 0; words -= here, first += here) {
      here = std::min(words, card_words - first % card_words);
      plans_[first / card_words].live |= ~uint64_t{0} >> (card_words - here) << first % card_words;
    }
    if (klass.roots != nullptr) klass.roots->is_reached = true;
    if (klass.pointer_free) return;
    if (klass.is_array()) return void(slices_.push_back(slots_of(static_cast<Array&>(object))));
    for (size_t i = klass.reference_offsets.size(); i-- > 0;) mark(slot_at(object, klass.reference_offsets[i]));
    if (klass.strength == Klass::Strength::soft && !collection_.clears_soft_references)
      mark(slot_at(object, klass.referent_offset));
    else if (klass.strength != Klass::Strength::none)
      discovered.push_back(&object);
  }

  // All that starts in a card with a pinned object stays.
  void plan() {
    for (const auto* objects : {&collection_.pinned, &collection_.pinned_if_alive})
      for (const Object* object : *objects) plans_[space_.card_of(object)].destination = does_not_move;
    size_t start = 0, next = 0;
    const auto end_extent = [&] {
      filled_.push_back({space_.base + start * word_size, space_.base + next * word_size});
    };
    for (size_t card = 0; card < space_.top(); ++card) {
      auto& [live, destination] = plans_[card];
      const uint64_t starts = space_.starts[card];
      if (starts != 0 && destination == does_not_move) {
        next += static_cast<size_t>(std::popcount(live & ((starts & -starts) - 1)));
        end_extent();
        start = card * card_words + static_cast<size_t>(std::countr_zero(starts));
        next = card * card_words + std::bit_width(live);
      } else {
        destination = std::exchange(next, next + static_cast<size_t>(std::popcount(live)));
      }
    }
    end_extent();
  }

  [[gnu::always_inline]] Object* destination_of(Object* object) const {
    const auto [live, destination] = plans_[space_.card_of(object)];
    if (destination == does_not_move) return object;
    const uint64_t before = live & ((uint64_t{1} << space_.word_of(object) % card_words) - 1);
    return reinterpret_cast<Object*>(space_.base +
                                     (destination + static_cast<size_t>(std::popcount(before))) * word_size);
  }

  [[gnu::always_inline]] void update(Object*& slot) const {
    if (slot != nullptr) slot = destination_of(slot);
  }
  void update(std::span<Object*> slots) const {
    for (Object*& slot : slots) update(slot);
  }

  void move_objects() {
    for (size_t card = 0; card < space_.top(); ++card) {
      for (uint64_t bits = std::exchange(space_.starts[card], 0); bits != 0; bits &= bits - 1) {
        auto* object =
            reinterpret_cast<Object*>(space_.start_of(card) + static_cast<size_t>(std::countr_zero(bits)) * word_size);
        const Klass& klass = object->klass();
        if (klass.is_array() && !klass.pointer_free) update(slots_of(*static_cast<Array*>(object)));
        for (const uint32_t offset : klass.reference_offsets) update(slot_at(*object, offset));
        if (klass.strength != Klass::Strength::none) update(slot_at(*object, klass.referent_offset));
        Object* destination = destination_of(object);
        if (destination != object) copy_words(destination, object, size_of(*object));
        space_.note_start(destination);
      }
    }
  }

  Space& space_;
  Collection& collection_;
  const size_t plan_bytes_;
  CardPlan* const plans_;
  std::vector<Object*> unscanned_;
  std::vector<std::span<Object*>> slices_;
  std::vector<Extent> filled_;
};

}  // namespace

void collect_whole(Space& space, Collection& collection) { WholeCollector{space, collection}.run(); }

}  // namespace mda::jit
