// A library that most runs do not need, and so should not pay for at their start.
#pragma once

#include <mda/layout/error.h>

#include <dlfcn.h>

#include <string>

namespace mda::jit {

// It stays loaded for ever. Throws Unsupported if it, or a function, is missing.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& path, int scope = RTLD_LOCAL)
      : handle_(checked(dlopen(path.c_str(), RTLD_LAZY | scope))) {}

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(checked(find(name)));
  }
  void* find(const char* name) const { return dlsym(handle_, name); }  // null if it has none

 private:
  static void* checked(void* found) { return found != nullptr ? found : throw Unsupported(dlerror()); }

  void* handle_;
};

// Declares a pointer with the name and type of a function of the library.
#define MDA_IMPORT(library, name) decltype(::name)* const name = (library).function<decltype(::name)>(#name)

// A struct of such pointers, made at the first use.
template <class Functions>
const Functions& imported() {
  static const Functions functions;
  return functions;
}

}  // namespace mda::jit
