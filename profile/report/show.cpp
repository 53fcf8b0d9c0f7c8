// `mdadump show` as text: each method's records beside their lines and instructions.
#include <fmt/core.h>
#include <mda/profile/analysis/flow_counts.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/raw.h>
#include <mda/profile/report/show.h>
#include <mda/profile/report/show_json.h>
#include <mda/profile/snapshot/code_index.h>
#include <mda/profile/snapshot/description.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/support/text.h>

#include <algorithm>

namespace mda {
namespace {

constexpr size_t raw_indent = 12, instruction_column = 15, profile_column = 33;

void write_heading(Output& out, const Snapshot& snapshot, const Method& method) {
  const MethodData mdo = snapshot.data(method);
  out.print("{}\n", out.styled(Style::bold, printable(method.signature())));
  std::string facts = fmt::format("invocations {}, backedges {}, level {}", describe_invocations(snapshot, method),
                                  describe_backedges(snapshot, method), grouped(std::optional<uint64_t>{method.level}));
  if (method.osr_level.value_or(0) != 0) facts += fmt::format(" (OSR {})", *method.osr_level);
  if (const std::optional<bool> mature = snapshot.is_mature(method)) facts += *mature ? ", mature" : ", not mature";
  if (const uint32_t size = mdo.compiled_ir_size().value_or(0)) facts += ", IR size " + grouped(size);
  if (const uint32_t count = mdo.decompile_count().value_or(0)) facts += ", decompiled " + counted(count, "time");
  if (method.mdo_with_training) facts += ", profile begun by a training run";
  if (method.source_file) facts += ", " + *method.source_file;
  if (method.loader) facts += ", loader " + *method.loader;
  out.paragraph(facts, 2);

  std::string traps = describe_traps(mdo);
  if (const uint32_t count = mdo.overflow_trap_count().value_or(0)) traps += ", and " + grouped(count) + " more";
  if (!traps.empty()) out.paragraph("traps: " + traps, 2);
}

// On a narrow terminal a call loses its descriptor first, and then the start of its target.
std::string fitted_instruction(const Method& method, const Instruction& instruction, size_t width) {
  std::string text = printable(describe_instruction(method, instruction));
  if (text.size() <= width) return text;
  if (name(instruction.opcode).starts_with("invoke")) text.resize(std::min(text.size(), text.find('(')));
  const size_t operand = std::min(text.size(), name(instruction.opcode).size() + 1);
  return text.substr(0, operand) + elide_start(text.substr(operand), width - operand);
}

void write_below_row(Output& out, std::string_view text, Style style) {
  out.paragraph(text, out.terminal().width < 100 ? instruction_column + 2 : profile_column, style);
}

// The profile stands beside the instruction if both fit, else below it.
void write_listing_row(Output& out, const Method& method, uint32_t bci, std::string_view profile, Style style) {
  const std::optional<Instruction> instruction = instruction_at(method, bci);
  const std::optional<uint32_t> line = method.line_at(bci);
  std::string row = fmt::format("{:>6} {:>6}  ", line ? std::to_string(*line) : "?", bci);
  if (instruction)
    row += fitted_instruction(method, *instruction, std::max<size_t>(out.terminal().width, 60) - row.size());
  const std::string safe_profile = printable(profile);
  if (!profile.empty() && row.size() < profile_column && profile_column + safe_profile.size() <= out.terminal().width) {
    row.resize(profile_column, ' ');
    out.print("{}{}\n", row, out.styled(style, safe_profile));
    return;
  }
  out.write(row + "\n");
  write_below_row(out, profile, style);
}

// What the compiler sees at a site, and what it made of a call.
void write_compiler_rows(Output& out, const Snapshot& snapshot, const CodeIndex& index, const Method& method,
                         const Record& record) {
  if (method.mdo_with_training && record.position() < snapshot.data(method).normal_data_size())
    if (const Record sum = snapshot.compiler_data(method).find(record.bci());
        sum && !std::ranges::equal(sum.bytes(), record.bytes()))
      write_below_row(out, "with the training run: " + describe_record(snapshot, method, sum), Style::dim);
  if (!snapshot.code || !is_call(record.kind())) return;
  const SiteFate fate = index.fate_of(method, record);
  write_below_row(out, describe_fate(*snapshot.code, fate), fate.calls.empty() ? Style::green : Style::yellow);
}

void write_listing(Output& out, const Snapshot& snapshot, const CodeIndex& index, const Method& method,
                   ShowOptions show) {
  const MethodData mdo = snapshot.data(method);
  const analysis::FlowCounts flow{snapshot, method};
  std::vector<Record> at_instructions, others;
  for (const Record& record : mdo.records()) at_instructions.push_back(record);
  for (const Record& record : mdo.extra_records())
    (record.kind() == Kind::bit || record.kind() == Kind::speculative_trap ? at_instructions : others)
        .push_back(record);
  std::stable_sort(at_instructions.begin(), at_instructions.end(), [](auto& a, auto& b) { return a.bci() < b.bci(); });

  if (const std::string types = describe_record(snapshot, method, mdo.parameters()); !types.empty())
    out.paragraph("parameters: " + types, 2);
  Instructions plain{show.bytecode ? std::span{method.bytecode} : std::span<const uint8_t>{}};
  const auto list_instructions_before = [&](uint32_t bci) {
    for (; plain != plain.end() && (*plain).bci <= bci; ++plain)
      if ((*plain).bci < bci) write_listing_row(out, method, (*plain).bci, "", Style::plain);
  };
  if (!at_instructions.empty() || plain != plain.end())
    out.print("{}\n", out.styled(Style::dim, "  line    bci  instruction       profile"));
  for (const Record& record : at_instructions) {
    list_instructions_before(record.bci());
    std::string profile = describe_record(snapshot, method, record, flow.dropped_calls(record).value_or(0));
    if (profile.empty() && mdo.is_handler(record)) profile = "handler not entered";
    const Style style = record.trap_state() ? Style::yellow : record.execution_count() == 0u ? Style::dim : Style::cyan;
    write_listing_row(out, method, record.bci(), profile, style);
    write_compiler_rows(out, snapshot, index, method, record);
    if (show.raw) write_raw_text(out, record, raw_indent);
  }
  list_instructions_before(UINT32_MAX);
  if (!show.raw) return;
  out.print("  {} bytes: header {}, records {}, extra data {}\n", mdo.bytes().size(), snapshot.layout.header.data,
            mdo.normal_data_size(), mdo.extra_data_size());
  for (const Record& record : others) write_raw_text(out, record, raw_indent);
}

}  // namespace

void write_show(Output& out, const Snapshot& snapshot, const ReportOptions& options, ShowOptions show) {
  std::vector<const Method*> methods = select_methods(snapshot, options.methods);
  const size_t matches = methods.size();
  methods.resize(options.limit(matches));
  if (options.format == Format::json) return write_show_json(out, snapshot, methods, show.raw);

  const CodeIndex index{snapshot};
  write_notes(out, snapshot);
  if (matches == 0) out.write("No method has a profile.\n");
  for (const Method* method : methods) {
    if (method != methods.front()) out.write("\n");
    write_heading(out, snapshot, *method);
    write_listing(out, snapshot, index, *method, show);
  }
  if (methods.size() < matches) out.print("\n{} left out by --top.\n", counted(matches - methods.size(), "method"));
}

}  // namespace mda
