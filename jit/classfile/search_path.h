// Small helpers for lists of paths.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mda::jit {

std::vector<std::string> split_path(std::string_view list, char separator = ':');  // keeps empty parts
std::string real_path(const std::string& path);                                    // empty if it does not exist
std::vector<std::string> folder_entries(const std::string& folder);  // full paths, sorted; empty if unreadable

}  // namespace mda::jit
