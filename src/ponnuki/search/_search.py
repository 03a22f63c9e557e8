"""A tree search for each of many boards, with all their leaves evaluated together."""

from __future__ import annotations

import functools
import math
import os
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ponnuki._analysis.candidates import Analysis
from ponnuki._backend import core
from ponnuki._common.search import Options, SelfPlayOptions
from ponnuki._support import checks, seeds
from ponnuki._support.constants import MAX_COUNT
from ponnuki._support.locks import ProcessLock
from ponnuki._support.types import Array, ArrayLike, DTypeLike, EncodingName, Mask, Seed
from ponnuki.board import Board
from ponnuki.planes import encoder_for, same_shaped
from ponnuki.search import _arguments as arguments
from ponnuki.search._leaves import Leaves, batch_of
from ponnuki.search._result import Result
from ponnuki.search._roots import Change, Judge, Roots, after_move, moves_between

Evaluate = Callable[[Leaves], Sequence[ArrayLike]]

_MEASURING_SHARE = 0.2  # of a timed Gumbel search, during which it measures how many simulations will fit
_PLANNED_SHARE = 0.9  # of those, so that it reaches its last phase even if it slows down


class Search:
    """One Monte Carlo tree search for each of `boards`, which share a size but may differ in all else.

    The plane options are those of `Board.observe`. docs/search.md explains the others. A seed gives the
    same result on any number of `threads`.
    """

    def __init__(
        self,
        boards: Iterable[Board] | Board,
        *,
        encoding: EncodingName = "alphazero",
        history: int = 8,
        dtype: DTypeLike = np.float32,
        channels_last: bool = False,
        root: Literal["puct", "gumbel"] = "puct",
        c_puct: float = 1.25,
        fpu: float = 0.2,
        lcb: bool = False,
        score_weight: float = 0.0,
        noise: tuple[float, float] | None = None,
        root_temperature: float = 1.0,
        forced_playouts: float = 0.0,
        gumbel_scale: float = 1.0,
        endings: Literal["count", "evaluate"] = "count",
        reevaluate_roots: bool = False,
        symmetries: bool = False,
        max_nodes: SupportsIndex | None = None,
        threads: SupportsIndex = 1,
        seed: Seed = None,
    ) -> None:
        copies = [board.copy() for board in same_shaped([boards] if isinstance(boards, Board) else boards)]
        alpha, noise_weight = arguments.noise(noise)
        self._encoder, self._uses_lcb = encoder_for(encoding, history, dtype, channels_last), bool(lcb)
        self._options = Options(
            c_puct=arguments.weight("c_puct", c_puct),
            fpu=arguments.weight("fpu", fpu, -arguments.MAX_WEIGHT),
            score_weight=arguments.weight("score_weight", score_weight),
            noise_weight=noise_weight,
            root_temperature=arguments.weight("root_temperature", root_temperature, 0.01),
            forced_playouts=arguments.weight("forced_playouts", forced_playouts),
            uses_gumbel=checks.choice("root", root, ("puct", "gumbel")) == "gumbel",
            evaluates_endings=checks.choice("endings", endings, ("count", "evaluate")) == "evaluate",
            reevaluates_roots=bool(reevaluate_roots),
            symmetries=bool(symmetries),
            max_nodes=MAX_COUNT if max_nodes is None else checks.integer("max_nodes", max_nodes, 1),
            threads=checks.threads(threads),
            key=seeds.key_for(seed),
            judge=Judge(),
        )
        if self._options.uses_gumbel and (forced_playouts or lcb):
            raise ValueError('forced_playouts and lcb are for root="puct", not for root="gumbel"')
        scale = arguments.weight("gumbel_scale", gumbel_scale)
        self._root_options = dict[str, Any](alpha=alpha, gumbel_scale=scale, uses_lcb=self._uses_lcb)
        self._roots = Roots(copies, self._encoder, self._options, alpha, scale)
        self._trees, self._lock = self._roots.trees, ProcessLock()
        self._board_at = functools.partial(_locked_leaf_board, self._lock, self._roots)
        self._runner: tuple[int, int] | None = None  # the process and the thread that are inside `run`
        self._leaf_owner = object()  # it is replaced when every root moves

    def __len__(self) -> int:
        return len(self._roots.all_rows)

    def __repr__(self) -> str:
        rows, cols = self._roots.shape
        return f"<Search of {len(self)} {rows}x{cols} game{'s' * (len(self) != 1)}>"

    def __reduce__(self) -> Any:
        raise TypeError("a Search cannot be copied or pickled; make a new one from its boards")

    def _refuse_during_run(self, is_allowed_in_evaluate: bool = False) -> None:
        if self._runner is not None and self._runner[0] == os.getpid():
            if self._runner[1] != threading.get_ident():
                raise RuntimeError("another thread is running this Search")
            if not is_allowed_in_evaluate:
                raise RuntimeError("evaluate cannot run or move the Search that called it")

    def run(
        self,
        evaluate: Evaluate,
        simulations: ArrayLike,
        *,
        batch_size: SupportsIndex | None = None,
        seconds: float | None = None,
        noise: ArrayLike = True,
        allowed: ArrayLike | None = None,
        pad: bool = False,
        out: Sequence[Array] | None = None,
    ) -> Result:
        """Add `simulations` to each tree, or as many as `seconds` allow, and return the `result`.

        `evaluate(leaves)` returns `(logits, values)`, `(logits, values, lead)` or `(logits, values, lead,
        ownership)`, all for the player to move. `noise` and `allowed` are as for `plan`, and `batch_size`,
        `pad` and `out` are as for `select`.
        """
        if not callable(evaluate):
            raise TypeError(f"evaluate must be a function, not {checks.show(evaluate)}")
        time_limit = math.inf if seconds is None else checks.number("seconds", seconds, 0, math.inf)
        limits, started = self._batch_limits(batch_size, pad, out), time.monotonic()
        runner = os.getpid(), threading.get_ident()
        try:
            with self._lock():
                self._refuse_during_run()
                self.plan(simulations, noise=noise, allowed=allowed)
                self._runner, planned = runner, self._roots.arrays.simulations_left.copy()
            while True:
                if seconds is not None:
                    self._keep_time(planned, (time.monotonic() - started) / time_limit if time_limit else 1)
                leaves, has_backed_up = self._select(*limits)
                if leaves:
                    self.update(leaves, *arguments.evaluation(evaluate(leaves)))
                elif not has_backed_up:
                    return self.result()
        finally:
            if self._runner is runner:
                with self._lock():
                    self._runner = None
                    self._roots.drop_plans()

    def _keep_time(self, planned: Array, share_used: float) -> None:
        """Stop a search whose time is up, and fit Gumbel's schedule to the time that it has."""
        left = self._roots.arrays.simulations_left
        if share_used >= 1:
            left[:] = 0  # a root is still evaluated, so that there is a move
        elif self._options.uses_gumbel and 0 < share_used < _MEASURING_SHARE:
            budgets = np.minimum(planned, _PLANNED_SHARE * (planned - left) / share_used).astype(np.int64)
            self._trees.set_halving_budgets(self._roots.all_rows, budgets)

    def plan(
        self,
        simulations: ArrayLike,
        *,
        rows: ArrayLike | None = None,
        noise: ArrayLike = True,
        allowed: ArrayLike | None = None,
    ) -> None:
        """Let `select` start this many more simulations in `rows`, or in all rows, and cancel their leaves.

        `noise=False` turns off the noise, the root temperature and forced playouts. `allowed` is a mask of
        the actions that a root may choose from. Each argument is one value, or one for each of `rows`.
        """
        chosen = self._rows(rows)
        counts = arguments.for_each_row("simulations", simulations, len(chosen), MAX_COUNT)
        explores = arguments.flags("noise", noise, (len(chosen),))
        with self._lock():
            self._refuse_during_run(is_allowed_in_evaluate=True)
            masks = True if allowed is None else arguments.allowed(allowed, chosen, self._trees.roots)
            self._roots.plan(chosen, counts, explores, masks)

    def select(
        self,
        batch_size: SupportsIndex | None = None,
        *,
        pad: bool = False,
        out: Sequence[Array] | None = None,
    ) -> Leaves:
        """Return up to `batch_size` leaves, or by default one from each tree.

        They carry virtual losses until `update` or `cancel`. There are none once the `plan` is used up, or
        while every path awaits an evaluation. `out` is arrays to write into: `(planes, legal_masks)`, and
        `globals` too for KataGo's encoding, each with a row for every leaf that there could be. With
        `pad`, a short batch repeats its last leaf, so that every batch has the same shape.
        """
        limits, left = self._batch_limits(batch_size, pad, out), self._roots.arrays.simulations_left
        leaves, has_backed_up = self._select(*limits)
        # Some simulations need no evaluation. In a row with no plan they could go on for ever.
        while has_backed_up and not leaves:
            before = left[self._roots.is_planned]
            leaves, has_backed_up = self._select(*limits)
            has_backed_up = has_backed_up and not np.array_equal(before, left[self._roots.is_planned])
        return leaves

    def _batch_limits(
        self, batch_size: SupportsIndex | None, pad: bool, out: object
    ) -> tuple[int, bool, Any]:
        """Return the checked arguments of `_select`, where a size of 0 means one leaf from each tree."""
        encoding, shape = self._encoder.encoding, self._roots.shape
        size = 0 if batch_size is None else arguments.batch_size(batch_size, encoding, shape)
        arrays = None if out is None else arguments.input_arrays(out, size or len(self), encoding, shape)
        return size, bool(pad), arrays

    def _select(self, batch_size: int, pad: bool, out: Any) -> tuple[Leaves, bool]:
        """Return some leaves, and whether any simulation was completed without needing one."""
        full_size = batch_size or len(self)
        if pad and out is None:
            formats = arguments.input_formats(self._encoder.encoding, self._roots.shape)
            out = (*(np.empty((full_size, *shape), dtype) for shape, dtype in formats), None)[:3]
        with self._lock():
            self._refuse_during_run(is_allowed_in_evaluate=True)
            batch, rows, planes, masks, globals_ = self._trees.select(batch_size, out)
        if out is not None:
            length = full_size if pad and batch.count else batch.count
            planes, masks = _padded(planes, batch.count, length), _padded(masks, batch.count, length)
            globals_ = None if globals_ is None else _padded(globals_, batch.count, length)
            rows = np.concatenate([rows, rows[-1:].repeat(length - batch.count)])
        leaves = Leaves(batch, rows, planes, masks, globals_, self._board_at, self._leaf_owner)
        return leaves, batch.backed_up > 0

    def update(
        self,
        leaves: Leaves,
        logits: ArrayLike,
        values: ArrayLike,
        lead: ArrayLike | None = None,
        ownership: ArrayLike | None = None,
    ) -> None:
        """Expand the leaves from `select` with their evaluations, and back up the values.

        A move whose logit is -inf is never tried. A leaf whose row has moved on since is skipped. If the
        evaluations are refused, the leaves are cancelled.
        """
        with self._lock():
            self._refuse_during_run(is_allowed_in_evaluate=True)
            batch = batch_of(leaves, self._leaf_owner)
            try:
                outputs = arguments.outputs((logits, values, lead, ownership), len(leaves), self._roots.shape)
                if len(leaves) > batch.count:
                    outputs = [output[: batch.count] for output in outputs]  # without the padding
                self._trees.update(batch, outputs)
            except BaseException:
                self._trees.cancel(batch)
                raise

    def cancel(self, leaves: Leaves) -> None:
        """Take away the virtual losses of leaves. They may be selected again, and can still be updated."""
        with self._lock():
            self._refuse_during_run(is_allowed_in_evaluate=True)
            self._trees.cancel(batch_of(leaves))

    def result(self, rows: ArrayLike | None = None) -> Result:
        """Return what the trees hold now, for `rows` or for all."""
        with self._lock():
            return self._roots.result(self._rows(rows), self._uses_lcb)

    def line(self, row: SupportsIndex, action: SupportsIndex) -> list[int]:
        """Return an action from a row's board, and then the most visited move each time."""
        first = checks.integer("action", action, 0, self._roots.actions - 1)
        with self._lock():
            return [first, *self._trees.line(self._row(row), first)]

    def candidates(self, row: SupportsIndex = 0) -> Analysis:
        """Return a row's moves that have visits: the one to play, and then the others by their visits."""
        with self._lock():
            return self._roots.analysis(self._row(row), self._uses_lcb)

    @property
    def nodes(self) -> NDArray[np.int64]:
        """The size of each tree."""
        with self._lock():
            sizes: NDArray[np.int64] = self._trees.counts()[0]
        return sizes

    @property
    def remaining(self) -> NDArray[np.int64]:
        """The simulations of each row's plan that are not yet complete. It is 0 for a row with no plan."""
        with self._lock():
            unfinished: NDArray[np.int64] = self._trees.counts()[2] * self._roots.is_planned
        return unfinished

    def board(self, row: SupportsIndex) -> Board:
        """Return a copy of the game in a row."""
        board: Board = self._trees.roots[self._row(row)].copy()
        return board

    def _row(self, row: SupportsIndex) -> int:
        return checks.integer("row", row, 0, len(self) - 1)

    def _rows(self, rows: ArrayLike | None) -> Array:
        return self._roots.all_rows if rows is None else checks.rows("rows", rows, len(self))

    def advance(self, actions: ArrayLike, *, rows: ArrayLike | None = None) -> Mask:
        """Play an action in each of `rows`, or in all rows, and keep the tree below it.

        It returns, for every row, whether the game is over. A finished game ignores its action. One illegal
        action raises IllegalMoveError, which names its row, and no game advances.
        """
        chosen = self._rows(rows)
        pass_action, may_be_one = self._roots.actions - 1, len(chosen) == 1
        moves = arguments.for_each_row("actions", actions, len(chosen), pass_action, may_be_one)
        with self._lock():
            self._refuse_during_run()
            changes: list[Change] = [
                (row, after_move(self._trees.roots[row], move, row), [move])
                for row, move in zip(chosen.tolist(), moves.tolist(), strict=True)
                if not self._roots.is_over[row]
            ]
            self._move_roots(changes, moves_all=rows is None)
            return self._roots.is_over.copy()

    def set_board(self, row: SupportsIndex, board: Board) -> None:
        """Put a copy of a board in a row. If it is that row's game some moves on, the tree below is kept."""
        index = self._row(row)
        if not isinstance(board, Board):
            raise TypeError(f"board must be a Board, not {checks.show(board)}")
        with self._lock():
            self._refuse_during_run()
            old, new = self._trees.roots[index], board.copy()
            if new.shape != old.shape:
                raise ValueError(f"board must have the search's shape {old.shape}, not {new.shape}")
            self._move_roots([(index, new, moves_between(old, new))], moves_all=len(self) == 1)

    def clear(self, rows: ArrayLike | None = None) -> None:
        """Drop the trees and the plans of `rows`, or of all rows, and keep their boards."""
        chosen = self._rows(rows).tolist()
        with self._lock():
            self._refuse_during_run()
            self._move_roots([(row, self._trees.roots[row], None) for row in chosen], moves_all=rows is None)

    def _move_roots(self, changes: list[Change], moves_all: bool) -> None:
        self._roots.move(changes)
        if moves_all:
            self._leaf_owner = object()
            self._roots.drop_plans()


def self_play_core(search: Search, key: int, options: dict[str, Any]) -> core.SelfPlayCore:
    """Return what makes the moves of self-play in a search, in place of `plan` and `advance`."""
    return core.SelfPlayCore(search._trees, SelfPlayOptions(**options, **search._root_options), key)


def _padded(array: Array, count: int, length: int) -> Array:
    """Return the first `length` rows, after filling those past `count` with copies of the one before."""
    if length > count:
        array[count:length] = array[count - 1]
    return array[:length]


def _locked_leaf_board(lock: ProcessLock, roots: Roots, batch: core.LeafBatch, index: int) -> Board:
    with lock():
        return roots.leaf_board(batch, index)
