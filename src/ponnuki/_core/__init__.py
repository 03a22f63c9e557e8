"""The compiled core, gathered under the same names as the fallback."""

from ponnuki._core.arrays.functions import area_score, captured_stones, ko_point, legal_mask, step
from ponnuki._core.arrays.grids import read_stones
from ponnuki._core.batch.core import BatchCore
from ponnuki._core.board.core import BoardCore
from ponnuki._core.dataset.core import checksum, read_positions, stored_events
from ponnuki._core.features.encoder import Encoder, observe_globals
from ponnuki._core.features.planes import FEATURES
from ponnuki._core.kernels.dispatch import SIMD
from ponnuki._core.ladders.core import find_ladders
from ponnuki._core.life.captures import CaptureReader
from ponnuki._core.life.solver import Solver
from ponnuki._core.playouts.core import run_playouts
from ponnuki._core.scoring.pass_alive import pass_alive
from ponnuki._core.search.core import LeafBatch, SearchCore, SelfPlayCore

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
    "ko_point",
    "legal_mask",
    "observe_globals",
    "pass_alive",
    "read_positions",
    "read_stones",
    "run_playouts",
    "step",
    "stored_events",
]
