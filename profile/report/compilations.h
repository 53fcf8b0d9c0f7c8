// The report of compilations, failures and deoptimizations, in text and JSON.
#pragma once

#include <mda/profile/events/records.h>
#include <mda/profile/report/output.h>

namespace mda {

// A deoptimization is chosen by the method of its site or by that of its code. `top` keeps the slowest compilations.
void write_compilations(Output& out, const CompilerEvents& events, const ReportOptions& options = {});

}  // namespace mda
