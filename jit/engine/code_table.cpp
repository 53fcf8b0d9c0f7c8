// Finds code and sites by address.
#include <mda/jit/engine/code_table.h>

#include <algorithm>
#include <unordered_map>

namespace mda::jit {

Frame CodeTable::frame_at(uint64_t* return_slot) {
  const uint64_t address = *return_slot;
  Found& found = recent_[(address ^ address >> 12) % recent_.size()];
  if (found.address != address) found = search(address);
  return {return_slot, found.code, found.site};
}

CodeTable::Found CodeTable::search(uint64_t address) {
  const auto start = [](const CompiledCode& code) { return reinterpret_cast<uint64_t>(code.start); };
  const auto after = std::partition_point(codes_.begin(), codes_.end(),
                                          [&](const CompiledCode& code) { return start(code) < address; });
  if (after == codes_.begin()) return {address};
  CompiledCode& code = *std::prev(after);
  const uint64_t offset = address - start(code);
  const auto site =
      std::partition_point(code.sites.begin(), code.sites.end(), [&](const x64::Site& s) { return s.offset < offset; });
  return site != code.sites.end() && site->offset == offset ? Found{address, &code, &*site} : Found{address};
}

void CodeTable::publish_counts(std::span<const Frame> active) {
  std::unordered_map<const CompiledCode*, std::vector<CounterPlan::Stop>> stops;
  for (const Frame& frame : active) stops[frame.code].push_back({frame.site->count_point, 1});
  for (CompiledCode& code : codes_) {
    if (!code.counters) continue;
    auto& own = stops[&code];
    for (size_t i = 0; i < code.sites.size(); ++i)
      if (code.left_at[i] != 0) own.push_back({code.sites[i].count_point, code.left_at[i]});
    code.counters->publish(own);
  }
}

}  // namespace mda::jit
