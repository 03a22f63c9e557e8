"""The compiled core, gathered under the same names as the fallback. Only the rules are loaded at once."""

import importlib
from typing import TYPE_CHECKING

from ponnuki._core.arrays.functions import (
    area_score,
    captured_stones,
    is_legal,
    ko_point,
    legal_mask,
    liberty_counts,
    ownership,
    read_stones,
    step,
)
from ponnuki._core.board.core import BoardCore
from ponnuki._core.kernels.dispatch import SIMD

_LOADED_ON_FIRST_USE = {
    "batch.core": ["BatchCore"],
    "dataset.core": ["checksum", "read_positions", "stored_events"],
    "features.encoder": ["Encoder", "observe_globals"],
    "features.planes": ["FEATURES"],
    "ladders.core": ["find_ladders"],
    "life.captures": ["CaptureReader"],
    "life.solver": ["Solver"],
    "playouts.core": ["run_playouts"],
    "search.core": ["LeafBatch", "SearchCore", "SelfPlayCore"],
}

if TYPE_CHECKING:
    from ponnuki._core.batch.core import BatchCore
    from ponnuki._core.dataset.core import checksum, read_positions, stored_events
    from ponnuki._core.features.encoder import Encoder, observe_globals
    from ponnuki._core.features.planes import FEATURES
    from ponnuki._core.ladders.core import find_ladders
    from ponnuki._core.life.captures import CaptureReader
    from ponnuki._core.life.solver import Solver
    from ponnuki._core.playouts.core import run_playouts
    from ponnuki._core.search.core import LeafBatch, SearchCore, SelfPlayCore
else:

    def __getattr__(name: str) -> object:
        for module, names in _LOADED_ON_FIRST_USE.items():
            if name in names:
                extension = importlib.import_module(f"{__name__}.{module}")
                return globals().setdefault(name, getattr(extension, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "FEATURES",
    "SIMD",
    "BatchCore",
    "BoardCore",
    "CaptureReader",
    "Encoder",
    "LeafBatch",
    "SearchCore",
    "SelfPlayCore",
    "Solver",
    "area_score",
    "captured_stones",
    "checksum",
    "find_ladders",
    "is_legal",
    "ko_point",
    "legal_mask",
    "liberty_counts",
    "observe_globals",
    "ownership",
    "read_positions",
    "read_stones",
    "run_playouts",
    "step",
    "stored_events",
]
