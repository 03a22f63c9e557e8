"""The rules of Go for Python, at native speed."""

import importlib as _importlib
from typing import TYPE_CHECKING as _TYPE_CHECKING

from ponnuki import symmetry
from ponnuki._backend import BACKEND, SIMD
from ponnuki._common.chains import Group
from ponnuki._support.constants import BLACK, EMPTY, MAX_SIDE, WHITE
from ponnuki.arrays import (
    area_score,
    captured_stones,
    is_legal,
    ko_point,
    legal_mask,
    liberty_counts,
    ownership,
    step,
)
from ponnuki.board import Board, Playouts
from ponnuki.coordinates import from_row_col, from_sgf, from_vertex, to_row_col, to_sgf, to_vertex
from ponnuki.errors import IllegalMoveError
from ponnuki.outcome import Outcome, Points
from ponnuki.planes import observe, observe_globals
from ponnuki.rules import Rules

__version__ = "0.1.0"
__all__ = [
    "BACKEND",
    "BLACK",
    "EMPTY",
    "MAX_SIDE",
    "SIMD",
    "WHITE",
    "Batch",
    "Board",
    "Estimate",
    "Group",
    "IllegalMoveError",
    "Outcome",
    "Playouts",
    "Points",
    "Rules",
    "Solution",
    "Timestep",
    "__version__",
    "area_score",
    "captured_stones",
    "from_row_col",
    "from_sgf",
    "from_vertex",
    "is_legal",
    "ko_point",
    "legal_mask",
    "liberty_counts",
    "observe",
    "observe_globals",
    "ownership",
    "step",
    "symmetry",
    "to_row_col",
    "to_sgf",
    "to_vertex",
]

_MODULES_ON_FIRST_USE = ("batch", "dataset", "envs", "gtp", "search", "sgf")
_NAMES_ON_FIRST_USE = {
    "Batch": "batch",
    "Timestep": "batch",
    "Estimate": "_analysis.estimate",
    "Solution": "_analysis.solution",
}

if _TYPE_CHECKING:
    from ponnuki import dataset as dataset
    from ponnuki import envs as envs
    from ponnuki import gtp as gtp
    from ponnuki import search as search
    from ponnuki import sgf as sgf
    from ponnuki._analysis.estimate import Estimate
    from ponnuki._analysis.solution import Solution
    from ponnuki.batch import Batch, Timestep
else:

    def __getattr__(name: str) -> object:
        """Load all but the rules on first use, to keep the import quick."""
        if name in _MODULES_ON_FIRST_USE:
            return _importlib.import_module(f"ponnuki.{name}")
        if name in _NAMES_ON_FIRST_USE:
            module = _importlib.import_module(f"ponnuki.{_NAMES_ON_FIRST_USE[name]}")
            return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module 'ponnuki' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
