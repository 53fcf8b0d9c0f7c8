// A real core or archive is far too large to mutate, so a fuzzer's input is a list of changes to the parts of one that
// its reader visits.
#pragma once

#include <mda/profile/hotspot/memory.h>
#include <mda/profile/snapshot/snapshot.h>

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

namespace mda::test {

class ChangedMemory final : public hotspot::Memory {
 public:
  using Read = std::function<Snapshot(const Memory&)>;
  ChangedMemory(const Memory& original, Read read_all) : original_(original), read_all_(std::move(read_all)) {
    read_all_(*this);
    learning_ = false;
    std::ranges::sort(visited_);  // two threads read, and an input must mean the same in every run
    visited_.erase(std::unique(visited_.begin(), visited_.end()), visited_.end());
  }

  // Whatever the reader accepts must be a sound snapshot.
  void read_with(std::span<const uint8_t> input) {
    constexpr size_t change_size = 8;    // which word, and its new 32 bits
    constexpr size_t most_changes = 32;  // more only take longer, and fail at the first check
    input = input.first(std::min(input.size(), most_changes * change_size));
    changes_.clear();
    for (; input.size() >= change_size; input = input.subspan(change_size)) {
      const hotspot::Address word = visited_[load_ordered<uint32_t>(&input[0], std::endian::little) % visited_.size()];
      for (size_t i = 0; i < 4; ++i) changes_[word + i] = input[4 + i];
    }
    Snapshot snapshot;
    try {
      snapshot = read_all_(*this);
    } catch (const Error&) {
      return;
    }
    snapshot.check();
  }

  bool read(hotspot::Address address, std::span<uint8_t> out) const override {
    if (!original_.read(address, out)) return false;
    const std::lock_guard lock{mutex_};
    constexpr size_t smallest_search = 1 << 15;  // so large a read only looks for a word among all the others
    for (size_t at = 0; learning_ && out.size() < smallest_search && at + 4 <= out.size(); at += 4)
      if (load_ordered<uint32_t>(&out[at], std::endian::native) != 0) visited_.push_back(address + at);
    for (auto at = changes_.lower_bound(address); at != changes_.end() && at->first - address < out.size(); ++at)
      out[static_cast<size_t>(at->first - address)] = at->second;
    return true;
  }

  bool is_running() const override { return true; }
  std::optional<hotspot::FilePlace> file_at(hotspot::Address address) const override {
    return original_.file_at(address);
  }

 private:
  const Memory& original_;
  Read read_all_;
  bool learning_ = true;
  mutable std::mutex mutex_;

  mutable std::vector<hotspot::Address> visited_;  // the words that are in use
  std::map<hotspot::Address, uint8_t> changes_;
};

// Lets a VM's tables be read once, from a core as it is, and the rest through each input's changes.
struct SwitchedMemory final : hotspot::Memory {
  SwitchedMemory(const Memory& first, bool as_running) : current(&first), running(as_running) {}
  bool read(hotspot::Address address, std::span<uint8_t> out) const override { return current->read(address, out); }
  std::optional<hotspot::FilePlace> file_at(hotspot::Address address) const override {
    return current->file_at(address);
  }
  bool is_running() const override { return running; }

  const Memory* current;
  bool running;
};

}  // namespace mda::test
