// mdadump time
#include <mda/profile/report/time.h>
#include <mda/tools/mdadump/commands.h>
#include <mda/tools/mdadump/page.h>

namespace mda::dump {

int run_time(const Invocation& call) {
  const Snapshot snapshot = call.open();
  if (!snapshot.samples) {
    for (const std::string& note : snapshot.notes)
      if (note.starts_with(unsampled_note))
        throw Unsupported(note + " Or give --samples another profiler's collapsed stacks.");
    throw Unsupported(
        fmt::format("{} has no CPU samples; take them from a running JVM with --sample SECONDS, or give --samples FILE",
                    call.sources[0]));
  }
  write_page_or(call, snapshot, PageTab::time, [&](Output& out) { write_time(out, snapshot, call.report); });
  return 0;
}

}  // namespace mda::dump
