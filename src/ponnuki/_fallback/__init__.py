"""The pure-Python fallback, gathered under the same names as the compiled core.

It has the same behaviour as the core, and is written to be read.
"""

from typing import Literal

from ponnuki._fallback.arrays import (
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
from ponnuki._fallback.batch import BatchCore
from ponnuki._fallback.board import BoardCore
from ponnuki._fallback.dataset import checksum, read_positions, stored_events
from ponnuki._fallback.features import FEATURES, Encoder, observe_globals
from ponnuki._fallback.ladders import find_ladders
from ponnuki._fallback.life.captures import CaptureReader
from ponnuki._fallback.life.solver import Solver
from ponnuki._fallback.playouts import run_playouts
from ponnuki._fallback.search import LeafBatch, SearchCore, SelfPlayCore

SIMD: Literal["none"] = "none"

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
