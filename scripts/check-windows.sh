#!/usr/bin/env bash
# Runs the tests on Windows's Python under Wine, with the core built by mingw-w64. Further arguments go to
# pytest. It needs Debian's wine, wine64 and gcc-mingw-w64-x86-64, micromamba for conda-forge's Python, and
# here a Python with Cython, NumPy and setuptools.
set -euo pipefail
version=${PONNUKI_WINDOWS_PYTHON:-3.13}
scratch=$(mktemp -d)
export WINEPREFIX="$scratch/wine" WINEDEBUG=-all
trap 'wineserver --kill || true; rm -rf "$scratch"' EXIT
cd "$(dirname "$0")/.."
mkdir "$scratch/project"
tar -c --exclude='*.so' src tests docs examples setup.py pyproject.toml README.md LICENSE |
    tar -x -C "$scratch/project"
cd "$scratch/project"

home="$scratch/python"
packages="$home/Lib/site-packages"
micromamba create --quiet --yes --prefix "$home" --platform win-64 --channel conda-forge "python=$version"
# pip reads environment markers for this machine, so colorama, which Windows needs, is named.
python -m pip install --quiet --no-compile --target "$packages" --upgrade --only-binary :all: \
    --platform win_amd64 --python-version "$version" numpy pytest pytest-xdist hypothesis tqdm colorama

# Importing setup.py has Cython write the C files.
python setup.py --quiet --version > /dev/null
cp -r src/ponnuki "$packages"
(cd build/release/src && find . -name '*.c') | while read -r source; do
    x86_64-w64-mingw32-gcc -O2 -shared -static-libgcc -DMS_WIN64= -DNPY_NO_DEPRECATED_API=NPY_1_7_API_VERSION \
        -I "$home/include" -I "$packages/numpy/_core/include" -I src/ponnuki/_core \
        "build/release/src/$source" "$home/python${version/./}.dll" -o "$packages/${source%.c}.pyd"
done

wineboot --init > /dev/null 2>&1
# Wine's own C runtime lacks functions that NumPy calls, so Microsoft's, which comes with Python, goes first.
# Its WMI aborts when the platform module asks it something, and is switched off.
export WINEDLLOVERRIDES="ucrtbase=n,b;wbemprox=" WINEPATH="Z:$home/Library/bin"
env -u PYTHONPATH wine "$home/python.exe" -m pytest -n auto "$@" < /dev/null 2>&1 | cat
