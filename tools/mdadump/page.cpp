// Wires the HTML page into a command.
#include <mda/tools/mdadump/page.h>

#include <sstream>

namespace mda::dump {

Command with_page(Command command) {
  command.formats.push_back(Format::html);
  command.options.push_back({"--source-path", "DIRS", "For HTML: roots of source trees, with colons between"});
  return command;
}

void write_page_or(const Invocation& call, const Snapshot& snapshot, PageTab tab,
                   const std::function<void(Output&)>& report, const analysis::Findings* findings) {
  if (call.report.format != Format::html) {
    if (call.has("--source-path")) throw UsageError("--source-path needs --format html");
    return call.write(report);
  }
  PageOptions page{tab};
  for (const std::string& list : call.values("--source-path")) {
    std::istringstream roots{list};
    for (std::string root; std::getline(roots, root, ':');)
      if (!root.empty()) page.source_path.push_back(root);
  }
  const analysis::Findings found =
      findings ? analysis::Findings{} : analysis::find_problems(snapshot, {call.report.methods});
  call.write([&](Output& out) { write_page(out, snapshot, findings ? *findings : found, call.report, page); });
}

}  // namespace mda::dump
