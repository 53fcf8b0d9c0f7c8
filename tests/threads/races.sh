#!/usr/bin/env bash
# Runs threaded programs on an mdarun that ThreadSanitizer watches. The programs are those of the default build.
set -euo pipefail
cd "$(dirname "$0")/../.."
mdarun=(build-threads/bin/mdarun -Xmx64m -cp build/tests/jit/jit_programs.jar:build/tests/oracle/classes)
export TSAN_OPTIONS=${TSAN_OPTIONS:-halt_on_error=1}

check() {
  echo "mdarun $*"
  "${mdarun[@]}" "$@" >/dev/null
}

check --tier baseline --allocations --specializations --profile build-threads/racing.mda Racing 160000
check --eager --stress 1 Racing 16000
check --eager --collect-every 1 Racing 160
for test in finals exclusion notify unpark; do check Litmus $test 2000; done
check Litmus initializer 100
check Holding reserves
for program in Concurrency Monitors References; do check $program; done
check ShutdownHooks || (($? == 3)) # its own status

for case in finalizers hashed repointed; do check Memory $case; done
