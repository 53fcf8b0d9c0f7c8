// What reports say alike: the source, its notes, and a method's identity, counts and traps.
#pragma once

#include <mda/profile/report/json.h>
#include <mda/profile/report/output.h>
#include <mda/profile/snapshot/snapshot.h>

namespace mda {

inline constexpr int json_schema = 1;

// The members that open a JSON report: schema, vm, process, taken_ms, jit, sample, notes and skipped.
void write_source_fields(Json& json, const Snapshot& snapshot);
// The members class, name and descriptor.
void write_name_fields(Json& json, const auto& method) {
  json.field("class", method.class_name).field("name", method.name).field("descriptor", method.descriptor);
}
// The snapshot's notes and what it skipped, as text; nothing if there are none.
void write_notes(Output& out, const Snapshot& snapshot);
// The members that tell of a whole method: its name, origin, counts, level, maturity and traps.
void write_method_fields(Json& json, const Snapshot& snapshot, const Method& method);

}  // namespace mda
