// Which instructions the routines and the generated code may use beyond x86-64-v3.
#pragma once

namespace mda::jit {

inline bool uses_avx512 = false;

// The first processors to have AVX-512 slow their clock for it, and lack the last three of these.
inline void choose_instructions(bool allows_avx512) {
  uses_avx512 = allows_avx512 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi") &&
                __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("vpclmulqdq");
}

}  // namespace mda::jit
