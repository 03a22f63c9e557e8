from ponnuki._cython.board import BoardCore
from ponnuki._game.encodings import Encoding
from ponnuki._support.types import Array

def encode(
    boards: list[BoardCore],
    encoding: Encoding,
    sources: Array,
    symmetries: Array,
    planes: Array,
    masks: Array | None,
) -> None: ...
def use_avx2(wanted: bool) -> None: ...
