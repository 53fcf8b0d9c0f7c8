#!/usr/bin/env bash
# Configures a build of mda for another Debian architecture. The target's libraries are unpacked into the build folder,
# not installed. Usage: cross.sh arm64|s390x BUILD [CMAKE_ARGUMENT...]
set -euo pipefail
architecture=$1
build=$(realpath -m "$2")
processor=${architecture/arm64/aarch64}
triplet=$processor-linux-gnu
root=$build/root

"$(dirname "$0")/../unpack-debs.sh" "$root" "$architecture" libfmt-dev libfmt9 libzstd-dev libzstd1 libelf-dev libelf1 \
  zlib1g-dev zlib1g libspdlog-dev libspdlog1.10 librapidcheck-dev

# Other headers and flatc are the host's: the cross compiler looks in /usr/include last. The libc is the compiler's.
libraries=$root/usr/lib/$triplet:$root/lib/$triplet
PKG_CONFIG_LIBDIR=$root/usr/lib/$triplet/pkgconfig PKG_CONFIG_SYSROOT_DIR=$root \
  cmake -S "$(dirname "$0")/../.." -B "$build" -G Ninja -DMDA_JIT=OFF \
  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$processor" -DCMAKE_CXX_COMPILER="$triplet-g++" \
  -DCMAKE_PREFIX_PATH="$root/usr" -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath-link,$libraries" \
  -DCMAKE_CROSSCOMPILING_EMULATOR="qemu-$processor;-L;/usr/$triplet;-E;LD_LIBRARY_PATH=$libraries" "${@:3}"
