// Reads and writes thresholds by flag name.
#include <fmt/core.h>
#include <mda/profile/support/glob.h>
#include <mda/profile/support/text.h>
#include <mda/profile/tiering/thresholds.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <span>
#include <vector>

namespace mda::tiering {
namespace {

struct ThresholdFlag {
  std::string_view name;
  uint64_t Thresholds::*member;

  bool is_period() const { return name.ends_with("NotifyFreqLog"); }
  uint64_t max() const { return is_period() ? 30 : INT64_MAX; }
};

constexpr ThresholdFlag threshold_flags[] = {
#define MDA_TIERING_FLAG(name, value) {#name, &Thresholds::name},
    MDA_TIERING_FLAGS(MDA_TIERING_FLAG)
#undef MDA_TIERING_FLAG
};

template <class Number>
Number flag_value(std::string_view name, std::string_view text, Number max) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !(value >= 0 && value <= max))
    throw UsageError(fmt::format("{} needs a number from 0 to {}, not '{}'", name, max, text));
  return value;
}

Thresholds read_flags(const Flags& flags, std::span<const ThresholdFlag> wanted) {
  Thresholds thresholds;
  for (const ThresholdFlag& flag : wanted)
    if (const auto found = flags.find(flag.name); found != flags.end())
      thresholds.*flag.member = std::min(static_cast<uint64_t>(found->second), flag.max());
  return thresholds;
}

uint64_t scaled_threshold(uint64_t value, double factor) {
  return static_cast<uint64_t>(std::min(static_cast<double>(value) * factor, 0x1p62));
}

}  // namespace

Thresholds Thresholds::from_flags(const Flags& flags) { return read_flags(flags, threshold_flags); }

MaturityThresholds Thresholds::maturity_of(const Flags& flags) {
  const ThresholdFlag* first =
      std::ranges::find(threshold_flags, &Thresholds::Tier4InvocationThreshold, &ThresholdFlag::member);
  const ThresholdFlag* last =
      std::ranges::find(threshold_flags, &Thresholds::ProfileMaturityPercentage, &ThresholdFlag::member);
  return read_flags(flags, {first, last + 1}).maturity();
}

std::optional<uint8_t> parse_profile_width(std::string_view assignment) {
  constexpr std::string_view start = "TypeProfileWidth=";
  if (!equals_in_any_case(assignment.substr(0, start.size()), start)) return std::nullopt;
  return static_cast<uint8_t>(
      flag_value<int64_t>("TypeProfileWidth", assignment.substr(start.size()), max_profile_width));
}

Flags Thresholds::flags() const {
  Flags flags;
  for (const ThresholdFlag& flag : threshold_flags) flags.emplace(flag.name, saturate<int64_t>(this->*flag.member));
  return flags;
}

void Thresholds::set(std::string_view assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) throw UsageError(fmt::format("expected NAME=VALUE, not '{}'", assignment));
  const std::string_view name = assignment.substr(0, equals), value = assignment.substr(equals + 1);

  std::vector<std::string> names{"CompileThresholdScaling"};
  if (equals_in_any_case(names[0], name)) return scale(flag_value(name, value, 1e6));
  for (const ThresholdFlag& flag : threshold_flags) {
    if (equals_in_any_case(flag.name, name)) {
      this->*flag.member = static_cast<uint64_t>(flag_value(name, value, static_cast<int64_t>(flag.max())));
      return;
    }
    names.emplace_back(flag.name);
  }
  const auto near = near_names(name, names, 1);
  throw UsageError(
      fmt::format("there is no threshold '{}'{}", name, near.empty() ? "" : "; did you mean " + near[0] + "?"));
}

void Thresholds::scale(double factor) {
  for (const ThresholdFlag& flag : threshold_flags) {
    uint64_t& value = this->*flag.member;
    if (flag.is_period())
      value = std::min<uint64_t>(std::bit_width(scaled_threshold(uint64_t{1} << value, factor) >> 1), flag.max());
    else if (flag.name.ends_with("Threshold"))
      value = scaled_threshold(value, factor);
  }
}

}  // namespace mda::tiering
