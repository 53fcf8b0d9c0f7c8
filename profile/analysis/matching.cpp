// Matches in rounds, each with a looser key than the last, so that namesakes find their own partners first.
#include <mda/profile/analysis/matching.h>

#include <algorithm>
#include <unordered_map>

namespace mda::analysis {
namespace {

struct Unmatched {
  const Method* method;
  std::string_view class_name;
  CodeShape shape;
};

struct MatchRound {
  bool by_lambda_target, by_loader, by_code;
};

// The last round is for a lambda whose code one side lacks, and for sources that have no loaders.
constexpr MatchRound match_rounds[] = {{true, true, true}, {true, true, false}, {false, false, false}};

std::vector<Unmatched> unmatched_of(const MatchSide& side) {
  std::vector<Unmatched> all;
  all.reserve(side.methods.size());
  for (const Method* method : side.methods)
    all.push_back({method, side.names ? side.names->of(method->class_name) : method->class_name,
                   CodeShape::of(side.snapshot, *method)});
  return all;
}

std::string match_key(const Unmatched& each, MatchRound round) {
  const Method& method = *each.method;
  std::string key{round.by_lambda_target ? each.class_name : without_address(method.class_name)};
  key.append(1, '\0').append(method.name).append(method.descriptor).append(1, '\0');
  if (round.by_loader) key += method.loader.value_or("");
  if (round.by_code) key.append(1, '\0').append(std::to_string(each.shape.digest()));
  return key;
}

bool may_pair(const Unmatched& a, const Unmatched& b) {
  return may_be_same_class(a.class_name, b.class_name) &&
         (!a.method->loader || !b.method->loader || a.method->loader == b.method->loader);
}

}  // namespace

std::vector<MethodPair> match_methods(const MatchSide& before, const MatchSide& after) {
  std::vector<Unmatched> olds = unmatched_of(before), news = unmatched_of(after);
  std::vector<MethodPair> pairs;
  for (const MatchRound round : match_rounds) {
    std::unordered_map<std::string, std::vector<Unmatched*>> waiting(olds.size());  // the first of each is last
    for (size_t i = olds.size(); i-- > 0;) waiting[match_key(olds[i], round)].push_back(&olds[i]);
    for (Unmatched& each : news) {
      const auto found = waiting.find(match_key(each, round));
      if (found == waiting.end() || found->second.empty() || !may_pair(*found->second.back(), each)) continue;
      Unmatched& partner = *found->second.back();
      found->second.pop_back();
      const bool same_code = partner.shape.fits(each.shape) && constants_agree(*partner.method, *each.method);
      pairs.push_back({std::exchange(partner.method, nullptr), std::exchange(each.method, nullptr), !same_code});
    }
    for (auto* list : {&olds, &news}) std::erase_if(*list, [](const Unmatched& each) { return !each.method; });
  }
  for (const Unmatched& each : news) pairs.push_back({nullptr, each.method});
  for (const Unmatched& each : olds) pairs.push_back({each.method, nullptr});
  return pairs;
}

}  // namespace mda::analysis
