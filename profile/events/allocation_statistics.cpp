// Finds allocation sites in bytecode, numbers them, and sums up their counts.
#include <mda/layout/bytecode.h>
#include <mda/layout/class_names.h>
#include <mda/layout/error.h>
#include <mda/profile/events/allocation_statistics.h>

#include <algorithm>
#include <iterator>

namespace mda {
namespace {

std::string primitive_array_type(const Instruction& newarray) {
  constexpr unsigned first_code = 4;
  const unsigned index = newarray.u1() - first_code;
  if (index >= primitive_letters.size())
    throw BadInput("newarray at bci " + std::to_string(newarray.bci) + " names no primitive type");
  return std::string{primitive_name(primitive_letters[index])} + "[]";
}

}  // namespace

std::vector<AllocationSite> allocation_sites(const MethodRef& method, std::span<const uint8_t> bytecode,
                                             const std::function<std::string(uint16_t)>& class_at,
                                             const std::function<std::optional<uint32_t>(uint32_t)>& line_at) {
  std::vector<AllocationSite> sites;
  for (const Instruction& instruction : Instructions{bytecode}) {
    std::string type;
    switch (instruction.opcode) {
      case Opcode::new_:
      case Opcode::multianewarray: type = class_at(instruction.u2()); break;
      case Opcode::anewarray: type = class_at(instruction.u2()) + "[]"; break;
      case Opcode::newarray: type = primitive_array_type(instruction); break;
      default: continue;
    }
    sites.push_back({{method, instruction.bci, line_at(instruction.bci)}, std::move(type)});
  }
  return sites;
}

void AllocationCounts::on_return_value(const AllocationEvent& event) {
  if (event.site == nullptr) return;
  AllocationCounter& at_site = counter(*event.site);
  ++at_site.count;
  if (event.old_size == SIZE_UNKNOWN || event.new_size == SIZE_UNKNOWN)
    ++at_site.unsized;
  else if (event.new_size > event.old_size)
    at_site.bytes += static_cast<uint64_t>(event.new_size - event.old_size);
}

AllocationProfile AllocationCounts::profile() const {
  AllocationProfile profile;
  profile.sites.reserve(sites_.size());
  for (const bool declared : {true, false})
    for (const auto& [site, entry] : sites_)
      if (entry.declared == declared)
        profile.sites.push_back({site, entry.counter.count, entry.counter.bytes, entry.counter.unsized});
  return profile;
}

void AllocationTotal::add(const SiteAllocations& site) {
  ++sites;
  count = saturating_add(count, site.count);
  unsized = saturating_add(unsized, site.unsized);
  bytes = bytes && site.bytes ? std::optional{saturating_add(*bytes, *site.bytes)} : std::nullopt;
}

AllocationTotal total_allocations(const AllocationProfile& profile) {
  AllocationTotal total;
  for (const SiteAllocations& site : profile.sites) total.add(site);
  return total;
}

std::vector<TypeAllocations> allocations_by_type(const AllocationProfile& profile) {
  std::map<std::string_view, AllocationTotal> totals;
  for (const SiteAllocations& site : profile.sites)
    if (site.count != 0) totals[site.where.type].add(site);
  std::vector<TypeAllocations> types;
  types.reserve(totals.size());
  for (const auto& [type, total] : totals) types.push_back({std::string{type}, total});
  std::stable_sort(types.begin(), types.end(),
                   [](const auto& a, const auto& b) { return a.total.count > b.total.count; });
  return types;
}

std::vector<size_t> sites_by_count(const AllocationProfile& profile) {
  std::vector<size_t> ids;
  for (size_t id = 0; id < profile.sites.size(); ++id)
    if (profile.sites[id].count != 0) ids.push_back(id);
  std::stable_sort(ids.begin(), ids.end(),
                   [&](size_t a, size_t b) { return profile.sites[a].count > profile.sites[b].count; });
  return ids;
}

}  // namespace mda
