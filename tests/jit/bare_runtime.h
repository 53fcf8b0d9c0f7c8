// A runtime that loads and links the JDK's classes, and runs no Java.
#pragma once

#include <mda/jit/runtime/launch/jdk_library.h>
#include <mda/jit/runtime/runtime.h>
#include <mda/tests/support/installed_jdks.h>

#include <stdexcept>

namespace mda::jit {

inline Runtime& bare_runtime() {
  class NoEngine : public Engine {
    const void* compile_stub() override { return nullptr; }
    uint64_t invoke(JavaMethod& method, std::span<const uint64_t>) override {
      throw std::logic_error("ran " + method.java_name());
    }
    void walk_stack(const JavaThread&, const std::function<bool(JavaMethod&, int)>&) override {}
    void scan_stack(const JavaThread&, const void*, const HeapOwner::VisitWords&) override {}
    std::vector<Object*> reach_running_code() override { return {}; }
    void drop_dead_code(const std::unordered_set<const Object*>&) override {}
  };
  static NoEngine engine;
  static Runtime& shared = []() -> Runtime& {
    RuntimeOptions options;
    options.java_home = test::other_jdk_home();
    return *new Runtime{std::move(options), engine, jdk_library()};
  }();
  return shared;
}

inline Klass& load(std::string_view name) { return bare_runtime().classes().load(name); }

}  // namespace mda::jit
