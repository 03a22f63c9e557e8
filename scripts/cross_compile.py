"""Compiles every extension for another platform, with the C compiler and the Python headers that are given.

Run it from the project's root, once setup.py has put the C files in build/release.
"""

import argparse
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GENERATED, CORE = Path("build/release/src"), Path("src/ponnuki/_core")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", help="its command, with the flags for the target and its headers")
    parser.add_argument("output", type=Path, help="the folder in which `ponnuki` lies")
    parser.add_argument("--suffix", default=".so")
    parser.add_argument("--library", action="append", default=[], help="one to link against")
    arguments = parser.parse_args()

    def build(source: Path) -> None:
        target = arguments.output / source.relative_to(GENERATED).with_suffix(arguments.suffix)
        target.parent.mkdir(parents=True, exist_ok=True)
        kernels = sorted((CORE / "kernels").glob("*.c")) if source.stem == "dispatch" else []
        flags = ["-shared", "-g0", "-DNPY_NO_DEPRECATED_API=NPY_1_7_API_VERSION", f"-I{CORE}"]
        compiler = shlex.split(arguments.compiler)
        subprocess.run([*compiler, *flags, source, *kernels, *arguments.library, "-o", target], check=True)

    sources = sorted(GENERATED.rglob("*.c"))
    if not sources:
        parser.error(f"there are no C files in {GENERATED}")
    with ThreadPoolExecutor(4) as pool:
        print(len(list(pool.map(build, sources))), "extensions were built")


if __name__ == "__main__":
    main()
