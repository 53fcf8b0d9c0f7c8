// `mdadump show` as JSON.
#pragma once

#include <mda/profile/report/json.h>
#include <mda/profile/snapshot/snapshot.h>

#include <span>

namespace mda {

void write_show_json(Output& out, const Snapshot& snapshot, std::span<const Method* const> methods, bool raw);

}  // namespace mda
