#!/usr/bin/env bash
# Tries each way of getting mda, outside the checkout. Usage: check.sh [install|deb|fetch|core]...; all by default.
# `install` and `deb` take the finished build in MDA_BUILD (default: build). `fetch` and `core` build the last commit.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath "${MDA_BUILD:-$checkout/build}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$checkout/tests/package/consumer" "$work"
cp "$checkout"/docs/example/*.cpp "$work/consumer"
cd "$work"

# expect TEXT COMMAND...
expect() {
  local output
  output=$("${@:2}")
  [[ $output == *"$1"* ]] || { echo "${*:2}: expected '$1' in: $output" >&2; exit 1; }
}

# build_consumer NAME CMAKE_ARGUMENT...
build_consumer() {
  cmake -S consumer -B "$1" -G Ninja --log-level=WARNING "${@:2}"
  cmake --build "$1" --target consumer
  expect 0.25 "$1/consumer" "$1/out.mda"
}

# completions PREFIX PROGRAM WORD...
completions() (
  # shellcheck source=/dev/null
  source "$1/share/bash-completion/completions/$2"
  COMP_WORDS=("$1/bin/$2" "${@:3}") COMP_CWORD=$(($# - 2)) COMPREPLY=()
  set +e
  _mda_complete "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
)

check_prefix() {
  local prefix=$1 components=profile
  [[ ! -e $build/bin/mdarun ]] || components="profile;jit"
  build_consumer "$prefix-consumer" -DCMAKE_PREFIX_PATH="$prefix" -DMDA_COMPONENTS="$components"
  expect "taken 25" "$prefix/bin/mdadump" show "$prefix-consumer/out.mda"
  cmake --build "$prefix-consumer" --target tiny
  expect steps "$prefix-consumer/tiny" tiny.mda
  expect "mdadump " "$prefix/bin/mdadump" --version
  expect --bytecode man -l "$prefix/share/man/man1/mdadump.1"
  expect snapshot completions "$prefix" mdadump sn
  expect --raw completions "$prefix" mdadump show --r
  expect json completions "$prefix" mdadump show --format j
  [[ $components == *jit ]] || return 0

  [[ -e Hello.class ]] || javac --release 17 -d . "$checkout/tests/programs/Hello.java"
  "$prefix/bin/mdarun" --profile hello.mda -cp . Hello >hello.out
  java -cp . Hello | cmp - hello.out
  expect Hello::main "$prefix/bin/mdadump" hello.mda
  expect "mdarun " "$prefix/bin/mdarun" --version
  expect --disassemble man -l "$prefix/share/man/man1/mdarun.1"
  expect --profile completions "$prefix" mdarun --pro
}

# Each installed header compiles alone, the C API links by pkg-config, and flatc reads a snapshot by the schema.
check_interfaces() {
  local prefix=$1 flags
  find "$prefix/include" -name '*.h' -printf '%P\0' | xargs -0 -P "$(nproc)" -I{} \
    c++ -std=c++20 -fsyntax-only -Wall -Wextra -Werror -I "$prefix/include" -include {} -x c++ /dev/null
  read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name mda.pc)") pkg-config --cflags --libs mda)
  cc -std=c99 -pedantic -Werror "$checkout/tests/c/c_test.c" "${flags[@]}" -o from-c
  LD_LIBRARY_PATH=$(dirname "$(find "$prefix" -name libmda.so)") ./from-c c.mda
  zstd -qdc c.mda >c.bin
  flatc --json --raw-binary --strict-json "$prefix/share/mda/snapshot.fbs" -- c.bin
  expect Square cat c.json
}

check_install() {
  cmake --install "$build" --prefix "$work/first" >/dev/null
  mv first moved # nothing may depend on where it was put
  check_prefix "$work/moved"
  check_interfaces "$work/moved"
}

check_deb() {
  cpack --config "$build/CPackConfig.cmake" -B package
  expect libzstd1 dpkg-deb --field package/mda_*.deb Depends
  dpkg-deb --extract package/mda_*.deb root
  check_prefix "$work/root/usr"
}

check_fetch() {
  build_consumer fetched -DMDA_GIT_URL="file://$checkout" -DMDA_GIT_TAG="$(git -C "$checkout" rev-parse HEAD)" \
    -DCMAKE_UNITY_BUILD=ON
}

# mda::core alone, where zstd, pkg-config (and so libelf) and CLI11 cannot be found.
check_core() {
  local without=(-DCMAKE_DISABLE_FIND_PACKAGE_{zstd,PkgConfig,CLI11}"=ON" --no-warn-unused-cli -G Ninja)
  git clone -q "$checkout" source
  cmake -S source -B core-build "${without[@]}" -DMDA_CORE_ONLY=ON -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON
  cmake --build core-build
  cmake --install core-build --prefix core >/dev/null
  cmake -S consumer -B core-consumer "${without[@]}" -DCMAKE_PREFIX_PATH="$work/core" -DMDA_COMPONENTS=core
  cmake --build core-consumer --target minimal
  expect "optimize after 5120 calls" core-consumer/minimal
}

ways=(install deb fetch core)
(($# == 0)) || ways=("$@")
for way in "${ways[@]}"; do
  "check_$way"
  echo "$way works"
done
