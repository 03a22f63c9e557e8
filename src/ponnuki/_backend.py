"""Chooses the backend: the compiled core, or else the pure-Python fallback."""

import importlib
import os
import warnings
from typing import TYPE_CHECKING

__all__ = ["BACKEND", "SIMD", "core"]


def _choose() -> str:
    if os.environ.get("PONNUKI_PURE_PYTHON", "") not in ("", "0"):
        return "python"
    try:
        importlib.import_module("ponnuki._core")
    except ImportError as error:
        warnings.warn(
            f"ponnuki's compiled core did not load ({error}), so the slower pure-Python fallback is in "
            "use. Install a C compiler and run pip install again with --force-reinstall --no-cache-dir, "
            "or set PONNUKI_PURE_PYTHON=1 to silence this warning.",
            RuntimeWarning,
            stacklevel=2,
        )
        return "python"
    return "cython"


BACKEND = _choose()

if TYPE_CHECKING or BACKEND == "cython":
    from ponnuki import _core as core
else:
    from ponnuki import _fallback as core

SIMD = core.SIMD
