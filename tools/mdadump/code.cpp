// mdadump code
#include <mda/profile/report/code.h>
#include <mda/tools/mdadump/commands.h>

namespace mda::dump {

int run_code(const Invocation& call) {
  const Snapshot snapshot = call.open();
  call.write([&](Output& out) { write_code(out, snapshot, call.report, {.traps = call.code.traps}); });
  return 0;
}

}  // namespace mda::dump
