// Converts between CPU samples and their table in snapshot.fbs. Internal to the snapshot reader and writer.
#pragma once

#include <mda/profile/snapshot/cpu_samples.h>
#include <mda/profile/snapshot/unpacker.h>

namespace mda {
namespace schema {
struct CpuSamples;
}

flatbuffers::Offset<schema::CpuSamples> pack_samples(flatbuffers::FlatBufferBuilder& out, const CpuSamples& samples);
CpuSamples unpack_samples(Unpacker& in, const schema::CpuSamples& from);

}  // namespace mda
