"""The same names as the compiled core."""

from ponnuki._fallback.analysis import count, ladders, pass_alive, playouts
from ponnuki._fallback.arrays.functions import (
    area_score,
    captured_stones,
    ko_point,
    legal_mask,
    read_stones,
    step,
)
from ponnuki._fallback.batch import BatchCore
from ponnuki._fallback.board import BoardCore
from ponnuki._fallback.dataset import checksum, read_positions, stored_events
from ponnuki._fallback.features.encoder import Encoder, observe_globals
from ponnuki._fallback.search.core import Pending, SearchCore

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
