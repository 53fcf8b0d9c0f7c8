#!/usr/bin/env bash
# Fuzzes parsers under ASan and UBSan. Usage: run.sh SECONDS [NAME...]; every target by default.
# Needs clang, libclang-rt-dev and zstd. Corpora and failing inputs are kept in build-fuzz. A target starts from the
# files in seeds/NAME, and from what seeds/NAME.sh, if there is one, writes into the folder that it is given.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:?usage: run.sh SECONDS [NAME...]}
names=("${@:2}")
((${#names[@]})) || mapfile -t names < <(basename -s .cpp tests/fuzz/*.cpp)

cmake -S . -B build-fuzz -G Ninja --log-level=WARNING -DMDA_FUZZ=ON -DCMAKE_CXX_COMPILER=clang++ \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON
cmake --build build-fuzz --target "${names[@]/#/fuzz_}"
for name in "${names[@]}"; do
  corpus=build-fuzz/corpus/$name seeds=tests/fuzz/seeds/$name
  mkdir -p "$corpus"
  [[ ! -d $seeds ]] || cp "$seeds"/* "$corpus"
  [[ ! -x $seeds.sh ]] || "$seeds.sh" "$corpus"
  "build-fuzz/bin/fuzz_$name" -max_total_time="$seconds" -timeout=10 -rss_limit_mb=2048 -malloc_limit_mb=512 \
    -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix="build-fuzz/$name-" "$corpus"
done
