#!/usr/bin/env bash
# Installs what is missing, builds mdarun and mdadump, runs a benchmark and prints its profile.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-packages.sh build
cmake --preset default -DMDA_TESTS=OFF
cmake --build --preset default
javac --release 17 -d build/demo tools/bench/programs/{Benchmark,tuning/Scheduler}.java

set -x
build/bin/mdarun --tier baseline --profile build/scheduler.mda -cp build/demo Scheduler 5
build/bin/mdadump build/scheduler.mda
build/bin/mdadump show build/scheduler.mda --method "Scheduler\$Kernel::tick"
