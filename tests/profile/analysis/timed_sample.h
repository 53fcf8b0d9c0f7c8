// The sample snapshot with 1,000 CPU samples, whose every share can be worked out by hand.
#pragma once

#include <mda/tests/profile/analysis/editing.h>

namespace mda::test {

//  pkg.Main::run, interpreted
//    pkg.Foo::work, level 4                  200
//      at call_bci: [dispatch]               100
//      at call_bci: lib.A::area, level 4     150
//        pkg.Foo::work, level 3               50
//      at 41: pkg.Foo::idle, inlined
//        java.lang.String::length, level 1   300
//  [collector]                               170
//  [unknown]
//    lib.A::area                              30
inline void add_cpu_samples(Snapshot& snapshot) {
  const std::string descriptor = work_of(snapshot).descriptor;
  SampleTree tree;
  const uint32_t run = tree.method({{"pkg.Main", "run", "()V"}}), area = tree.method({{"lib.A", "area", "()I"}});
  const uint32_t work = tree.method({{"pkg.Foo", "work", descriptor}, Work::java, "app"});
  const uint32_t idle = tree.method({{"pkg.Foo", "idle", descriptor}});
  const uint32_t length = tree.method({{"java.lang.String", "length", descriptor}, Work::java, {}, true});
  const auto all = [&](Work kind) { return SampledFrame{tree.method(SampledMethod::standing_for(kind))}; };
  const auto add = [&](std::vector<SampledFrame> stack, uint64_t samples) { tree.add(stack, samples); };
  const SampledFrame root{run, 0, 0}, call{work, call_bci, 4, false, 7};
  add({root, {work, {}, 4, false, 7}}, 200);
  add({root, call, all(Work::dispatch)}, 100);
  add({root, call, {area, {}, 4}}, 150);
  add({root, call, {area, 1, 4}, {work, {}, 3}}, 50);
  add({root, {work, 41, 4, false, 7}, {idle, 0, 4, true, 7}, {length, {}, 1}}, 300);
  add({all(Work::collector)}, 170);
  add({all(Work::unknown), {area, {}, 4}}, 30);
  CpuSamples& samples = snapshot.samples.emplace(tree.take());
  samples.detail = LeafDetail::compilation;
  samples.period_ns = 4'000'000;
  samples.duration_ns = samples.user_ns = 4'000'000'000;
  samples.kernel_ns = 0;
}

inline Snapshot timed_sample() {
  Snapshot snapshot = sample_snapshot();
  add_cpu_samples(snapshot);
  return snapshot;
}

}  // namespace mda::test
