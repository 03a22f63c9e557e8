#!/usr/bin/env bash
# Builds the manual into site/, with warnings as errors. It needs the package installed with its docs extra.
set -euo pipefail
cd "$(dirname "$0")/.."

# The pages keep their places, beside the files that they link to, so one link serves the site and a clone.
rm -rf build/manual
mkdir -p build/manual/reference
tar -c --exclude=__pycache__ README.md CHANGELOG.md CONTRIBUTING.md LICENSE docs examples \
    src/ponnuki/{capi.pxd,_core/rules/union_find.pyx} tests/package/test_layers.py | tar -x -C build/manual
for module in ponnuki ponnuki.{symmetry,sgf,search,dataset,gtp,envs}; do
    echo "::: $module" > "build/manual/reference/$module.md"
done
NO_MKDOCS_2_WARNING=1 mkdocs build --strict
