// `mdadump code` as JSON.
#pragma once

#include <mda/profile/report/json.h>
#include <mda/profile/snapshot/code_index.h>

namespace mda {

void write_code_json(Output& out, const Snapshot& snapshot, std::span<const CompiledMethod* const> compilations);
// The members target, dispatch, linked, why and limit.
void write_call_fields(Json& json, const CompiledCode& all, const CodeIndex& index, const CompiledMethod& code,
                       const CompiledCall& call);

}  // namespace mda
