// Glob matching, and suggestions for a glob that matches nothing.
#include <fmt/core.h>
#include <mda/layout/error.h>
#include <mda/profile/support/glob.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <utility>

namespace mda {
namespace {

constexpr size_t max_compared_size = 200;  // edit distance is quadratic

std::string_view without_package(std::string_view class_name) { return class_name.substr(class_name.rfind('.') + 1); }

// The fewest edits that turn `wanted` into some part of `text`, ignoring case.
size_t distance_to_part(std::string_view wanted, std::string_view text) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; };
  std::array<uint8_t, max_compared_size + 1> column{};
  std::iota(column.begin(), column.begin() + wanted.size() + 1, 0);
  uint8_t best = column[wanted.size()];
  for (const char c : text.substr(text.size() - std::min(text.size(), max_compared_size))) {
    int diagonal = 0;
    for (size_t i = 1; i <= wanted.size(); ++i) {
      const int edits = std::min({diagonal + (lower(wanted[i - 1]) != lower(c)), column[i] + 1, column[i - 1] + 1});
      diagonal = std::exchange(column[i], static_cast<uint8_t>(edits));
    }
    best = std::min(best, column[wanted.size()]);
  }
  return best;
}

}  // namespace

bool glob_matches(std::string_view glob, std::string_view text) {
  // Only the last star ever needs to take more text, so there is no deeper backtracking.
  size_t g = 0, t = 0, star = std::string_view::npos, star_end = 0;
  while (t < text.size()) {
    if (g < glob.size() && glob[g] == '*') {
      star = g++;
      star_end = t;
    } else if (g < glob.size() && (glob[g] == '?' || glob[g] == text[t])) {
      ++g, ++t;
    } else if (star != std::string_view::npos) {
      g = star + 1;
      t = ++star_end;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', g) == std::string_view::npos;
}

bool method_matches(std::string_view glob, std::string_view class_name, std::string_view name,
                    std::string_view descriptor) {
  std::string joined{class_name};
  joined.append("::").append(name);
  if (glob.find('(') != glob.npos) joined += descriptor;
  const std::string_view full = joined, simple_class = without_package(class_name);
  if (glob_matches(glob, full) || glob_matches(glob, full.substr(class_name.size() - simple_class.size()))) return true;
  if (glob.find("::") != glob.npos) return false;
  return glob_matches(glob, class_name) || glob_matches(glob, simple_class) ||
         glob_matches(glob, full.substr(class_name.size() + 2));
}

bool method_matches(std::span<const std::string> globs, std::string_view class_name, std::string_view name,
                    std::string_view descriptor) {
  return globs.empty() || std::any_of(globs.begin(), globs.end(), [&](std::string_view glob) {
           return method_matches(glob, class_name, name, descriptor);
         });
}

void throw_no_match(std::string_view things, std::string_view glob, std::span<const std::string> names) {
  std::string message = fmt::format("no {} matches '{}'", things, glob);
  const std::vector<std::string> near = near_names(glob.substr(0, glob.find('(')), names);
  for (size_t i = 0; i < near.size(); ++i) message += (i == 0 ? "; did you mean " : " or ") + near[i];
  throw Error(near.empty() ? message : message + "?");
}

std::vector<std::string> near_names(std::string_view wanted, std::span<const std::string> candidates, size_t limit) {
  std::string literal{wanted.substr(0, max_compared_size)};
  std::erase(literal, '*');
  std::vector<std::tuple<size_t, size_t, std::string_view>> ranked;
  for (const std::string& candidate : candidates) {
    const size_t distance = distance_to_part(literal, candidate);
    if (distance <= (literal.size() + 1) / 3) ranked.emplace_back(distance, candidate.size(), candidate);
  }
  std::sort(ranked.begin(), ranked.end());
  ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(limit, ranked.size()); ++i) names.emplace_back(std::get<2>(ranked[i]));
  return names;
}

}  // namespace mda
