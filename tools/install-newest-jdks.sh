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
  mkdir -p "$folder"/{lists,archives}/partial
  cd "$folder"
  touch status none.list
  awk -v RS= 'NR == 1' /etc/apt/sources.list.d/debian.sources | sed 's/^Suites:.*/Suites: sid/' >sid.sources
  local apt=(apt-get -o "Dir::Etc::sourcelist=$folder/none.list" -o "Dir::Etc::sourceparts=$folder"
    -o "Dir::State=$folder" -o "Dir::State::status=$folder/status" -o "Dir::Cache=$folder")
  "${apt[@]}" update
  "${apt[@]}" download openjdk-{26,27,28}-jre-headless libc6 libstdc++6 libgcc-s1 zlib1g
  apt-get download patchelf
  for package in *.deb; do dpkg -x "$package" "$root" && rm "$package"; done
  find "$root/usr/lib/jvm" -type l -lname '/etc/*' | while read -r link; do ln -sfn "$root$(readlink "$link")" "$link"; done
  for home in "${homes[@]}"; do
    "$root/usr/bin/patchelf" --set-interpreter "$libraries/ld-linux-x86-64.so.2" --force-rpath \
      --set-rpath "\$ORIGIN/../lib:$libraries" "$home/bin/java"
  done
  touch complete
}

[[ -f $folder/complete ]] || unpack >&2
(IFS=:; echo "${homes[*]}")
