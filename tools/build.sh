#!/usr/bin/env bash
# Installs what is missing, and builds everything, tests and benchmarks included.
# Arguments go to CMake's configure step.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-packages.sh test
cmake --preset default -DMDA_TESTS=ON "$@"
cmake --build --preset default
