// Both are read line by line. A site is named by the chain of methods and bcis that leads to it: "outer@3 inner@12 ".
#include <fmt/core.h>
#include <mda/tests/profile/hotspot/compiler_log.h>

#include <algorithm>
#include <set>
#include <sstream>

namespace mda::test {
namespace {

std::vector<std::string_view> lines_in(std::string_view text) {
  std::vector<std::string_view> lines;
  for (size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1))
    lines.push_back(text.substr(0, end));
  return lines;
}

std::string log_attribute(std::string_view line, std::string_view name) {
  const size_t at = line.find(fmt::format(" {}='", name));
  if (at == line.npos) return "";
  const size_t start = at + name.size() + 3;
  std::string value{line.substr(start, line.find('\'', start) - start)};
  for (const auto& [entity, text] : {std::pair{"&lt;", "<"}, {"&gt;", ">"}})
    for (size_t found = 0; (found = value.find(entity)) != value.npos;) value.replace(found, 4, text);
  return value;
}

bool is_logged_as(CallReason ours, const std::string& theirs) {
  static const std::multimap<CallReason, std::string> words{
      {CallReason::too_big, "too big"},
      {CallReason::too_big, "hot method too big"},
      {CallReason::already_compiled_big, "already compiled into a big method"},
      {CallReason::already_compiled_big, "already compiled into a medium method"},
      {CallReason::megamorphic, "virtual call"},
      {CallReason::unbound, "virtual call"},
      {CallReason::too_deep, "inlining too deep"},
      {CallReason::too_deep, "recursive inlining is too deep"},
      {CallReason::cold, "never executed"},
      {CallReason::cold, "executed < MinInliningThreshold times"},
      {CallReason::cold, "low call site frequency"},
      {CallReason::cold, "call site not reached"},
      {CallReason::excluded, "don't inline by annotation"},
      {CallReason::excluded, "don&apos;t inline by annotation"},
      {CallReason::native, "native method"},
      {CallReason::exception, "exception method"}};
  const auto [first, end] = words.equal_range(ours);
  return std::any_of(first, end, [&](const auto& each) { return each.second == theirs; });
}

struct LoggedTask {
  std::map<std::string, std::vector<std::string>> refusals;  // the reasons, by site
  std::set<std::string> scopes, traps;
};

class TaskParser {
 public:
  explicit TaskParser(LoggedTask& task) : task_(task) {}

  void read(std::string_view line) {
    const auto method = [&] { return names_[log_attribute(line, "method")]; };
    if (line.starts_with("<method ")) {
      names_[log_attribute(line, "id")] = log_attribute(line, "name");
    } else if (line.starts_with("<failure ")) {  // C2 starts again, and may choose otherwise
      task_ = {};
      frames_.clear();
    } else if (line.starts_with("<late_inline")) {  // the lines that follow say where, from the inside out
      frames_.clear();
      in_late_inline_ = true;
    } else if (line.starts_with("</late_inline")) {
      in_late_inline_ = false;
    } else if (line.starts_with("<jvms ") && in_late_inline_) {
      frames_.insert(frames_.begin(), {method(), log_attribute(line, "bci")});
    } else if (line.starts_with("<parse ")) {
      task_.scopes.insert(site() + method());
      frames_.emplace_back(method(), "");
    } else if (frames_.empty()) {
      return;
    } else if (line.starts_with("</parse>")) {
      frames_.pop_back();
    } else if (line.starts_with("<bc ")) {
      frames_.back().second = log_attribute(line, "bci");
    } else if (line.starts_with("<inline_fail ")) {
      task_.refusals[site()].push_back(log_attribute(line, "reason"));
    } else if (line.starts_with("<virtual_call ")) {  // JDK 8 does not call this a failure
      task_.refusals[site()].emplace_back("virtual call");
    } else if (line.starts_with("<uncommon_trap ")) {
      const std::string reason = log_attribute(line, "reason");
      // Up to JDK 11, the check of a receiver for null is logged as the first thing in the callee.
      const bool is_callers = frames_.size() > 1 && frames_.back().second.empty();
      task_.traps.insert(fmt::format("{}@{} {} {}", frames_.rbegin()[is_callers].first, log_attribute(line, "bci"),
                                     reason.substr(0, reason.find("_or_")), log_attribute(line, "action")));
    } else if (line.starts_with("<intrinsic ")) {  // which C2 may turn to after it has refused the method's own code
      task_.refusals.erase(site());
    }
  }

 private:
  std::string site() const {
    std::string text;
    for (const auto& [method, bci] : frames_) text += fmt::format("{}@{} ", method, bci);
    return text;
  }

  LoggedTask& task_;
  std::map<std::string, std::string> names_;
  std::vector<std::pair<std::string, std::string>> frames_;
  bool in_late_inline_ = false;
};

std::string site_in(const CompiledCode& all, const CompiledMethod& code, uint32_t scope, uint32_t bci) {
  const std::string outer = scope == 0 ? "" : site_in(all, code, code.scopes[scope].caller, code.scopes[scope].bci);
  return fmt::format("{}{}@{} ", outer, all.method_in(code, scope).name, bci);
}

void compare_task(const CompiledCode& all, const CompiledMethod& code, const LoggedTask& task,
                  CompilerLogComparison& result) {
  std::multimap<std::string, CallReason> calls;
  for (const CompiledCall& call : code.calls) calls.emplace(site_in(all, code, call.scope, call.bci), call.why);
  for (const auto& [site, reasons] : task.refusals) {
    ++result.refusals;
    result.refusals_found += calls.contains(site);
    if (!calls.contains(site)) ++result.disagreements["no call for " + reasons.back()];
    for (auto [call, end] = calls.equal_range(site); call != end; ++call) {
      const CallReason ours = call->second;
      const bool agrees = std::ranges::any_of(reasons, [&](auto& reason) { return is_logged_as(ours, reason); });
      result.reasons += ours != CallReason::unknown;
      result.reasons_agreed += agrees;
      if (!agrees) ++result.disagreements[fmt::format("{} for {}", name(ours), reasons.front())];
    }
  }
  for (uint32_t scope = 1; scope < code.scopes.size(); ++scope, ++result.scopes)
    result.scopes_logged += task.scopes.contains(site_in(all, code, code.scopes[scope].caller, code.scopes[scope].bci) +
                                                 all.method_in(code, scope).name);
  result.traps += code.traps.size();
  for (const CompiledTrap& trap : code.traps)
    result.traps_logged += task.traps.contains(fmt::format("{}@{} {} {}", all.method_in(code, trap.scope).name,
                                                           trap.bci, name(trap.reason), name(trap.action)));
}

// JDK 8 and 11 add an address or a hash to the name of an anonymous class when they print it.
std::string without_class_suffix(std::string name) {
  if (const size_t slash = name.find('/'); slash < name.find('(')) name.erase(slash, name.find('.', slash) - slash);
  return name;
}

}  // namespace

CodeListComparison compare_with_code_list(const Snapshot& snapshot, std::string_view before, std::string_view after) {
  const std::vector<std::string_view> later = lines_in(after);
  const std::set<std::string_view> stable{later.begin(), later.end()};
  const int not_entrant = std::stoi(snapshot.vm.version.value()) < 23 ? 2 : 1;
  CodeListComparison result;
  for (const std::string_view line : lines_in(before)) {
    uint32_t id = 0, level = 0;
    int state = 0;
    std::string name, blob, start, dash, end;
    if (!stable.contains(line) ||
        !(std::istringstream{std::string{line}} >> id >> level >> state >> name >> blob >> start >> dash >> end))
      continue;
    ++result.stable_lines;
    const std::string theirs = fmt::format("{} {} {} {} - {}", level, state, without_class_suffix(name), start, end);
    std::string ours = "nothing";
    if (const CompiledMethod* code = snapshot.code.value().find(id)) {
      const CodeMethod& method = snapshot.code->methods[code->method];
      ours = fmt::format("{} {} {} {:#018x} - {:#018x}]", code->level, code->in_use ? 0 : not_entrant,
                         without_class_suffix(method.class_name + "." + method.name + method.descriptor), code->address,
                         code->address + code->size);
    }
    if (ours != theirs) result.differences.push_back(fmt::format("{}: {} for {}", id, ours, theirs));
  }
  return result;
}

CompilerLogComparison compare_with_compiler_log(const Snapshot& snapshot, std::string_view log) {
  const CompiledCode& all = snapshot.code.value();
  CompilerLogComparison result;
  std::map<uint32_t, LoggedTask> tasks;
  std::optional<TaskParser> parser;
  for (const std::string_view line : lines_in(log)) {
    if (!line.starts_with("<task ")) {
      if (parser) parser->read(line);
      continue;
    }
    parser.reset();
    const CompiledMethod* code = all.find(static_cast<uint32_t>(std::stoul(log_attribute(line, "compile_id"))));
    if (!code) continue;
    ++result.compilations;
    const CodeMethod& method = all.methods[code->method];
    const std::string level = log_attribute(line, "level");
    if (!log_attribute(line, "method").ends_with(fmt::format(" {} {}", method.name, method.descriptor)) ||
        std::to_string(code->level) != (level.empty() ? "4" : level) ||
        (code->osr_bci ? std::to_string(*code->osr_bci) : "") != log_attribute(line, "osr_bci"))
      result.differences.push_back(fmt::format("{} for {}", method.signature(), line));
    if (code->in_use && code->level == 4) parser.emplace(tasks[code->id]);
  }
  for (const auto& [id, task] : tasks) compare_task(all, *all.find(id), task, result);
  return result;
}

}  // namespace mda::test
