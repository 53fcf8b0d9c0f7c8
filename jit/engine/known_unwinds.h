// What a thread has learnt of where exceptions go, so that it can unwind again without the VM's lock.
#pragma once

#include <mda/jit/engine/code_table.h>

#include <array>

namespace mda::jit {

// For one class of exception, in a frame that is stopped at one site.
struct KnownUnwind {
  static constexpr size_t most_continuations = 4;

  const x64::Site* site = nullptr;
  const Klass* thrown = nullptr;
  uint64_t version = 0;  // of the CodeTable
  // Of the site's outermost frame records, innermost first. There are none if the exception passes through.
  uint32_t continuations = 0;
  std::array<const void*, most_continuations> entries{};
};

class KnownUnwinds {
 public:
  const KnownUnwind* find(const x64::Site* site, const Klass* thrown, uint64_t version) const {
    for (const KnownUnwind& known : sets_[set_of(site, thrown)])
      if (known.site == site && known.thrown == thrown && known.version == version) return &known;
    return nullptr;
  }

  void add(const KnownUnwind& known) {
    if (find(known.site, known.thrown, known.version) != nullptr) return;
    auto& set = sets_[set_of(known.site, known.thrown)];
    std::shift_right(set.begin(), set.end(), 1);
    set.front() = known;
  }

 private:
  static constexpr size_t set_count = 31, ways = 4;

  static size_t set_of(const x64::Site* site, const Klass* thrown) {
    return (low_address(site) ^ low_address(thrown)) % set_count;
  }

  std::array<std::array<KnownUnwind, ways>, set_count> sets_;
};

}  // namespace mda::jit
