// Converts between EventSections and its tables in snapshot.fbs. Internal to the snapshot reader and writer.
#pragma once

#include <mda/profile/events/records.h>
#include <mda/profile/snapshot/unpacker.h>

namespace mda {
namespace schema {
struct EventSections;
}

flatbuffers::Offset<schema::EventSections> pack_events(flatbuffers::FlatBufferBuilder& out,
                                                       const EventSections& events);
EventSections unpack_events(Unpacker& in, const schema::EventSections* from);

}  // namespace mda
