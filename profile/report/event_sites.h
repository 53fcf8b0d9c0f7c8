// What the reports of events share: choosing by --method, and naming a site in JSON.
#pragma once

#include <mda/profile/events/records.h>
#include <mda/profile/report/json.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace mda {

// Of the indices below `size`, those whose method matches. Throws Error, with near names, if a glob matches none.
std::vector<size_t> select_by_method(size_t size, const std::function<const MethodRef&(size_t)>& method_of,
                                     std::span<const std::string> globs);

// The members class, name and descriptor, bci and line.

void write_site_fields(Json& json, const CodeSite& site);

// "OSR", "handler continuation" and so on; empty for code that is entered by a call.
std::string describe_entry(const Compilation& compilation);

}  // namespace mda
