"""Switches between the backends within one process."""

import contextlib
import importlib
import sys

import pytest

# A backend is chosen at import, so each gets a whole copy of the package.
_packages = {"cython": {}, "python": {}}


def _take_package():
    names = [name for name in sys.modules if name.partition(".")[0] == "ponnuki"]
    return {name: sys.modules.pop(name) for name in names}


@contextlib.contextmanager
def using(backend):
    """Make `import ponnuki`, here and in subprocesses, give this backend."""
    name = "python" if backend == "python" else "cython"
    outer = _take_package()
    sys.modules.update(_packages[name])
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PONNUKI_PURE_PYTHON", "1" if name == "python" else "0")
            package = importlib.import_module("ponnuki")
            assert name == package.BACKEND, "the compiled core is missing"
            if name == "cython":
                package._backend.core.kernels.dispatch.use_simd(
                    backend if backend in ("128", "none") else package.SIMD
                )
            yield package
    finally:
        _packages[name] = _take_package()
        sys.modules.update(outer)
