#!/usr/bin/env bash
# Installs what is missing, builds mdarun and mdadump, finds the problem in a running JVM, then runs a benchmark on
# mdarun and prints its profile.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-packages.sh build
cmake --preset default -DMDA_TESTS=OFF
cmake --build --preset default
javac --release 17 -d build/demo tools/bench/programs/{Benchmark,tuning/Scheduler}.java docs/example/Cart.java

coproc cart { exec java -cp build/demo Cart; }
jvm=$!
trap 'kill "$jvm"' EXIT
read -r -u "${cart[0]}"  # it has warmed up

set -x
build/bin/mdadump findings "$jvm"
build/bin/mdarun --tier baseline --profile build/scheduler.mda -cp build/demo Scheduler 5
build/bin/mdadump build/scheduler.mda
build/bin/mdadump show build/scheduler.mda --method "Scheduler\$Kernel::tick"
