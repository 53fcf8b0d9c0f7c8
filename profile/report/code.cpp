// Draws each compilation as a tree, in the order of the bytecode.
#include <mda/profile/report/code.h>
#include <mda/profile/report/code_json.h>
#include <mda/profile/report/common.h>
#include <mda/profile/snapshot/description.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/support/text.h>

#include <algorithm>
#include <map>

namespace mda {
namespace {

constexpr size_t compilations_on_a_screen = 10, tree_column = 15, narrowest_name = 24;

class CodeTree {
 public:
  CodeTree(Output& out, const Snapshot& snapshot, const CodeIndex& index, const CompiledCode& all,
           const CompiledMethod& code, CodeOptions options)
      : out_(out), snapshot_(snapshot), index_(index), all_(all), code_(code), rows_(code.scopes.size()) {
    for (uint32_t scope = 1; scope < code.scopes.size(); ++scope) add_scope(scope);
    for (const CompiledCall& call : code.calls) add_call(call);
    for (uint32_t scope = 0; all.lists_calls && scope < code.scopes.size(); ++scope) add_traceless_calls(scope);
    for (const CompiledTrap& trap : code.traps)
      if (options.traps) rows_[trap.scope].push_back({trap.bci, "trap", "", describe_trap(trap), Style::dim});
  }

  // Returns whether it drew a site whose fate is inferred.
  bool write() {
    out_.print("{}\n", out_.styled(Style::bold, printable(all_.methods[code_.method].signature())));
    out_.paragraph(describe_compilation(), 2);
    if (!rows_.empty() && !rows_[0].empty()) {
      out_.print("{}\n", out_.styled(Style::dim, "  line    bci"));
      write_scope(0, 0);
    }
    write_trap_tally();
    return has_inferred_;
  }

 private:
  struct Row {
    uint32_t bci;
    std::string_view verb;
    std::string target, detail;
    Style style;
    uint32_t scope = 0;  // the one that it opens, if not 0
  };

  static std::string without_descriptor(std::string_view signature) {
    return std::string{signature.substr(0, signature.find('('))};
  }
  static std::string describe_trap(const CompiledTrap& trap) {
    return trap.reason == DeoptReason::none ? "reason unknown"
                                            : fmt::format("{}, {}", name(trap.reason), name(trap.action));
  }

  void add_scope(uint32_t scope) {
    const CodeMethod& method = all_.method_in(code_, scope);
    rows_[code_.scopes[scope].caller].push_back({code_.scopes[scope].bci, "inlined", method.qualified_name(),
                                                 is_under_way(all_) ? "" : counted(method.bytecode_size, "byte"),
                                                 Style::green, scope});
  }

  void add_call(const CompiledCall& call) {
    rows_[call.scope].push_back({call.bci, "call", without_descriptor(index_.target_of(code_, call).value_or("?")),
                                 describe_call(all_, call), call.linked ? Style::yellow : Style::dim});
  }

  void add_traceless_calls(uint32_t scope) {
    const Method* method = index_.profile_in(code_, scope);
    if (!method) return;
    std::vector<Row>& rows = rows_[scope];
    const auto known = std::ssize(rows);
    for (const Record& record : snapshot_.data(*method).records()) {
      if (!is_call(record.kind()) || record.execution_count() == 0u ||
          std::any_of(rows.begin(), rows.begin() + known, [&](const Row& row) { return row.bci == record.bci(); }))
        continue;
      rows.push_back({record.bci(), "no call", without_descriptor(method->reference_at(record.bci()).value_or("?")), "",
                      Style::dim});
      has_inferred_ = true;
    }
  }

  std::string describe_compilation() const {
    std::string text = code_.level == 0 ? "native wrapper" : fmt::format("level {}", code_.level);
    if (code_.osr_bci) text += fmt::format(", OSR at bci {}", *code_.osr_bci);
    text = is_under_way(all_) ? text + ", being compiled"
                              : fmt::format("id {}, {}, {}, {}", code_.id, text,
                                            code_.in_use ? "in use" : "no longer entered", counted(code_.size, "byte"));
    if (code_.scopes.empty()) return text;
    text += ": " + counted(code_.scopes.size() - 1, "inlined scope");
    return all_.lists_calls ? text + fmt::format(", {}, {}", counted(code_.calls.size(), "call"),
                                                 counted(code_.traps.size(), "trap"))
                            : text;
  }

  void write_scope(uint32_t scope, size_t depth) {
    std::ranges::stable_sort(rows_[scope], {}, &Row::bci);
    for (const Row& row : rows_[scope]) {
      const std::optional<uint32_t> line = index_.line_at(code_, scope, row.bci);
      const size_t indent = 2 * depth, used = tree_column + indent + row.verb.size() + 1;
      const size_t room = std::max(out_.terminal().width, used + narrowest_name) - used;
      const std::string target = elide_start(printable(row.target), room), detail = printable(row.detail);
      out_.print("{:>6} {:>6}  {:{}}{}{}{}", line ? std::to_string(*line) : "?", row.bci, "", indent,
                 out_.styled(row.style, row.verb), target.empty() ? "" : " ", target);
      if (detail.empty() || display_width(target) + detail.size() + 3 <= room) {
        out_.print("{}\n", detail.empty() ? "" : " (" + detail + ")");
      } else {
        out_.write("\n");
        out_.paragraph(row.detail, std::min(used, out_.terminal().width / 2));
      }
      if (row.scope != 0) write_scope(row.scope, depth + 1);
    }
  }

  void write_trap_tally() {
    std::map<std::string_view, uint64_t> counts;
    for (const CompiledTrap& trap : code_.traps)
      ++counts[trap.reason == DeoptReason::none ? "unknown" : name(trap.reason)];
    std::string text;
    for (const auto& [reason, count] : counts)
      text += fmt::format("{} {} {}", text.empty() ? "traps:" : ",", reason, count);
    if (!text.empty()) out_.paragraph(text, 2, Style::dim);
  }

  Output& out_;
  const Snapshot& snapshot_;
  const CodeIndex& index_;
  const CompiledCode& all_;
  const CompiledMethod& code_;
  std::vector<std::vector<Row>> rows_;  // for each scope
  bool has_inferred_ = false;
};

void write_code_legend(Output& out, const CompiledCode& code, bool has_inferred) {
  if (is_under_way(code))
    return out.paragraph("A replay file holds what was inlined so far, but no calls or traps.", 0, Style::dim);
  if (!code.lists_calls)
    return out.paragraph("Calls and traps are unknown: mda decodes them only on x86-64.", 0, Style::dim);
  std::string text = "A trap is a guard, which need never have failed.";
  if (!code.from_compiler)
    text =
        "Scopes, calls and traps are read from the code; the reason for a call is inferred from the profiles and "
        "flags. " +
        text;
  if (has_inferred)
    text +=
        " \"no call\" is a site that has run and left neither call nor scope: inlined without trace, an intrinsic, or "
        "dead in this copy.";
  out.paragraph(text, 0, Style::dim);
}

}  // namespace

void write_code(Output& out, const Snapshot& snapshot, const ReportOptions& options, CodeOptions code) {
  std::vector<const CompiledMethod*> compilations = select_compilations(snapshot, options.methods);
  const size_t matches = compilations.size();
  compilations.resize(options.limit(matches, compilations_on_a_screen));
  if (options.format == Format::json) return write_code_json(out, snapshot, compilations);

  write_notes(out, snapshot);
  if (!snapshot.code)
    return out.paragraph(
        "Compiled code is unknown: the source does not hold it. A running JVM or a core does, and so does a snapshot "
        "of one, unless it was taken with --no-code or by an earlier mda, or was merged.");
  if (matches == 0)
    return out.paragraph(options.methods.empty() ? "There is no compiled code."
                                                 : "No compiled code shows such a method.");

  const CodeIndex index{snapshot};
  bool has_inferred = false;
  for (const CompiledMethod* each : compilations) {
    has_inferred |= CodeTree{out, snapshot, index, *snapshot.code, *each, code}.write();
    out.write("\n");
  }
  if (compilations.size() < matches)
    out.paragraph(fmt::format("{} of {} are shown; --method and --top choose others.",
                              grouped(uint64_t{compilations.size()}), counted(matches, "compilation")));
  write_code_legend(out, *snapshot.code, has_inferred);
}

}  // namespace mda
