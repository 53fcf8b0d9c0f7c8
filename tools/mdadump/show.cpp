// The commands that pass a source on as it is: summary, show and snapshot.
#include <mda/profile/report/show.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/snapshot_file.h>
#include <mda/tools/mdadump/page.h>

namespace mda::dump {
namespace {

const Registration summary_command{with_page({
    .name = "summary",
    .summary = "Show the VM and its hottest methods on one screen (the default)",
    .example = "mdadump 4242 --top 20",
    .run =
        [](const Invocation& call) {
          const Snapshot snapshot = call.open();
          write_page_or(call, snapshot, PageTab::findings,
                        [&](Output& out) { write_summary(out, snapshot, call.report); });
          return 0;
        },
})};

const Registration show_command{with_page({
    .name = "show",
    .summary = "List every record beside its instruction and line",
    .example = "mdadump show app.mda --method 'pkg.Parser::next*'",
    .options = {{"--raw", "", "Add each record's offset and cell bytes"},
                {"--bytecode", "", "Also list the instructions that have no record"}},
    .run =
        [](const Invocation& call) {
          const Snapshot snapshot = call.open();
          const ShowOptions show{.raw = call.has("--raw"), .bytecode = call.has("--bytecode")};
          write_page_or(call, snapshot, PageTab::methods,
                        [&](Output& out) { write_show(out, snapshot, call.report, show); });
          return 0;
        },
})};

const Registration snapshot_command{{
    .name = "snapshot",
    .summary = "Save a source as a .mda file, which opens anywhere",
    .example = "mdadump snapshot 4242 -o app.mda",
    .formats = {},
    .run =
        [](const Invocation& call) {
          // Never destroyed: that would take a tenth of the run.
          static Snapshot& snapshot = *new Snapshot{call.open()};
          keep_methods(snapshot, call.report.methods);
          write_snapshot(snapshot, call.output_path);
          return 0;
        },
}};

}  // namespace
}  // namespace mda::dump
