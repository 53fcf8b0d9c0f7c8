// A small snapshot whose every number can be worked out by hand.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

namespace mda::test {

//  line  bci
//     3    0  iload_0; 1 ifeq 7; 4 goto 32
//     4    7  iload_0; 8 tableswitch {5: 32, 6: 36, default: 45}
//     5   32  aload_1; 33 checkcast; 36 invokeinterface
//     6   41  invokestatic; 44 iaload; 45 ireturn
std::vector<uint8_t> sample_code();

// pkg.Foo::work has that code and the counts in sample.cpp. pkg.Foo::idle and java.lang.String::length, which is
// hotter than either, have no records.
Snapshot sample_snapshot(const Layout& layout = hotspot17_layout(8, std::endian::little));

}  // namespace mda::test
