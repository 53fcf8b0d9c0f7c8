// Writes compiler events as a JDK Flight Recorder recording, under the JDK's own event and field names.
#pragma once

#include <mda/profile/events/records.h>

#include <cstdint>
#include <string>
#include <vector>

namespace mda {

// One chunk of jdk.Compilation, jdk.CompilationFailure and jdk.Deoptimization events.
std::vector<uint8_t> encode_jfr(const CompilerEvents& events);

void write_jfr(const CompilerEvents& events, const std::string& path);

}  // namespace mda
