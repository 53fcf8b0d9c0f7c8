// What the java launcher does around a program's main method.
#pragma once

#include <mda/jit/runtime/options.h>

#include <functional>
#include <span>
#include <string>

namespace mda::jit {

// Starts the main thread, which boots the class library, calls `body`, and ends the run with the status that it
// returns. An escaping JavaException is printed, and gives status 1.
void start_main_thread(std::function<int()> body);
// Runs the shutdown hooks on a new thread, and ends the run.
void shut_down(int status);

// Returns the exit status, once every thread that is no daemon has ended and the shutdown hooks have run.
int launch(std::string_view main_class, std::span<const std::string> arguments);

}  // namespace mda::jit
