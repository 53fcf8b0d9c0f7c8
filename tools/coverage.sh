#!/usr/bin/env bash
# Measures which branches of the compiler the random programs take.
# MDA_SEEDS says how many to run; arguments go to gcovr.
set -euo pipefail
cd "$(dirname "$0")/.."

build='build-coverage'
# Two threads compile, so the counters must be atomic, which would be too slow for the whole runtime.
flags='--coverage -fprofile-update=atomic -fprofile-filter-files=jit/[fipx]'
cmake --preset default -B $build -DCMAKE_BUILD_TYPE=Coverage -DCMAKE_CXX_FLAGS_COVERAGE="$flags" >/dev/null
cmake --build $build --target mdarun test_oracle
find $build -name '*.gcda' -delete
ctest --test-dir $build --output-on-failure -R oracle.random

# No valid program can fail an assertion or be rejected, the verifier is all assertions, and listings make no code.
gcovr $build/jit --root . --filter 'jit/(ir|passes|x64)/' --exclude '.*/(verifier|printer|disassembler)\.cpp' \
  --exclude-throw-branches --exclude-unreachable-branches --exclude-lines-by-pattern '.*\b(ensure|reject)\(.*' \
  --branches --fail-under-branch 95 "$@"
