// The parts of a command line that mdadump and mdarun share.
#pragma once

#include <fmt/format.h>
#include <mda/layout/error.h>
#include <mda/profile/support/log.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace mda {

inline void add_log_option(CLI::App& app, std::vector<std::string>& chosen, std::span<const std::string_view> topics) {
  std::vector<std::string> names{topics.begin(), topics.end()};
  names.emplace_back("all");
  app.add_option("--log", chosen, fmt::format("Log on stderr: {}", fmt::join(names, ", ")))
      ->option_text("TOPIC[,TOPIC]")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(names));
}

// False once it has answered --help or --version. Throws UsageError, which points to the help of `command`.
inline bool parse_words(CLI::App& app, const std::vector<std::string>& words, std::string_view command) {
  try {
    app.parse(std::vector<std::string>{words.rbegin(), words.rend()});  // as CLI11 takes them
    return true;
  } catch (const CLI::Success& answered) {
    app.exit(answered);
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see {} --help", error.what(), command));
  }
}

}  // namespace mda
