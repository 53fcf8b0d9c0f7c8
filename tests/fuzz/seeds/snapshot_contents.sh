#!/usr/bin/env bash
# Writes the contents of each committed snapshot, without its frame, into the given folder.
set -euo pipefail
git ls-files -z 'tests/*.mda' | while IFS= read -r -d '' snapshot; do
  zstd -dc "$snapshot" >"$1/$(basename "$snapshot" .mda)"
done
