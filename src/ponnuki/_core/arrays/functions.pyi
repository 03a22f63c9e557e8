from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex

from ponnuki._support.types import Array, ArrayLike, Mask, MaxMoves

# A result is a number for one board and an array for a stack, which no type of the arguments tells apart.
def step(
    board: ArrayLike,
    player: SupportsIndex | ArrayLike,
    action: SupportsIndex | ArrayLike,
    consecutive_passes: SupportsIndex | ArrayLike = 0,
    move_count: SupportsIndex | ArrayLike = 0,
    *,
    max_moves: MaxMoves = "auto",
    suicide: bool = False,
    out: Array | None = None,
) -> tuple[Array, Any, Any, Any, Any, Any]: ...
def captured_stones(
    board: ArrayLike | Sequence[Sequence[str]],
    row: SupportsIndex,
    col: SupportsIndex,
    color: SupportsIndex | str,
) -> list[tuple[int, int]]: ...
def legal_mask(
    board: ArrayLike,
    player: SupportsIndex | ArrayLike,
    *,
    history: ArrayLike | Iterable[ArrayLike] | None = ...,
    ko_point: SupportsIndex | ArrayLike | Sequence[int | None] | None = ...,
    suicide: bool = False,
    out: Mask | None = None,
) -> Mask: ...
def ko_point(
    board: ArrayLike, action: SupportsIndex | ArrayLike, captured: SupportsIndex | ArrayLike
) -> Any: ...
def area_score(board: ArrayLike, komi: float | ArrayLike = 0.0) -> Any: ...
