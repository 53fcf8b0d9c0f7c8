// Writes a snapshot's JitHealth, and counts its methods by level.
#include <mda/profile/report/health.h>
#include <mda/profile/snapshot/code_index.h>
#include <mda/profile/support/text.h>

#include <algorithm>
#include <array>

namespace mda {
namespace {

using LevelCounts = std::array<uint64_t, tiering::optimized + 1>;

// By the highest level of each method's code in use. Level 0 is the profiled methods that have none.
std::optional<LevelCounts> methods_by_level(const Snapshot& snapshot) {
  LevelCounts counts{};
  for (const Method& method : snapshot.methods)
    if (const auto level = std::max(method.level, method.osr_level); level && *level < counts.size()) ++counts[*level];
  if (!snapshot.code || is_under_way(*snapshot.code))
    return counts == LevelCounts{} ? std::nullopt : std::optional{counts};

  std::vector<uint32_t> levels(snapshot.code->methods.size());
  for (const CompiledMethod& code : snapshot.code->compilations)
    if (code.in_use && code.level < counts.size()) levels[code.method] = std::max(levels[code.method], code.level);
  counts = {counts[0]};
  for (const uint32_t level : levels) counts[level] += level != 0;
  return counts;
}

std::string as_megabytes(uint64_t bytes) { return fmt::format("{:.1f} MB", static_cast<double>(bytes) / (1 << 20)); }

}  // namespace

void write_health(Output& out, const Snapshot& snapshot) {
  const JitHealth& health = snapshot.health;
  std::string text;
  const auto add = [&](const std::string& fact) { text += (text.empty() ? "JIT: " : ", ") + fact; };
  if (health.compiler_enabled) add(*health.compiler_enabled ? "compiler on" : "COMPILER OFF");
  if (health.warm) add(*health.warm ? "warm" : "still warming up");
  if (health.queued) add(grouped(health.queued) + " queued");
  if (health.code_cache_used && health.code_cache_reserved)
    add(fmt::format("code cache {} of {}", as_megabytes(*health.code_cache_used),
                    as_megabytes(*health.code_cache_reserved)));
  if (health.code_cache_fills > 0u) add("full " + counted(health.code_cache_fills.value_or(0), "time"));
  if (!text.empty()) out.paragraph(text, 0, health.compiler_enabled == false ? Style::red : Style::plain);

  if (const std::optional<LevelCounts> counts = methods_by_level(snapshot)) {
    text.clear();
    for (size_t level = counts->size(); level-- > 0;)
      if ((*counts)[level] != 0)
        text += fmt::format("{} {} at {}", text.empty() ? "Methods by level:" : ",", grouped((*counts)[level]), level);
    out.paragraph(text);
  }
  if (const auto& activity = snapshot.activity) {
    text = fmt::format("Sampled for {:.1f} s", static_cast<double>(activity->interval_ms) / 1000);
    if (activity->compilations) text += ": " + counted(*activity->compilations, "compilation");
    if (activity->compilations && activity->deoptimizations)
      text += ", " + counted(*activity->deoptimizations, "deoptimization");
    out.paragraph(text);
  }
}

void write_health_json(Json& json, const Snapshot& snapshot) {
  const JitHealth& health = snapshot.health;
  if (health == JitHealth{}) {
    json.field("jit", std::nullopt);
  } else {
    json.object("jit", [&] {
      json.field("compiler_enabled", health.compiler_enabled).field("code_cache_used", health.code_cache_used);
      json.field("code_cache_reserved", health.code_cache_reserved).field("code_cache_fills", health.code_cache_fills);
      json.field("queued", health.queued).field("warm", health.warm);
      json.field("compilations", health.compilations).field("deoptimizations", health.deoptimizations);
      json.array("methods_by_level", [&] {
        for (const uint64_t count : methods_by_level(snapshot).value_or(LevelCounts{})) json.value(count);
      });
    });
  }
  if (!snapshot.activity) return void(json.field("sample", std::nullopt));
  json.object("sample", [&] {
    json.field("interval_ms", snapshot.activity->interval_ms).field("compilations", snapshot.activity->compilations);
    json.field("deoptimizations", snapshot.activity->deoptimizations);
  });
}

}  // namespace mda
