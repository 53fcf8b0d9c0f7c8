// The tables of snapshot.fbs that hold a Snapshot and its methods. Internal to the snapshot writer.
#pragma once

#include <flatbuffers/flatbuffers.h>
#include <mda/profile/snapshot/snapshot.h>

namespace mda {

namespace schema {
struct Method;
}

// Where the fields of a method's description lie, from the end of the buffer.
struct DescriptionOffsets {
  flatbuffers::uoffset_t class_name, name, descriptor, loader, source_file, bytecode, lines, references, reference_text,
      constants;
};
DescriptionOffsets pack_description(flatbuffers::FlatBufferBuilder& out, const Method& method);
flatbuffers::Offset<schema::Method> pack_method(flatbuffers::FlatBufferBuilder& out, const Method& method,
                                                const DescriptionOffsets& description);
// Finishes a buffer with all but the methods. It ends with the room for the offsets in their list.
void pack_head(flatbuffers::FlatBufferBuilder& out, const Snapshot& snapshot, size_t method_count);

}  // namespace mda
