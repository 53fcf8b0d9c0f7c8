#!/usr/bin/env bash
# Dumps the core of a small JVM beside the given folder, and writes some random lists of changes into it. Needs gdb.
set -euo pipefail
for size in 16 64 256; do head -c $size /dev/urandom >"$1/random-$size"; done
[[ -f $1.core ]] && exit
javac -d "$1.classes" tests/profile/hotspot/java/Known.java
export MALLOC_ARENA_MAX=1
coproc exec java -Xmx16m -XX:+UseSerialGC -XX:ReservedCodeCacheSize=16m -XX:CompressedClassSpaceSize=16m \
  -Xbatch -XX:CompileCommand=quiet '-XX:CompileCommand=compileonly,Known*::*' -cp "$1.classes" Known
read -r <&"${COPROC[0]}"
gdb -nx -batch -readnever -iex 'set auto-solib-add off' -p "$COPROC_PID" -ex "gcore $1.core" >/dev/null
