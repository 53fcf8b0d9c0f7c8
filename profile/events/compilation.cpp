// The clock behind compiler events, and the in-memory log.
#include <mda/profile/events/compilation.h>

namespace mda {

uint64_t EventProvider::now_ns() const {
  return static_cast<uint64_t>(std::chrono::nanoseconds{std::chrono::steady_clock::now() - start_}.count());
}

bool CompilationEvent::reaches_threshold() const {
  const uint64_t elapsed = state_ == State::running ? provider_.now_ns() - start_ns : duration_ns;
  return std::cmp_greater_equal(elapsed, provider_.settings().threshold.count());
}

void CompilationEvent::commit() {
  if (state_ == State::made) begin();
  end();
  if (should_write()) provider_.write(*this);
  state_ = State::committed;
}

EventLog::EventLog(EventSettings settings, size_t capacity) : EventProvider(settings), capacity_(capacity) {
  const std::chrono::nanoseconds since_epoch = std::chrono::system_clock::now().time_since_epoch();
  events_.start_epoch_ns = static_cast<uint64_t>(since_epoch.count());
}

CompilerEvents EventLog::events() const {
  const std::lock_guard lock{mutex_};
  return events_;
}

}  // namespace mda
