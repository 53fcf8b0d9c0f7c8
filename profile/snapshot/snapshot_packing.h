// The tables of snapshot.fbs that hold a Snapshot and its methods. Internal to the snapshot writer.
#pragma once

#include <flatbuffers/flatbuffers.h>
#include <mda/profile/snapshot/snapshot.h>

namespace mda {

namespace schema {
struct Method;
}

flatbuffers::Offset<schema::Method> pack_method(flatbuffers::FlatBufferBuilder& out, const Method& method);
// Finishes a buffer with all but the methods. It ends with the room for the offsets in their list.
void pack_head(flatbuffers::FlatBufferBuilder& out, const Snapshot& snapshot, size_t method_count);

}  // namespace mda
