// The commands that pass a source on as it is: summary, show and snapshot.
#include <mda/profile/report/show.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/snapshot_file.h>
#include <mda/tools/mdadump/page.h>

namespace mda::dump {

int run_summary(const Invocation& call) {
  const Snapshot snapshot = call.open();
  write_page_or(call, snapshot, PageTab::findings, [&](Output& out) { write_summary(out, snapshot, call.report); });
  return 0;
}

int run_show(const Invocation& call) {
  const Snapshot snapshot = call.open();
  const ShowOptions show{.raw = call.show.raw, .bytecode = call.show.bytecode};
  write_page_or(call, snapshot, PageTab::methods, [&](Output& out) { write_show(out, snapshot, call.report, show); });
  return 0;
}

int run_snapshot(const Invocation& call) {
  // Never destroyed: that would take a tenth of the run.
  static Snapshot& snapshot = *new Snapshot{call.open()};
  keep_methods(snapshot, call.report.methods);
  write_snapshot(snapshot, call.output_path);
  return 0;
}

}  // namespace mda::dump
