from ponnuki._core.board.core import BoardCore
from ponnuki._support.types import Stones

def count(
    board: BoardCore, dead: list[int], seki: list[int], by_territory: bool, tax: int, owners: Stones
) -> tuple[int, int]: ...
