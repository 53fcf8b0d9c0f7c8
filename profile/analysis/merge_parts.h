// The sums that a Merger keeps for methods and for events. Not for use outside this folder.
#pragma once

#include <mda/layout/builder.h>
#include <mda/profile/analysis/merge_timeline.h>
#include <mda/profile/analysis/outcomes.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/snapshot/snapshot.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

namespace mda::analysis {

// Rounds each input alone, so that sums do not depend on order. What ran never becomes what did not.
struct Weight {
  double factor;

  uint64_t of(uint64_t count) const {
    if (factor == 1 || count == 0) return count;
    const long double scaled = std::round(static_cast<long double>(count) * factor);
    return scaled >= 0x1p64L ? UINT64_MAX : std::max<uint64_t>(static_cast<uint64_t>(scaled), 1);
  }
  void add(uint64_t& sum, uint64_t count) const { sum = saturating_add(sum, of(count)); }
  // A sum with an unknown part is unknown.
  void add(std::optional<uint64_t>& sum, std::optional<uint64_t> count) const {
    sum = sum && count ? std::optional{saturating_add(*sum, of(*count))} : std::nullopt;
  }
};

// The layout that holds what all of the inputs hold, and every trap reason by name.
class MergedLayout {
 public:
  void add(const Layout& layout);
  Layout result(uint32_t rows_needed) const;
  bool loses_failures() const { return drops_others_ && lacks_failures_; }

 private:
  uint8_t width_ = 0;
  bool drops_others_ = false, lacks_failures_ = false, lacks_counters_ = false, lacks_history_ = false;
  bool lacks_decompiles_ = false, lacks_ir_size_ = false, has_osr_history_ = false, history_has_exceptions_ = false;
  bool lacks_exception_flag_ = false;
};

// The classes of a call's arguments and result, or of a method's parameters, in the inputs that profile them.
class TypeSums {
 public:
  void add(const Record& record, ComparableOutcomes& outcomes);
  bool empty() const { return entries_.empty(); }
  TypePlan::Call plan(uint32_t bci) const;
  void mark_classes(std::vector<bool>& is_used) const;
  void write(MethodDataWriter& mdo, const Record& record, std::span<const uint64_t> klass_of) const;

 private:
  struct Entry {
    std::optional<uint32_t> id;  // of the one class seen
    bool null_seen = false, many_seen = false;
  };
  static constexpr uint64_t result_slot = UINT64_MAX;
  std::map<uint64_t, Entry> entries_;  // by slot
};

// One version of one method.
class MethodSum {
 public:
  MethodSum(const Snapshot& snapshot, const Method& method, std::string_view class_name);

  // The method must have the same CodeShape as the first.
  void add(const Snapshot& snapshot, const Method& method, ComparableOutcomes& outcomes, Weight weight);
  uint32_t rows_needed() const;
  void mark_classes(std::vector<bool>& is_used) const;  // by id in the NameTable
  // `klass_of` gives the class word for each id in the Merger's NameTable, in the order of the names.
  Method result(const Layout& layout, std::span<const uint64_t> klass_of) const;

 private:
  struct Marks {
    DeoptReason trap = DeoptReason::none;
    bool many_traps = false, recompiled = false, null_seen = false, exception_seen = false;

    void add(const Record& record);
  };
  struct Site {
    uint32_t bci;
    Kind kind;
    Marks marks = {};
    bool others_unknown = false;
    Outcomes outcomes = {};  // by rising key
    TypeSums types = {};
  };

  void add_description(const Method& method);
  void add_header(const MethodData& mdo, Weight weight);
  std::vector<uint8_t> empty_mdo(const Layout& layout) const;

  Method method_;  // with no MDO
  std::vector<Site> sites_;
  TypeSums parameters_;
  std::map<uint32_t, Marks> extra_sites_;
  std::map<std::pair<DeoptReason, bool>, uint64_t> traps_;  // by reason and OSR
  uint64_t invocations_ = 0, backedges_ = 0, invocations_start_ = 0, backedges_start_ = 0;
  uint64_t decompiles_ = 0, overflow_recompiles_ = 0, overflow_traps_ = 0, ir_size_ = 0;
};

// Allocations and specializations are added up, and compiler events are put on one timeline.
class EventSums {
 public:
  void add(const EventSections& events, const StableNames& names, Weight weight);
  EventSections result() const;

 private:
  using Executions = std::map<std::pair<uint32_t, std::vector<std::string>>, uint64_t>;
  using KindKey = std::pair<std::string, std::vector<std::string>>;

  std::optional<MergedTimeline> timeline_;
  std::optional<std::map<AllocationSite, SiteAllocations>> allocations_;
  std::optional<std::map<KindKey, std::map<std::pair<CodeSite, std::optional<MethodRef>>, Executions>>> nodes_;
};

class SampleSums {
 public:
  void add(const std::optional<CpuSamples>& input, const StableNames& names, Weight weight);
  std::optional<CpuSamples> result() const;
  bool are_left_out() const { return any_ && lacking_; }  // a part of the fleet would pass for the whole

 private:
  SampleTree tree_;
  std::vector<uint64_t> nanoseconds_;  // for each node
  bool any_ = false, lacking_ = false;
  LeafDetail detail_ = LeafDetail::exact;
  std::optional<uint64_t> period_ns_ = UINT64_MAX, user_ns_ = 0, kernel_ns_ = 0;
};

}  // namespace mda::analysis
