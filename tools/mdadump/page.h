// --format html, for each command whose report is a tab of the page.
#pragma once

#include <mda/profile/report/page.h>
#include <mda/tools/mdadump/commands.h>

namespace mda::dump {

// Writes the page, opened at `tab`, if it was asked for, and otherwise the command's own report.
void write_page_or(const Invocation& call, const Snapshot& snapshot, PageTab tab,
                   const std::function<void(Output&)>& report, const analysis::Findings* findings = nullptr);

}  // namespace mda::dump
