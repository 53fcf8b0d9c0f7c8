// Compares the counts of two runs of mdarun, cell by cell.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

#include <map>
#include <string>
#include <vector>

namespace mda::test {

// By signature: a line for the method's counters, then one for each record. Classes appear by name.
using Counts = std::map<std::string, std::vector<std::string>>;

// Of the methods that ran, in the classes that `wanted` accepts.
Counts counts_of(const Snapshot& snapshot, bool (*wanted)(std::string_view class_name));

// The first line that differs, for each method.
std::vector<std::string> differences(const Counts& expected, const Counts& actual);

}  // namespace mda::test
