#!/usr/bin/env bash
# Installs JDK 8, 11, 21 and 25 from conda-forge into a folder, and prints the value for MDA_TEST_JDKS.
# Usage: export MDA_TEST_JDKS=$(tools/install-jdks.sh [FOLDER])
set -euo pipefail

folder=${1:-${XDG_CACHE_HOME:-$HOME/.cache}/mda/jdks}
if ! command -v micromamba >/dev/null; then
  echo "micromamba is not installed, so the tests will run only the JDK on PATH." >&2
  exit 0
fi

homes=()
for release in 8 11 21 25; do
  home=$(realpath -m "$folder/$release")
  # The dependencies are for AWT, which no test loads.
  [[ -x $home/bin/java ]] || micromamba create -qy -p "$home" -c conda-forge --no-deps "openjdk=$release" >&2
  homes+=("$home")
done
(IFS=:; echo "${homes[*]}")
