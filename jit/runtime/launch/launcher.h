// What the java launcher does around a program's main method. All of it runs on the guest's stack.
#pragma once

#include <mda/jit/runtime/objects/object.h>

#include <string>

namespace mda::jit {

// Sets up as much of the class library as every program needs: String, System and the standard streams.
void boot_class_library();

// Returns the exit status, once the shutdown hooks have run.
int launch(std::string_view main_class, std::span<const std::string> arguments);

// Hands the exception to the current thread's handler, which by default prints it.
void report_uncaught(Object* throwable);

}  // namespace mda::jit
