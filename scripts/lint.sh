#!/usr/bin/env bash
# Style, types and stubs. It needs the package installed with its lint and test-all extras.
set -euo pipefail
cd "$(dirname "$0")/.."
ruff check .
ruff format --check .
cython-lint $(find src examples -name "*.pyx" -o -name "*.pxd")
mypy
python -m mypy.stubtest $(cd src && find ponnuki/_core -name "*.pyi" | sed "s/.pyi$//" | tr / .)
