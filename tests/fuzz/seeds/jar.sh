#!/usr/bin/env bash
# Makes a deflated jar and a stored one.
set -euo pipefail
programs=$(dirname "$0")/../../programs
jar --create --file "$1/deflated.jar" -C "$programs" Hello.java
jar --create --no-compress --file "$1/stored.jar" -C "$programs" Hello.java
