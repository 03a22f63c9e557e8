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
) -> StepResult:
    """Play one move on a plain array.

    >>> step([[1, -1, 0]], BLACK, 2)
    (array([[1, 0, 1]]), -1, 1, 0, 1, False)

    Returns `(board, player, captured, consecutive_passes, move_count, terminal)`: a new board of the same
    shape and dtype (or `out`, which may be `board` itself), the next player, the number of opposing stones
    captured, and the updated counters. `action` is `row * cols + col`, or `rows * cols` to pass.

    `terminal` is set by two passes in a row, or once `move_count` reaches `max_moves`: `2 * rows * cols`
    for "auto", never for None.

    Raises IllegalMoveError for an occupied point or a suicide; `suicide=True` allows that of two or more
    stones. It knows no history, so it refuses the retake of a ko only if you give that `ko_point`.

    `board` may be a stack, `[n, rows, cols]`. The next four arguments and `ko_point` are then one value or
    one for each board, and each result is an array of `n`.
    """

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
) -> StackResult:
    """Play one move on a plain array."""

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
) -> StackResult:
    """Play one move on a plain array."""

def captured_stones(
    board: ArrayLike | Sequence[Sequence[str]],
    row: SupportsIndex,
    col: SupportsIndex,
    color: SupportsIndex | str,
) -> list[tuple[int, int]]:
    """Return the `(row, col)` of each stone that a `color` stone here captures.

    The list is in row-major order. `board` is numeric, or rows of "B", "W" and ".". The point may be empty
    or hold the new stone already. If it holds an opposing group without liberties, that group is the
    answer; one with liberties raises IllegalMoveError. Suicide and ko are not checked.
    """

def legal_mask(
    board: ArrayLike,
    player: SupportsIndex | ArrayLike,
    *,
    history: ArrayLike | Iterable[ArrayLike] | None = ...,
    ko_point: SupportsIndex | ArrayLike | Sequence[int | None] | None = ...,
    suicide: bool = False,
    out: Mask | None = None,
) -> Mask:
    """Return which of the `rows * cols + 1` actions `player` may take. The last is the pass.

    >>> legal_mask([[0, -1, 0, 0]], BLACK, ko_point=None).tolist()
    [False, False, True, True, True]

    `history` is the board before the last move (simple ko), a sequence of earlier boards (positional
    superko) or None. A stone that would recreate one of them is masked; a pass never is.
    `ko_point` is a point to bar, as `ponnuki.ko_point` returns it. One of the two must be given.

    For a stack of boards the result has a row for each, and `history` is a stack or a sequence of stacks.
    """

@overload
def ko_point(board: ArrayLike, action: Integer, captured: Integer) -> int | None:
    """Return the point that a move has barred by ko, or None. Give it to `legal_mask`.

    `board` and `captured` are what `step` returned for `action`. For a stack of boards the result is an
    array, with -1 for none.
    """

@overload
def ko_point(board: ArrayLike, action: Integer | Integers, captured: Integers) -> NDArray[np.int64]:
    """Return the point that a move has barred by ko, or None. Give it to `legal_mask`."""

@overload
def ko_point(board: ArrayLike, action: Integers, captured: Integer) -> NDArray[np.int64]:
    """Return the point that a move has barred by ko, or None. Give it to `legal_mask`."""

# Only the array's shape tells a board from a stack here. If its type has none, the result is Any.
@overload
def area_score(board: np.ndarray[tuple[int, int], Any], komi: float = 0.0) -> float:
    """Return Black's area minus White's, minus komi (Tromp-Taylor). No stone is dead.

    For a stack of boards the result is an array, and `komi` may be one too.
    """

@overload
def area_score(board: np.ndarray[tuple[int, int, int], Any], komi: ArrayLike = 0.0) -> NDArray[np.float64]:
    """Return Black's area minus White's, minus komi (Tromp-Taylor). No stone is dead."""

@overload
def area_score(board: ArrayLike, komi: ArrayLike = 0.0) -> Any:
    """Return Black's area minus White's, minus komi (Tromp-Taylor). No stone is dead."""

@overload
def is_legal(
    board: ArrayLike,
    player: Integer,
    action: Integer,
    *,
    ko_point: Integer | None = ...,
    suicide: bool = False,
) -> bool:
    """Tell whether `player` may take an action, as `legal_mask` would. A pass is always legal.

    `ko_point` is the point that a ko bars. It must be given, if only as None or -1, so that ko is not
    forgotten. For a stack of boards the result is an array.
    """

@overload
def is_legal(
    board: ArrayLike,
    player: Integer | Integers,
    action: Integer | Integers,
    *,
    ko_point: Integer | Integers | None = ...,
    suicide: bool = False,
) -> Any:
    """Tell whether `player` may take an action, as `legal_mask` would. A pass is always legal."""

def liberty_counts(board: ArrayLike) -> NDArray[np.int32]:
    """Return the liberties of each stone's chain, and 0 for an empty point, as int32 in the board's shape.

    `board` may be a stack.
    """

def ownership(board: ArrayLike) -> Stones:
    """Return the owner of each point by `area_score`: BLACK, WHITE or 0, as int8 in the board's shape.

    `board` may be a stack.
    """

def read_stones(board: ArrayLike, name: str) -> Stones: ...

# The loops of `_common.stacks`. Each returns its result, or the number of the first row that is refused.
def step_stack(
    boards: Array,
    players: Array,
    actions: Array,
    passes: Array,
    move_counts: Array,
    ko_points: Array,
    max_moves: int | None,
    allows_suicide: bool,
    out: Array | None,
) -> tuple[Array, ...] | int: ...
def mask_stack(
    boards: Array, players: Array, history: list[Stones], ko_points: Array, allows_suicide: bool
) -> Array | int: ...
def legal_stack(boards: Array, players: Array, actions: Array, kos: Array, suicide: bool) -> Array | int: ...
def ko_stack(boards: Array, actions: Array, captured: Array) -> Array | int: ...
def area_stack(boards: Array, komi: float) -> Array: ...
def stack_holds_stones(boards: Array) -> bool: ...
