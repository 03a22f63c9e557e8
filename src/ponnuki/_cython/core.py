"""The compiled core, gathered under the same names as the fallback's."""

from ponnuki._cython import analysis, arrays, batch, board, planes
from ponnuki._cython.analysis import ladders, pass_alive, playouts
from ponnuki._cython.arrays import area_owners, area_score, captured_stones, legal_mask, step
from ponnuki._cython.batch import BatchCore
from ponnuki._cython.board import BoardCore
from ponnuki._cython.planes import encode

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


def use_avx2(wanted: bool) -> None:
    """Switch the vector kernels, so that tests reach the portable ones. Each extension has its own switch."""
    for extension in (analysis, arrays, batch, board, planes):
        extension.use_avx2(wanted)
