// Finds code and sites by address, and frees code that is dead.
#include <mda/jit/engine/code_table.h>

#include <algorithm>
#include <unordered_map>

namespace mda::jit {
namespace {

constexpr size_t code_unit = x64::CodeCache::code_alignment;

}  // namespace

void InstalledCode::publish_counts(std::vector<CounterPlan::Stop> active) {
  if (!counters) return;
  for (size_t i = 0; i < sites.size(); ++i)
    if (left_at[i] != 0) active.push_back({sites[i].count_point, left_at[i]});
  edge_counters.for_each([](std::span<uint64_t> words) { threads().counters.sum(words); });
  counters->publish(std::move(active), threads().vm_copy);
}

CodeTable::CodeTable(x64::CodeCache& cache)
    : cache_(cache),
      units_(reinterpret_cast<Unit*>(reserve_memory((cache.capacity() / code_unit + 1) * sizeof(Unit)))),
      codes_(reinterpret_cast<InstalledCode**>(reserve_memory(cache.capacity() / code_unit * sizeof(void*)))) {}

CodeTable::~CodeTable() {
  for_each([](const InstalledCode& code) { delete &code; });
}

CodeTable::Unit& CodeTable::unit_at(uintptr_t address) const { return units_[cache_.offset_of(address) / code_unit]; }

std::span<CodeTable::Unit> CodeTable::units_of(const InstalledCode& code) const {
  return {&unit_at(reinterpret_cast<uintptr_t>(code.start)), round_up(code.size, code_unit) / code_unit};
}

InstalledCode& CodeTable::add(InstalledCode code) {
  if (unused_.empty()) unused_.push_back(static_cast<uint32_t>(code_count_++));
  const uint32_t number = unused_.back();
  unused_.pop_back();
  InstalledCode& added = *(codes_[number] = new InstalledCode{std::move(code)});
  size_t offset = 0;
  uint32_t site = 0;
  for (Unit& unit : units_of(added)) {
    while (site < added.sites.size() && added.sites[site].offset <= offset) ++site;
    unit.first_site = site;
    std::atomic_ref{unit.number}.store(number, std::memory_order_release);
    offset += code_unit;
  }
  return added;
}

void CodeTable::remove(InstalledCode& code) {
  ++version;
  code.publish_counts({});
  code.edge_counters.for_each([](std::span<uint64_t> words) { threads().counters.clear(words); });
  const std::span<Unit> units = units_of(code);
  codes_[unused_.emplace_back(units[0].number)] = nullptr;
  std::ranges::fill(units, Unit{});
  cache_.release(code.start, code.size);
  delete &code;
}

InstalledCode* CodeTable::code_at(uintptr_t address) const {
  if (!cache_.contains(address)) return nullptr;
  return codes_[std::atomic_ref{unit_at(address).number}.load(std::memory_order_acquire)];
}

Frame CodeTable::frame_at(uint64_t* return_slot) const {
  InstalledCode* code = code_at(*return_slot - 1);
  if (code == nullptr) return {return_slot};
  const uint64_t offset = *return_slot - reinterpret_cast<uint64_t>(code->start);
  const auto site = std::find_if(code->sites.begin() + unit_at(*return_slot - 1).first_site, code->sites.end(),
                                 [&](const x64::Site& s) { return s.offset >= offset; });
  return site != code->sites.end() && site->offset == offset ? Frame{return_slot, code, &*site} : Frame{return_slot};
}

void CodeTable::publish_counts() const {
  std::unordered_map<const InstalledCode*, std::vector<CounterPlan::Stop>> stops;
  for (const JavaThread* thread : threads().all())
    for_each_frame(*thread, [&](const Frame& frame) {
      return stops[frame.code].push_back({frame.site->count_point, 1}), true;
    });
  for_each([&](InstalledCode& code) {
    if (code.counters) code.publish_counts(std::move(stops[&code]));
  });
}

}  // namespace mda::jit
