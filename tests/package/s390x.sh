#!/usr/bin/env bash
# Builds the library and mdadump for s390x, a big-endian machine, and runs their tests under qemu-user.
# Needs g++-s390x-linux-gnu and qemu-user. The target's libraries are unpacked into build-s390x, not installed.
set -euo pipefail
cd "$(dirname "$0")/../.."
build=$PWD/build-s390x
root=$build/root

if [[ ! -d $root ]]; then
  state=$build/apt
  mkdir -p "$state"/{lists,archives}/partial
  : >"$state/status"
  apt=(apt-get -qq -o APT::Architecture=s390x -o APT::Architectures=s390x -o APT::Sandbox::User="$(id -un)"
    -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state")
  "${apt[@]}" update
  (cd "$state" && "${apt[@]}" download libfmt-dev libfmt9 libzstd-dev libzstd1 libelf-dev libelf1 zlib1g-dev zlib1g \
    librapidcheck-dev)
  for package in "$state"/*.deb; do dpkg-deb --extract "$package" "$state/root"; done
  mv "$state/root" "$root"
  rm -rf "$state"
fi

# Headers and flatc are the host's: the cross compiler looks in /usr/include last. The guest's libc is the compiler's.
libraries=$root/usr/lib/s390x-linux-gnu:$root/lib/s390x-linux-gnu
PKG_CONFIG_LIBDIR=$root/usr/lib/s390x-linux-gnu/pkgconfig PKG_CONFIG_SYSROOT_DIR=$root \
  cmake -S . -B "$build" -G Ninja -DMDA_JIT=OFF -DMDA_WERROR=ON \
  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=s390x -DCMAKE_CXX_COMPILER=s390x-linux-gnu-g++ \
  -DCMAKE_PREFIX_PATH="$root/usr" -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath-link,$libraries" \
  -DCMAKE_CROSSCOMPILING_EMULATOR="qemu-s390x;-L;/usr/s390x-linux-gnu;-E;LD_LIBRARY_PATH=$libraries" \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=48
cmake --build "$build"
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error
