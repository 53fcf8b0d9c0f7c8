// Where a VM's CPU time went: the stacks that were sampled, as one tree of calls.
#pragma once

#include <mda/profile/events/site.h>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace mda {

// What kind of code a frame is in.
enum class Work : uint8_t {
  java,
  dispatch,  // finding the target of a virtual call; its caller is the call site
  stub,      // other code that the VM generates, such as for copying arrays
  vm,
  native,
  compiler,
  collector,
  unknown,  // as a root: the stack's outer frames were not found
};
std::string_view name(Work work);

// Unless it is Java, the class is a library's file name or is empty, and there is no descriptor.
// Another profiler's stacks may lack a Java method's descriptor too.
struct SampledMethod : MethodRef {
  Work work = Work::java;
  std::optional<std::string> loader = {};
  bool is_jdk = false;

  static SampledMethod standing_for(Work work);  // for all such work: [collector], [dispatch], [unknown]
  std::string label() const { return work == Work::java ? qualified_name() : name; }
  auto operator<=>(const SampledMethod&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 errs
};

struct SampledFrame {
  uint32_t method = 0;                // in CpuSamples::methods
  std::optional<uint16_t> bci = {};   // of the call that it is in, or in the innermost frame of the instruction
  std::optional<uint8_t> level = {};  // of the code that ran, as HotSpot numbers tiers
  bool inlined = false;               // into its caller
  uint32_t compile_id = 0;            // 0 if it is interpreted or unknown
  bool operator==(const SampledFrame&) const = default;
};

struct SampleNode {
  static constexpr uint32_t no_caller = UINT32_MAX;

  uint32_t caller = no_caller;  // an earlier node
  SampledFrame frame;
  uint64_t samples = 0;  // in which this was the innermost frame
  bool operator==(const SampleNode&) const = default;
};

// What is known of a sample that falls between two calls in compiled code. Its callers are always exact.
enum class LeafDetail : uint8_t {
  exact,        // the inlined methods that it is in
  compilation,  // only the compiled method, whose self time so includes what it inlined
  guessed,      // the inlined methods of the next safepoint, or whatever another profiler took them to be
};

struct CpuSamples {
  std::vector<SampledMethod> methods;
  std::vector<SampleNode> nodes;
  LeafDetail detail = LeafDetail::exact;

  std::optional<uint64_t> period_ns = {};    // the CPU time that a sample stands for
  std::optional<uint64_t> duration_ns = {};  // by the wall clock
  // The CPU time of the whole process meanwhile. Only the first is sampled.
  std::optional<uint64_t> user_ns = {}, kernel_ns = {};

  uint64_t total() const;
  const SampledMethod& method_of(const SampleNode& node) const { return methods[node.frame.method]; }
  std::vector<uint64_t> subtree_totals() const;  // for each node: its samples and those of all that it calls
  void check() const;                            // throws BadInput unless every index is sound and the total fits

  bool operator==(const CpuSamples&) const = default;
};

//   SampleTree tree;
//   const SampledFrame stack[] = {{tree.method(main), 7, 0}, {tree.method(work), {}, 4}};
//   tree.add(stack);
//   snapshot.samples = tree.take();
class SampleTree {
 public:
  uint32_t method(const SampledMethod& method);
  void add(std::span<const SampledFrame> outermost_first, uint64_t samples = 1);  // of one frame or more
  uint32_t node(uint32_t caller, const SampledFrame& frame);
  void count(uint32_t node, uint64_t samples);
  CpuSamples take() { return std::move(samples_); }

 private:
  struct NodeHash {
    size_t operator()(const SampleNode& node) const;
  };

  CpuSamples samples_;
  std::map<SampledMethod, uint32_t> methods_;
  std::unordered_map<SampleNode, uint32_t, NodeHash> nodes_;  // with no samples in the key
};

// Walks the tree depth first, with no recursion. Each node is entered before, and left after, those that it calls.
void walk_samples(const CpuSamples& samples, auto&& enter, auto&& leave) {
  constexpr uint32_t none = SampleNode::no_caller;
  std::vector<uint32_t> first_callee(samples.nodes.size(), none), next(samples.nodes.size());
  uint32_t at = none;
  for (auto node = static_cast<uint32_t>(samples.nodes.size()); node-- > 0;) {
    const uint32_t caller = samples.nodes[node].caller;
    next[node] = std::exchange(caller == none ? at : first_callee[caller], node);
  }
  while (at != none) {
    enter(at);
    if (first_callee[at] != none) {
      at = first_callee[at];
      continue;
    }
    for (leave(at); next[at] == none && samples.nodes[at].caller != none;) leave(at = samples.nodes[at].caller);
    at = next[at];
  }
}

}  // namespace mda
