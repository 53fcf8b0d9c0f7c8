// Turns a method's bytecode into a graph, for any tier and from any entry.
#pragma once

#include <mda/jit/ir/graph.h>
#include <mda/jit/profiling/site_counters.h>
#include <mda/jit/profiling/speculation.h>
#include <mda/jit/runtime/classes.h>
#include <mda/jit/runtime/heap/heap.h>

#include <optional>

namespace mda::jit::ir {

// One frame, as a continuation receives it: this header, then a word for each local and stack slot.
struct FrameBuffer {
  const void* entry;  // of the continuation that takes this frame
  uint64_t* slots() { return reinterpret_cast<uint64_t*>(this + 1); }
};
// The buffer of the next frame inward follows at this distance.
size_t frame_buffer_size(const JavaMethod& method);

// An entry in the middle of a method.
struct Continuation {
  enum class Cause : uint8_t { hot_loop, deoptimization, exception };
  Cause cause;
  uint32_t bci = 0;
  // The frame is waiting in the call at `bci`: it runs the next frame's continuation in place of the callee.
  bool in_call = false;
  uint32_t stack_depth = 0;
  std::span<const Type> slots;  // none where a slot holds nothing
};

struct BuildRequest {
  JavaMethod& method;
  CodeKind kind;
  const Speculation& speculation;
  Classes& classes;
  Heap& heap;
  const Threads& threads;
  SiteCounters& site_counters;
  std::optional<Continuation> continuation;
  uint32_t call_period = 0, loop_period = 0;  // of first-tier notifications; 0 means never
  const void* cache_miss = nullptr;           // the first entry of each InlineCache
  bool adds_stress = false;                   // guards that count ThreadState::stress_countdown down, and fail at 0
  bool is_early = false;                      // the method is hot only by its training
  // Other threads then get the VM's lock between blocks, so links, classes and profiles may grow during the build.
  bool in_background = false;
};

// Thrown by an early build that would leave out what the training ran often.
struct NotReady {};

// Throws BadInput if the bytecode is malformed. Never loads a class or runs Java.
Graph& build_graph(const BuildRequest& request, std::pmr::memory_resource* arena, LowMemory::Lease& data,
                   LowMemory::Lease& edge_counters, std::optional<Graph>& storage);

}  // namespace mda::jit::ir
