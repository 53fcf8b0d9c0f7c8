// perf_event_open(2), and the records in its ring.
#include <fmt/core.h>
#include <linux/perf_event.h>
#include <mda/profile/hotspot/sampling/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <fstream>
#include <utility>

namespace mda::hotspot {
namespace {

// By x86's perf_regs.h, which other hosts lack: rax, rbx, rbp, rsp, rip and r13.
constexpr uint64_t sampled_registers = 1 << 0 | 1 << 1 | 1 << 6 | 1 << 7 | 1 << 8 | 1 << 21;

// The start of a sample, for the sample_type below. The stack follows, and then the number of its bytes that are valid.
struct SampleRecord {
  perf_event_header header;
  uint64_t event;
  uint32_t process, thread;
  uint64_t abi, rax, rbx, rbp, rsp, rip, r13;
  uint64_t stack_room;
};
struct LostRecord {
  perf_event_header header;
  uint64_t event, count;
};

[[noreturn]] void refuse_sampling(int error) {
  int paranoid = 0;
  std::ifstream{"/proc/sys/kernel/perf_event_paranoid"} >> paranoid;
  if (error == EACCES && paranoid > 2)
    throw SamplingRefused(fmt::format("kernel.perf_event_paranoid is {}; set it to 2 with sysctl", paranoid));
  if (error == EMFILE) throw SamplingRefused("no file descriptors are left; raise `ulimit -n`");
  throw SamplingRefused(
      fmt::format("perf_event_open was refused ({}); it needs kernel.perf_event_paranoid at 2 or less and a seccomp "
                  "profile that allows it, as with docker run --cap-add PERFMON",
                  std::strerror(error)));
}

int open_software_event(perf_event_attr attributes, uint32_t thread, int cpu) {
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.exclude_kernel = attributes.exclude_hv = 1;  // as a user without privileges must
  const auto descriptor = ::syscall(SYS_perf_event_open, &attributes, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);
  if (descriptor < 0 && errno != ESRCH) refuse_sampling(errno);
  return static_cast<int>(descriptor);
}

}  // namespace

std::optional<PerfEvent> PerfEvent::on_thread(uint32_t thread, std::optional<uint32_t> cpu, uint64_t period_ns) {
  perf_event_attr attributes{};
  attributes.config = PERF_COUNT_SW_CPU_CLOCK;
  attributes.sample_period = period_ns;
  attributes.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes.sample_regs_user = sampled_registers;
  attributes.sample_stack_user = RawSample::most_stack;
  attributes.inherit = cpu.has_value();
  const int descriptor = open_software_event(attributes, thread, cpu ? static_cast<int>(*cpu) : -1);
  return descriptor < 0 ? std::nullopt : std::optional{PerfEvent{descriptor}};
}

PerfEvent PerfEvent::to_hold_ring(uint32_t cpu) {
  perf_event_attr attributes{};
  attributes.config = PERF_COUNT_SW_DUMMY;
  return PerfEvent{open_software_event(attributes, 0, static_cast<int>(cpu))};
}

PerfEvent::PerfEvent(PerfEvent&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}

PerfEvent::~PerfEvent() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

uint64_t PerfEvent::id() const {
  uint64_t id = 0;
  if (::ioctl(descriptor_, PERF_EVENT_IOC_ID, &id) != 0) refuse_sampling(errno);
  return id;
}

void PerfEvent::write_to_ring_of(const PerfEvent& holder) const {
  if (::ioctl(descriptor_, PERF_EVENT_IOC_SET_OUTPUT, holder.descriptor_) != 0) refuse_sampling(errno);
}

std::unique_ptr<PerfRing> PerfRing::map(const PerfEvent& event, size_t size) {
  size += static_cast<size_t>(::getpagesize());
  void* start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, event.descriptor(), 0);
  if (start == MAP_FAILED) return nullptr;
  return std::unique_ptr<PerfRing>{new PerfRing{{static_cast<uint8_t*>(start), size}}};
}

PerfRing::~PerfRing() { ::munmap(mapping_.data(), mapping_.size()); }

uint64_t PerfRing::drain(std::vector<RawSample>& out) {
  auto& control = *reinterpret_cast<perf_event_mmap_page*>(mapping_.data());
  const std::span data = mapping_.subspan(static_cast<size_t>(::getpagesize()));
  const auto copy = [&](uint64_t position, void* to, size_t size) {
    const size_t offset = position % data.size(), before_end = std::min(size, data.size() - offset);
    std::memcpy(to, &data[offset], before_end);
    std::memcpy(static_cast<uint8_t*>(to) + before_end, data.data(), size - before_end);
  };

  uint64_t lost = 0;
  const uint64_t head = std::atomic_ref{control.data_head}.load(std::memory_order_acquire);
  perf_event_header header{};
  for (uint64_t at = control.data_tail; at < head; at += header.size) {
    copy(at, &header, sizeof header);
    if (header.type == PERF_RECORD_LOST) {
      LostRecord record{};
      copy(at, &record, sizeof record);
      lost += record.count;
    } else if (header.type == PERF_RECORD_SAMPLE && header.size > RawSample::most_stack) {
      SampleRecord record{};
      uint64_t valid = 0;
      copy(at, &record, sizeof record);
      copy(at + sizeof record + record.stack_room, &valid, sizeof valid);
      out.push_back({record.event, record.process, record.thread, record.rax, record.rbx, record.rbp, record.rsp,
                     record.rip, record.r13, std::vector<uint8_t>(valid)});
      if (valid != 0) copy(at + sizeof record, out.back().stack.data(), valid);
    }
  }
  std::atomic_ref{control.data_tail}.store(head, std::memory_order_release);
  return lost;
}

}  // namespace mda::hotspot
