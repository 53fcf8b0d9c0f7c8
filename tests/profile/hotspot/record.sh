#!/usr/bin/env bash
# Makes the files in recorded/: a snapshot of Known from a core, the JVM's own printout, and a replay file.
# Usage: record.sh JDK_HOME NAME     a JDK of this machine
#        record.sh s390x|i386|arm64  Debian's JDK 17 for that machine, fetched with apt-get and unpacked in WORK
# Needs build/bin/mdadump, and gdb or, under qemu, a core_pattern of `core`. The core stays in WORK (build/record).
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mdadump=$here/../../../build/bin/mdadump
mkdir -p "${WORK:=$here/../../../build/record}"
cd "$WORK"

if (($# == 2)); then
  name=$2 java=("$1/bin/java")
else
  name=jdk17-$1 root=$PWD/root-$1
  "$here/../../../tools/unpack-debs.sh" "$root" "$1" openjdk-17-jre-headless libc6 libstdc++6 libgcc-s1 zlib1g
  if [[ $1 == i386 ]]; then
    java=("$root/lib/ld-linux.so.2" --library-path "$root/lib/i386-linux-gnu:$root/usr/lib/i386-linux-gnu")
  else
    [[ -d qemu ]] || { apt-get download qemu-user-static && dpkg -x qemu-user-static_*.deb qemu; }
    java=("$PWD/qemu/usr/bin/qemu-${1/arm64/aarch64}-static" -L "$root")
  fi
  java+=("$root/usr/lib/jvm/java-17-openjdk-$1/bin/java" -server -Xshare:off)
fi

rm -rf "./$name" && mkdir "$name" && cd "$name"
javac --release 8 -d . "$here/java/Known.java"
mapfile -t options <"$here/java/known.options"
known=(env -i MALLOC_ARENA_MAX=1 "${java[@]}" "${options[@]}" -cp . Known)

mkfifo input
exec 3<>input
ulimit -c unlimited
"${known[@]}" <input >output &
pid=$!
until grep -qs '^ready' output; do kill -0 $pid && sleep 0.2; done
if [[ ${java[0]} == *qemu* ]]; then
  # qemu dumps the guest only as it dies, so the printout comes from a second run, which -Xbatch makes the same.
  kill -ABRT $pid
  wait $pid || mv qemu_java_*.core core
  "${known[@]}" </dev/null >output
else
  gcore $pid >/dev/null && mv "core.$pid" core
  echo >&3
  wait $pid
fi

out=$here/recorded/$name
"$mdadump" snapshot core --method 'Known*::*' -o "$out.mda"
# Known's methods, without the instructions. JDK 8 prints nothing.
awk '/^-----/ { keep = 0 } /^static Known::/ { keep = 1 } keep && (/bci:/ || !/^ *[0-9]+ [a-z]/)' output >"$out.txt"
[[ -s $out.txt ]] || rm "$out.txt"
replay=$(grep -l '^compile Known optimized .* -1 4' replay_pid*.log | tail -1)
{
  grep -Eo '^(version .*|# [0-9]+ ciObject found|ciInstanceKlass [^ ]+|instanceKlass java/util/HexFormat$)' "$replay"
  grep -E '^(ciMethod|compile)' "$replay"
} >"$out.replay"
