// What a snapshot tells of the program as a whole: who calls whom, which types are interfaces, and whose code is whose.
#pragma once

#include <mda/profile/analysis/identity.h>
#include <mda/profile/analysis/outcomes.h>
#include <mda/profile/snapshot/snapshot.h>

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <tuple>
#include <unordered_set>
#include <vector>

namespace mda::analysis {

struct CallSite {
  const Method* caller;
  uint32_t bci;
  uint64_t calls;
  const Method* via = nullptr;  // the JDK method that it calls, if it reaches the callee only through that
};

// A snapshot has no class hierarchy, so a call is traced only where names settle it: to the class that it names, to a
// recorded receiver's class, or to the only profiled method of that name and descriptor.
class ProgramIndex {
 public:
  explicit ProgramIndex(const Snapshot& snapshot);  // which must outlive this

  // The sites that made at least `min_calls`. One in the JDK gives way to the program's own sites, if any are a few
  // calls above it: HashMap::hash is reached from where the program calls HashMap::get.
  std::vector<CallSite> callers_of(const Method& method, uint64_t min_calls) const;
  std::vector<CallSite> direct_callers(const Method& method, uint64_t min_calls) const;
  const Method* only_method_for(const CallTarget& target) const;  // null if none or several have its selector
  bool is_interface(std::string_view class_name) const { return interfaces_.contains(class_name); }  // as far as known
  bool is_program_class(std::string_view class_name) const;

  // Null unless the snapshot has specializations, and this instruction ran.
  const SpecializedNode* node_at(const Method& method, uint32_t bci) const;
  // The logged deoptimizations whose site is in this method.
  std::span<const Deoptimization* const> deopts_in(const Method& method) const;

 private:
  struct Implementation {
    uint32_t selector, holder;  // their ids
    const Method* method;
  };
  using MethodKey = std::tuple<std::string_view, std::string_view, std::string_view>;

  std::vector<CallSite> program_sites_above(const Method& method, uint64_t min_calls) const;
  std::span<const Implementation> implementations_of(std::string_view selector) const;
  const Method* implementation_in(std::span<const Implementation> candidates, std::string_view class_name) const;
  size_t position_of(const Method& method) const { return static_cast<size_t>(&method - methods_.data()); }
  void add_implementations();
  void add_calls(const Snapshot& snapshot, const Method& caller);

  std::span<const Method> methods_;
  NameTable selectors_, holders_;
  std::vector<Implementation> implementations_;  // by selector, then by holder
  std::vector<size_t> selector_starts_;          // among those, and then their end
  std::vector<std::vector<CallSite>> callers_;   // for each method
  std::unordered_set<std::string_view> interfaces_, program_packages_;
  std::map<std::pair<MethodKey, uint32_t>, const SpecializedNode*> nodes_;
  std::map<MethodKey, std::vector<const Deoptimization*>> deopts_;
};

}  // namespace mda::analysis
