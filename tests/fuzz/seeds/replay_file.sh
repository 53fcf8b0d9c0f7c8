#!/usr/bin/env bash
# Copies the recorded replay files into the given folder.
set -euo pipefail
cp tests/profile/hotspot/recorded/*.replay "$1"
