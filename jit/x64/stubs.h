// The hand-written code between C++ and compiled methods.
#pragma once

#include <mda/jit/runtime/threads/threads.h>
#include <mda/jit/x64/code_cache.h>
#include <mda/jit/x64/registers.h>

namespace mda::jit::x64 {

class Assembler;

// Gets every register. Returns null to restore them and return to the site, or else code to jump to with them, the
// stack pointer included.
using Handler = const void* (*)(SavedRegisters&);

struct Handlers {
  Handler trap, compile, cache_miss;
};

inline constexpr size_t most_stack_arguments = 256;

struct EntryArguments {
  SavedRegisters registers;  // rax holds the JavaMethod
  uint64_t stack_words;
  uint64_t stack[most_stack_arguments];
};
struct EntryResult {
  uint64_t integer;
  double floating;
};

struct Stubs {
  // Throws Unsupported on a processor without AVX2, BMI and FMA.
  Stubs(CodeCache& cache, const Handlers& handlers);

  EntryResult (*enter)(const EntryArguments&);
  const void* enter_returned;  // the return address that marks the outermost Java frame

  const void* trap;
  const void* compile;  // rax holds the JavaMethod

  // The entries of an InlineCache, which rax holds.
  const void* cache_miss;
  const void* any_receiver;
  const void* same_receiver;
  const void* by_vtable;
  const void* by_selector;
  const void* by_display;   // a checkcast or instanceof
  const void* type_check;   // the object is in rdi
  const void* store_check;  // and the array in rsi
};

}  // namespace mda::jit::x64
