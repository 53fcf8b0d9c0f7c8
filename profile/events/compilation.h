// How a compiler reports compilations, failures and deoptimizations: the counterpart of JVMCI's EventProvider.
#pragma once

#include <mda/profile/events/records.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

namespace mda {

struct EventSettings {
  bool compilations = true;
  bool failures = true;
  bool deoptimizations = true;
  std::chrono::nanoseconds threshold{0};  // quicker compilations are not written
};

// Receives a compiler's events. The base class is the provider that is switched off: an event then costs one test of a
// flag, and neither reads the clock nor builds a string.
class EventProvider {
 public:
  EventProvider() = default;
  EventProvider(const EventProvider&) = delete;
  EventProvider& operator=(const EventProvider&) = delete;
  virtual ~EventProvider() = default;

  const EventSettings& settings() const { return settings_; }

  // Nanoseconds since the provider was made.
  virtual uint64_t now_ns() const;

  // `describe` returns the event, and is called only if the event is wanted. The time is filled in here.
  template <class Describe>
  void report_failure(Describe describe) {
    if (settings_.failures) write(stamped<CompilationFailure>(describe()));
  }
  template <class Describe>
  void report_deoptimization(Describe describe) {
    if (settings_.deoptimizations) write(stamped<Deoptimization>(describe()));
  }

 protected:
  explicit EventProvider(EventSettings settings) : settings_(settings) {}
  virtual void write(const Compilation&) {}
  virtual void write(const CompilationFailure&) {}
  virtual void write(const Deoptimization&) {}

 private:
  friend class CompilationEvent;

  template <class Event>
  Event stamped(Event event) const {
    event.time_ns = now_ns();
    return event;
  }

  EventSettings settings_{.compilations = false, .failures = false, .deoptimizations = false};
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// One compilation, timed as JFR times it: begin, compile, end, and if should_write, set the fields and commit.
class CompilationEvent : public Compilation {
 public:
  explicit CompilationEvent(EventProvider& provider) : provider_(provider) {}

  void begin() {
    if (enabled()) start_ns = provider_.now_ns();
    state_ = State::running;
  }
  void end() {
    if (enabled() && state_ == State::running) duration_ns = provider_.now_ns() - start_ns;
    if (state_ == State::running) state_ = State::ended;
  }
  // True if the event is enabled and has lasted as long as the threshold.
  bool should_write() const { return enabled() && state_ != State::committed && reaches_threshold(); }
  // Ends the event if that is still to do, and writes it if it should be written, at most once.
  void commit();

 private:
  enum class State : uint8_t { made, running, ended, committed };

  bool enabled() const { return provider_.settings().compilations; }
  bool reaches_threshold() const;

  EventProvider& provider_;
  State state_ = State::made;
};

// Keeps events in memory, for a snapshot or a JFR recording. Any thread may report to it.
class EventLog : public EventProvider {
 public:
  static constexpr size_t default_capacity = 1'000'000;

  // Events past `capacity` of one kind are only counted, so that a guard that fails for ever cannot exhaust memory.
  explicit EventLog(EventSettings settings = {}, size_t capacity = default_capacity);

  CompilerEvents events() const;

 protected:
  void write(const Compilation& event) override { append(events_.compilations, event); }
  void write(const CompilationFailure& event) override { append(events_.failures, event); }
  void write(const Deoptimization& event) override { append(events_.deoptimizations, event); }

 private:
  template <class Event>
  void append(std::vector<Event>& list, const Event& event) {
    const std::lock_guard lock{mutex_};
    if (list.size() < capacity_)
      list.push_back(event);
    else
      ++events_.dropped;
  }

  size_t capacity_;
  mutable std::mutex mutex_;
  CompilerEvents events_;
};

}  // namespace mda
