// Polls find the few classes whose cache changes at all. Bursts of reads, a fraction of a microsecond apart, then tell
// one that changes millions of times a second from one that does so now and then.
#include <mda/profile/hotspot/super_caches.h>

#include <algorithm>
#include <chrono>
#include <numeric>

namespace mda::hotspot {
namespace {

constexpr size_t reads_in_a_burst = 128, classes_in_bursts = 8, max_interfaces = 16;
constexpr uint32_t polls_of_every_class = 24, least_bursts = 3;
constexpr uint64_t least_flips_per_second = 100'000;

}  // namespace

SuperCacheWatch::SuperCacheWatch(AttachedVm& vm, std::span<const Address> classes) : vm_(vm) {
  const std::optional<uint32_t> offset = vm.tables.find_offset("Klass::_secondary_super_cache");
  if (!offset || vm.flag("UseSecondarySupersTable") == 1 || vm.flag("UseSecondarySupersCache") == 0) return;
  offset_ = *offset;
  for (const Address klass : classes) fields_.push_back(klass + offset_);
  watched_.resize(fields_.size());
}

void SuperCacheWatch::poll() {
  const uint8_t word = vm_.reader.word_size();
  std::vector<uint8_t> bytes(fields_.size() * word);
  vm_.memory.read_each(fields_, word, bytes);
  // A class that has never been tested, or whose cache has stayed the same, is soon left alone.
  size_t kept = 0;
  for (size_t i = 0; i < fields_.size(); ++i) {
    Watched& each = watched_[i];
    const Address value = load_word(&bytes[i * word], word, vm_.reader.order());
    each.changes += polls_ != 0 && value != each.last;
    each.last = value;
    if (value == 0 || (polls_ >= polls_of_every_class && each.changes == 0)) continue;
    if (each.values.size() < max_interfaces) ++each.values[value];
    fields_[kept] = fields_[i];
    std::swap(watched_[kept++], each);
  }
  fields_.resize(kept);
  watched_.resize(kept);
  ++polls_;

  std::vector<size_t> order(kept);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](size_t i) { return watched_[i].changes; });
  for (const size_t i : std::span{order}.first(std::min(kept, classes_in_bursts)))
    if (watched_[i].changes != 0) read_burst(fields_[i], watched_[i]);
}

void SuperCacheWatch::read_burst(Address field, Watched& watched) {
  const uint8_t word = vm_.reader.word_size();
  const std::vector<Address> fields(reads_in_a_burst, field);
  std::vector<uint8_t> bytes(fields.size() * word);
  const auto start = std::chrono::steady_clock::now();
  vm_.memory.read_each(fields, word, bytes);
  // If we lose the processor, far more time passes than was spent reading.
  const double seconds = std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
  uint64_t flips = 0;
  for (size_t at = word; at < bytes.size(); at += word) flips += !std::equal(&bytes[at - word], &bytes[at], &bytes[at]);
  if (flips == 0) return;  // the program may have been waiting for a processor, even for ours
  watched.flips += flips;
  ++watched.bursts;
  watched.burst_seconds += std::min(seconds, 2e-6 * reads_in_a_burst);
}

std::vector<SuperCacheFlips> SuperCacheWatch::report() const {
  std::vector<SuperCacheFlips> found;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Watched& each = watched_[i];
    if (each.bursts < least_bursts || each.values.size() < 2) continue;
    const auto per_second = static_cast<uint64_t>(static_cast<double>(each.flips) / each.burst_seconds);
    if (per_second < least_flips_per_second) continue;
    std::vector<std::pair<Address, uint64_t>> values{each.values.begin(), each.values.end()};
    std::ranges::stable_sort(values, std::greater{}, [](const auto& value) { return value.second; });
    try {
      SuperCacheFlips flips{vm_.metadata.class_name(fields_[i] - offset_), {}, per_second};
      for (const auto& [klass, times] : values) flips.interfaces.push_back(vm_.metadata.class_name(klass));
      found.push_back(std::move(flips));
    } catch (const Fault&) {
      continue;  // it has been unloaded
    }
  }
  std::ranges::stable_sort(found, std::greater{}, &SuperCacheFlips::per_second);
  return found;
}

}  // namespace mda::hotspot
