from ponnuki._core.board.core import BoardCore
from ponnuki._support.types import Stones

def pass_alive(board: BoardCore, out: Stones) -> bool: ...

__pyx_capi__: dict[str, object]
