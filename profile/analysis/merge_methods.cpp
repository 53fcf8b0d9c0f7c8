// Adds up the records and headers of a method, and writes the sums as a new MDO.
#include <mda/layout/builder.h>
#include <mda/profile/analysis/merge_parts.h>
#include <mda/profile/cell_rules.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/snapshot/description.h>

namespace mda::analysis {
namespace {

// Rows of classes beyond the layout's width go to the overflow.
void write_rows(MethodDataWriter& mdo, const Record& record, const MergedSite& site) {
  const Layout& layout = mdo.layout();
  std::vector<Receiver> rows = site.receivers;
  uint64_t other = site.other;
  for (size_t i = record.row_count(); i < rows.size(); ++i) other = saturating_add(other, rows[i].count);
  rows.resize(std::min<size_t>(rows.size(), record.row_count()));

  mdo.count_failed_check(record, site.failed);
  if (site.bound != 0) mdo.set_cell(record, cell::nonprofiled, site.bound);
  if (const std::optional<uint32_t> overflow = cell_rules::overflow_cell(record.kind(), layout))
    mdo.set_cell(record, *overflow, other);
  else if ((site.others_unknown || other != 0) && !rows.empty())  // only full rows say that checks were dropped
    rows.resize(record.row_count(), {rows.front().klass, 0});
  for (uint32_t i = 0; i < rows.size(); ++i) {
    mdo.set_cell(record, layout.receiver_cell(i), rows[i].klass);
    mdo.set_cell(record, layout.receiver_count_cell(i), rows[i].count);
  }
}

// Writes the plain counts, and returns what belongs to the rows.
MergedSite write_counts(MethodDataWriter& mdo, const Record& record, const Outcomes& outcomes,
                        std::span<const uint64_t> klass_of) {
  MergedSite site{record.bci()};
  for (const auto& [way, id, count] : outcomes) {
    switch (way) {
      case Outcome::executed:
        mdo.set_cell(record, record.kind() == Kind::jump ? cell::taken : cell::count, count);
        break;
      case Outcome::taken: mdo.set_cell(record, cell::taken, count); break;
      case Outcome::not_taken: mdo.set_cell(record, cell::not_taken, count); break;
      case Outcome::switch_case: mdo.set_cell(record, cell::arm_count(static_cast<uint32_t>(id) + 1), count); break;
      case Outcome::switch_default: mdo.set_cell(record, cell::arm_count(0), count); break;
      case Outcome::receiver: site.receivers.push_back({klass_of[id], count}); break;
      case Outcome::other: site.other = count; break;
      case Outcome::bound: site.bound = count; break;
      case Outcome::failed: site.failed = count; break;
    }
  }
  std::sort(site.receivers.begin(), site.receivers.end(),
            [](auto& a, auto& b) { return std::tie(b.count, a.klass) < std::tie(a.count, b.klass); });
  return site;
}

bool leaves_others_unknown(const Record& record) {
  return has_receivers(record.kind()) && !record.type_profile().other;
}

bool holds_all_of(const Record& record, const MergedSite& site) {
  const TypeProfile held = record.type_profile();
  return held.size == site.receivers.size() && held.other.value_or(0) == site.other && held.bound == site.bound &&
         record.failed_checks().value_or(0) == site.failed && leaves_others_unknown(record) == site.others_unknown;
}

void add_outcomes(Outcomes& sums, const Outcomes& more, Weight weight) {
  const auto same_key = [](const Outcome& a, const Outcome& b) { return a.key() == b.key(); };
  if (std::equal(sums.begin(), sums.end(), more.begin(), more.end(), same_key)) {
    for (size_t i = 0; i < sums.size(); ++i) weight.add(sums[i].count, more[i].count);
    return;
  }
  Outcomes both;
  both.reserve(std::max(sums.size(), more.size()));
  zip_outcomes(sums, more, [&](const Outcome& outcome, uint64_t sum, uint64_t count) {
    both.push_back({outcome.way, outcome.id, saturating_add(sum, weight.of(count))});
  });
  sums = std::move(both);
}

template <typename T>
void keep_greater(T& kept, const T& other) {
  if (kept < other) kept = other;
}

}  // namespace

void MergedLayout::add(const Layout& layout) {
  const HeaderOffsets& header = layout.header;
  width_ = std::max(width_, layout.type_profile_width);
  drops_others_ |= layout.type_check_overflow == TypeCheckOverflow::dropped;
  lacks_failures_ |= layout.type_check_overflow == TypeCheckOverflow::count_cell;
  lacks_counters_ |= !header.invocations || !header.backedges;
  lacks_history_ |= !header.trap_history;
  lacks_decompiles_ |= !header.decompiles;
  lacks_ir_size_ |= !header.ir_size;
  lacks_exception_flag_ |= layout.exception_seen_flag == 0;
  has_osr_history_ |= layout.has_osr_history;
  history_has_exceptions_ |= layout.history_has_exceptions;
}

Layout MergedLayout::result(uint32_t rows_needed) const {
  Layout layout = hotspot17_layout(8, std::endian::little);
  layout.counter_size = 8;
  layout.has_spare_rows = true;
  const uint32_t most_rows = width_ == 0 ? 0 : max_profile_width;  // a free row would say that nothing was dropped
  layout.type_profile_width = static_cast<uint8_t>(std::clamp<uint32_t>(rows_needed, width_, most_rows));
  if (lacks_failures_) layout.type_check_overflow = TypeCheckOverflow::count_cell;
  if (drops_others_) layout.type_check_overflow = TypeCheckOverflow::dropped;
  if (lacks_exception_flag_) layout.exception_seen_flag = 0;
  layout.trap_reasons = every_reason_name();
  layout.trap_history_length = static_cast<uint8_t>(layout.trap_reasons.size());
  layout.has_osr_history = has_osr_history_;
  layout.history_has_exceptions = history_has_exceptions_;
  HeaderOffsets& header = layout.header;
  if (lacks_counters_)
    header.invocations = header.backedges = header.invocations_start = header.backedges_start = std::nullopt;
  if (lacks_history_) header.trap_history = std::nullopt;
  if (lacks_decompiles_) header.decompiles = header.overflow_recompiles = header.overflow_traps = std::nullopt;
  if (lacks_ir_size_) header.ir_size = std::nullopt;
  return layout;
}

void MethodSum::Marks::add(const Record& record) {
  null_seen |= record.null_seen() == TriState::yes;
  exception_seen |= record.exception_seen() == TriState::yes;
  const TrapState state = record.trap_state();
  recompiled |= state.recompiled;
  many_traps |= state.many;
  if (state.reason == 0) return;
  const DeoptReason reason = numbered_reason(record.layout(), state.reason).value_or(DeoptReason::none);
  many_traps |= reason == DeoptReason::none || (trap != DeoptReason::none && trap != reason);
  trap = reason;
}

MethodSum::MethodSum(const Snapshot& snapshot, const Method& method, std::string_view class_name) {
  method_.class_name = class_name;
  method_.name = method.name;
  method_.descriptor = method.descriptor;
  method_.loader = method.loader;
  method_.constants = method.constants;
  method_.invocations = method_.backedges = 0;
  for (const Record& record : snapshot.data(method).records())
    if (record.stored_kind() != Kind::array_load) sites_.push_back({record.bci(), plain_kind(record.kind())});
}

// Inputs may differ in pool indices and lines. The greatest is kept, since that does not depend on their order.
// A constant on which they differ becomes unknown.
void MethodSum::add_description(const Method& method) {
  const auto by_line = [](auto& a, auto& b) { return std::tie(a.bci, a.line) < std::tie(b.bci, b.line); };
  const auto by_text = [](auto& a, auto& b) { return std::tie(a.bci, a.text) < std::tie(b.bci, b.text); };
  const auto keep_greater_list = [](auto& kept, const auto& other, auto less) {
    if (kept != other && std::lexicographical_compare(kept.begin(), kept.end(), other.begin(), other.end(), less))
      kept = other;
  };
  keep_greater_list(method_.bytecode, method.bytecode, std::less{});
  keep_greater_list(method_.lines, method.lines, by_line);
  keep_greater_list(method_.references, method.references, by_text);
  std::erase_if(method_.constants, [&](const Constant& kept) { return method.constant_at(kept.bci) != kept.digest; });
  keep_greater(method_.source_file, method.source_file);
  keep_greater(method_.access_flags, method.access_flags);
  keep_greater(method_.is_jdk, method.is_jdk);
  keep_greater(method_.level, method.level);
  keep_greater(method_.osr_level, method.osr_level);
  keep_greater(method_.barred_from_optimizer, method.barred_from_optimizer);
  keep_greater(method_.barred_from_osr, method.barred_from_osr);
  keep_greater(method_.barred_from_baseline, method.barred_from_baseline);
  keep_greater(method_.mature, method.mature);
}

void MethodSum::add_header(const MethodData& mdo, Weight weight) {
  weight.add(invocations_, mdo.invocations().value_or(0));
  weight.add(backedges_, mdo.backedges().value_or(0));
  weight.add(invocations_start_, mdo.invocations_start().value_or(0));
  weight.add(backedges_start_, mdo.backedges_start().value_or(0));
  weight.add(decompiles_, mdo.decompile_count().value_or(0));
  weight.add(overflow_recompiles_, mdo.overflow_recompile_count().value_or(0));
  weight.add(overflow_traps_, mdo.overflow_trap_count().value_or(0));
  keep_greater<uint64_t>(ir_size_, mdo.compiled_ir_size().value_or(0));
  for (const bool osr : {false, true})
    for (uint32_t number = 0; number < mdo.layout().trap_history_length; ++number)
      if (const uint32_t count = mdo.trap_count(number, osr))
        weight.add(traps_[{numbered_reason(mdo.layout(), number).value_or(DeoptReason::none), osr}], count);
}

void MethodSum::add(const Snapshot& snapshot, const Method& method, ComparableOutcomes& outcomes, Weight weight) {
  const MethodData mdo = snapshot.data(method);
  add_description(method);
  add_header(mdo, weight);
  weight.add(method_.invocations, method.invocations);
  weight.add(method_.backedges, method.backedges);
  parameters_.add(mdo.parameters(), outcomes);

  auto site = sites_.begin();
  auto exact = method.merged_sites.begin();
  for (const Record& record : mdo.records()) {
    if (record.stored_kind() == Kind::array_load) {  // older JDKs keep its traps in a spare slot
      if (record.trap_state()) extra_sites_[record.bci()].add(record);
      continue;
    }
    if (site == sites_.end() || site->kind != plain_kind(record.kind()))
      throw BadInput(method.signature() + ": its records do not fit those of the other snapshots");
    site->marks.add(record);
    const bool is_inexact =
        exact != method.merged_sites.end() && exact->bci == record.bci() && has_receivers(record.kind());
    site->others_unknown |= is_inexact ? exact->others_unknown : leaves_others_unknown(record);
    add_outcomes(site->outcomes, is_inexact ? outcomes.of(*exact++) : outcomes.of(record), weight);
    if (is_call(record.kind())) site->types.add(record, outcomes);
    ++site;
  }
  for (const Record& record : mdo.extra_records())
    if (record.kind() == Kind::bit && !mdo.is_handler(record)) extra_sites_[record.bci()].add(record);
}

uint32_t MethodSum::rows_needed() const {
  uint32_t most = 0;
  for (const Site& site : sites_) {
    const auto rows = std::count_if(site.outcomes.begin(), site.outcomes.end(),
                                    [](auto& each) { return each.way == Outcome::receiver; });
    // A type check that dropped nothing needs a free row to say so.
    most = std::max(most, static_cast<uint32_t>(rows) + (site.kind == Kind::type_check));
  }
  return most;
}

void MethodSum::mark_classes(std::vector<bool>& is_used) const {
  parameters_.mark_classes(is_used);
  for (const Site& site : sites_) {
    site.types.mark_classes(is_used);
    for (const Outcome& outcome : site.outcomes)
      if (outcome.way == Outcome::receiver) is_used[outcome.id] = true;
  }
}

std::vector<uint8_t> MethodSum::empty_mdo(const Layout& layout) const {
  std::vector<RecordSite> plan;
  plan.reserve(sites_.size());
  TypePlan types{.parameter_slots = parameters_.plan(0).argument_slots};
  for (const Site& site : sites_) {
    if (!site.types.empty()) types.calls.push_back(site.types.plan(site.bci));
    // Kinds that no instruction has, in a damaged input, hold no counts.
    RecordSite& planned =
        plan.emplace_back(RecordSite{site.bci, site.kind > Kind::multi_branch ? Kind::bit : site.kind});
    if (site.kind != Kind::multi_branch && site.kind != Kind::branch && site.kind != Kind::jump) continue;
    const std::optional<Instruction> instruction = instruction_at(method_, site.bci);
    if (instruction && opcode_info(instruction->opcode).record == site.kind)
      for_each_target(*instruction, [&](uint32_t target) { planned.targets.push_back(target); });
    if (site.kind == Kind::multi_branch && planned.targets.size() != site.outcomes.size())
      planned.targets.assign(site.outcomes.size(), site.bci);
  }
  MdoBuilder builder{layout};
  builder.plan(plan, 0, static_cast<uint32_t>(extra_sites_.size()) + 1);  // a free slot says that no trap was lost
  builder.add_types(std::move(types));
  return builder.build();
}

Method MethodSum::result(const Layout& layout, std::span<const uint64_t> klass_of) const {
  Method method = method_;
  method.mdo = empty_mdo(layout);
  MethodDataWriter mdo{method.mdo, layout};
  const auto write_marks = [&](const Record& record, const Marks& marks) {
    if (marks.null_seen) mdo.note_null(record);
    if (marks.exception_seen) mdo.set_flags(record, layout.exception_seen_flag);
    mdo.set_trap_state(record, {static_cast<uint32_t>(marks.trap), marks.many_traps, marks.recompiled});
  };
  auto site = sites_.begin();
  for (const Record& record : mdo.records()) {
    MergedSite rows = write_counts(mdo, record, site->outcomes, klass_of);
    if (has_receivers(record.kind())) {
      rows.others_unknown = site->others_unknown;
      write_rows(mdo, record, rows);
      if (!holds_all_of(record, rows)) method.merged_sites.push_back(std::move(rows));
    }
    site->types.write(mdo, record, klass_of);
    write_marks(record, site++->marks);
  }
  parameters_.write(mdo, mdo.parameters(), klass_of);
  for (const auto& [bci, marks] : extra_sites_)
    if (const Record record = mdo.find_or_claim(bci); record.kind() == Kind::bit) write_marks(record, marks);

  uint64_t overflow_traps = overflow_traps_;
  for (const auto& [key, count] : traps_) {
    mdo.set_trap_count(static_cast<uint32_t>(key.first), key.second, count);
    if (layout.header.trap_history)
      overflow_traps = saturating_add(overflow_traps, count - std::min<uint64_t>(count, max_trap_count));
  }
  mdo.set_overflow_trap_count(overflow_traps);
  mdo.set_invocations(invocations_);
  mdo.set_backedges(backedges_);
  mdo.set_start_values(invocations_start_, backedges_start_);
  mdo.set_decompile_count(decompiles_);
  mdo.set_overflow_recompile_count(overflow_recompiles_);
  mdo.set_compiled_ir_size(ir_size_);
  return method;
}

}  // namespace mda::analysis
