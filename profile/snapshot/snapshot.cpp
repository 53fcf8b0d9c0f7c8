// Look-ups in a Snapshot, and the check that lets reports trust one.
#include <fmt/core.h>
#include <mda/layout/bytecode.h>
#include <mda/layout/class_names.h>
#include <mda/profile/snapshot/snapshot.h>
#include <mda/profile/tiering/thresholds.h>

#include <algorithm>
#include <chrono>

namespace mda {
namespace {

constexpr auto by_bci = [](const auto& a, const auto& b) { return a.bci < b.bci; };

template <class Entry>
const Entry* entry_at(const std::vector<Entry>& entries, uint32_t bci) {
  const auto at = std::partition_point(entries.begin(), entries.end(), [&](const Entry& e) { return e.bci < bci; });
  return at != entries.end() && at->bci == bci ? &*at : nullptr;
}

void naming_failures(const Method& method, const auto& check) {
  try {
    check();
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}: {}", method.signature(), error.what()));
  }
}

}  // namespace

std::string Method::qualified_name() const { return class_name + "::" + name; }
std::string Method::source_path() const {
  return source_file ? slashed(class_name.substr(0, class_name.rfind('.') + 1)) + *source_file : "";
}
std::string Method::signature() const { return qualified_name() + descriptor; }
uint64_t Method::heat() const { return saturating_add(invocations.value_or(0), backedges.value_or(0)); }

void Method::check_description() const {
  naming_failures(*this, [&] {
    if (bytecode.size() > max_code_size) throw BadInput("the bytecode is longer than 65535 bytes");
    for ([[maybe_unused]] const Instruction& instruction : Instructions{bytecode}) continue;
    if (!std::ranges::is_sorted(lines, by_bci)) throw BadInput("the lines are out of order");
    if (!std::ranges::is_sorted(references, by_bci)) throw BadInput("the references are out of order");
    if (!std::ranges::is_sorted(constants, by_bci)) throw BadInput("the constants are out of order");
  });
}

std::optional<uint32_t> Method::line_at(uint32_t bci) const {
  const auto after = std::partition_point(lines.begin(), lines.end(), [&](const auto& e) { return e.bci <= bci; });
  return after == lines.begin() ? std::nullopt : std::optional{std::prev(after)->line};
}

std::optional<std::string_view> Method::reference_at(uint32_t bci) const {
  const Reference* reference = entry_at(references, bci);
  return reference ? std::optional<std::string_view>{reference->text} : std::nullopt;
}

std::optional<uint32_t> Method::constant_at(uint32_t bci) const {
  const Constant* constant = entry_at(constants, bci);
  return constant ? std::optional{constant->digest} : std::nullopt;
}

uint64_t RecentCounts::at(uint32_t bci) const {
  const auto site = std::partition_point(sites.begin(), sites.end(), [&](const auto& e) { return e.bci < bci; });
  return site != sites.end() && site->bci == bci ? site->count : 0;
}

std::optional<std::string_view> Snapshot::class_name(uint64_t klass) const {
  const auto found = classes.find(klass);
  if (found == classes.end()) return std::nullopt;
  return found->second;
}

const CheckedType* Snapshot::checked_type(std::string_view name) const {
  const auto at =
      std::partition_point(checked_types.begin(), checked_types.end(), [&](auto& t) { return t.name < name; });
  return at != checked_types.end() && at->name == name ? &*at : nullptr;
}

std::optional<int64_t> Snapshot::flag(std::string_view name) const {
  const auto found = flags.find(name);
  return found == flags.end() ? std::nullopt : std::optional{found->second};
}

MaturityThresholds Snapshot::maturity_thresholds() const { return tiering::Thresholds::maturity_of(flags); }

std::optional<bool> Snapshot::is_mature(const Method& method) const {
  if (method.mature || !layout.header.invocations) return method.mature;
  return compiler_data(method).is_mature(maturity_thresholds());
}

void Snapshot::check() const {
  layout.check();
  for (const Method& method : methods) check_method(method);
  check_code_and_samples();
}

void Snapshot::check_method(const Method& method) const {
  naming_failures(method, [&] {
    data(method).check();
    if (method.mdo_with_training) compiler_data(method).check();
  });
  method.check_description();
}

void Snapshot::check_code_and_samples() const {
  if (code) code->check();
  if (samples) samples->check();
}

bool is_same_process(const Snapshot& a, const Snapshot& b) {
  const ProcessInfo &first = a.process, &second = b.process;
  if (first.identity && second.identity) return first.identity == second.identity;
  return first.pid && first.started_ms && first.pid == second.pid && first.started_ms == second.started_ms;
}

std::optional<int64_t> time_between_ms(const Snapshot& a, const Snapshot& b) {
  const auto clock = a.uptime_ms && b.uptime_ms ? &Snapshot::uptime_ms : &Snapshot::taken_ms;
  const std::optional<int64_t> start = a.*clock, end = b.*clock;
  int64_t between = 0;
  if (!start || !end || __builtin_sub_overflow(*end, *start, &between)) return std::nullopt;
  return between;
}

int64_t unix_time_ms() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

}  // namespace mda
