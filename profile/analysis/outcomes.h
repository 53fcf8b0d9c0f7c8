// A record's counts as one plain list, whatever its kind and layout, so that they can be compared, added and drawn.
#pragma once

#include <mda/profile/snapshot/snapshot.h>
#include <mda/profile/support/name_table.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace mda::analysis {

class StableNames;

struct Outcome {
  enum Way : uint8_t { executed, taken, not_taken, switch_case, switch_default, receiver, other, failed, bound };

  Way way;
  uint64_t id;  // a case's index, or a receiver's class; else 0
  uint64_t count;

  std::pair<Way, uint64_t> key() const { return {way, id}; }
};
using Outcomes = std::vector<Outcome>;

// Replaces `out`. Receivers come most frequent first. A count that the VM does not keep is left out.
void list_outcomes(const Record& record, Outcomes& out);
// "taken", "case 7", "pkg.A", "other". Not escaped.
std::string outcome_label(const Snapshot& snapshot, const Method& method, const Record& record, const Outcome& outcome);

// Lists one snapshot's outcomes so that they line up with another's: by rising key, with classes as ids in `table`.
class ComparableOutcomes {
 public:
  // Without `names`, classes keep their addresses.
  ComparableOutcomes(const Snapshot& snapshot, const StableNames* names, NameTable& table)
      : snapshot_(snapshot), names_(names), table_(table) {}
  const Outcomes& of(const Record& record);  // valid until the next call
  const Outcomes& of(const MergedSite& site);
  std::optional<uint32_t> id_of(uint64_t klass);  // between processes, only a name tells one class from another

 private:
  const Outcomes& with_classes_as_ids();

  const Snapshot& snapshot_;
  const StableNames* names_;
  NameTable& table_;
  std::unordered_map<uint64_t, uint32_t> ids_;
  Outcomes outcomes_;
};

// Calls visit(outcome, count in a, count in b) for each key of two lists that are sorted by key.
void zip_outcomes(std::span<const Outcome> a, std::span<const Outcome> b, auto&& visit) {
  for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    const bool in_a = j == b.size() || (i < a.size() && a[i].key() <= b[j].key());
    const bool in_b = i == a.size() || (j < b.size() && b[j].key() <= a[i].key());
    visit(in_a ? a[i] : b[j], in_a ? a[i].count : 0, in_b ? b[j].count : 0);
    i += in_a;
    j += in_b;
  }
}

}  // namespace mda::analysis
