// Times a piece of a C++ benchmark.
#pragma once

#include <algorithm>
#include <ctime>

namespace mda {

template <typename Work>
double best_cpu_ms(int runs, Work work) {
  double best = 1e300;
  for (int run = 0; run < runs; ++run) {
    const std::clock_t start = std::clock();
    work();
    best = std::min(best, 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return best;
}

}  // namespace mda
