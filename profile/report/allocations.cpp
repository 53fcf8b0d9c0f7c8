// Writes allocation statistics by site and by type.
#include <mda/profile/events/allocation_statistics.h>
#include <mda/profile/report/allocations.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/event_sites.h>
#include <mda/profile/report/table.h>
#include <mda/profile/support/text.h>

namespace mda {
namespace {

// What a report is about: the matching sites by falling count, and their types.
struct ChosenAllocations {
  AllocationTotal everything;
  std::vector<size_t> ids;
  std::vector<TypeAllocations> types;

  bool is_minor(uint64_t count) const {
    return static_cast<double>(count) * 100 < static_cast<double>(everything.count);
  }
};

ChosenAllocations choose_allocations(const AllocationProfile& profile, std::span<const std::string> globs) {
  const auto method_of = [&](size_t id) -> const MethodRef& { return profile.sites[id].where.site.method; };
  const std::vector<size_t> matching = select_by_method(profile.sites.size(), method_of, globs);
  AllocationProfile part;
  for (const size_t id : matching) part.sites.push_back(profile.sites[id]);
  ChosenAllocations chosen{total_allocations(profile), sites_by_count(part), allocations_by_type(part)};
  for (size_t& id : chosen.ids) id = matching[id];
  return chosen;
}

// Unknown if no object's size is known.
std::optional<uint64_t> known_bytes(const auto& amount) {
  return amount.count != 0 && amount.unsized >= amount.count ? std::nullopt : amount.bytes;
}

std::string bytes_cell(const auto& amount) {
  const auto bytes = known_bytes(amount);
  return (bytes && amount.unsized != 0 ? ">= " : "") + grouped(bytes);
}

void write_amount_fields(Json& json, const auto& amount) {
  json.field("count", amount.count).field("bytes", known_bytes(amount)).field("unsized", amount.unsized);
}

void write_allocations_json(Output& out, const AllocationProfile& profile, const ChosenAllocations& chosen,
                            const ReportOptions& options) {
  Json json{out};
  json.object([&] {
    json.field("schema", json_schema).object("total", [&] { write_amount_fields(json, chosen.everything); });
    json.array("sites", [&] {
      for (const size_t id : std::span{chosen.ids}.first(options.limit(chosen.ids.size())))
        json.object([&] {
          const SiteAllocations& site = profile.sites[id];
          json.field("id", id);
          write_site_fields(json, site.where.site);
          json.field("type", site.where.type);
          write_amount_fields(json, site);
        });
    });
    json.array("types", [&] {
      for (const TypeAllocations& each : std::span{chosen.types}.first(options.limit(chosen.types.size())))
        json.object([&] {
          json.field("type", each.type).field("sites", each.total.sites);
          write_amount_fields(json, each.total);
        });
    });
  });
}

void write_site_table(Output& out, const AllocationProfile& profile, const ChosenAllocations& chosen,
                      const ReportOptions& options, const AllocationReportOptions& own) {
  Table table{{{"Id", Table::right},
               {"Objects", Table::right},
               {"Share", Table::right},
               {"Bytes", Table::right},
               {"Type"},
               {"Site"}}};
  const size_t top = options.limit(chosen.ids.size());
  AllocationTotal rest;
  for (size_t rank = 0; rank < chosen.ids.size(); ++rank) {
    const SiteAllocations& site = profile.sites[chosen.ids[rank]];
    if (rank >= top || (!own.all && chosen.is_minor(site.count))) {
      rest.add(site);
      continue;
    }
    AllocationRow row{std::to_string(chosen.ids[rank]),
                      grouped(site.count),
                      percent(site.count, chosen.everything.count),
                      bytes_cell(site),
                      site.where.type,
                      site.where.site.describe()};
    if (own.visitor) own.visitor(site, row);
    table.add({row.id, row.count, row.share, row.bytes, row.type, row.site}, row.style);
  }
  if (rest.sites != 0) {
    const bool all_minor = !own.all && chosen.is_minor(profile.sites[chosen.ids[chosen.ids.size() - rest.sites]].count);
    table.add({"", grouped(rest.count), percent(rest.count, chosen.everything.count), bytes_cell(rest), "",
               all_minor ? counted(rest.sites, "site") + " under 1% (see --all)" : counted(rest.sites, "more site")},
              Style::dim);
  }
  table.write(out);
}

void write_type_table(Output& out, const ChosenAllocations& chosen, const ReportOptions& options, bool all) {
  Table table{
      {{"Sites", Table::right}, {"Objects", Table::right}, {"Share", Table::right}, {"Bytes", Table::right}, {"Type"}}};
  for (const auto& [type, total] : std::span{chosen.types}.first(options.limit(chosen.types.size())))
    if (all || !chosen.is_minor(total.count))
      table.add({grouped(total.sites), grouped(total.count), percent(total.count, chosen.everything.count),
                 bytes_cell(total), type});
  if (table.empty()) return;
  out.write("\n");
  table.write(out);
}

}  // namespace

void write_allocations(Output& out, const AllocationProfile& profile, const ReportOptions& options,
                       const AllocationReportOptions& own) {
  const ChosenAllocations chosen = choose_allocations(profile, options.methods);
  if (options.format == Format::json) return write_allocations_json(out, profile, chosen, options);

  const AllocationTotal& total = chosen.everything;
  std::string headline = counted(total.count, "object");
  if (const auto bytes = known_bytes(total)) headline += " and " + counted(*bytes, "byte");
  headline += " in all.";
  if (total.unsized != 0) headline += fmt::format(" The size of {} is unknown.", counted(total.unsized, "object"));
  out.paragraph(headline);
  if (chosen.ids.empty()) return out.paragraph("No matching site ran.");
  out.write("\n");
  write_site_table(out, profile, chosen, options, own);
  write_type_table(out, chosen, options, own.all);
}

}  // namespace mda
