// The only file that includes spdlog. It uses the header-only form, so that no program loads one more library.
#include <mda/layout/error.h>
#include <mda/profile/support/log.h>
#include <mda/profile/support/text.h>
#include <spdlog/cfg/env.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <cstdlib>

namespace mda::logging {
namespace {

using Loggers = std::array<std::shared_ptr<spdlog::logger>, topic_names.size()>;

// Never destroyed, since another thread may log while the process exits.
Loggers& loggers() {
  static Loggers& all = *new Loggers;
  return all;
}

void make_loggers(const spdlog::sink_ptr& sink) {
  for (size_t i = 0; i < topic_names.size(); ++i) {
    loggers()[i] = std::make_shared<spdlog::logger>(std::string{topic_names[i]}, sink);
    loggers()[i]->set_level(spdlog::level::off);
  }
}

void check_topics(std::span<const std::string> topics) {
  for (const std::string& topic : topics)
    if (topic != "all" && std::find(topic_names.begin(), topic_names.end(), topic) == topic_names.end())
      throw UsageError(
          fmt::format("there is no topic '{}'; choose from {} or all", topic, fmt::join(topic_names, ", ")));
}

void turn_on(std::span<const std::string> topics) {
  for (size_t i = 0; i < topic_names.size(); ++i) {
    const auto names_it = [&](const std::string& topic) { return topic == "all" || topic == topic_names[i]; };
    if (std::any_of(topics.begin(), topics.end(), names_it)) loggers()[i]->set_level(spdlog::level::info);
    topic_is_on[i] = loggers()[i]->should_log(spdlog::level::info);
  }
}

}  // namespace

void to_stderr(std::span<const std::string> topics) {
  if (topics.empty() && std::getenv("SPDLOG_LEVEL") == nullptr) return;
  const auto sink = std::make_shared<spdlog::sinks::stderr_sink_mt>();
  sink->set_pattern("[%T.%e] [%n] %v");
  check_topics(topics);
  make_loggers(sink);
  // SPDLOG_LEVEL reaches only the loggers in the registry.
  auto& registry = spdlog::details::registry::instance();
  for (const auto& logger : loggers()) registry.register_logger(logger);
  spdlog::cfg::load_env_levels();
  for (const auto& logger : loggers()) registry.drop(logger->name());
  turn_on(topics);
}

void to_sink(const std::shared_ptr<spdlog::sinks::sink>& sink, std::span<const std::string> topics) {
  check_topics(topics);
  make_loggers(sink);
  turn_on(topics);
}

void write_line(Topic topic, fmt::string_view format, fmt::format_args arguments) {
  if (!is_on(topic)) return;
  const std::string line = printable(fmt::vformat(format, arguments));
  loggers()[static_cast<size_t>(topic)]->log(spdlog::level::info, spdlog::string_view_t{line});
}

}  // namespace mda::logging
