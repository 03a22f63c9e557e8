#!/usr/bin/env bash
# Runs the tests on an Arm Python under QEMU, and so on the NEON kernels. Further arguments go to pytest.
# It needs Debian's qemu-user and gcc-aarch64-linux-gnu. Tests that start a process cannot run there.
set -euo pipefail
source "$(dirname "$0")/foreign-python.sh"
export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu

fetch_python linux-aarch64 manylinux_2_28_aarch64
# Hypothesis has only older platform tags.
python -m pip install --quiet --no-compile --target "$packages" --only-binary :all: --python-version "$version" \
    --platform manylinux_2_17_aarch64 --platform manylinux2014_aarch64 chardet filelock pytest hypothesis tqdm
cp -r src/ponnuki "$packages"
python scripts/cross_compile.py "aarch64-linux-gnu-gcc -O3 -fPIC $headers" "$packages"

python_there() { env -u PYTHONPATH qemu-aarch64 "$home/bin/python$version" "$@"; }
python_there -m ponnuki --version
PONNUKI_TEST_BACKENDS=cython python_there -m pytest "${@:-tests/arrays}"
