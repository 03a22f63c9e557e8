from ponnuki._core.board.core import BoardCore
from ponnuki._support.types import Array

def run_playouts(
    board: BoardCore,
    key: int,
    is_tactical: bool,
    areas: Array,
    lengths: Array,
    owned: Array,
) -> None: ...
