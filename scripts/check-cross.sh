#!/usr/bin/env bash
# Compiles and links every extension for macOS on both processors, for Windows and for musl. Nothing is run.
# It needs the ziglang package, which has a C compiler for all of them.
set -euo pipefail
source "$(dirname "$0")/foreign-python.sh"

build() { # ZIG_TARGET FLAGS [OPTION...]
    echo -n "$1: "
    python scripts/cross_compile.py "python -m ziglang cc -target $1 -O1 -w $2 $headers" "$scratch/built" "${@:3}"
}

fetch_python osx-arm64 macosx_14_0_arm64
build aarch64-macos "-undefined dynamic_lookup"
fetch_python osx-64 macosx_14_0_x86_64
build x86_64-macos "-undefined dynamic_lookup"
fetch_python win-64 win_amd64
build x86_64-windows-gnu "-DMS_WIN64=" --suffix .pyd --library "$home/libs/python${version/./}.lib"
fetch_python linux-64 musllinux_1_2_x86_64
build x86_64-linux-musl -fPIC
