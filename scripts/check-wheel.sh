#!/usr/bin/env bash
# Tests the installed package as cibuildwheel tests a wheel: by its test-command, in a folder that holds only its
# test-sources. Further arguments are added to that command.
set -euo pipefail
cd "$(dirname "$0")/.."
setting() {
    python - "$1" << 'END'
import sys, tomllib
value = tomllib.load(open("pyproject.toml", "rb"))["tool"]["cibuildwheel"][sys.argv[1]]
print(value if isinstance(value, str) else " ".join(value))
END
}
read -ra sources <<< "$(setting test-sources)"
read -ra command <<< "$(setting test-command)"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tar -c --exclude=__pycache__ "${sources[@]}" | tar -x -C "$scratch"
cd "$scratch"
"${command[@]}" "$@"
