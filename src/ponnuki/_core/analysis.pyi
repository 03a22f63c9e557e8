from ponnuki._core.board import BoardCore
from ponnuki._support.types import Array, Mask, Stones

def pass_alive(board: BoardCore, out: Stones) -> None: ...
def ladders(board: BoardCore, budget: int, caught: Mask) -> None: ...
def playouts(
    board: BoardCore,
    key: int,
    patterns: Array | None,
    sacrifices: bool,
    areas: Array,
    lengths: Array,
    owned: Array,
) -> None: ...
def count(
    board: BoardCore, dead: list[int], seki: list[int], by_territory: bool, tax: int, owners: Stones
) -> tuple[int, int]: ...
def use_avx2(wanted: bool) -> None: ...
