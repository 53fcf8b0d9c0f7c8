#!/usr/bin/env bash
# Builds the library and mdadump for s390x, a big-endian machine, and runs their tests under qemu-user.
# Needs g++-s390x-linux-gnu and qemu-user.
set -euo pipefail
cd "$(dirname "$0")/../.."
build=$PWD/build-s390x

tools/package/cross.sh s390x "$build" -DMDA_WERROR=ON -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON
cmake --build "$build"
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error
