// Writes specialization statistics by kind of node, and node by node.
#include <fmt/format.h>
#include <mda/profile/events/specialization_summary.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/event_sites.h>
#include <mda/profile/report/specializations.h>
#include <mda/profile/report/table.h>
#include <mda/profile/support/text.h>

#include <algorithm>
#include <cmath>

namespace mda {
namespace {

constexpr size_t nodes_in_text = 10, type_lists_in_text = 5, executions_in_text = 10;
constexpr size_t table_width = 150;

// The nodes that match, busiest first.
SpecializationProfile choose_nodes(const SpecializationProfile& profile, std::span<const std::string> globs) {
  const auto method_of = [&](size_t i) -> const MethodRef& { return profile.nodes[i].site.method; };
  std::vector<std::pair<uint64_t, size_t>> order;
  for (const size_t i : select_by_method(profile.nodes.size(), method_of, globs))
    order.emplace_back(total_executions(profile.nodes[i]), i);
  std::stable_sort(order.begin(), order.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
  SpecializationProfile chosen{profile.kinds, {}};
  for (const auto& [executions, i] : order) chosen.nodes.push_back(profile.nodes[i]);
  return chosen;
}

std::string type_list(const std::vector<std::string>& types) { return fmt::format("({})", fmt::join(types, ", ")); }

// A line of a kind's summary. One with no spread is a label alone.
struct SpreadRow {
  size_t indent;
  std::string label;
  ExecutionSpread part, whole;
  Style style;
};

std::vector<SpreadRow> spread_rows(const NodeKindSummary& kind, const ReportOptions& options) {
  std::vector<SpreadRow> rows{{0, kind.name, kind.spread, kind.spread, Style::bold}};
  for (const auto& [name, spread, types] : kind.specializations) {
    rows.push_back({2, spread.instances == 0 ? name + " (never ran)" : name, spread, kind.spread, Style::plain});
    const size_t shown = options.limit(types.size(), type_lists_in_text);
    for (const ExecutionGroup& group : std::span{types}.first(shown))
      rows.push_back({4, type_list(group.names), group.spread, spread, Style::dim});
    if (shown < types.size()) rows.push_back({4, fmt::format("and {} more", types.size() - shown), {}, {}, Style::dim});
  }
  for (const ExecutionGroup& group : kind.combinations)
    rows.push_back({2, fmt::format("[{}]", fmt::join(group.names, ", ")), group.spread, kind.spread, Style::plain});
  return rows;
}

std::string busiest_node(const SpecializationProfile& profile, const ExecutionSpread& spread) {
  const CodeSite& site = profile.nodes[spread.busiest].site;
  return fmt::format("{} @{}", site.method.qualified_name(), site.bci);
}

std::string grouped_average(const ExecutionSpread& spread) {
  return grouped(static_cast<uint64_t>(std::min(std::round(spread.average()), 0x1p63)));
}

void write_spread_table(Output& out, const SpecializationProfile& profile, const std::vector<SpreadRow>& rows) {
  constexpr auto right = Table::right;
  Table table{{{""},
               {"Nodes", right},
               {"", right},
               {"Executions", right},
               {"", right},
               {"Min", right},
               {"Average", right},
               {"Max", right},
               {"Busiest node"}}};
  for (const auto& [indent, label, part, whole, style] : rows) {
    const std::string name = std::string(indent, ' ') + label;
    if (part.instances == 0)
      table.add({name, "", "", "", "", "", "", "", ""}, Style::dim);
    else
      table.add({name, grouped(part.instances), percent(part.instances, whole.instances), grouped(part.executions),
                 percent(part.executions, whole.executions), grouped(part.min), grouped_average(part),
                 grouped(part.max), busiest_node(profile, part)},
                style);
  }
  table.write(out);
}

// For a terminal on which the table would leave no room for names.
void write_spread_lines(Output& out, const SpecializationProfile& profile, const std::vector<SpreadRow>& rows) {
  for (const auto& [indent, label, part, whole, style] : rows) {
    if (part.instances == 0) {
      out.paragraph(label, indent);
      continue;
    }
    out.paragraph(fmt::format("{}: {} ({}), {} ({})", label, counted(part.instances, "node"),
                              percent(part.instances, whole.instances), counted(part.executions, "execution"),
                              percent(part.executions, whole.executions)),
                  indent);
    const std::string range =
        fmt::format("min {}, average {}, max {} ", grouped(part.min), grouped_average(part), grouped(part.max));
    out.paragraph(fmt::format("{}at {}", part.instances > 1 ? range : "", busiest_node(profile, part)), indent + 6);
  }
}

void write_node_text(Output& out, const SpecializationProfile& profile, const SpecializedNode& node,
                     const ReportOptions& options) {
  const uint64_t total = total_executions(node);
  out.print("{}: {}{}, {}\n", out.styled(Style::bold, printable(node.site.describe())),
            printable(profile.kinds[node.kind].name),
            node.target ? " of " + printable(node.target->qualified_name()) : "", counted(total, "execution"));
  Table table{{{"Executions", Table::right}, {"Share", Table::right}, {"Specialization"}, {"Types"}}};
  const size_t shown = options.limit(node.executions.size(), executions_in_text);
  uint64_t rest = total;
  for (const SpecializedExecutions& each : std::span{node.executions}.first(shown)) {
    table.add({grouped(each.count), percent(each.count, total), profile.specialization_name(node, each),
               type_list(each.types)});
    rest -= std::min(rest, each.count);
  }
  if (shown < node.executions.size())
    table.add({grouped(rest), percent(rest, total), "", fmt::format("and {} more", node.executions.size() - shown)},
              Style::dim);
  table.write(out, 2);
}

void write_strings_json(Json& json, std::string_view key, const std::vector<std::string>& strings) {
  json.array(key, [&] {
    for (const std::string& each : strings) json.value(each);
  });
}

void write_kind_json(Json& json, const SpecializationProfile& profile, const NodeKindSummary& kind) {
  const auto write_spread = [&](const ExecutionSpread& spread) {
    json.field("instances", spread.instances).field("executions", spread.executions);
    if (spread.instances == 0) {
      for (const char* key : {"min", "average", "max", "busiest"}) json.field(key, std::nullopt);
      return;
    }
    json.field("min", spread.min).field("average", spread.average()).field("max", spread.max);
    json.object("busiest", [&] { write_site_fields(json, profile.nodes[spread.busiest].site); });
  };
  const auto write_groups = [&](std::string_view key, std::string_view names,
                                const std::vector<ExecutionGroup>& groups) {
    json.array(key, [&] {
      for (const ExecutionGroup& group : groups)
        json.object([&] {
          write_strings_json(json, names, group.names);
          write_spread(group.spread);
        });
    });
  };
  json.field("kind", kind.name);
  write_spread(kind.spread);
  json.array("specializations", [&] {
    for (const SpecializationSummary& each : kind.specializations)
      json.object([&] {
        json.field("specialization", each.name);
        write_spread(each.spread);
        write_groups("by_types", "types", each.types);
      });
  });
  write_groups("combinations", "specializations", kind.combinations);
}

void write_node_json(Json& json, const SpecializationProfile& profile, const SpecializedNode& node) {
  write_site_fields(json, node.site);
  json.field("kind", profile.kinds[node.kind].name);
  if (node.target)
    json.object("target", [&] { write_name_fields(json, *node.target); });
  else
    json.field("target", std::nullopt);
  json.array("executions", [&] {
    for (const SpecializedExecutions& each : node.executions)
      json.object([&] {
        json.field("specialization", profile.specialization_name(node, each));
        write_strings_json(json, "types", each.types);
        json.field("count", each.count);
      });
  });
}

}  // namespace

void write_specializations(Output& out, const SpecializationProfile& profile, const ReportOptions& options) {
  const SpecializationProfile chosen = choose_nodes(profile, options.methods);
  const std::vector<NodeKindSummary> kinds = summarize(chosen);
  const auto listed = std::span{chosen.nodes}.first(options.limit(chosen.nodes.size(), nodes_in_text));

  if (options.format == Format::json) {
    Json json{out};
    json.object([&] {
      json.field("schema", json_schema).array("kinds", [&] {
        for (const NodeKindSummary& kind : kinds) json.object([&] { write_kind_json(json, chosen, kind); });
      });
      json.array("nodes", [&] {
        for (const SpecializedNode& node : listed) json.object([&] { write_node_json(json, chosen, node); });
      });
    });
    return;
  }

  if (chosen.nodes.empty()) return out.paragraph("No node ran.");
  for (const NodeKindSummary& kind : kinds) {
    const auto write = out.terminal().width < table_width ? write_spread_lines : write_spread_table;
    write(out, chosen, spread_rows(kind, options));
    out.write("\n");
  }
  for (const SpecializedNode& node : listed) write_node_text(out, chosen, node, options);
  if (listed.size() < chosen.nodes.size())
    out.paragraph(fmt::format("These are the busiest {} of {}; --method and --top choose others.", listed.size(),
                              counted(chosen.nodes.size(), "node")));
}

}  // namespace mda
