#!/usr/bin/env bash
# Runs the README's first command, and checks that it prints each line that the README shows.
set -euo pipefail
cd "$(dirname "$0")/.."

block() { awk -v fence="\`\`\`$1" '$0 == fence { inside = 1; next } /^```/ && inside { exit } inside && NF' README.md; }

# Figures, and the classes that take the rows, differ from run to run, and the README wraps what a pipe does not.
masked() { sed -E 's/[0-9][0-9,.]*/N/g; s/Cart[$](Book|Fruit|Cable)/CLASS/g; s/^ +//; s/ +/ /g'; }

printed=$(bash -c "$(block sh | head -n 1)" | masked)
while read -r line; do
  [[ $printed == *"$line"* ]] && continue
  [[ $printed == *"was not sampled"* && $line == *"of CPU time"* ]] && continue
  printf 'The README shows a line that its command does not print:\n%s\n' "$line" >&2
  exit 1
done < <(block text | grep -v '^\$' | masked)
