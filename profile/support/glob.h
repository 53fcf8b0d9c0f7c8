// Choosing methods by pattern, as in --method 'pkg.Class::name*'.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mda {

// * matches any text and ? any one byte. All else is literal, since [ and $ are common in Java names.
bool glob_matches(std::string_view glob, std::string_view text);

// A glob is held against pkg.Class::name, and against the same with the descriptor if it has a '('.
// The package may be left out, and a glob with no "::" may also be just a class or just a method name.
bool method_matches(std::string_view glob, std::string_view class_name, std::string_view name,
                    std::string_view descriptor = {});
// True if any glob matches, or if there are none.
bool method_matches(std::span<const std::string> globs, std::string_view class_name, std::string_view name,
                    std::string_view descriptor = {});

// The error for a glob that matches none of `names`, each as pkg.Class::name. `things` is what they are.
[[noreturn]] void throw_no_match(std::string_view things, std::string_view glob, std::span<const std::string> names);

// Up to `limit` of the candidates that `wanted` may have meant, nearest first.
std::vector<std::string> near_names(std::string_view wanted, std::span<const std::string> candidates, size_t limit = 3);

}  // namespace mda
