"""A tree search for each of many boards, with all their leaves evaluated together."""

from __future__ import annotations

import math
import time
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex

import numpy as np

from ponnuki import _encodings, _internal, errors
from ponnuki._backend import core
from ponnuki._mcts.options import Options
from ponnuki._position import events
from ponnuki._support import checks, seeds
from ponnuki._support.constants import MAX_COUNT
from ponnuki._support.locks import ProcessLock
from ponnuki.board import Board
from ponnuki.planes import same_shaped
from ponnuki.search import _arguments as arguments
from ponnuki.search._candidate import Candidate
from ponnuki.search._judge import Judge
from ponnuki.search._result import Result, Roots, by_halving, by_visits

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from numpy.typing import NDArray

    from ponnuki._support.types import Array, ArrayLike, DTypeLike, Mask, Seed

_UNPLANNED_HALVING = 64  # simulations
_LEAST_GAMMA = 1e-30  # a smaller one could make a prior of 0


class Leaves:
    """Positions that a `Search` wants evaluated. The arrays are new, and are the caller's to keep."""

    __slots__ = {
        "_batch": None,
        "_search": None,
        "globals": "With KataGo's planes, its global inputs: float32[n, 19]. With any others, None.",
        "legal_mask": "The legal actions: bool[n, actions].",
        "planes": "The network's input, as from `ponnuki.observe`.",
        "rows": "The row whose tree each is from: intp[n].",
    }

    def __init__(
        self,
        search: Search,
        batch: core.Pending,
        rows: Array,
        planes: Array,
        masks: Mask,
        globals_: Array | None,
    ) -> None:
        self._search, self._batch = search, batch
        self.rows: NDArray[np.intp] = rows
        self.planes, self.legal_mask, self.globals = planes, masks, globals_

    def __len__(self) -> int:
        return self._batch.count

    def __repr__(self) -> str:
        return f"<Leaves: {len(self)}>"

    def board(self, i: SupportsIndex) -> Board:
        """Return leaf `i` as a new Board, with its history. It is turned as its planes are."""
        return self._search._leaf_board(self._batch, checks.integer("i", i, 0, len(self) - 1))


class Search:
    """One Monte Carlo tree search for each of `boards`, which share a shape but may differ in all else.

    The plane options are those of `Board.observe`. `root` is "puct" or "gumbel". `noise` is Dirichlet noise
    at the root, as `(alpha, weight)`. With `symmetries`, each leaf is shown under a random one. `max_nodes`
    is for each tree. A seed gives the same result on any number of `threads`.
    """

    def __init__(
        self,
        boards: Iterable[Board] | Board,
        *,
        encoding: str = "alphazero",
        history: int = 8,
        dtype: DTypeLike = np.float32,
        channels_last: bool = False,
        root: Literal["puct", "gumbel"] = "puct",
        c_puct: float = 1.25,
        fpu: float = 0.2,
        noise: tuple[float, float] | None = None,
        symmetries: bool = False,
        max_nodes: SupportsIndex | None = None,
        threads: SupportsIndex = 1,
        seed: Seed = None,
    ) -> None:
        roots = [board.copy() for board in same_shaped([boards] if isinstance(boards, Board) else boards)]
        self._alpha, noise_weight = arguments.noise(noise)
        self._options = Options(
            encoding=_encodings.get(encoding, history, dtype, channels_last),
            c_puct=arguments.number("c_puct", c_puct, 0, arguments.LARGEST_WEIGHT),
            fpu=arguments.number("fpu", fpu, -arguments.LARGEST_WEIGHT, arguments.LARGEST_WEIGHT),
            noise_weight=noise_weight,
            halves=checks.choice("root", root, ("puct", "gumbel")) == "gumbel",
            symmetries=bool(symmetries),
            max_nodes=MAX_COUNT if max_nodes is None else checks.integer("max_nodes", max_nodes, 1),
            threads=checks.threads(threads),
            key=seeds.key_for(seed),
            judge=Judge(),
        )
        self._rng, self._lock = np.random.default_rng(self._options.key), ProcessLock()
        self._rows, self._actions = np.arange(len(roots)), roots[0].pass_action + 1
        self._leaf_bytes = self._actions * self._options.encoding.channels * np.dtype(dtype).itemsize
        # The core reads these three, and counts `_remaining` down.
        self._remaining = np.full(len(roots), MAX_COUNT, np.int64)
        self._gammas, self._gumbels = np.zeros((2, len(roots), self._actions))
        self._earlier_visits = np.zeros(self._gumbels.shape, np.int64)
        self._is_planned = False
        self._core = core.SearchCore(roots, self._options, self._remaining, self._gammas, self._gumbels)
        self._greet_roots(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        rows, cols = self._core.roots[0].shape
        return f"<Search of {len(self)} {rows}x{cols} game{'s' * (len(self) != 1)}>"

    def __reduce__(self) -> Any:
        raise TypeError("a Search cannot be copied or pickled; make a new one from its boards")

    def run(
        self,
        evaluate: Callable[[Leaves], tuple[ArrayLike, ArrayLike]],
        simulations: ArrayLike,
        *,
        batch_size: SupportsIndex | None = None,
        seconds: float | None = None,
    ) -> Result:
        """Add `simulations` to each tree, or as many as `seconds` allow, and return the `result`.

        `evaluate(leaves)` returns `(logits[n, actions], values[n])`, each value from -1 to 1 for the player
        to move. It gets at most `batch_size` leaves; by default, one from each tree.
        """
        if not callable(evaluate):
            raise TypeError(f"evaluate must be a function, not {checks.show(evaluate)}")
        allowed = math.inf if seconds is None else arguments.number("seconds", seconds, 0, math.inf)
        deadline, room = time.monotonic() + allowed, self._room(batch_size)
        try:
            self.plan(simulations)
            while True:
                if seconds is not None and time.monotonic() >= deadline:
                    self._remaining[:] = 0  # a root is still evaluated, so that there is a move
                leaves, has_settled = self._select(room)
                if leaves:
                    self.update(leaves, *arguments.pair(evaluate(leaves)))
                elif not has_settled:
                    return self.result()
        finally:
            self._drop_plan()

    def plan(self, simulations: ArrayLike) -> None:
        """Cancel all leaves, and let `select` start this many more simulations, in all trees or in each."""
        counts = arguments.for_each_row("simulations", simulations, len(self), MAX_COUNT)
        with self._lock():
            self._core.withdraw(None)
            self._remaining[:], self._is_planned = counts, True
            self._start_halving(self._rows[counts > 0], counts[counts > 0])

    def _drop_plan(self) -> None:
        with self._lock():
            self._core.withdraw(None)
            self._remaining[:], self._is_planned = MAX_COUNT, False

    def select(self, batch_size: SupportsIndex | None = None) -> Leaves:
        """Return up to `batch_size` leaves, which carry virtual losses until `update` or `cancel`.

        There are none once the `plan` is used up, or while every way down waits for leaves that are out.
        """
        room = self._room(batch_size)
        while True:
            leaves, has_settled = self._select(room)
            # With no plan, a tree that holds the whole game could be visited for ever.
            if leaves or not (has_settled and self._is_planned):
                return leaves

    def _room(self, batch_size: SupportsIndex | None) -> int:
        """Return the core's limit on a batch; 0 means one leaf from each tree."""
        return 0 if batch_size is None else arguments.batch_size(batch_size, self._leaf_bytes)

    def _select(self, room: int) -> tuple[Leaves, bool]:
        with self._lock():
            batch, rows, planes, masks, globals_ = self._core.select(room)
        return Leaves(self, batch, rows, planes, masks, globals_), batch.settled > 0

    def update(self, leaves: Leaves, logits: ArrayLike, values: ArrayLike) -> None:
        """Take in the evaluations of leaves from `select`. A logit of -inf keeps a move from being tried.

        If they are refused, the leaves are cancelled.
        """
        batch = self._batch_of(leaves)
        try:
            logit_array = arguments.floats("logits", logits, (batch.count, self._actions))
            value_array = arguments.floats("values", values, (batch.count,))
            with self._lock():
                self._core.update(batch, logit_array, value_array)
        except BaseException:
            self.cancel(leaves)
            raise

    def cancel(self, leaves: Leaves) -> None:
        """Take back the virtual losses of leaves. They may be selected again, and can still be updated."""
        with self._lock():
            self._core.withdraw(self._batch_of(leaves))

    def _batch_of(self, leaves: Leaves) -> core.Pending:
        if not isinstance(leaves, Leaves):
            raise TypeError(f"leaves must be what select returned, not {checks.show(leaves)}")
        return leaves._batch

    def _leaf_board(self, batch: core.Pending, index: int) -> Board:
        with self._lock():
            row, path, k = self._core.path(batch, index)
        board: Board = batch.roots[row].copy()
        for action in path:
            board.play(action)
        return _internal.turned(board, k) if k else board

    def result(self) -> Result:
        """Return what the trees hold now."""
        with self._lock():
            roots = Roots.of(self._core, self._rows)
            for row, board in enumerate(self._core.roots):
                if board.is_over:
                    roots.mean_values[row] = self._options.judge(board).winner * board.player
            if self._options.halves:
                policy, action = by_halving(roots, self._earlier_visits, self._gumbels)
            else:
                policy, action = by_visits(roots)
            return Result(roots, policy, action, self._core.line, self._rng)

    def line(self, row: SupportsIndex, action: SupportsIndex) -> list[int]:
        """Return an action from a row's board, and then the most visited move each time."""
        first = checks.integer("action", action, 0, self._actions - 1)
        with self._lock():
            return [first, *self._core.line(self._row(row), first)]

    def candidates(self, row: SupportsIndex = 0) -> list[Candidate]:
        """Return a row's moves that have visits, the most visited first, as `gtp.serve` takes them."""
        index = self._row(row)
        with self._lock():
            visits, means, priors, *_ = (
                field[0] for field in Roots.of(self._core, np.array([index], np.intp))
            )
            return [
                Candidate(
                    action=action,
                    visits=int(visits[action]),
                    win_rate=float(1 + means[action]) / 2,
                    prior=float(priors[action]),
                    line=[action, *self._core.line(index, action)],
                )
                for action in np.lexsort((-means, -visits))[: np.count_nonzero(visits)].tolist()
            ]

    @property
    def nodes(self) -> NDArray[np.int64]:
        """The size of each tree."""
        with self._lock():
            return np.array([self._core.census(row)[0] for row in range(len(self))], np.int64)

    def board(self, row: SupportsIndex) -> Board:
        """Return a copy of the game in a row."""
        board: Board = self._core.roots[self._row(row)].copy()
        return board

    def _row(self, row: SupportsIndex) -> int:
        return checks.integer("row", row, 0, len(self) - 1)

    def advance(self, actions: ArrayLike) -> Mask:
        """Play an action in each running game, and keep the tree below it. Return which games are over.

        One illegal action raises IllegalMoveError, which names its row, and no game advances.
        """
        moves = arguments.for_each_row("actions", actions, len(self), self._actions - 1, len(self) == 1)
        with self._lock():
            self._move_roots(
                [
                    (row, _after(board, move, row), [move])
                    for row, (board, move) in enumerate(zip(self._core.roots, moves.tolist(), strict=True))
                    if not board.is_over
                ]
            )
            return np.array([board.is_over for board in self._core.roots])

    def set_board(self, row: SupportsIndex, board: Board) -> None:
        """Put a copy of a board in a row. If it is that row's game some moves on, the tree below is kept."""
        index = self._row(row)
        if not isinstance(board, Board):
            raise TypeError(f"board must be a Board, not {checks.show(board)}")
        with self._lock():
            old, new = self._core.roots[index], board.copy()
            if new.shape != old.shape:
                raise ValueError(f"board must have the search's shape {old.shape}, not {new.shape}")
            self._move_roots([(index, new, _moves_between(old, new))])

    def _move_roots(self, changes: list[tuple[int, Board, list[int] | None]]) -> None:
        self._core.move_roots(changes)
        self._drop_plan()
        self._greet_roots(np.array([row for row, _, path in changes if path != []], np.intp))

    def _greet_roots(self, rows: Array) -> None:
        """Draw the noise for new roots."""
        if self._options.noise_weight:
            gammas = self._rng.standard_gamma(self._alpha, (len(rows), self._actions))
            self._gammas[rows] = np.maximum(gammas, _LEAST_GAMMA)
        self._start_halving(rows, np.full(len(rows), _UNPLANNED_HALVING, np.int64))

    def _start_halving(self, rows: Array, simulations: Array) -> None:
        if self._options.halves:
            self._gumbels[rows] = self._rng.gumbel(size=(len(rows), self._actions))
            self._earlier_visits[rows] = Roots.of(self._core, rows).visits
            self._core.start_halving(rows, simulations)


def _after(board: Board, action: int, row: int) -> Board:
    moved = board.copy()
    try:
        moved.play(action)
    except errors.IllegalMoveError as error:
        raise errors.illegal_move(board.player, action, board.shape, error.reason, row) from None
    return moved


def _moves_between(old: Board, new: Board) -> list[int] | None:
    """Return the moves, made in turn, that lead from one board to another; or None if none do."""
    before, after = _internal.events_of(old), _internal.events_of(new)
    terms = [(board.rules, board.komi, board.handicap, _internal.move_cap(board)) for board in (old, new)]
    if terms[0] != terms[1] or not np.array_equal(before, after[: len(before)]):
        return None
    added = after[len(before) :]
    moves = events.moves(added)
    are_in_turn = all(player == old.player * (-1) ** turn for turn, (player, _) in enumerate(moves))
    return [action for _, action in moves] if are_in_turn and len(moves) == len(added) else None
