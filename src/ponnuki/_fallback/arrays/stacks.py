"""The functions on plain arrays for a stack of boards, as loops over those for one board."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ponnuki._arrays.stacks import NO_KO

if TYPE_CHECKING:
    from ponnuki._support.types import Array, Stones

_STEP_DTYPES: tuple[Any, ...] = (
    np.int8,
    np.int64,
    np.int64,
    np.int64,
    bool,
)  # of the results after the board


def _each_row(function: Callable[..., Any], *columns: Iterable[Any]) -> list[Any] | int:
    """Return the function's result for each row, or else the number of the first row that it refuses."""
    results = []
    for row, arguments in enumerate(zip(*columns, strict=True)):
        try:
            results.append(function(*arguments))
        except ValueError:
            return row
    return results


@dataclasses.dataclass(frozen=True)
class StackLoops:
    """Each method returns its result, or the number of the first row that is refused."""

    step: Callable[..., Any]
    legal_mask: Callable[..., Any]
    ko_point: Callable[..., Any]
    area_score: Callable[..., Any]

    def step_stack(
        self,
        boards: Array,
        players: Array,
        actions: Array,
        passes: Array,
        move_counts: Array,
        max_moves: int | None,
        suicide: bool,
        out: None,
    ) -> tuple[Array, ...] | int:
        def step_one(*arguments: Any) -> Any:
            return self.step(*arguments, max_moves=max_moves, suicide=suicide)

        if isinstance(rows := _each_row(step_one, boards, players, actions, passes, move_counts), int):
            return rows
        dtypes = enumerate((boards.dtype, *_STEP_DTYPES))
        new_boards, *others = (np.array([row[field] for row in rows], dtype) for field, dtype in dtypes)
        return new_boards.reshape(boards.shape), *others

    def mask_stack(
        self, boards: Stones, players: Array, history: list[Stones], ko_points: Array, suicide: bool
    ) -> Array | int:
        def mask_one(board: Stones, player: int, ko: int, *earlier: Stones) -> Any:
            return self.legal_mask(board, player, history=earlier, ko_point=ko, suicide=suicide)

        if isinstance(rows := _each_row(mask_one, boards, players, ko_points, *history), int):
            return rows
        return np.array(rows, bool).reshape(len(boards), (boards.shape[1] * boards.shape[2]) + 1)

    def ko_stack(self, boards: Stones, actions: Array, captured: Array) -> Array | int:
        if isinstance(rows := _each_row(self.ko_point, boards, actions, captured), int):
            return rows
        return np.array([NO_KO if point is None else point for point in rows], np.int64)

    def area_stack(self, boards: Stones, komi: float) -> Array:
        return np.array([self.area_score(board, komi) for board in boards], float)

    def holds_stones(self, boards: Array) -> bool:
        return bool((np.sign(boards) == boards).all())
