// Harpoon's allocation results file, and the numbering file that says which site each of its ids stands for.
#pragma once

#include <mda/profile/events/records.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mda::harpoon {

inline constexpr uint64_t max_file_size = 256u << 20;

// A results file has one decimal a line: the number of sites, then the values of each id in order.
enum class Form : uint8_t {
  detect,  // by the number of lines; refuses a file that could as well be the first half of a longer one
  counts_and_bytes,
  counts_only,  // the older form
};

// Counts only, if the profile holds no sizes.
std::string format_results(const AllocationProfile& profile);
std::string format_numbering(const AllocationProfile& profile);

// Both throw BadInput, with the line.
std::vector<AllocationSite> parse_numbering(std::string_view text);
AllocationProfile parse_results(std::string_view text, std::span<const AllocationSite> numbering,
                                Form form = Form::detect);

// Where the numbering of a results file lies: beside it, with ".numbering" added.
std::string numbering_path(const std::string& results_path);

void write_files(const AllocationProfile& profile, const std::string& results_path);
AllocationProfile read_files(const std::string& results_path, const std::string& numbering_path,
                             Form form = Form::detect);

}  // namespace mda::harpoon
