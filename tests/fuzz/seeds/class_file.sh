#!/usr/bin/env bash
# Compiles a few test programs, whose classes between them hold every attribute that the parser reads.
set -euo pipefail
programs=$(dirname "$0")/../../programs
javac --release 17 -g -d "$1" "$programs"/{Records,Enums,Interfaces,Finally}.java
