// Writes tiering explanations.
#include <mda/profile/analysis/explanation.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/event_sites.h>
#include <mda/profile/report/explain.h>
#include <mda/profile/report/table.h>
#include <mda/profile/snapshot/description.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/support/text.h>

#include <algorithm>
#include <utility>

namespace mda {
namespace {

using tiering::Condition;
using tiering::Decision;
using tiering::Route;
using tiering::Trigger;

std::string describe_tier(uint32_t level) {
  constexpr std::string_view kinds[] = {"interpreted", "compiled without profiling", "compiled with counters only",
                                        "compiled with profiling", "optimized"};
  return fmt::format("level {} ({})", level, level < std::size(kinds) ? kinds[level] : "unknown");
}

std::string explain_verdict(const Method& method, const Explanation& why, const tiering::Policy& policy) {
  if (!method.level) return "The source does not hold its level. The tests below are those of level 3.";
  std::string text = fmt::format("It is at {}.", describe_tier(*method.level));
  if (method.osr_level.value_or(0) > *method.level) text += fmt::format(" A loop runs at level {}.", *method.osr_level);
  if (!why.on_call || !why.on_loop) return text + " The source does not hold its counters.";

  if (why.obstacle && why.obstacle->stops_calls() && why.on_call->level == *method.level)
    text += fmt::format(" It stays there however much it runs: {}.", why.obstacle->clause);
  else if (why.on_call->level != *method.level)
    text += fmt::format(" It has earned level {}, as {}. The policy is next asked within {}.", why.on_call->level,
                        describe(why.on_call->why),
                        counted(policy.notification_period(*method.level, Trigger::call), "call"));
  else
    text += fmt::format(" It stays there: {}.", describe(why.barred ? tiering::Why::barred : why.on_call->why));
  if (why.on_loop->level > std::max(*method.level, method.osr_level.value_or(0)))
    text += fmt::format(" A running loop would move to level {} within {}.", why.on_loop->level,
                        counted(policy.notification_period(*method.level, Trigger::loop), "backedge"));
  if (why.obstacle && !why.obstacle->stops_calls())
    text += fmt::format(" No running loop moves to level 4: {}.", why.obstacle->clause);
  if (why.obstacle && !why.obstacle->advice.empty()) text += " " + why.obstacle->advice;
  if (method.mdo_with_training)
    text += " Its counts here include a training run's, from which the VM may also choose a level sooner.";
  return text;
}

// An empty goal stands for the route's level.
void add_route_rows(Table& table, const std::vector<Route>& routes, std::string_view goal,
                    std::string_view suffix = {}) {
  for (size_t i = 0; i < routes.size(); ++i) {
    std::string label = goal.empty() ? fmt::format("level {}{}", routes[i].level, suffix) : std::string{goal};
    if (i != 0 && routes[i].level == routes[i - 1].level) label = "  or";
    for (const Condition& each : routes[i].conditions)
      table.add({std::exchange(label, "    and"), std::string{each.flag}, std::string{each.quantity},
                 grouped(each.value), grouped(each.threshold), each.holds() ? "met" : grouped(each.remaining())});
  }
}

void write_forbidden_text(Output& out, const Method& method, const Explanation& why) {
  if (why.forbidden.empty()) return out.paragraph("No guess is forbidden.", 2);
  out.paragraph("The optimizer may no longer guess that:", 2);
  for (const auto& [reason, bci, certain, limit] : why.forbidden) {
    std::string where = "anywhere in the method";
    if (limit) where += fmt::format(" ({} {} against {})", grouped(limit->value), limit->quantity, limit->flag);
    if (bci) {
      const auto line = method.line_at(*bci);
      where =
          fmt::format("{}at bci {}{}", certain ? "" : "perhaps ", *bci, line ? fmt::format(", line {}", *line) : "");
    }
    out.paragraph(fmt::format("{} ({}), {}", guess_behind(reason), reason, where), 4);
  }
}

void write_explanation_text(Output& out, const Snapshot& snapshot, const CodeIndex& code, const Method& method,
                            const tiering::Policy& policy) {
  const Explanation why = explain(snapshot, code, method, policy);
  const MethodData profile = snapshot.compiler_data(method);
  out.print("{}\n", out.styled(Style::bold, printable(method.signature())));
  std::string verdict = explain_verdict(method, why, policy);
  if (why.mature) verdict += *why.mature ? " Its profile is mature." : " Its profile is not yet mature.";
  if (profile.invocations_start().value_or(0) != 0 || profile.backedges_start().value_or(0) != 0)
    verdict += fmt::format(" Level 4 counts from the last reprofiling, at {} and {}.",
                           counted(profile.invocations_start().value_or(0), "invocation"),
                           counted(profile.backedges_start().value_or(0), "backedge"));
  out.paragraph(verdict, 2);

  Table table{{{"For"}, {"Flag"}, {"Counts"}, {"Now", Table::right}, {"Needs", Table::right}, {"Left", Table::right}}};
  add_route_rows(table, why.call_routes, {});
  add_route_rows(table, why.loop_routes, {}, " OSR");
  add_route_rows(table, why.maturity_routes, "maturity");
  if (!table.empty() && !(why.obstacle && why.obstacle->stops_calls())) table.write(out, 2);

  for (const auto& [flag, quantity, value, threshold] : why.cutoffs)
    if (value != 0)
      out.paragraph(
          fmt::format("Its {}: {}. {} bars it from level 4 at {}.", quantity, grouped(value), flag, grouped(threshold)),
          2);
  if (const std::string traps = describe_traps(profile); !traps.empty()) out.paragraph("Traps: " + traps + ".", 2);
  write_forbidden_text(out, method, why);
  out.write("\n");
}

void write_condition_json(Json& json, const Condition& condition) {
  json.object([&] {
    json.field("flag", condition.flag).field("quantity", condition.quantity).field("value", condition.value);
    json.field("threshold", condition.threshold).field("remaining", condition.remaining());
  });
}

void write_routes_json(Json& json, std::string_view key, const std::vector<Route>& routes) {
  json.array(key, [&] {
    for (const Route& route : routes)
      json.object([&] {
        json.field("level", route.level).field("passes", route.passes());
        json.array("conditions", [&] {
          for (const Condition& condition : route.conditions) write_condition_json(json, condition);
        });
      });
  });
}

void write_decision_json(Json& json, std::string_view key, const std::optional<Decision>& decision,
                         const std::vector<Route>& routes) {
  json.object(key, [&] {
    json.field("level", decision ? std::optional{decision->level} : std::nullopt);
    json.field("why", decision ? std::optional{name(decision->why)} : std::nullopt);
    write_routes_json(json, "routes", routes);
  });
}

void write_explanation_json(Json& json, const Method& method, const Explanation& why) {
  write_name_fields(json, method);
  json.field("level", method.level).field("osr_level", method.osr_level);
  write_decision_json(json, "on_call", why.on_call, why.call_routes);
  write_decision_json(json, "on_loop", why.on_loop, why.loop_routes);
  json.field("mature", why.mature);
  write_routes_json(json, "maturity_routes", why.maturity_routes);
  json.field("obstacle", why.obstacle ? std::optional{name(why.obstacle->cause)} : std::nullopt);
  json.field("barred", why.barred).array("cutoffs", [&] {
    for (const Condition& cutoff : why.cutoffs) write_condition_json(json, cutoff);
  });
  json.array("forbidden", [&] {
    for (const ForbiddenGuess& guess : why.forbidden)
      json.object([&] {
        json.field("reason", guess.reason).field("guess", guess_behind(guess.reason)).field("bci", guess.bci);
        json.field("line", guess.bci ? method.line_at(*guess.bci) : std::nullopt).field("certain", guess.certain);
        json.field("flag", guess.limit ? std::optional{guess.limit->flag} : std::nullopt);
      });
  });
}

void write_unprofiled_json(Json& json, const Snapshot& snapshot, const UnprofiledMethod& method) {
  write_name_fields(json, method);
  json.field("invocations", method.invocations).field("backedges", method.backedges).field("level", method.level);
  json.field("message", "It " + describe_unprofiled(snapshot, method) + ".");
}

}  // namespace

void write_explain(Output& out, const Snapshot& snapshot, const tiering::Policy& policy, const ReportOptions& options) {
  constexpr size_t methods_in_text = 10;
  const std::vector<const UnprofiledMethod*> unprofiled = select_unprofiled(snapshot, options.methods);
  std::vector<std::string> globs = options.methods;
  std::erase_if(globs, [&](const std::string& glob) {
    return std::ranges::count(snapshot.searched, glob) != 0 && !select_unprofiled(snapshot, {&glob, 1}).empty();
  });
  std::vector<const Method*> methods;
  if (!globs.empty() || options.methods.empty()) methods = select_methods(snapshot, globs);
  const CodeIndex code{snapshot};
  const size_t matches = methods.size();
  methods.resize(options.limit(matches, methods_in_text));
  const bool has_flags = snapshot.flag("Tier4InvocationThreshold").has_value();

  if (options.format == Format::json) {
    Json json{out};
    json.object([&] {
      write_source_fields(json, snapshot);
      json.field("policy", policy.name()).field("source_has_flags", has_flags).array("methods", [&] {
        for (const Method* method : methods)
          json.object([&] { write_explanation_json(json, *method, explain(snapshot, code, *method, policy)); });
      });
      json.array("unprofiled", [&] {
        for (const UnprofiledMethod* method : unprofiled)
          json.object([&] { write_unprofiled_json(json, snapshot, *method); });
      });
    });
    return;
  }

  for (const Method* method : methods) write_explanation_text(out, snapshot, code, *method, policy);
  for (const UnprofiledMethod* method :
       std::span{unprofiled}.first(options.limit(unprofiled.size(), methods_in_text))) {
    out.paragraph(method->signature(), 0, Style::bold);
    out.paragraph(fmt::format("It has no profile. It {}.", describe_unprofiled(snapshot, *method)), 2);
    out.write("\n");
  }
  if (methods.size() < matches)
    out.paragraph(fmt::format("{} of {} are shown; --method and --top choose others.",
                              grouped(uint64_t{methods.size()}), counted(matches, "method")));
  out.paragraph(fmt::format("This is the {} policy with idle compilers: a queue raises the thresholds.{}",
                            policy.name(),
                            has_flags ? "" : " The source holds no flag values, so HotSpot's defaults stand in."));
  write_notes(out, snapshot);
}

}  // namespace mda
