// Whichever thread comes to a jar first opens it.
#include <mda/jit/classfile/jar_opener.h>

#include <algorithm>

namespace mda::jit {
namespace {

constexpr size_t most_expected = 64;  // each holds a descriptor

}  // namespace

void JarOpener::expect(std::vector<std::string> paths) {
  if (paths.empty() || (work_.valid() && work_.wait_for(std::chrono::seconds{}) == std::future_status::timeout)) return;
  std::vector<Expected*> batch;
  for (std::string& path : paths)
    if (expected_.size() < most_expected && std::ranges::count(expected_, path, &Expected::path) == 0)
      batch.push_back(&expected_.emplace_back(std::move(path)));
  if (batch.empty()) return;
  work_ = std::async(std::launch::async | std::launch::deferred, [this, batch] {
    for (Expected* each : batch) {
      if (!is_wanted_ || each->is_claimed.exchange(true)) continue;
      try {
        each->jar.set_value(std::make_unique<Jar>(each->path));
      } catch (const std::exception&) {  // open() tries again, and says why
        each->jar.set_value(nullptr);
      }
    }
  });
}

std::unique_ptr<Jar> JarOpener::open(const std::string& path) {
  const auto found = std::ranges::find(expected_, path, &Expected::path);
  if (found != expected_.end() && found->is_claimed.exchange(true) && found->opened.valid())
    if (std::unique_ptr<Jar> jar = found->opened.get(); jar && jar->is_current()) return jar;
  if (found != expected_.end()) found->opened = {};
  return std::make_unique<Jar>(path);
}

}  // namespace mda::jit
