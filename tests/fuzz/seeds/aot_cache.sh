#!/usr/bin/env bash
# Records a small training run beside the given folder, and writes some random lists of changes into it. Needs JDK 25
# or later as the last of MDA_TEST_JDKS.
set -euo pipefail
for size in 6 64 256; do head -c $size /dev/urandom >"$1/random-$size"; done
[[ -f $1.aot ]] && exit
jdks=${MDA_TEST_JDKS:-$(tools/install-jdks.sh)}
javac -d "$1.classes" tests/profile/hotspot/java/Known.java
jar cf "$1.jar" -C "$1.classes" .
"${jdks##*:}/bin/java" -Xbatch -XX:CompileCommand=quiet '-XX:CompileCommand=compileonly,Known*::*' -XX:AOTMode=record \
  "-XX:AOTConfiguration=$1.aot" -cp "$1.jar" Known </dev/null >/dev/null
