// The kernel's CPU clock as a source of x86-64 registers and stacks. It interrupts a thread as any timer does; the
// process gets no signal, and is not stopped.
#pragma once

#include <mda/layout/error.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace mda::hotspot {

// The message names the setting that is in the way.
struct SamplingRefused : Error {
  using Error::Error;
};

struct RawSample {
  static constexpr uint32_t most_stack = 63 << 10;  // a record's size has 16 bits

  uint64_t event = 0;  // the id of the PerfEvent that took it, or from which the thread inherited one
  uint32_t process = 0, thread = 0;
  uint64_t rax = 0, rbx = 0, rbp = 0, rsp = 0, rip = 0, r13 = 0;
  std::vector<uint8_t> stack = {};  // from rsp up

  bool has_whole_stack() const { return stack.size() < most_stack; }
};

class PerfEvent {
 public:
  // On one CPU, it also samples the threads that this one goes on to start. On any CPU, it needs a ring of its own.
  // Empty if the thread has ended. Throws SamplingRefused.
  static std::optional<PerfEvent> on_thread(uint32_t thread, std::optional<uint32_t> cpu, uint64_t period_ns);
  static PerfEvent to_hold_ring(uint32_t cpu);  // samples nothing

  PerfEvent(PerfEvent&& other) noexcept;
  PerfEvent& operator=(PerfEvent&&) = delete;
  ~PerfEvent();

  int descriptor() const { return descriptor_; }
  uint64_t id() const;
  void write_to_ring_of(const PerfEvent& holder) const;

 private:
  explicit PerfEvent(int descriptor) : descriptor_(descriptor) {}
  int descriptor_;
};

class PerfRing {
 public:
  // `size` is a power of two. Null if that is more than the user may lock in memory.
  static std::unique_ptr<PerfRing> map(const PerfEvent& event, size_t size);
  PerfRing(const PerfRing&) = delete;
  PerfRing& operator=(const PerfRing&) = delete;
  ~PerfRing();

  // Moves the samples out. Returns how many the kernel had no room for.
  uint64_t drain(std::vector<RawSample>& out);

 private:
  explicit PerfRing(std::span<uint8_t> mapping) : mapping_(mapping) {}
  std::span<uint8_t> mapping_;
};

}  // namespace mda::hotspot
