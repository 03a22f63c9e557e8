"""The compiled core, gathered under the same names as the fallback's."""

from ponnuki._cython import analysis, arrays, batch, board, grids, packed, planes, search, stacks
from ponnuki._cython.analysis import count, ladders, pass_alive, playouts
from ponnuki._cython.arrays import area_score, captured_stones, ko_point, legal_mask, step
from ponnuki._cython.batch import BatchCore
from ponnuki._cython.board import BoardCore
from ponnuki._cython.grids import read_stones
from ponnuki._cython.packed import checksum, read_positions, stored_events
from ponnuki._cython.planes import Encoder, observe_globals
from ponnuki._cython.search import Pending, SearchCore

__all__ = [
    "BatchCore",
    "BoardCore",
    "Encoder",
    "Pending",
    "SearchCore",
    "area_score",
    "captured_stones",
    "checksum",
    "count",
    "ko_point",
    "ladders",
    "legal_mask",
    "observe_globals",
    "pass_alive",
    "playouts",
    "read_positions",
    "read_stones",
    "step",
    "stored_events",
]


def use_avx2(wanted: bool) -> None:
    """Switch the vector kernels, so that tests reach the portable ones. Each extension has its own switch."""
    for extension in (analysis, arrays, batch, board, grids, packed, planes, search, stacks):
        extension.use_avx2(wanted)
