// What a vector_loop node runs: some iterations of a loop, several at a time. Its vectors exist only inside it, and it
// never stops for the VM.
#pragma once

#include <mda/jit/ir/graph.h>

#include <array>
#include <optional>

namespace mda::jit::ir {

inline constexpr size_t most_vectors = 14, most_vector_addresses = 8;

struct VectorStep {
  enum class Kind : uint8_t {
    // These name an input of the node.
    spread,       // a value, in every lane
    first_lane,   // a value, and zeros in the other lanes
    count,        // a value, and one more in each lane after it
    load,         // the address for the first iteration
    load_spread,  // the address of one element for all iterations
    store,        // like load
    // These do not.
    compute,
    minimum,
    maximum,
    equal,       // all ones in each lane where that holds
    greater,     // likewise, of signed numbers
    float_test,  // likewise, as `cond` says
    blend,       // by such lanes, the second input, or else the third
  };
  Kind kind;
  Width lane;                   // of the result, or of what is stored
  uint8_t to = 0;               // the number of a vector
  std::array<uint8_t, 3> in{};  // likewise
  Op op = Op::constant;         // what to compute
  Width from = lane;            // of an element in memory, or of the lanes to convert
  uint8_t operand = 0;          // the index of the node's input, a shift's distance, or a Rounding
  bool accumulates = false;     // in a vector that is folded at the end
  Cond cond = {};

  bool has_address() const { return kind >= Kind::load && kind <= Kind::store; }
  bool is_test() const { return kind >= Kind::equal && kind <= Kind::float_test; }
  bool is_resized() const { return size_of(from) != size_of(lane); }
  bool names_input() const { return kind <= Kind::store; }
};

struct VectorLoop {
  uint32_t lanes;
  List<VectorStep> before, body;
  // How often a test has held, by lane. The node adds that to a counter.
  struct Tally {
    VectorStep fold;
    uint64_t* counter;
  };
  List<Tally> tallies;
  // With AVX-512, a mask lets a vector run fewer iterations than it has lanes, so there may be any number. Without,
  // they are a multiple of `lanes`, but for those that run singly until `aligned` is reached.
  bool has_masks;
  uint32_t vectors = 0;
  const VectorStep* aligned = nullptr;  // an access whose first whole vector is to start at a multiple of its size
  std::optional<VectorStep> fold = {};  // joins the lanes of vector `to` into the node's value

  int vector_bytes() const { return has_masks ? 64 : 32; }
  int bytes_of(Width lane) const { return static_cast<int>(lanes) * size_of(lane); }
};

}  // namespace mda::jit::ir
