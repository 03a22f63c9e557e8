#!/usr/bin/env bash
# Builds the package for one version of Python, such as 3.12 or the free-threaded 3.14t, and tests it as a wheel is
# tested, with the newest NumPy. Further arguments go to pytest. It needs micromamba, for conda-forge's Pythons.
set -euo pipefail
version=${1:?usage: scripts/check-python.sh VERSION [pytest arguments]}
shift
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
micromamba create --quiet --yes --prefix "$scratch/python" --channel conda-forge \
    "python=${version%t}" "python_abi=*=*_cp${version/./}" pip > /dev/null
export PATH="$scratch/python/bin:$PATH"
unset PYTHONPATH PYTHONDONTWRITEBYTECODE

# A copy keeps this build's files out of the clone. With CIBUILDWHEEL, a core that does not compile is an error.
mkdir "$scratch/project"
tar -c --exclude='*.so' src setup.py pyproject.toml README.md LICENSE | tar -x -C "$scratch/project"
CIBUILDWHEEL=1 python -m pip install --quiet --no-compile "$scratch/project[test]"
python -c 'import sys, numpy; print("Python", sys.version.split("|")[0], "with NumPy", numpy.__version__)'
scripts/check-wheel.sh "$@"
