"""The functions on plain arrays, for a stack of boards.

This converts the arguments to the usual kinds, for a backend's loops. Each of those returns the result, or
the number of the first bad row. The row is then given to the function for one board, so a stack's errors are
the usual ones, with the row in front.
"""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from ponnuki._common import grids
from ponnuki._support import checks
from ponnuki._support.constants import NO_CAP
from ponnuki.errors import IllegalMoveError

if TYPE_CHECKING:
    from ponnuki._support.types import Array, Mask, StackResult, Stones

NO_KO = -1
_NATIVE_DTYPES = frozenset(map(np.dtype, ["i1", "i2", "i4", "i8", "f4", "f8"]))


@dataclasses.dataclass(frozen=True)
class Stacks:
    """`loops` has a backend's loops over a stack, and the rest are its functions for one board."""

    loops: Any
    step_one: Callable[..., object]
    legal_mask_one: Callable[..., object]
    ko_point_one: Callable[..., object]
    is_legal_one: Callable[..., object]

    def step(
        self,
        stack: Array,
        player: Any,
        action: Any,
        consecutive_passes: Any,
        move_count: Any,
        ko_point: Any,
        max_moves: Any,
        suicide: Any,
        out: Array | None,
    ) -> StackResult:
        count, area = len(stack), stack.shape[1] * stack.shape[2]
        boards = _behaved(stack) if stack.dtype in _NATIVE_DTYPES else _narrow_by_numpy(stack, "board")
        players = _integers("player", player, count, checks.player)
        actions = _integers("action", action, count, lambda one: checks.integer("action", one, 0, area))
        passes = _counter("consecutive_passes", consecutive_passes, count)
        moves = _counter("move_count", move_count, count)
        cap, allows_suicide = checks.move_cap(max_moves, area), _one_flag(suicide)
        if out is not None:
            checks.output(out, stack.shape, stack.dtype)
        limit = None if cap == NO_CAP else cap
        kos = _ko_points(ko_point, count, area)
        columns = players, actions, passes, moves
        result = self.loops.step_stack(boards, *columns, kos, limit, allows_suicide, None)
        if isinstance(row := result, int):
            arguments = stack[row], *(int(column[row]) for column in columns)
            _explain(row, self.step_one, *arguments, ko_point=int(kos[row]), suicide=allows_suicide)
        after, next_players, captured, passes, moves, terminal = result
        if out is None:
            out = after.astype(stack.dtype, copy=False)
        else:
            out[...] = after
        return out, next_players, captured, passes, moves, terminal

    def legal_mask(
        self, stack: Array, player: Any, history: Any, ko_point: Any, suicide: Any, out: Mask | None
    ) -> Mask:
        boards, count, area = self.narrow(stack, "board"), len(stack), stack.shape[1] * stack.shape[2]
        players = _integers("player", player, count, checks.player)
        ko_points = _ko_points(ko_point, count, area)
        earlier = [self.narrow(past, name) for name, past in grids.earlier_stacks(history, stack.shape)]
        if out is not None:
            checks.output(out, (count, area + 1), bool)
        masks: Mask | int = self.loops.mask_stack(boards, players, earlier, ko_points, _one_flag(suicide))
        if isinstance(masks, int):
            row = masks
            _explain(row, self.legal_mask_one, boards[row], int(players[row]), ko_point=int(ko_points[row]))
        if out is None:
            return masks
        out[...] = masks
        return out

    def is_legal(self, stack: Array, player: Any, action: Any, ko_point: Any, suicide: Any) -> Mask:
        boards, count, area = self.narrow(stack, "board"), len(stack), stack.shape[1] * stack.shape[2]
        players, kos = _integers("player", player, count, checks.player), _ko_points(ko_point, count, area)
        actions = _integers("action", action, count, lambda one: checks.integer("action", one, 0, area))
        verdicts: Mask | int = self.loops.legal_stack(boards, players, actions, kos, _one_flag(suicide))
        if isinstance(verdicts, int):
            row = verdicts
            move = int(players[row]), int(actions[row])
            _explain(row, self.is_legal_one, boards[row], *move, ko_point=int(kos[row]))
        return verdicts

    def ko_point(self, stack: Array, action: Any, captured: Any) -> Array:
        boards, count, area = self.narrow(stack, "board"), len(stack), stack.shape[1] * stack.shape[2]
        actions = _integers("action", action, count, lambda one: checks.integer("action", one, 0, area))
        taken = _integers("captured", captured, count, lambda one: checks.integer("captured", one, 0, area))
        points: Array | int = self.loops.ko_stack(boards, actions, taken)
        if isinstance(points, int):
            row = points
            _explain(row, self.ko_point_one, boards[row], int(actions[row]), int(taken[row]))
        return points

    def area_score(self, stack: Array, komi: Any) -> Array:
        boards, komis = self.narrow(stack, "board"), _column("komi", komi, len(stack))
        if komis.ndim == 0:
            komis = np.asarray(checks.komi(komi[()] if isinstance(komi, np.ndarray) else komi))
        elif komis.dtype.kind not in "iuf" or checks.hides_a_bool(komi) or not np.isfinite(komis).all():
            komis = np.array(_each_checked(komi, checks.komi), float)
        scores: Array = self.loops.area_stack(boards, 0) - komis
        return scores

    def narrow(self, stack: Array, name: str) -> Stones:
        """Return checked cells as contiguous int8, which may be `stack` itself."""
        if stack.dtype in _NATIVE_DTYPES and self.loops.stack_holds_stones(boards := _behaved(stack)):
            return boards.astype(np.int8, copy=False)
        return _narrow_by_numpy(stack, name)


def _one_flag(suicide: Any) -> bool:
    """Return one flag, and refuse a list, since even `[False]` would count as true."""
    if isinstance(suicide, list | tuple) or getattr(suicide, "ndim", None):
        raise TypeError(f"suicide must be one flag for the whole stack, not {checks.show(suicide)}")
    return bool(suicide)


def _behaved(stack: Array) -> Array:
    flags = stack.flags
    return stack if flags.c_contiguous and flags.aligned else stack.copy()


def _narrow_by_numpy(stack: Array, name: str) -> Stones:
    is_bad = (np.sign(stack) != stack).any(axis=(1, 2))
    if is_bad.any():
        row = int(is_bad.argmax())
        _explain(row, grids.narrow, stack[row], name)
    return stack.astype(np.int8, order="C")


def _column(name: str, value: Any, count: int) -> Array:
    """Return an argument that is one value, or one for each board, as an array of no axis or one."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(
            f"{name} must be one value, or one for each of {count} boards, but is ragged"
        ) from None
    if array.ndim and array.shape != (count,):
        raise ValueError(
            f"{name} must be one value, or one for each of {count} boards, not shape {array.shape}"
        )
    return array


def _integers(name: str, value: Any, count: int, check: Callable[[Any], int]) -> Array:
    """Return a new int64 for each board. The range of an integer array is left to the loops."""
    if type(value) is np.ndarray and value.shape == (count,) and value.dtype.kind == "i":
        return value.astype(np.int64)
    if type(value) is int or (array := _column(name, value, count)).ndim == 0:
        column = np.empty(count, np.int64)
        column.fill(check(value))
        return column
    fits = array.dtype.kind == "i" or (array.dtype.kind == "u" and array.itemsize < 8)
    if fits and not checks.hides_a_bool(value):
        return array.astype(np.int64)
    return np.array(_each_checked(value, check), np.int64)


def _ko_points(value: Any, count: int, area: int) -> Array:
    given = NO_KO if value is ... or value is None else value
    return _integers("ko_point", given, count, lambda one: checks.ko_point(one, area))


def _counter(name: str, value: Any, count: int) -> Array:
    if type(value) is int and value == 0:
        return np.zeros(count, np.int64)
    return _integers(name, value, count, lambda one: checks.integer(name, one))


def _each_checked(values: Any, check: Callable[[Any], float]) -> list[float]:
    checked = []
    for row, value in enumerate(np.asarray(values, dtype=object)):
        with _naming(row):
            checked.append(check(value))
    return checked


@contextlib.contextmanager
def _naming(row: int) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        error.args = (f"row {row}: {error}",)
        if isinstance(error, IllegalMoveError):
            error.row = row
        raise


def _explain(row: int, for_one_board: Callable[..., object], *arguments: Any, **options: Any) -> NoReturn:
    with _naming(row):
        for_one_board(*arguments, **options)
    raise RuntimeError(f"row {row} changed during the call")
