#!/usr/bin/env bash
# Runs the tests with the oldest version of each package that pyproject.toml allows, and then with those and
# the newest NumPy. Further arguments go to pytest. It needs micromamba, for a small build of torch.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
torch=$(sed -n 's/^torch = \["torch>=\([0-9.]*\).*/\1/p' pyproject.toml)
micromamba create --quiet --yes --prefix "$scratch/python" --channel conda-forge python=3.11 pip "pytorch-cpu=$torch" \
    > /dev/null
export PATH="$scratch/python/bin:$PATH"
unset PYTHONPATH

pip install --quiet ".[test]"
oldest() { # the extras, or none for the dependencies
    python - "$@" << 'END'
import sys, tomllib
project = tomllib.load(open("pyproject.toml", "rb"))["project"]
lists = [project["optional-dependencies"][name] for name in sys.argv[1:]] or [project["dependencies"]]
print(*{requirement.replace(">=", "==") for requirements in lists for requirement in requirements})
END
}
pip install --quiet --no-compile $(oldest) $(oldest cli gymnasium pettingzoo numba)
python -m pytest -n auto "$@"
# An old Numba refuses a new NumPy.
pip uninstall --quiet --yes numba
pip install --quiet --no-compile --upgrade numpy
python -m pytest -n auto "$@"
