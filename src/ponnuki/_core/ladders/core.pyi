from ponnuki._core.board.core import BoardCore
from ponnuki._support.types import Mask

LADDER_BUDGET: int

def find_ladders(board: BoardCore, budget: int, caught: Mask) -> None: ...

__pyx_capi__: dict[str, object]
