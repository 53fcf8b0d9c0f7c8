// What the java launcher does around a program's main method.
#pragma once

#include <mda/jit/runtime/options.h>

#include <functional>
#include <span>
#include <string>

namespace mda::jit {

// Boots the class library if need be, then calls `body` as Runtime::run() does. An escaping JavaException is printed,
// and gives status 1.
Exit run_booted(const std::function<void()>& body);

// Returns the exit status, once the shutdown hooks have run.
int launch(std::string_view main_class, std::span<const std::string> arguments);

}  // namespace mda::jit
