#!/usr/bin/env bash
# Installs the Debian 12 packages that mda needs, if any are missing.
# Usage: install-packages.sh [build|test|ci|applications]
set -euo pipefail

build=(
  g++ cmake ninja-build pkg-config openjdk-17-jdk-headless
  libfmt-dev libspdlog-dev libcli11-dev nlohmann-json3-dev
  libflatbuffers-dev flatbuffers-compiler libzstd-dev libelf-dev libprotozero-dev
  libxbyak-dev libcapstone-dev zlib1g-dev libssl-dev nettle-dev libisal-dev libhwy-dev
  libdeflate-dev libipsec-mb-dev robin-map-dev
)
test=(
  doctest-dev librapidcheck-dev python3 gdb time
  libjzlib-java libcommons-math3-java libcommons-codec-java libcommons-lang3-java
  libgoogle-gson-java libguava-java libasm-java libjgrapht-java libh2-java libderby-java
)
ci=(
  git chromium firefox-esr golang-go clang-format clang-tidy gcovr mypy shellcheck dpkg-dev file man-db zstd
  g++-s390x-linux-gnu g++-aarch64-linux-gnu qemu-user
  libjetty9-java libjna-java liblucene8-java maven wrk
)
applications=(
  ant antlr4 bsh checkstyle clojure ecj fop groovy javacc jflex jython maven plantuml proguard-cli rhino scala wrk
  libbatik-java libfreemarker-java libhsqldb-java libjackson2-databind-java libjetty9-java libjgit-java libjna-java
  libjsoup-java liblog4j2-java liblucene8-java libpdfbox2-java libsaxonhe-java libxalan2-java
  libxerial-sqlite-jdbc-java fonts-dejavu-core
)

case ${1:-build} in
  build) packages=("${build[@]}") ;;
  test) packages=("${build[@]}" "${test[@]}") ;;
  ci) packages=("${build[@]}" "${test[@]}" "${ci[@]}") ;;
  applications) packages=("${build[@]}" "${test[@]}" "${applications[@]}") ;;
  *) echo "usage: $0 [build|test|ci|applications]" >&2; exit 2 ;;
esac

missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
echo "Installing ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
