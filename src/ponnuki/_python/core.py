"""The same names as the compiled core."""

from ponnuki._python.analysis import count, ladders, pass_alive, playouts
from ponnuki._python.arrays import area_score, captured_stones, ko_point, legal_mask, read_stones, step
from ponnuki._python.batch import BatchCore
from ponnuki._python.board import BoardCore
from ponnuki._python.packed import checksum, read_positions, stored_events
from ponnuki._python.planes import Encoder, observe_globals
from ponnuki._python.search import Pending, SearchCore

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
