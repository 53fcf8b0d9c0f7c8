// Eden grows while collections take a noticeable share of the time and their pauses allow it. The old generation may
// grow to a multiple of what lived after the last whole collection.
#include <mda/jit/runtime/heap/sizing.h>

#include <algorithm>

namespace mda::jit {
namespace {

using namespace std::chrono_literals;

constexpr size_t mebi = size_t{1} << 20;
constexpr size_t least_eden = 4 * mebi, most_eden = 128 * mebi;
constexpr auto wanted_pause = 16ms;
// Of the time. A larger eden costs memory, and the time to fault it in.
constexpr double tolerated_share = 0.05;
constexpr size_t least_old_limit = 32 * mebi, small_heap = 256 * mebi;
constexpr size_t nearly_full_divisor = 100;
constexpr size_t most_overdraft = 16 * mebi, overdraft_step = mebi / 4;

}  // namespace

Sizing::Sizing(const Space& space, size_t least_bytes)
    : space_(space),
      least_bytes_(least_bytes),
      eden_bytes_(std::clamp(least_bytes / 3, least_eden, most_eden)),
      old_limit_(std::max(least_old_limit, least_bytes)) {
  plan(0);
}

bool Sizing::needs_whole_collection(size_t copyable) const {
  return space_.bytes(Age::old) > old_limit_ || copyable > free_bytes();
}

bool Sizing::is_full(size_t wanted) const {
  return free_bytes() < std::max(wanted, space_.capacity / nearly_full_divisor);
}

void Sizing::after_young(Duration work, Duration pause, Duration interval) {
  constexpr double weight = 0.25;  // so that one slow collection decides little
  using Seconds = std::chrono::duration<double>;
  share_ += weight * (std::min(Seconds{pause} / Seconds{pause + interval}, 8 * tolerated_share) - share_);
  const auto scale = [&](double factor) {
    eden_bytes_ = static_cast<size_t>(static_cast<double>(eden_bytes_) * factor);
    share_ /= factor;
  };
  // Where nearly all survives a large eden saves little, and a change in the order of the objects can treble its pause.
  const Duration wanted = promotes_all() ? wanted_pause / 2 : wanted_pause;
  if (work > wanted)
    scale(Seconds{wanted} / work);
  else if (2 * work < wanted && share_ > tolerated_share)
    scale(2);
  else if (share_ < tolerated_share / 4 && eden_bytes_ > std::max(least_eden, least_bytes_ / 3))
    scale(0.5);
  eden_bytes_ = std::clamp(eden_bytes_, least_eden, most_eden);
}

void Sizing::note_promotion(size_t survivors_before, size_t promoted) {
  constexpr uint32_t collections_between_trials = 16;
  if (promote_all_for_ != 0)
    --promote_all_for_;
  else if (survivors_before > mebi && promoted > survivors_before / 4 * 3)
    promote_all_for_ = collections_between_trials;
}

void Sizing::after_whole() {
  const size_t live = space_.used_bytes();
  old_limit_ = std::max({least_old_limit, least_bytes_, 2 * live + std::min(2 * live, small_heap)});
}

// Half of what is free is kept for survivors. Where that leaves little, all of it is used, and collected whole.
void Sizing::plan(size_t wanted) {
  constexpr size_t overshoot = mebi / 4;  // the last buffer may end beyond the budget
  const size_t free = free_bytes(), spoken_for = space_.bytes(Age::survivor) + 2 * (wanted + overshoot);
  const size_t half = (free - std::min(free, spoken_for)) / 2;
  const size_t useful = std::min(least_eden, space_.capacity / 16);
  budget_ = space_.bytes(Age::eden) + std::min(free, std::min(eden_bytes_, half < useful ? free : half) + wanted);
}

bool Sizing::overdraw(size_t bytes) {
  if (space_.used_bytes() + bytes > space_.capacity + most_overdraft) return false;
  budget_ = space_.bytes(Age::eden) + bytes + overdraft_step;
  return true;
}

size_t Sizing::planned_bytes() const {
  return std::max(space_.used_bytes(), std::min(space_.capacity, old_limit_ + 2 * eden_bytes_));
}

}  // namespace mda::jit
