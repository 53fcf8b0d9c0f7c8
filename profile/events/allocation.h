// Allocation events, after Truffle's: a language reports each allocation, and listeners hear of it before and after.
#pragma once

#include <mda/profile/events/records.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mda {

inline constexpr int64_t SIZE_UNKNOWN = std::numeric_limits<int64_t>::min();

struct AllocationEvent {
  std::string_view language;
  const void* value = nullptr;           // null on entering a new allocation; the same on both sides of a reallocation
  int64_t old_size = 0;                  // 0 for a new allocation
  int64_t new_size = 0;                  // an estimate on entry; a reallocation may shrink
  const AllocationSite* site = nullptr;  // if the language knows it
};

class AllocationListener {
 public:
  virtual ~AllocationListener() = default;
  virtual void on_enter(const AllocationEvent&) {}
  // Comes only after this listener's own on_enter, innermost allocation first, and never for a failed allocation.
  virtual void on_return_value(const AllocationEvent&) {}
};

// The listeners of one thread of execution, shared by its languages. A callback may attach, detach and allocate.
class AllocationListeners {
 public:
  // The listener must outlive its attachment. With no languages named, it hears all.
  void attach(AllocationListener& listener, std::vector<std::string> languages = {});
  void detach(const AllocationListener& listener);

  bool any_for(std::string_view language) const;
  bool empty() const { return attached_.empty(); }

 private:
  friend class PendingAllocation;
  using Callback = void (AllocationListener::*)(const AllocationEvent&);

  struct Attachment {
    uint64_t serial;  // rises, so that it tells which listeners were there when an allocation began
    AllocationListener* listener;
    std::vector<std::string> languages;

    bool hears(std::string_view language) const;
  };

  void notify(Callback callback, const AllocationEvent& event, uint64_t serial_limit) const;

  std::vector<Attachment> attached_;
  uint64_t next_serial_ = 0;
  size_t depth_ = 0;
};

// An allocation that has been entered. To let it go out of scope without a value means that it failed.
class [[nodiscard]] PendingAllocation {
 public:
  PendingAllocation(const PendingAllocation&) = delete;
  PendingAllocation& operator=(const PendingAllocation&) = delete;
  ~PendingAllocation() {
    if (listeners_ != nullptr) leave();
  }

  // While a listener is attached, throws UsageError if an inner allocation is still pending, if the value is
  // null or not the one being reallocated, or if the size is negative.
  void on_return_value(const void* value, int64_t new_size) {
    if (listeners_ != nullptr) finish(value, new_size);
  }

 private:
  friend class AllocationReporter;

  PendingAllocation() = default;
  PendingAllocation(AllocationListeners& listeners, const AllocationEvent& event);
  void finish(const void* value, int64_t new_size);
  void leave();

  AllocationListeners* listeners_ = nullptr;  // null if nobody listened, or once finished
  AllocationEvent event_;
  uint64_t serial_limit_ = 0;
  size_t depth_ = 0;
};

// One language's side of the events. With no listener attached, a report is one test.
class AllocationReporter {
 public:
  AllocationReporter(AllocationListeners& listeners, std::string language)
      : listeners_(listeners), language_(std::move(language)) {}

  bool is_active() const { return !listeners_.empty() && listeners_.any_for(language_); }

  // A new allocation passes no value and an old size of 0. Either size may be SIZE_UNKNOWN.
  PendingAllocation on_enter(const void* value, int64_t old_size, int64_t new_size_estimate,
                             const AllocationSite* site = nullptr) {
    if (!is_active()) return {};
    return {listeners_, {language_, value, old_size, new_size_estimate, site}};
  }

 private:
  AllocationListeners& listeners_;
  std::string language_;
};

}  // namespace mda
