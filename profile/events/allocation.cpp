// Delivers allocation events, and holds reporters to their contract.
#include <mda/layout/error.h>
#include <mda/profile/events/allocation.h>

#include <algorithm>

namespace mda {
namespace {

void require_allocation_size(int64_t size) {
  if (size < 0 && size != SIZE_UNKNOWN) throw UsageError("an allocation's size cannot be negative");
}

}  // namespace

bool AllocationListeners::Attachment::hears(std::string_view language) const {
  return languages.empty() || std::find(languages.begin(), languages.end(), language) != languages.end();
}

void AllocationListeners::attach(AllocationListener& listener, std::vector<std::string> languages) {
  detach(listener);
  attached_.push_back({next_serial_++, &listener, std::move(languages)});
}

void AllocationListeners::detach(const AllocationListener& listener) {
  std::erase_if(attached_, [&](const Attachment& each) { return each.listener == &listener; });
}

bool AllocationListeners::any_for(std::string_view language) const {
  return std::any_of(attached_.begin(), attached_.end(), [&](const Attachment& each) { return each.hears(language); });
}

void AllocationListeners::notify(Callback callback, const AllocationEvent& event, uint64_t serial_limit) const {
  // A callback may change the list, so each step finds its place again by serial.
  for (uint64_t from = 0;;) {
    const auto next = std::partition_point(attached_.begin(), attached_.end(),
                                           [&](const Attachment& each) { return each.serial < from; });
    if (next == attached_.end() || next->serial >= serial_limit) return;
    from = next->serial + 1;
    if (next->hears(event.language)) (next->listener->*callback)(event);
  }
}

PendingAllocation::PendingAllocation(AllocationListeners& listeners, const AllocationEvent& event)
    : listeners_(&listeners), event_(event), serial_limit_(listeners.next_serial_), depth_(listeners.depth_) {
  require_allocation_size(event.old_size);
  require_allocation_size(event.new_size);
  if (event.value == nullptr && event.old_size != 0) throw UsageError("a new allocation has an old size of 0");
  listeners.notify(&AllocationListener::on_enter, event_, serial_limit_);
  ++listeners.depth_;
}

void PendingAllocation::finish(const void* value, int64_t new_size) {
  if (listeners_->depth_ != depth_ + 1) throw UsageError("an allocation returned before one nested in it");
  if (value == nullptr) throw UsageError("an allocation returned no value");
  if (event_.value != nullptr && event_.value != value) throw UsageError("a reallocation returned another value");
  require_allocation_size(new_size);
  event_.value = value;
  event_.new_size = new_size;
  const AllocationListeners& listeners = *listeners_;
  leave();
  listeners.notify(&AllocationListener::on_return_value, event_, serial_limit_);
}

void PendingAllocation::leave() { --std::exchange(listeners_, nullptr)->depth_; }

}  // namespace mda
