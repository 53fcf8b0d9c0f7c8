// The log: lines by topic, written through spdlog. A topic that is off costs one load and a branch.
#pragma once

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace spdlog::sinks {
class sink;
}

// MDA_LOG(gc, "freed {} bytes", freed). The arguments are evaluated only if the topic is on.
#define MDA_LOG(topic, ...)                                               \
  do {                                                                    \
    if (::mda::logging::is_on(::mda::logging::Topic::topic)) [[unlikely]] \
      ::mda::logging::write(::mda::logging::Topic::topic, __VA_ARGS__);   \
  } while (false)

namespace mda::logging {

// The JIT's topics, then from `read` on those of whatever reads profiles. Each is a logger, and writes at level info.
enum class Topic : uint8_t { compile, inline_, deopt, gc, read, fallback, skip };
inline constexpr std::array<std::string_view, 7> topic_names = {"compile", "inline",   "deopt", "gc",
                                                                "read",    "fallback", "skip"};
inline constexpr auto jit_topics = std::span{topic_names}.first(static_cast<size_t>(Topic::read));
inline constexpr auto reader_topics = std::span{topic_names}.subspan(jit_topics.size());

// Call either before other threads log. A topic is a name from above, or "all"; any other throws UsageError.
// Turns on, on stderr, the topics given and those that SPDLOG_LEVEL names, as in "info" or "gc=info".
void to_stderr(std::span<const std::string> topics);
// Sends just these topics to a sink of the embedder's, and leaves spdlog's registry alone.
void to_sink(const std::shared_ptr<spdlog::sinks::sink>& sink, std::span<const std::string> topics);

inline std::array<std::atomic<bool>, topic_names.size()> topic_is_on;
inline bool is_on(Topic topic) { return topic_is_on[static_cast<size_t>(topic)].load(std::memory_order_relaxed); }

[[gnu::cold]] void write_line(Topic topic, fmt::string_view format, fmt::format_args arguments);
template <class... Arguments>
void write(Topic topic, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  write_line(topic, format, fmt::make_format_args(arguments...));
}

}  // namespace mda::logging
