#!/usr/bin/env bash
# Builds the sdist, and a wheel from it, into dist/, and checks both. It needs build, twine and auditwheel.
set -euo pipefail
cd "$(dirname "$0")/.."
rm -rf dist
CIBUILDWHEEL=1 python -m build
twine check --strict dist/*
auditwheel show dist/*.whl
test "$(wc -c < dist/ponnuki-*.whl)" -lt 1500000
if tar -tzf dist/*.tar.gz | grep -E '\.(c|so)$' | grep -vE '(kernels/(avx2|simd128|words)|benchmarks/instructions)\.c$'; then
    echo "the sdist holds generated files" >&2
    exit 1
fi

# With no compiler the install still succeeds, and the import warns.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
CC=no-such-compiler python -m pip install --quiet --no-compile --no-cache-dir --target "$scratch" dist/*.tar.gz
cd "$scratch"
python -c 'import ponnuki; assert ponnuki.BACKEND == "python"' 2>&1 | tee warning.txt
grep -q "pure-Python fallback" warning.txt
