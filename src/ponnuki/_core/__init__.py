"""The compiled core, gathered under the same names as the fallback's."""

from ponnuki._core import analysis, board
from ponnuki._core.analysis import count, ladders, pass_alive, playouts
from ponnuki._core.arrays import functions as arrays
from ponnuki._core.arrays import grids, stacks
from ponnuki._core.arrays.functions import area_score, captured_stones, ko_point, legal_mask, step
from ponnuki._core.arrays.grids import read_stones
from ponnuki._core.batch import core as batch
from ponnuki._core.batch.core import BatchCore
from ponnuki._core.board import BoardCore
from ponnuki._core.dataset import core as packed
from ponnuki._core.dataset.core import checksum, read_positions, stored_events
from ponnuki._core.features import encoder as planes
from ponnuki._core.features.encoder import Encoder, observe_globals
from ponnuki._core.search import core as search
from ponnuki._core.search.core import Pending, SearchCore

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
