#!/usr/bin/env bash
# Style, types and stubs. It needs the package installed with its lint and test-all extras.
set -euo pipefail
cd "$(dirname "$0")/.."
ruff check .
ruff format --check .
cython-lint src/ponnuki/capi.p{yx,xd} src/ponnuki/_cython/*.p{yx,xi} examples/*.pyx
mypy
python -m mypy.stubtest ponnuki._cython.core
