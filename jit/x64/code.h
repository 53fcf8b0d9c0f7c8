// Compiled code, with what the VM must know at each place where it can stop.
#pragma once

#include <mda/jit/passes/counter_placement.h>
#include <mda/jit/x64/registers.h>

#include <string>
#include <vector>

namespace mda::jit::x64 {

struct Location {
  enum class In : uint8_t { reg, frame, constant, virtual_object };
  In in;
  ir::Type type;
  uint32_t slot;   // which local or stack slot it is; in a virtual object, the field's offset
  uint32_t index;  // a register, a word of the frame, or an index into the Code's constants or virtual objects
  ir::Width width = ir::Width::i64;  // of a virtual object's field
};

// A run of one of the Code's arrays.
struct Run {
  uint32_t first = 0, count = 0;
  template <class T>
  std::span<const T> of(const std::vector<T>& items) const {
    return std::span{items}.subspan(first, count);
  }
};

struct CodePosition {
  uint16_t scope, bci;
};

struct InlinedScope {
  JavaMethod* method;
  CodePosition caller;  // unused in scope 0, the root
};

struct FrameRecord {
  CodePosition at;
  uint32_t stack_depth;
  Run locations;
};

struct VirtualObject {
  Klass* klass;
  int32_t length;  // of an array
  Run fields;
};

struct Site {
  uint32_t offset = 0;  // of the return address; one past the start of an instruction that faults
  ir::TrapKind trap;
  Guess guess;
  bool faults = false;
  CodePosition at;
  CodePosition origin;  // where a hoisted guard came from; otherwise `at`
  CountPoint count_point;
  uint32_t subject = 0;  // the address of what the node's `imm` names
  Run operands = {};     // of locations
  Run held_counts = {};  // of locations, whose `slot` is the address of a counter
  Run frames = {};       // innermost first
};

struct MachineCode {
  const uint8_t* start = nullptr;
  uint32_t size = 0;
  uint32_t instructions_size = 0;  // jump tables and constants follow
  uint32_t frame_words = 0;        // below the return address
  std::vector<Site> sites;         // by rising offset
  std::vector<InlinedScope> scopes;
  std::vector<FrameRecord> frames;
  std::vector<Location> locations;
  std::vector<uint64_t> constants;
  std::vector<VirtualObject> virtual_objects;
};

// What a listing says at an offset.
struct Remark {
  uint32_t offset;
  std::string text;
};

}  // namespace mda::jit::x64
