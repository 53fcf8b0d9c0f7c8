#!/usr/bin/env bash
# Unpacks Debian packages into a new folder, without their dependencies. Nothing on the system changes.
# Usage: unpack-debs.sh ROOT ARCHITECTURE[/SUITE] PACKAGE...
set -euo pipefail
root=$(realpath -m "$1")
architecture=${2%/*}
state=$root.apt
[[ ! -d $root ]] || exit 0

mkdir -p "$state"/{lists,archives}/partial
: >"$state/status"
apt=(apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture"
  -o APT::Sandbox::User="$(id -un)" -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state")
if [[ $2 == */* ]]; then
  awk -v RS= 'NR == 1' /etc/apt/sources.list.d/debian.sources | sed "s/^Suites:.*/Suites: ${2#*/}/" >"$state/suite.sources"
  apt+=(-o Dir::Etc::sourcelist="$state/status" -o Dir::Etc::sourceparts="$state")
fi
"${apt[@]}" update
(cd "$state" && "${apt[@]}" download "${@:3}")
for package in "$state"/*.deb; do dpkg-deb --extract "$package" "$state/root"; done
while read -r link; do
  ln -sfnr "$state/root$(readlink "$link")" "$link"
done < <(find "$state/root" -lname '/*')
mv "$state/root" "$root"
rm -rf "$state"
