"""Builds the compiled core. Everything else about the package is in pyproject.toml."""

import multiprocessing
import os
import re
import sys
from glob import glob
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup

CORE = "src/ponnuki/_core"
# Cython writes the memoryview code once, into this extension, and not into each of the others.
SHARED = "ponnuki._core._shared"
KERNELS = "ponnuki._core.kernels.dispatch"
# A file that another includes is compiled as part of that one, so the calls between them can be inlined.
INCLUDED = {
    source.with_name(name)
    for source in Path(CORE).rglob("*.p[xy][dx]")
    for name in re.findall(r'(?m)^include "(.*)"', source.read_text("utf-8"))
}
MODULES = {
    **{
        ".".join(path.with_suffix("").parts[1:]): path.as_posix()
        for path in sorted(Path("src").rglob("*.pyx"))
        if path not in INCLUDED
    },
    SHARED: f"{CORE}/_shared.c",
}

# scripts/check-build.sh explains the other modes.
MODE = os.environ.get("PONNUKI_BUILD", "release")
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=undefined"]
COMPILE_FLAGS = {
    "release": ["-O3", "-g0", "-fno-wrapv"],
    "sanitize": ["-O1", "-g", "-fno-wrapv", "-fno-omit-frame-pointer", *SANITIZERS],
    "coverage": ["-O1", "-g0", "-DCYTHON_TRACE_NOGIL=1", "-DCYTHON_USE_SYS_MONITORING=0"],
}[MODE]
# A published wheel must hold the core, and stay small.
IS_PUBLISHED = os.environ.get("CIBUILDWHEEL") == "1"


def compile_flags(module: str) -> list[str]:
    if sys.platform == "win32":
        return ["/O2"]
    # Hot code indexes memoryviews inline, so the shared code need only be small.
    for_size = ["-Os"] if module == SHARED and MODE == "release" else []
    without_stubs = ["-fno-plt"] if sys.platform == "linux" else []
    return [*COMPILE_FLAGS, *for_size, *without_stubs, "-Wno-unused-function"]


def link_flags() -> list[str]:
    if MODE == "sanitize":
        return SANITIZERS
    # Other builds keep their symbols, for profilers.
    return ["-s"] if IS_PUBLISHED and sys.platform == "linux" else []


extensions = cythonize(
    [
        Extension(
            name,
            [source, *(sorted(glob(f"{CORE}/kernels/*.c")) if name == KERNELS else [])],
            depends=glob(f"{CORE}/*/*.h"),
            include_dirs=[numpy.get_include(), CORE],
            define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
            extra_compile_args=compile_flags(name),
            extra_link_args=link_flags(),
        )
        for name, source in MODULES.items()
    ],
    # Cython's coverage plugin looks for the C files beside their sources.
    build_dir=None if MODE == "coverage" else f"build/{MODE}",
    include_path=["src"],
    # A worker that is not forked would run this whole file again.
    nthreads=(os.cpu_count() or 0) if multiprocessing.get_start_method() == "fork" else 0,
    shared_utility_qualified_name=SHARED,
    compiler_directives={
        "language_level": 3,
        "binding": True,
        "auto_pickle": False,
        "autotestdict": False,
        "boundscheck": MODE == "sanitize",
        "initializedcheck": MODE == "sanitize",
        "wraparound": False,
        "cdivision": True,
        "optimize.unpack_method_calls": False,  # CPython's own calls do as well, in less code
        "linetrace": MODE == "coverage",
        "freethreading_compatible": True,
    },
)
# With no compiler the fallback is installed alone.
for extension in extensions:
    extension.optional = MODE == "release" and not IS_PUBLISHED

setup(ext_modules=extensions, options={"build_ext": {"parallel": os.cpu_count()}})
