// Builds the index in one pass over the methods, and one over their calls.
#include <mda/layout/opcodes.h>
#include <mda/profile/analysis/program_index.h>

#include <algorithm>
#include <set>
#include <utility>

namespace mda::analysis {
namespace {

constexpr int max_jdk_depth = 3;  // further up, nearly everything reaches everything

std::string_view package_of(std::string_view class_name) { return class_name.substr(0, class_name.rfind('.') + 1); }

auto name_parts(const auto& method) {
  return std::tuple<std::string_view, std::string_view, std::string_view>{method.class_name, method.name,
                                                                          method.descriptor};
}

}  // namespace

ProgramIndex::ProgramIndex(const Snapshot& snapshot) : methods_(snapshot.methods), callers_(methods_.size()) {
  add_implementations();
  for (const Method& method : snapshot.methods)
    if (!method.is_jdk) program_packages_.insert(package_of(method.class_name));
  for (const Method& method : snapshot.methods) add_calls(snapshot, method);
  if (snapshot.events.specializations)
    for (const SpecializedNode& node : snapshot.events.specializations->nodes)
      nodes_.emplace(std::pair{name_parts(node.site.method), node.site.bci}, &node);
  if (snapshot.events.compiler)
    for (const Deoptimization& deopt : snapshot.events.compiler->deoptimizations)
      deopts_[name_parts(deopt.site.method)].push_back(&deopt);
}

void ProgramIndex::add_implementations() {
  std::vector<Implementation> all;
  all.reserve(methods_.size());
  std::string selector;
  for (const Method& method : methods_)
    all.push_back({selectors_.id_of(selector.assign(method.name).append(method.descriptor)),
                   holders_.id_of(method.class_name), &method});
  std::sort(all.begin(), all.end(), [](const Implementation& a, const Implementation& b) {
    return std::tie(a.selector, a.holder, a.method) < std::tie(b.selector, b.holder, b.method);
  });
  for (const Implementation& each : all) {
    const bool is_first = each.selector == selector_starts_.size();
    if (is_first) selector_starts_.push_back(implementations_.size());
    // Of classes that loaders have defined under one name, the hottest stands for all.
    if (is_first || implementations_.back().holder != each.holder)
      implementations_.push_back(each);
    else if (implementations_.back().method->heat() < each.method->heat())
      implementations_.back() = each;
  }
  selector_starts_.push_back(implementations_.size());
}

std::span<const ProgramIndex::Implementation> ProgramIndex::implementations_of(std::string_view selector) const {
  const std::optional<uint32_t> id = selectors_.find(selector);
  if (!id) return {};
  return std::span{implementations_}.first(selector_starts_[*id + 1]).subspan(selector_starts_[*id]);
}

const Method* ProgramIndex::implementation_in(std::span<const Implementation> candidates,
                                              std::string_view class_name) const {
  const std::optional<uint32_t> holder = holders_.find(class_name);
  if (!holder) return nullptr;
  const auto found = std::partition_point(candidates.begin(), candidates.end(),
                                          [&](const Implementation& each) { return each.holder < *holder; });
  return found != candidates.end() && found->holder == *holder ? found->method : nullptr;
}

void ProgramIndex::add_calls(const Snapshot& snapshot, const Method& caller) {
  for (const Record& record : snapshot.data(caller).records()) {
    if (!is_call(record.kind())) continue;
    const uint64_t calls = record.execution_count().value_or(0);
    const std::optional<std::string_view> reference = calls == 0 ? std::nullopt : caller.reference_at(record.bci());
    if (!reference || record.bci() >= caller.bytecode.size()) continue;
    const CallTarget target = CallTarget::of(*reference);
    const auto opcode = static_cast<Opcode>(caller.bytecode[record.bci()]);
    if (opcode == Opcode::invokeinterface) interfaces_.insert(target.class_name);
    const std::span candidates = implementations_of(target.selector);
    if (candidates.empty() || opcode == Opcode::invokedynamic) continue;

    const auto add = [&](std::string_view class_name, uint64_t count) {
      const Method* callee = candidates.size() == 1 ? candidates[0].method : implementation_in(candidates, class_name);
      if (!callee) callee = implementation_in(candidates, target.class_name);
      if (!callee) return;
      std::vector<CallSite>& sites = callers_[position_of(*callee)];
      if (sites.empty() || sites.back().caller != &caller || sites.back().bci != record.bci())
        sites.push_back({&caller, record.bci(), 0});
      sites.back().calls = saturating_add(sites.back().calls, count);
    };
    const TypeProfile types = record.type_profile();
    if (types.size == 0 || candidates.size() == 1) {
      add(target.class_name, calls);
      continue;
    }
    for (const Receiver& row : types.receivers()) add(snapshot.class_name(row.klass).value_or(""), row.count);
  }
}

std::vector<CallSite> ProgramIndex::direct_callers(const Method& method, uint64_t min_calls) const {
  std::vector<CallSite> sites;
  for (const CallSite& site : callers_.at(position_of(method)))
    if (site.caller != &method && site.calls >= min_calls) sites.push_back(site);
  return sites;
}

std::vector<CallSite> ProgramIndex::program_sites_above(const Method& method, uint64_t min_calls) const {
  std::vector<CallSite> sites;
  std::vector<const Method*> layer{&method};
  std::unordered_set<const Method*> seen{&method};
  for (int depth = 0; depth < max_jdk_depth; ++depth) {
    for (const Method* callee : std::exchange(layer, {})) {
      for (const CallSite& site : direct_callers(*callee, min_calls)) {
        if (!site.caller->is_jdk)
          sites.push_back({site.caller, site.bci, site.calls, callee});
        else if (seen.insert(site.caller).second)
          layer.push_back(site.caller);
      }
    }
  }
  return sites;
}

std::vector<CallSite> ProgramIndex::callers_of(const Method& method, uint64_t min_calls) const {
  std::vector<CallSite> sites;
  std::set<std::pair<const Method*, uint32_t>> listed;
  for (const CallSite& direct : direct_callers(method, min_calls)) {
    std::vector<CallSite> above;
    if (method.is_jdk && direct.caller->is_jdk) above = program_sites_above(*direct.caller, min_calls);
    if (above.empty()) above = {direct};
    for (const CallSite& site : above)
      if (listed.emplace(site.caller, site.bci).second) sites.push_back(site);
  }
  return sites;
}

const Method* ProgramIndex::only_method_for(const CallTarget& target) const {
  const std::span candidates = implementations_of(target.selector);
  return candidates.size() == 1 ? candidates[0].method : nullptr;
}

bool ProgramIndex::is_program_class(std::string_view class_name) const {
  return !class_name.ends_with("[]") && program_packages_.contains(package_of(class_name));
}

const SpecializedNode* ProgramIndex::node_at(const Method& method, uint32_t bci) const {
  const auto found = nodes_.find({name_parts(method), bci});
  return found == nodes_.end() ? nullptr : found->second;
}

std::span<const Deoptimization* const> ProgramIndex::deopts_in(const Method& method) const {
  const auto found = deopts_.find(name_parts(method));
  return found == deopts_.end() ? std::span<const Deoptimization* const>{} : found->second;
}

}  // namespace mda::analysis
