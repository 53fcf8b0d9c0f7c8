// Converts between compiled code, health and activity, and their tables in snapshot.fbs. Internal to the snapshot
// reader and writer.
#pragma once

#include <mda/profile/snapshot/activity.h>
#include <mda/profile/snapshot/compiled_code.h>
#include <mda/profile/snapshot/unpacker.h>

namespace mda {
namespace schema {
struct CompiledCode;
struct JitHealth;
struct Activity;
struct RecentCounts;
}  // namespace schema

flatbuffers::Offset<schema::CompiledCode> pack_code(flatbuffers::FlatBufferBuilder& out, const CompiledCode& code);
flatbuffers::Offset<schema::JitHealth> pack_health(flatbuffers::FlatBufferBuilder& out, const JitHealth& health);
flatbuffers::Offset<schema::Activity> pack_activity(flatbuffers::FlatBufferBuilder& out, const Activity& activity);
flatbuffers::Offset<schema::RecentCounts> pack_recent(flatbuffers::FlatBufferBuilder& out, const RecentCounts& recent);

CompiledCode unpack_code(Unpacker& in, const schema::CompiledCode& from);
JitHealth unpack_health(const schema::JitHealth& from);
Activity unpack_activity(Unpacker& in, const schema::Activity& from);
RecentCounts unpack_recent(Unpacker& in, const schema::RecentCounts& from);

}  // namespace mda
