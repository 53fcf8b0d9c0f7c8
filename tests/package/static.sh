#!/usr/bin/env bash
# Builds the static mdadump, unoptimized to save time, and holds its reports to those of MDA_BUILD's (default: build):
# in a root with no other file, and for arm64 under qemu-user. Usage: static.sh [amd64|arm64]...; both by default.
set -euo pipefail
cd "$(dirname "$0")/../.."
reference=$(realpath "${MDA_BUILD:-build}/bin/mdadump")
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
cp tests/profile/hotspot/recorded/jdk17{.mda,-s390x.mda,.replay} "$root"

# check_reports COMMAND...: the command runs the static mdadump, with $root as its working folder.
check_reports() (
  cd "$root"
  for report in "show jdk17-s390x.mda --format json" "show jdk17.replay" "findings jdk17.mda --format html" \
    "diff jdk17.mda jdk17-s390x.mda" "merge jdk17.mda jdk17-s390x.mda -o sum.mda"; do
    read -ra words <<<"$report"
    "$@" "${words[@]}" >actual
    [[ ! -e sum.mda ]] || "$reference" show sum.mda >actual
    "$reference" "${words[@]}" >expected
    [[ ! -e sum.mda ]] || "$reference" show sum.mda >expected
    cmp actual expected
    rm -f sum.mda
  done
)

architectures=(amd64 arm64)
(($# == 0)) || architectures=("$@")
for architecture in "${architectures[@]}"; do
  tools/package/static.sh "$architecture" -DCMAKE_BUILD_TYPE=None -DMDA_WERROR=ON
  cp "build-static-$architecture/bin/mdadump" "$root"
  if [[ $architecture == arm64 ]]; then
    check_reports qemu-aarch64 ./mdadump
  else
    enter=(chroot "$root")
    ((EUID == 0)) || enter=(unshare --map-root-user "--root=$root")
    check_reports "${enter[@]}" /mdadump
    "$root/mdadump" record -o "$root/javac.mda" -- javac -d "$root" tests/programs/Hello.java
    "${enter[@]}" /mdadump summary javac.mda --method 'java.lang.String::hashCode' >/dev/null
  fi
  echo "$architecture works"
done
