from collections.abc import Iterable, Sequence
from typing import SupportsIndex

from ponnuki._support.types import Array, ArrayLike, Mask, MaxMoves, StepResult, Stones

def step(
    board: ArrayLike,
    player: SupportsIndex,
    action: SupportsIndex,
    consecutive_passes: SupportsIndex = 0,
    move_count: SupportsIndex = 0,
    *,
    max_moves: MaxMoves = "auto",
    suicide: bool = False,
    out: Array | None = None,
) -> StepResult: ...
def captured_stones(
    board: ArrayLike | Sequence[Sequence[str]],
    row: SupportsIndex,
    col: SupportsIndex,
    color: SupportsIndex | str,
) -> list[tuple[int, int]]: ...
def legal_mask(
    board: ArrayLike,
    player: SupportsIndex,
    *,
    history: ArrayLike | Iterable[ArrayLike] | None,
    suicide: bool = False,
    out: Mask | None = None,
) -> Mask: ...
def area_score(board: ArrayLike, komi: float = 0.0) -> float: ...
def area_owners(stones: Stones) -> Stones: ...
def use_avx2(wanted: bool) -> None: ...
