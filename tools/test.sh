#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to CMake's configure step.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-packages.sh test
cmake --preset default -DMDA_TESTS=ON "$@"
cmake --build --preset default
ctest --preset default --parallel "$(nproc)"
