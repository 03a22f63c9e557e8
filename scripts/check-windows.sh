#!/usr/bin/env bash
# Runs the tests on Windows's Python under Wine, with the core built by mingw-w64. Further arguments go to
# pytest. It needs Debian's wine, wine64 and gcc-mingw-w64-x86-64.
set -euo pipefail
source "$(dirname "$0")/foreign-python.sh"
export WINEPREFIX="$scratch/wine" WINEDEBUG=-all
trap 'wineserver --kill || true; rm -rf "$scratch"' EXIT

# pip reads environment markers for this machine, so colorama, which Windows needs, is named.
fetch_python win-64 win_amd64 chardet filelock pytest pytest-xdist hypothesis tqdm colorama
cp -r src/ponnuki "$packages"
python scripts/cross_compile.py "x86_64-w64-mingw32-gcc -O2 -static-libgcc -DMS_WIN64= $headers" "$packages" \
    --suffix .pyd --library "$home/python${version/./}.dll"

wineboot --init > /dev/null 2>&1
# Wine's own C runtime lacks functions that NumPy calls, so Microsoft's, which comes with Python, goes first.
# Its WMI aborts when the platform module asks it something, and is switched off.
export WINEDLLOVERRIDES="ucrtbase=n,b;wbemprox=" WINEPATH="Z:$home/Library/bin"
python_there() { env -u PYTHONPATH wine "$home/python.exe" "$@" < /dev/null 2>&1 | cat; }
python_there -m ponnuki --version
# Python's own ProcessPoolExecutor can hang under Wine, even with no ponnuki in it.
python_there -m pytest -n auto -k "not process_pool" --deselect tests/cli/test_cli.py::test_dataset "$@"
