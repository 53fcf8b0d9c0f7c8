// A word of the table is 0, or names one object and its owner, and an uncontended monitor costs one atomic exchange
// each way. Where threads meet on a word, it counts full monitors instead, which lie in a map under a mutex.
#include <mda/jit/runtime/threads/monitors.h>
#include <mda/jit/runtime/threads/threads.h>

#include <algorithm>
#include <list>
#include <unordered_map>

namespace mda::jit {
namespace {

using namespace std::chrono_literals;

constexpr size_t stripe_count = 64;
constexpr uint64_t inflated = 1, one_monitor = 2;
constexpr uintptr_t reentered = LockWords::reentered;
constexpr uint32_t nobody = UINT32_MAX;

struct Monitor {
  uint32_t owner = nobody;
  uint32_t users = 0;  // its owner, and all that enter or wait
  std::list<JavaThread*> entering{}, waiting{};
};

struct Stripe {
  std::mutex mutex;
  std::unordered_map<const Object*, Monitor> monitors;
};

std::atomic<uint64_t>& lock_word(const Object* object) { return LockWords::table[LockWords::index_of(object)]; }

// One object's full monitor, under its stripe's mutex.
class Inflated {
 public:
  explicit Inflated(const Object* object)
      : object_(object), word_(lock_word(object)), stripe_(stripe_of(object)), lock_(stripe_.mutex) {
    uint64_t seen = word_;
    while ((seen & inflated) == 0 && !word_.compare_exchange_weak(seen, inflated | (seen != 0 ? one_monitor : 0)))
      continue;
    if (seen != 0 && (seen & inflated) == 0)
      stripe_.monitors[from_address<Object>((seen >> LockWords::owner_bits) * word_size)] = {
          static_cast<uint32_t>(seen % (1U << LockWords::owner_bits) >> 1), 1};
    const auto [entry, is_new] = stripe_.monitors.try_emplace(object);
    if (is_new) word_ += one_monitor;
    monitor_ = &entry->second;
  }

  ~Inflated() {
    if (monitor_->users != 0) return;
    stripe_.monitors.erase(object_);
    word_ = word_ == inflated + one_monitor ? 0 : word_ - one_monitor;
  }

  // Returns false if the thread has it already.
  bool enter(JavaThread& thread) {
    if (monitor_->owner == thread.index) return false;
    ++monitor_->users;
    acquire(thread);
    return true;
  }

  void exit() {
    --monitor_->users;
    release();
  }

  bool wait(JavaThread& thread, JavaThread::Deadline deadline) {
    monitor_->waiting.push_back(&thread);
    release();
    sleep(
        thread, deadline ? ThreadStatus::timed_waiting : ThreadStatus::waiting,
        [&] { return thread.is_signalled || thread.is_interrupted(); }, deadline);
    const bool was_notified = monitor_->waiting.remove(&thread) == 0;
    if (!thread.is_signalled) monitor_->entering.remove(&thread);
    acquire(thread);
    return was_notified;
  }

  // They wake one at a time, as the monitor comes free.
  void notify(bool all) {
    auto& waiting = monitor_->waiting;
    for (size_t left = all ? waiting.size() : std::min<size_t>(waiting.size(), 1); left > 0; --left) {
      waiting.front()->show(ThreadStatus::blocked);
      monitor_->entering.splice(monitor_->entering.end(), waiting, waiting.begin());
    }
  }

 private:
  static Stripe& stripe_of(const Object* object) {
    static Stripe* const stripes = new Stripe[stripe_count];  // threads may wait here when the process ends
    return stripes[LockWords::index_of(object) % stripe_count];
  }

  void acquire(JavaThread& thread) {
    while (monitor_->owner != nobody) {
      monitor_->entering.push_back(&thread);
      sleep(thread, ThreadStatus::blocked, [&] { return thread.is_signalled.load(); });
    }
    monitor_->owner = thread.index;
  }

  void release() {
    monitor_->owner = nobody;
    if (monitor_->entering.empty()) return;
    JavaThread* next = monitor_->entering.front();
    monitor_->entering.pop_front();
    next->is_signalled = true;
    next->wake();
  }

  void sleep(JavaThread& thread, ThreadStatus status, const std::function<bool()>& done,
             JavaThread::Deadline deadline = {}) {
    thread.is_signalled = false;
    thread.show(status);
    lock_.unlock();
    thread.sleep_until(std::nullopt, done, deadline);
    lock_.lock();
  }

  const Object* object_;
  std::atomic<uint64_t>& word_;
  Stripe& stripe_;
  std::unique_lock<std::mutex> lock_;
  Monitor* monitor_;
};

bool is_among(const Object* object, const uintptr_t* first, const uintptr_t* end) {
  return std::any_of(std::make_reverse_iterator(end), std::make_reverse_iterator(first),
                     [&](uintptr_t slot) { return monitor_in(slot) == object; });
}

uintptr_t* slot_for(const Object* object, uintptr_t* first, uintptr_t* end) {
  return std::find_if(first, end, [&](uintptr_t slot) { return monitor_in(slot) == object; });
}

bool is_reserved(uint64_t word) { return (word & inflated) == 0 && word >> LockWords::owner_bits == 1; }
uint64_t reserved_for(const JavaThread& thread) { return LockWords::reserved | thread.state.lock_owner; }

// For the object in a slot of the thread's stack.
void lock_slot(JavaThread& thread, uintptr_t& slot) {
  constexpr int spins = 100;
  constexpr ptrdiff_t slots_searched = 16;  // for a monitor that is held already, to spare the mutex
  const Object* object = monitor_in(slot);
  std::atomic<uint64_t>& word = lock_word(object);
  const uint64_t mine = LockWords::thin(object, thread);
  uint64_t seen = word.load(std::memory_order_relaxed);
  if (seen == reserved_for(thread)) return void(slot |= reentered);
  if (seen == 0 && word.compare_exchange_strong(seen, mine)) return;
  const uintptr_t* recent = &slot - std::min(&slot - thread.monitor_base, slots_searched);
  if (seen == mine || ((seen & inflated) != 0 && is_among(object, recent, &slot))) return void(slot |= reentered);
  for (int i = 0; i < spins && (seen & inflated) == 0; ++i) {
    for (int wait = 0; wait < 8; ++wait) __builtin_ia32_pause();
    if (seen = word.load(std::memory_order_relaxed); seen == 0 && word.compare_exchange_strong(seen, mine)) return;
  }
  if (!Inflated{object}.enter(thread)) slot |= reentered;
}

// Ends the reservation of a word, and enters what is held under it. That takes a pause, so before long all are ended.
[[gnu::noinline]] void share(std::atomic<uint64_t>& word) {
  constexpr std::chrono::nanoseconds most_time = 10ms, least_charge = most_time / 64;
  static std::chrono::nanoseconds spent{};
  const VmLock lock;
  const uint64_t reservation = word;
  if (!is_reserved(reservation)) return;
  const auto started = std::chrono::steady_clock::now();
  threads().stop_the_world([&] {
    const auto words =
        spent > most_time ? std::span{LockWords::table, std::size(LockWords::table)} : std::span{&word, 1};
    const auto owner = std::ranges::find_if(
        threads().all(), [&](const JavaThread* thread) { return reserved_for(*thread) == reservation; });
    std::vector<uintptr_t*> slots;
    if (owner != threads().all().end())
      for (uintptr_t& slot : std::span{(*owner)->monitor_base, (*owner)->state.monitor_top})
        if (const auto& own = lock_word(monitor_in(slot)); own == reservation && (words.size() > 1 || &own == &word))
          slots.push_back(&slot);
    for (std::atomic<uint64_t>& each : words)
      if (each == reservation) each.store(0, std::memory_order_relaxed);
    for (uintptr_t* slot : slots) lock_slot(**owner, *slot &= ~reentered);
  });
  spent += std::max(std::chrono::steady_clock::now() - started, least_charge);
}

}  // namespace

void enter_monitor(Object* object) noexcept {
  JavaThread& thread = JavaThread::current();
  // Beforehand, since a thread that is stopped counts as holding all on its stack.
  if (const uint64_t seen = lock_word(object).load(std::memory_order_relaxed);
      is_reserved(seen) && seen != reserved_for(thread))
    share(lock_word(object));
  uintptr_t& slot = *thread.state.monitor_top++ = reinterpret_cast<uintptr_t>(object);
  if (threads().is_parallel().load(std::memory_order_relaxed)) lock_slot(thread, slot);
}

void exit_monitor() noexcept {
  JavaThread& thread = JavaThread::current();
  const uintptr_t slot = *--thread.state.monitor_top;
  if ((slot & reentered) != 0 || !threads().is_parallel().load(std::memory_order_relaxed)) return;
  const Object* object = monitor_in(slot);
  if (uint64_t mine = LockWords::thin(object, thread); !lock_word(object).compare_exchange_strong(mine, 0))
    Inflated{object}.exit();
}

void enter_monitor_out_of_order(Object* object) {
  enter_monitor(object);
  const JavaThread& thread = JavaThread::current();
  uintptr_t *base = thread.monitor_base, *top = thread.state.monitor_top;
  std::rotate(base, top - 1, top);
  if (uintptr_t* holder = slot_for(object, base + 1, top); holder != top) std::swap(*base, *holder);
}

void exit_monitor_out_of_order(Object* object) {
  const JavaThread& thread = JavaThread::current();
  uintptr_t *top = thread.state.monitor_top, *own = slot_for(object, thread.monitor_base, top);
  if (uintptr_t* next = slot_for(object, own + 1, top); next != top) std::swap(*own, *next);
  std::rotate(own, own + 1, top);
  exit_monitor();
}

bool holds_monitor(const Object* object) {
  const JavaThread& thread = JavaThread::current();
  return is_among(object, thread.monitor_base, thread.state.monitor_top);
}

// The only thread may be joined by a second while it waits, so from here on it takes the table's part.
bool wait_on_monitor(Object* object, JavaThread::Deadline deadline) {
  threads().expect_others();
  if (is_reserved(lock_word(object))) share(lock_word(object));
  const JavaThread::WithoutNativeRoots held_by_the_stack;
  return Inflated{object}.wait(JavaThread::current(), deadline);
}

void notify_monitor(Object* object, bool all) {
  // A monitor that has waiters is inflated.
  if ((lock_word(object) & inflated) != 0) Inflated{object}.notify(all);
}

// Only the one that has run Java can hold any.
void reserve_monitors(JavaThread& thread) {
  const std::span slots{thread.monitor_base, thread.state.monitor_top};
  if (thread.runs == nullptr && slots.empty()) return;
  for (std::atomic<uint64_t>& word : LockWords::table) word.store(reserved_for(thread), std::memory_order_relaxed);
  for (uintptr_t& slot : slots) slot |= reentered;
}

}  // namespace mda::jit
