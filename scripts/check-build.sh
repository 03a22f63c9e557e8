#!/usr/bin/env bash
# Runs the tests on a special build of the core, made in a scratch copy. Further arguments go to pytest.
#   sanitize  AddressSanitizer, UndefinedBehaviorSanitizer and Cython's bounds checks (needs GCC)
#   coverage  line coverage of the Cython and Python sources (needs the coverage package)
set -euo pipefail
mode=${1:?usage: scripts/check-build.sh sanitize|coverage [pytest arguments]}
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$(dirname "$0")/.."
tar -c --exclude='*.so' src tests docs examples setup.py pyproject.toml README.md LICENSE | tar -x -C "$scratch"
cd "$scratch"
PONNUKI_BUILD=$mode python setup.py --quiet build_ext --inplace
export PYTHONPATH="$scratch/src"

case $mode in
sanitize)
    # Python keeps memory until it exits, so leaks are left to test_leaks.py. The tests left out run
    # other projects' native code, check the docs, or fork beside threads, which can hang the sanitizer.
    LD_PRELOAD=$(gcc -print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
        PYTHONMALLOC=malloc PONNUKI_TEST_BACKENDS=cython,128,none \
        python -m pytest -n auto --capture=sys \
        -k 'not (numba or match_pgx or match_openspiel or mctx or torch or the_example_s or dask or doctests or a_guide or forked)' "$@"
    ;;
coverage)
    # Tracing makes the core a thousand times slower, so the long tests are left out.
    long='perft or libego or leaks or real_ or all_vectors or published or uniform or largest or ctrl_c'
    long+=' or never_ends or share_a or second_thread or test_cli or test_search or test_docs or test_numba'
    long+=' or any_order or 250 or nesting or limits or gnugo or mutations or edges_of_vectors or any_threads'
    python -m coverage run -m pytest -k "not ($long)" "$@"
    python -m coverage report --show-missing --skip-covered
    ;;
esac
