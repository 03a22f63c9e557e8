from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from ponnuki._support.types import (
    Array,
    ArrayLike,
    Integer,
    Integers,
    Mask,
    MaxMoves,
    StackResult,
    StepResult,
    Stones,
)

# One player and one action stand for one board, and an array of either for a stack.
@overload
def step(
    board: ArrayLike,
    player: Integer,
    action: Integer,
    consecutive_passes: Integer = 0,
    move_count: Integer = 0,
    *,
    ko_point: Integer | Integers | None = None,
    max_moves: MaxMoves = "auto",
    suicide: bool = False,
    out: Array | None = None,
) -> StepResult: ...
@overload
def step(
    board: ArrayLike,
    player: Integer | Integers,
    action: Integers,
    consecutive_passes: Integer | Integers = 0,
    move_count: Integer | Integers = 0,
    *,
    ko_point: Integer | Integers | None = None,
    max_moves: MaxMoves = "auto",
    suicide: bool = False,
    out: Array | None = None,
) -> StackResult: ...
@overload
def step(
    board: ArrayLike,
    player: Integers,
    action: Integer,
    consecutive_passes: Integer | Integers = 0,
    move_count: Integer | Integers = 0,
    *,
    ko_point: Integer | Integers | None = None,
    max_moves: MaxMoves = "auto",
    suicide: bool = False,
    out: Array | None = None,
) -> StackResult: ...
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
@overload
def ko_point(board: ArrayLike, action: Integer, captured: Integer) -> int | None: ...
@overload
def ko_point(board: ArrayLike, action: Integer | Integers, captured: Integers) -> NDArray[np.int64]: ...
@overload
def ko_point(board: ArrayLike, action: Integers, captured: Integer) -> NDArray[np.int64]: ...

# Only the array's shape tells a board from a stack here. If its type has none, the result is Any.
@overload
def area_score(board: np.ndarray[tuple[int, int], Any], komi: float = 0.0) -> float: ...
@overload
def area_score(
    board: np.ndarray[tuple[int, int, int], Any], komi: ArrayLike = 0.0
) -> NDArray[np.float64]: ...
@overload
def area_score(board: ArrayLike, komi: ArrayLike = 0.0) -> Any: ...
@overload
def is_legal(
    board: ArrayLike,
    player: Integer,
    action: Integer,
    *,
    ko_point: Integer | None = ...,
    suicide: bool = False,
) -> bool: ...
@overload
def is_legal(
    board: ArrayLike,
    player: Integer | Integers,
    action: Integer | Integers,
    *,
    ko_point: Integer | Integers | None = ...,
    suicide: bool = False,
) -> Any: ...
def liberty_counts(board: ArrayLike) -> NDArray[np.int32]: ...
def ownership(board: ArrayLike) -> Stones: ...
def read_stones(board: ArrayLike, name: str) -> Stones: ...
