#!/usr/bin/env bash
# Builds the manual into site/, with warnings as errors. It needs the package installed with its docs extra.
set -euo pipefail
cd "$(dirname "$0")/.."

# The pages keep their places, beside the files that they link to, so one link serves the site and a clone.
rm -rf build/manual
mkdir -p build/manual/reference
tar -c --exclude=__pycache__ README.md CHANGELOG.md CONTRIBUTING.md LICENSE docs examples \
    src/ponnuki/{capi.pxd,_core/rules/union_find.pyx} tests/package/test_layers.py | tar -x -C build/manual
for module in ponnuki ponnuki.{symmetry,sgf,search,dataset,gtp,envs,numba}; do
    echo "::: $module" > "build/manual/reference/$module.md"
done
# This is not in __all__, where it would hide the built-in.
printf '\n::: ponnuki.dataset.open\n    options: {heading_level: 2}\n' >> build/manual/reference/ponnuki.dataset.md
python -c 'from ponnuki import sgf; print("\n## A game\n\n" + sgf.load("examples/sample.sgf").to_html())' \
    >> build/manual/docs/gallery.md
NO_MKDOCS_2_WARNING=1 mkdocs build --strict
