// A record as it lies in memory, for `show --raw`: each cell's offset, bytes, name and value.
#pragma once

#include <mda/profile/record.h>
#include <mda/profile/report/json.h>

namespace mda {

void write_raw_text(Output& out, const Record& record, size_t indent);
void write_raw_fields(Json& json, const Record& record);

}  // namespace mda
