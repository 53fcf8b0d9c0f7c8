// Gives each distinct text a number, from 0.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mda {

class NameTable {
 public:
  uint32_t id_of(std::string_view name);
  std::optional<uint32_t> find(std::string_view name) const;
  const std::deque<std::string>& names() const { return names_; }

 private:
  // One flat array, since a large report asks millions of times, and each node of a map would be a cache miss.
  struct Slot {
    static constexpr uint32_t unused = UINT32_MAX;
    uint32_t hash = 0, id = unused;
  };

  size_t slot_for(std::string_view name, uint32_t hash) const;  // its own, or the free one that it would take
  void grow();

  std::deque<std::string> names_;
  std::vector<Slot> slots_ = std::vector<Slot>(16);  // a power of two, and at most half full
};

}  // namespace mda
