#!/usr/bin/env bash
# Tries each way of getting mda, outside the checkout. Usage: check.sh [install|deb|fetch]...; all three by default.
# `install` and `deb` take the finished build in MDA_BUILD (default: build). `fetch` builds the last commit.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath "${MDA_BUILD:-$checkout/build}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$checkout/tests/package/consumer" "$work"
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
  local prefix=$1 components=
  [[ ! -e $build/bin/mdarun ]] || components=jit
  build_consumer "$prefix-consumer" -DCMAKE_PREFIX_PATH="$prefix" -DMDA_COMPONENTS="$components"
  expect "taken 25" "$prefix/bin/mdadump" show "$prefix-consumer/out.mda"
  expect "mdadump " "$prefix/bin/mdadump" --version
  expect --bytecode man -l "$prefix/share/man/man1/mdadump.1"
  expect snapshot completions "$prefix" mdadump sn
  expect --raw completions "$prefix" mdadump show --r
  expect json completions "$prefix" mdadump show --format j
  [[ -n $components ]] || return 0

  [[ -e Hello.class ]] || javac --release 17 -d . "$checkout/tests/programs/Hello.java"
  "$prefix/bin/mdarun" --profile hello.mda -cp . Hello >hello.out
  java -cp . Hello | cmp - hello.out
  expect Hello::main "$prefix/bin/mdadump" hello.mda
  expect "mdarun " "$prefix/bin/mdarun" --version
  expect --disassemble man -l "$prefix/share/man/man1/mdarun.1"
  expect --profile completions "$prefix" mdarun --pro
}

check_install() {
  cmake --install "$build" --prefix "$work/first" >/dev/null
  mv first moved # nothing may depend on where it was put
  check_prefix "$work/moved"
}

check_deb() {
  cpack --config "$build/CPackConfig.cmake" -B package
  expect libzstd1 dpkg-deb --field package/mda_*.deb Depends
  dpkg-deb --extract package/mda_*.deb root
  check_prefix "$work/root/usr"
}

check_fetch() {
  build_consumer fetched -DMDA_GIT_URL="file://$checkout" -DMDA_GIT_TAG="$(git -C "$checkout" rev-parse HEAD)" \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=48
}

ways=(install deb fetch)
(($# == 0)) || ways=("$@")
for way in "${ways[@]}"; do
  "check_$way"
  echo "$way works"
done
