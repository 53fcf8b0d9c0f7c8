// Wires the HTML page into a command.
#include <mda/tools/mdadump/page.h>

namespace mda::dump {

void write_page_or(const Invocation& call, const Snapshot& snapshot, PageTab tab,
                   const std::function<void(Output&)>& report, const analysis::Findings* findings) {
  if (call.report.format != Format::html) return call.write(report);
  const PageOptions page{tab, call.source_path};
  const analysis::Findings found =
      findings ? analysis::Findings{}
               : analysis::find_problems(snapshot, {.methods = call.report.methods, .own = call.report.own});
  call.write([&](Output& out) { write_page(out, snapshot, findings ? *findings : found, call.report, page); });
}

}  // namespace mda::dump
