// Specialization statistics, after Truffle's: every list of argument classes that each node ran each specialization on.
#pragma once

#include <mda/profile/events/records.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace mda {

// Any word by which a VM tells its classes apart, such as an address.
using ValueClass = uintptr_t;
inline constexpr ValueClass null_value_class = 0;

// What the statistics need to know of a VM's values. Neither function is asked about null.
class ValueClasses {
 public:
  virtual ~ValueClasses() = default;
  virtual ValueClass class_of(const void* value) const = 0;
  virtual std::string name_of(ValueClass value_class) const = 0;
};

class NodeStatistics {
 public:
  NodeStatistics(const ValueClasses& classes, SpecializedNode node, size_t specializations)
      : classes_(classes), node_(std::move(node)), specializations_(specializations) {}
  NodeStatistics(const NodeStatistics&) = delete;
  NodeStatistics& operator=(const NodeStatistics&) = delete;

  ValueClass resolve_value_class(const void* value) const {
    return value == nullptr ? null_value_class : classes_.class_of(value);
  }

  // Each throws UsageError if the node has no such specialization.
  void accept_execute(uint32_t specialization, ValueClass first) { ++counter(specialization, std::array{first}); }
  void accept_execute(uint32_t specialization, ValueClass first, ValueClass second) {
    ++counter(specialization, std::array{first, second});
  }
  void accept_execute(uint32_t specialization, std::span<const ValueClass> arguments) {
    ++counter(specialization, arguments);
  }
  // For a VM that counts in its own code, and hands over the totals.
  void accept_executions(uint32_t specialization, std::span<const ValueClass> arguments, uint64_t executions) {
    counter(specialization, arguments) += executions;
  }

  // The count of one combination. It keeps its address, so an inline cache may add to it directly.
  uint64_t& counter(uint32_t specialization, std::span<const ValueClass> arguments);

  // The counts so far. Classes of one name are merged.
  SpecializedNode record() const;

 private:
  struct Combination {
    std::vector<ValueClass> arguments;
    SpecializedExecutions executions;
  };

  const ValueClasses& classes_;
  SpecializedNode node_;
  size_t specializations_;
  std::unordered_multimap<size_t, Combination> by_hash_;
  Combination* latest_ = nullptr;
};

// The nodes of one thread of execution.
class SpecializationStatistics {
 public:
  explicit SpecializationStatistics(const ValueClasses& classes) : classes_(classes) {}

  // The node lives as long as this object. Nodes of equal kinds are summed up together.
  NodeStatistics& create_node(const NodeKind& kind, CodeSite site, std::optional<MethodRef> target = std::nullopt);

  // The nodes that ran, in order of site.
  SpecializationProfile profile() const;

 private:
  const ValueClasses& classes_;
  std::vector<NodeKind> kinds_;
  std::deque<NodeStatistics> nodes_;
};

}  // namespace mda
