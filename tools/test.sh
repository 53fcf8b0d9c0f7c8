#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to CMake's configure step.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/build.sh "$@"
ctest --preset default --parallel "$(nproc)"
