// What optimized code really does at a call, and the rule for hot calls that it did not inline.
#include <fmt/core.h>
#include <mda/layout/class_names.h>
#include <mda/profile/analysis/flow_counts.h>
#include <mda/profile/analysis/rules.h>
#include <mda/profile/support/text.h>

#include <cmath>

namespace mda::analysis {
namespace {

constexpr double call_cost = 3;
// Beside a callee that runs more bytes of bytecode than this, the cost of calling it is lost.
constexpr double cheap_callee_bytes = 64;
constexpr double calls_of_a_loop = 10;  // in each run of the compiled method

// Whether every known caller has inlined the method, and one at least at level 4: its own code is then left over.
bool is_inlined_by_all(const RuleContext& context, const Method& method) {
  bool is_optimized = false;
  for (const CallSite& site : context.index.direct_callers(method, context.rare_count())) {
    const SiteFate fate = context.code.fate_of(*site.caller, context.snapshot.data(*site.caller).find(site.bci));
    if (fate.copies == 0 || !fate.calls.empty()) return false;
    is_optimized |= fate.level == tiering::optimized;
  }
  return is_optimized;
}

bool is_in_loop(const RuleContext& context, const SiteFate::Call& site) {
  double calls = 1;
  for (uint32_t scope = site.call->scope, bci = site.call->bci;;
       bci = site.code->scopes[scope].bci, scope = site.code->scopes[scope].caller) {
    if (const Method* method = context.code.profile_in(*site.code, scope)) {
      const MethodData mdo = context.snapshot.data(*method);
      calls *= static_cast<double>(mdo.find(bci).execution_count().value_or(0)) /
               static_cast<double>(std::max<uint64_t>(mdo.invocations().value_or(0), 1));
    }
    if (scope == 0) return calls >= calls_of_a_loop;
  }
}

// A call that leaves no trace in compiled code is to something as small as a getter. Any other may do any amount of
// work.
double weighty_calls(const RuleContext& context, const Method& method) {
  double calls = 0;
  for (const Record& record : context.snapshot.data(method).records()) {
    if (!is_call(record.kind())) continue;
    if (const SiteFate fate = context.code.fate_of(method, record); fate.copies == 0 || fate.no_call != fate.copies)
      calls += static_cast<double>(record.execution_count().value_or(0));
  }
  return calls;
}

// The class of an object that the caller makes for most calls, and that the callee takes.
std::optional<std::string_view> fresh_argument(const Method& caller, const MethodData& mdo, const Record& call,
                                               const CodeMethod& callee) {
  for (const Record& record : mdo.records()) {
    if (record.bci() >= call.bci()) break;
    if (!is_direct_call(record.kind()) || record.count() < call.execution_count().value_or(0) / 2) continue;
    const CallTarget made = CallTarget::of(caller.reference_at(record.bci()).value_or(""));
    const std::string_view parameters = std::string_view{callee.descriptor}.substr(0, callee.descriptor.find(')'));
    if (made.name() == "<init>" && caller.name != "<init>" &&
        (made.class_name == callee.class_name ||
         parameters.find("L" + slashed(std::string{made.class_name}) + ";") != parameters.npos))
      return made.class_name;
  }
  return std::nullopt;
}

std::string inlining_advice(const CompiledCall& call, const InlineLimit* limit) {
  std::string advice = call.why == CallReason::too_big ? "Move the callee's rarely run code into a method of its own"
                       : call.why == CallReason::already_compiled_big
                           ? "Give this caller a method that has only the path it takes, since a busy slow path that "
                             "is merely moved out gets inlined back"
                           : "Shorten the chain of calls";
  if (!limit || limit->flag.find('/') != std::string::npos) return advice + ".";
  // Sizes of machine code differ from run to run, and more levels may follow the last that was reached.
  const uint64_t enough = call.why == CallReason::too_big ? call.figure : uint64_t{2} * call.figure;
  return advice + fmt::format(", or try -XX:{}={}.", limit->flag, enough);
}

void judge_kept_call(const RuleContext& context, const Method& method, const Record& record, const SiteFate::Call& site,
                     std::vector<Finding>& found) {
  const CompiledCall& call = *site.call;
  if (!context.snapshot.code || !call.target) return;
  const CompiledCode& code = *context.snapshot.code;
  const CodeMethod& callee = code.methods[*call.target];
  const Method* profile = context.code.profile_of(*call.target);
  if (!profile || profile == &method) return;

  const FlowCounts flow{context.snapshot, *profile};
  const auto invocations =
      static_cast<double>(std::max<uint64_t>(context.snapshot.data(*profile).invocations().value_or(0), 1));
  const bool is_cheap =
      (flow.bytes_run() + weighty_calls(context, *profile) * cheap_callee_bytes) / invocations <= cheap_callee_bytes;
  const std::optional<std::string_view> fresh = fresh_argument(method, context.snapshot.data(method), record, callee);
  const bool is_seen = context.running.at_call(method, record.bci()).anywhere != 0;
  if ((!is_cheap && !fresh) || (!is_seen && !is_in_loop(context, site))) return;

  const uint64_t calls = record.execution_count().value_or(0);
  std::string message = fmt::format("Level 4 code calls {} and has not inlined it ({}).", callee.qualified_name(),
                                    describe_reason(code, call));
  if (call.why == CallReason::already_compiled_big)
    message += " That depends on what was compiled first, so another run may inline it.";
  if (is_cheap)
    message += fmt::format(" A call runs only about {} of its bytes.", std::llround(flow.bytes_run() / invocations));
  if (fresh) message += fmt::format(" While it stays a call, the new {} that it is given has to be allocated.", *fresh);
  found.push_back({FindingKind::not_inlined, Severity::medium, &method, record.bci(), calls,
                   static_cast<double>(calls) * call_cost, std::move(message),
                   inlining_advice(call, call.limit ? &code.limits[*call.limit] : nullptr)});
  found.back().call = site;
}

}  // namespace

std::optional<std::vector<SiteFate::Call>> optimized_calls(const RuleContext& context, const Method& method,
                                                           const Record& call) {
  SiteFate fate = context.code.fate_of(method, call);
  if (fate.copies == 0) return std::nullopt;
  const bool own_code_is_idle =
      context.running.at_call(method, call.bci()).anywhere == 0 && is_inlined_by_all(context, method);
  if (fate.level != tiering::optimized)
    return own_code_is_idle ? std::optional{std::vector<SiteFate::Call>{}} : std::nullopt;
  if (own_code_is_idle)
    std::erase_if(fate.calls, [](const SiteFate::Call& each) { return each.call->scope == 0 && !each.code->osr_bci; });
  return std::move(fate.calls);
}

void find_kept_calls(const RuleContext& context, const Method& method, std::vector<Finding>& found) {
  if (context.code.copies_of(method).empty()) return;
  for (const Record& record : context.snapshot.data(method).records()) {
    if (!is_call(record.kind()) || record.execution_count() < context.min_count) continue;
    const size_t earlier = found.size();
    for (const SiteFate::Call& site :
         optimized_calls(context, method, record).value_or(std::vector<SiteFate::Call>{})) {
      const CallReason why = site.call->why;
      if (found.size() == earlier && site.call->linked &&
          (why == CallReason::too_big || why == CallReason::already_compiled_big || why == CallReason::too_deep))
        judge_kept_call(context, method, record, site, found);
    }
  }
}

}  // namespace mda::analysis
