// The page's data for each method: its names, counts, bytecode, records and callers.
#include <fmt/format.h>
#include <mda/profile/report/page_writer.h>
#include <mda/profile/snapshot/description.h>
#include <mda/profile/support/prefetch.h>
#include <mda/profile/support/text.h>
#include <mda/profile/traps.h>

namespace mda {
namespace {

// Methods are listed by heat, so in a large report the next ones are in no cache. Each step finds the next one's data.
[[gnu::always_inline]] inline void prefetch_methods(std::span<const Method* const> rest) {
  if (rest.size() <= 3) return;
  prefetch_object(*rest[3]);
  prefetch_elements(rest[2]->mdo);
  prefetch_elements(rest[2]->bytecode);
  prefetch_elements(rest[2]->lines);
  prefetch_elements(rest[2]->references);
  for (const Reference& reference : rest[1]->references) prefetch_elements(reference.text);
}

}  // namespace

void PageWriter::write_methods() {
  json_.array("methods", [&] {
    for (std::span rest{methods_}; !rest.empty(); rest = rest.subspan(1)) {
      prefetch_methods(rest);
      const Method* method = rest.front();
      json_.array([&] {
        write_identity({method->class_name, method->name, method->descriptor}, time_ ? time_->of(*method) : nullptr);
        write_profile(*method);
      });
    }
    for (const analysis::MethodTime* each : unprofiled_) json_.array([&] { write_identity(*each->method, each); });
  });
}

void PageWriter::write_identity(const MethodRef& method, const analysis::MethodTime* time) {
  text(method.class_name);
  text(stable_names_.of(method.class_name));
  text(method.name);
  text(method.descriptor);
  json_.value(time ? time->self : 0).value(time ? time->total : 0);
}

void PageWriter::write_profile(const Method& method) {
  const MethodData mdo = snapshot_.data(method);
  text(describe_traps(mdo));
  json_.value(method.invocations).value(method.backedges).value(method.level);
  json_.value(snapshot_.layout.header.trap_history ? std::optional{total_deopts(mdo).count} : std::nullopt);
  json_.value(sources_.find(method));
  json_.array([&] {
    for (const LineEntry& entry : method.lines) json_.value(entry.bci).value(entry.line);
  });
  json_.array([&] {
    for (const Instruction& instruction : Instructions{method.bytecode}) {
      json_.value(instruction.length);
      text(describe_instruction(method, instruction));
    }
  });
  json_.array([&] {
    const std::vector<analysis::CheckCounts> checks = analysis::check_counts(snapshot_, method);
    auto check = checks.begin();
    for (const Record& record : mdo.records())
      write_record(method, record, check != checks.end() && check->record.bci() == record.bci() ? &*check++ : nullptr);
    for (const Record& record : mdo.extra_records())
      if (record && record.trap_state()) write_record(method, record, nullptr);
  });
  json_.array([&] {
    for (const analysis::CallSite& site : program_.direct_callers(method, 1))
      if (const Index caller = index_of(site.caller)) json_.value(caller).value(site.bci).value(site.calls);
  });
}

void PageWriter::write_record(const Method& method, const Record& record, const analysis::CheckCounts* check) {
  std::vector<std::string> marks;
  // What a type check's rows lack, where the VM does not count it: empty if the records beside it do not tell either.
  std::optional<uint64_t> remainder = 0;
  if (check && !record.type_profile().other) {
    remainder = check->outside_rows();
    if (!remainder) marks.emplace_back("others not counted");
  }
  if (record.failed_checks().value_or(0) != 0) marks.push_back("failed " + grouped(record.failed_checks()));
  if (record.null_seen() == TriState::yes) marks.emplace_back("null seen");
  if (record.kind() == Kind::speculative_trap)
    marks.push_back(describe_record(snapshot_, method, record));
  else if (const auto reasons = site_trap_reasons(snapshot_.data(method), record); !reasons.empty())
    marks.push_back(fmt::format("trap: {}", fmt::join(reasons, " or ")));
  if (record.kind() != Kind::speculative_trap && record.trap_state().recompiled) marks.emplace_back("recompiled");

  analysis::list_outcomes(record, outcomes_);
  json_.array([&] {
    json_.value(record.bci());
    text(marks.empty() ? "" : fmt::format("{}", fmt::join(marks, ", ")));
    json_.value(remainder);
    text(remainder == 0u ? "" : record.null_seen() == TriState::no ? "unrecorded" : "unrecorded or null");
    for (const analysis::Outcome& outcome : outcomes_) {
      if (outcome.count == 0 || outcome.way == analysis::Outcome::failed) continue;
      text(analysis::outcome_label(snapshot_, method, record, outcome));
      json_.value(outcome.count);
    }
  });
}

}  // namespace mda
