#!/usr/bin/env bash
# Unpacks JDK 26, 27 and 28 from Debian's unstable suite into a folder, with that suite's C library, and prints their
# part of MDA_TEST_JDKS. Nothing on the system changes. The suite changes daily, so CI uses recordings instead.
# Usage: MDA_TEST_JDKS+=:$(tools/install-newest-jdks.sh [FOLDER])
set -euo pipefail

folder=$(realpath -m "${1:-${XDG_CACHE_HOME:-$HOME/.cache}/mda/jdks/unstable}")
root=$folder/root
libraries=$root/usr/lib/x86_64-linux-gnu
homes=("$root"/usr/lib/jvm/java-{26,27,28}-openjdk-amd64)

unpack() {
  local unpack_debs
  unpack_debs=$(dirname "$0")/unpack-debs.sh
  "$unpack_debs" "$root" amd64/sid openjdk-{26,27,28}-jre-headless libc6 libstdc++6 libgcc-s1 zlib1g
  "$unpack_debs" "$folder/tools" amd64 patchelf
  for home in "${homes[@]}"; do
    "$folder/tools/usr/bin/patchelf" --set-interpreter "$libraries/ld-linux-x86-64.so.2" --force-rpath \
      --set-rpath "\$ORIGIN/../lib:$libraries" "$home/bin/java"
  done
  touch "$folder/complete"
}

[[ -f $folder/complete ]] || unpack >&2
(IFS=:; echo "${homes[*]}")
