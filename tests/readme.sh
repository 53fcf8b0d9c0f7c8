#!/usr/bin/env bash
# Runs the README's first command, and checks that it prints each line that the README shows.
set -euo pipefail
cd "$(dirname "$0")/.."

block() { awk -v fence="\`\`\`$1" '$0 == fence { inside = 1; next } /^```/ && inside { exit } inside && NF' README.md; }

printed=$(bash -c "$(block sh | head -n 1)")
if missing=$(block text | grep -vxFf <(printf '%s\n' "$printed")); then
  printf 'The README shows lines that its command does not print:\n%s\n' "$missing" >&2
  exit 1
fi
