#!/usr/bin/env bash
# Style, types and stubs. It needs the package installed with its lint and test-all extras.
set -euo pipefail
cd "$(dirname "$0")/.."
ruff check .
ruff format --check .
cython-lint src/ponnuki/{,_cython/}*.p{yx,xd} src/ponnuki/_cython/engine/*.pxd examples/*.pyx
mypy
python -m mypy.stubtest $(basename -s .pyi src/ponnuki/_cython/*.pyi | sed 's/^/ponnuki._cython./')
