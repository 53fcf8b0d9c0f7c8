// Sums the threads' copies.
#include <mda/jit/runtime/threads/counters.h>
#include <mda/jit/runtime/threads/shared_work.h>

#include <sys/mman.h>

#include <algorithm>
#include <array>

namespace mda::jit {

ptrdiff_t Counters::add_copy() { return copies_.emplace_back(reserve_memory(capacity) - memory_.start()); }

void Counters::sum_all() {
  constexpr size_t part_words = 32 << 10;
  const std::span<char> used = memory_.used();
  const std::span all{reinterpret_cast<uint64_t*>(used.data()), used.size() / sizeof(uint64_t)};
  share_work((all.size() + part_words - 1) / part_words, [&](size_t part) {
    const std::span words = all.subspan(part * part_words, std::min(part_words, all.size() - part * part_words));
    // Most pages of most copies have never been touched, and one call maps them sooner than a fault for each.
    for (const ptrdiff_t copy : copies_) madvise(&in_copy(words[0], copy), words.size_bytes(), MADV_POPULATE_READ);
    sum(words);
  });
}

int64_t Counters::total(std::span<uint64_t> words) const {
  uint64_t all = 0;
  for (const ptrdiff_t copy : copies_)
    for (uint64_t& word : words) all += std::atomic_ref{in_copy(word, copy)}.load(std::memory_order_relaxed);
  return static_cast<int64_t>(all);
}

void Counters::sum(std::span<uint64_t> words) const {
  constexpr size_t page_words = 512;
  std::array<uint64_t, page_words> totals;
  for (; !words.empty(); words = words.subspan(std::min(words.size(), page_words))) {
    const size_t count = std::min(words.size(), page_words);
    std::fill_n(totals.begin(), count, 0);
    for (const ptrdiff_t copy : copies_)
      for (size_t i = 0; i < count; ++i)
        totals[i] += std::atomic_ref{in_copy(words[i], copy)}.load(std::memory_order_relaxed);
    for (size_t i = 0; i < count; ++i)
      if (totals[i] != 0) words[i] = totals[i];
  }
}

void Counters::clear(std::span<uint64_t> words) const {
  for (const ptrdiff_t copy : copies_)
    for (uint64_t& word : words)
      if (in_copy(word, copy) != 0) in_copy(word, copy) = 0;
}

}  // namespace mda::jit
