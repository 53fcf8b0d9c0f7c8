#!/usr/bin/env bash
# Builds a mdadump that needs no other file, as build-static-ARCHITECTURE/bin/mdadump. For arm64 on another machine it
# needs g++-aarch64-linux-gnu. Usage: static.sh [amd64|arm64 [CMAKE_ARGUMENT...]]
set -euo pipefail
cd "$(dirname "$0")/../.."
host=$(dpkg --print-architecture)
architecture=${1:-$host}
build=build-static-$architecture
options=(-DMDA_STATIC=ON -DCMAKE_UNITY_BUILD=ON "${@:2}")

if [[ $architecture == "$host" ]]; then
  cmake -S . -B "$build" -G Ninja "${options[@]}"
else
  tools/package/cross.sh "$architecture" "$build" "${options[@]}"
fi
cmake --build "$build"
echo "$build/bin/mdadump"
