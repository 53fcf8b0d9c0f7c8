// Counts with relaxed atomics, and brings the changes made to a copy back into the shared bytes.
#include <mda/profile/cell_rules.h>
#include <mda/profile/shared_method_data.h>

#include <atomic>
#include <utility>

namespace mda {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

template <class Word>
std::atomic_ref<Word> atomic_at(uint8_t* at) {
  return std::atomic_ref<Word>{*reinterpret_cast<Word*>(at)};
}

// Replaces a word with next(word), and returns that. A word that would not change is not written, so that its cache
// line stays shared.
template <class Word, class Next>
uint64_t modify_as(uint8_t* at, Next next) {
  const std::atomic_ref word = atomic_at<Word>(at);
  for (Word seen = word.load(relaxed);;) {
    const auto wanted = static_cast<Word>(next(uint64_t{seen}));
    if (wanted == seen || word.compare_exchange_weak(seen, wanted, relaxed)) return wanted;
  }
}

template <class Next>
uint64_t modify_word(uint8_t* at, unsigned size, Next next) {
  return size == 8 ? modify_as<uint64_t>(at, next) : modify_as<uint32_t>(at, next);
}

uint64_t read_word(uint8_t* at, unsigned size) {
  return size == 8 ? atomic_at<uint64_t>(at).load(relaxed) : atomic_at<uint32_t>(at).load(relaxed);
}

}  // namespace

SharedMethodData::SharedMethodData(std::span<uint8_t> bytes, const Layout& layout)
    : mdo_(bytes.data()), structure_(bytes, layout) {
  structure_.check();
  const HeaderOffsets& header = layout.header;
  const bool is_aligned = (reinterpret_cast<uintptr_t>(mdo_) | header.data) % 8 == 0 &&
                          (header.invocations.value_or(0) | header.backedges.value_or(0)) % layout.counter_size == 0;
  if (layout.order != std::endian::native || !is_aligned)
    throw UsageError("a shared MDO must be aligned, and in this machine's byte order");
  parameters_ = Site::of(structure_.parameters());
}

SharedMethodData::Site SharedMethodData::find(uint32_t bci) const {
  for (const Record& record : structure_.records())
    if (record.bci() == bci) return Site::of(record);
  return {};
}

uint8_t* SharedMethodData::cell_at(Site site, uint32_t cell) const {
  if (cell >= site.cells) throw UsageError("the record has no such cell");
  return mdo_ + site.offset + layout().cell_offset(cell);
}

void SharedMethodData::add(Site site, uint32_t cell, uint64_t times) {
  modify_word(cell_at(site, cell), layout().word_size,
              [&](uint64_t count) { return cell_rules::count_plus(count, times, layout()); });
}

void SharedMethodData::count_receiver(Site site, uint64_t klass, uint64_t times) {
  const Layout& vm = layout();
  cell_rules::check_receiver(site.kind, klass, vm);
  for (uint32_t row = 0; row < vm.type_profile_width; ++row)
    if (read_word(cell_at(site, vm.receiver_cell(row)), vm.word_size) == klass)
      return add(site, vm.receiver_count_cell(row), times);
  const auto claim = [&](uint64_t held) { return held == 0 ? klass : held; };
  for (uint32_t row = 0; row < vm.type_profile_width; ++row)
    if (modify_word(cell_at(site, vm.receiver_cell(row)), vm.word_size, claim) == klass)
      return add(site, vm.receiver_count_cell(row), times);
  if (const std::optional<uint32_t> overflow = cell_rules::overflow_cell(site.kind, vm)) add(site, *overflow, times);
}

void SharedMethodData::count_failed_check(Site site, uint64_t times) {
  if (site.kind != Kind::type_check || layout().type_check_overflow == TypeCheckOverflow::count_cell) return;
  modify_word(cell_at(site, cell::count), layout().word_size,
              [&](uint64_t word) { return cell_rules::failures_plus(word, times, layout()); });
}

void SharedMethodData::note_null(Site site) {
  if (!site) return;
  modify_as<uint8_t>(mdo_ + site.offset + record_header::flags,
                     [&](uint64_t flags) { return flags | layout().null_seen_flag; });
}

void SharedMethodData::note_type(Site site, uint32_t index, uint64_t klass) {
  cell_rules::check_entry_class(klass, layout());
  modify_word(cell_at(site, cell_rules::type_cell(site.kind, site.cells, index, layout())), layout().word_size,
              [&](uint64_t entry) { return cell_rules::entry_with(entry, klass); });
}

uint64_t SharedMethodData::count_in_header(std::optional<uint32_t> offset, uint64_t times) {
  if (!offset) return 0;
  const Layout& vm = layout();
  const auto next = [&](uint64_t word) {
    return cell_rules::counter_with(word, saturating_add(word >> vm.counter_shift, times), vm);
  };
  return modify_word(mdo_ + *offset, vm.counter_size, next) >> vm.counter_shift;
}

uint64_t SharedMethodData::count_invocations(uint64_t times) {
  return count_in_header(layout().header.invocations, times);
}
uint64_t SharedMethodData::count_backedges(uint64_t times) { return count_in_header(layout().header.backedges, times); }

// Eight bytes at a time, which covers any cell or counter whole. An MDO of 4-byte words may end in half of that.
void SharedMethodData::read_words(std::vector<uint8_t>& storage) const {
  storage.resize(structure_.bytes().size());
  for (size_t at = 0; at + 4 <= storage.size(); at += 8) {
    const unsigned size = at + 8 <= storage.size() ? 8 : 4;
    store_word(&storage[at], read_word(mdo_ + at, size), size, std::endian::native);
  }
}

MethodData SharedMethodData::copy_to(std::vector<uint8_t>& storage) const {
  const std::lock_guard lock{mutex_};
  read_words(storage);
  return {storage, layout()};
}

// First the words in which other threads count, each struck off in `before`; all else is written only under the lock.
void SharedMethodData::publish(std::vector<uint8_t>& before, const std::vector<uint8_t>& after) {
  const Layout& vm = layout();
  const auto publish_word = [&](uint32_t offset, unsigned size, bool is_count) {
    const uint64_t from = load_word(&before[offset], size, vm.order), to = load_word(&after[offset], size, vm.order);
    if (from != to) modify_word(mdo_ + offset, size, [&](uint64_t now) { return is_count ? now - from + to : to; });
    store_word(&before[offset], to, size, vm.order);
  };
  const auto publish_record = [&](Site site) {
    // Backwards, so that a row's count is cleared before another class can claim the row.
    for (uint32_t cell = site.cells; cell-- > 0;) {
      const Holds role = vm.field(site.kind, cell, site.cells).holds;
      publish_word(site.offset + vm.cell_offset(cell), vm.word_size,
                   role == Holds::count || role == Holds::signed_count);
    }
    const uint32_t flags = site.offset + record_header::flags;
    const uint64_t changed = std::exchange(before[flags], after[flags]) ^ after[flags];
    modify_as<uint8_t>(mdo_ + flags, [&](uint64_t now) { return (now & ~changed) | (after[flags] & changed); });
  };
  for (const std::optional<uint32_t> counter : {vm.header.invocations, vm.header.backedges})
    if (counter) publish_word(*counter, vm.counter_size, true);
  for (const Record& record : structure_.records()) publish_record(Site::of(record));
  if (parameters_) publish_record(parameters_);
  for (size_t at = 0; at < after.size(); ++at)
    if (before[at] != after[at]) mdo_[at] = after[at];
}

void SharedMethodData::update(const std::function<void(MethodDataWriter&)>& change) {
  const std::lock_guard lock{mutex_};
  std::vector<uint8_t> before;
  read_words(before);
  std::vector<uint8_t> after = before;
  MethodDataWriter writer{after, layout()};
  change(writer);
  publish(before, after);
}

void SharedMethodData::update_both(SharedMethodData& a, SharedMethodData& b,
                                   const std::function<void(MethodDataWriter&, MethodDataWriter&)>& change) {
  if (&a == &b) return a.update([&](MethodDataWriter& both) { change(both, both); });
  const bool in_order = std::less{}(&a, &b);  // so that two threads cannot each hold the lock that the other needs
  (in_order ? a : b).update([&](MethodDataWriter& first) {
    (in_order ? b : a).update([&](MethodDataWriter& second) {
      in_order ? change(first, second) : change(second, first);
    });
  });
}

}  // namespace mda
