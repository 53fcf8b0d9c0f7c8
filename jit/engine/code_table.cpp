// Finds code and sites by address, and frees code that is dead.
#include <mda/jit/engine/code_table.h>

#include <algorithm>
#include <unordered_map>

namespace mda::jit {

void CompiledCode::publish_counts(std::vector<CounterPlan::Stop> active) {
  if (!counters) return;
  for (size_t i = 0; i < sites.size(); ++i)
    if (left_at[i] != 0) active.push_back({sites[i].count_point, left_at[i]});
  counters->publish(std::move(active));
}

CompiledCode& CodeTable::add(CompiledCode code) {
  return codes_.emplace(reinterpret_cast<uintptr_t>(code.start), std::move(code)).first->second;
}

CompiledCode* CodeTable::code_at(uintptr_t address) {
  const auto after = codes_.upper_bound(address);
  if (after == codes_.begin()) return nullptr;
  auto& [start, code] = *std::prev(after);
  return address - start < code.size ? &code : nullptr;
}

Frame CodeTable::frame_at(uint64_t* return_slot) {
  const uint64_t address = *return_slot;
  Found& found = recent(address);
  if (found.address != address) found = search(address);
  return {return_slot, found.code, found.site};
}

CodeTable::Found CodeTable::search(uint64_t address) {
  CompiledCode* code = code_at(address - 1);
  if (code == nullptr) return {address};
  const uint64_t offset = address - reinterpret_cast<uint64_t>(code->start);
  const auto site = std::partition_point(code->sites.begin(), code->sites.end(),
                                         [&](const x64::Site& s) { return s.offset < offset; });
  return site != code->sites.end() && site->offset == offset ? Found{address, code, &*site} : Found{};
}

void CodeTable::publish_counts(std::span<const Frame> active) {
  std::unordered_map<const CompiledCode*, std::vector<CounterPlan::Stop>> stops;
  for (const Frame& frame : active) stops[frame.code].push_back({frame.site->count_point, 1});
  for_each([&](CompiledCode& code) {
    if (code.counters) code.publish_counts(std::move(stops[&code]));
  });
}

void CodeTable::remove(CompiledCode& code) {
  code.publish_counts({});
  for (const x64::Site& site : code.sites) recent(reinterpret_cast<uint64_t>(code.start) + site.offset) = {};
  cache_.release(code.start, code.size);
  codes_.erase(reinterpret_cast<uintptr_t>(code.start));
}

}  // namespace mda::jit
