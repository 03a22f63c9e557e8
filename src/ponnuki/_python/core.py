"""The same names as the compiled core."""

from ponnuki._python.analysis import ladders, pass_alive, playouts
from ponnuki._python.arrays import area_owners, area_score, captured_stones, legal_mask, step
from ponnuki._python.batch import BatchCore
from ponnuki._python.board import BoardCore
from ponnuki._python.planes import encode

__all__ = [
    "BatchCore",
    "BoardCore",
    "area_owners",
    "area_score",
    "captured_stones",
    "encode",
    "ladders",
    "legal_mask",
    "pass_alive",
    "playouts",
    "step",
]
