"""The positions at the roots of a search, and what each root is to do."""

from __future__ import annotations

import functools

import numpy as np

from ponnuki import errors, symmetry
from ponnuki._analysis.candidates import Analysis, Candidate
from ponnuki._backend import core
from ponnuki._common import events, targets
from ponnuki._common.search import Options, RootArrays, RootStatistics
from ponnuki._support.constants import BLACK, MAX_COUNT, WHITE
from ponnuki._support.types import Array, Mask, Shape
from ponnuki.board import Board
from ponnuki.outcome import Outcome
from ponnuki.search._result import Result

# A row, its new board, and the moves that lead there from its old root; or None to start a new tree.
Change = tuple[int, Board, list[int] | None]
_UNPLANNED_HALVING = 64  # simulations


class Roots:
    """The backend's trees, with the plans and the random numbers that go with them.

    Nothing here is checked.
    """

    def __init__(
        self, boards: list[Board], encoder: core.Encoder, options: Options, alpha: float, gumbel_scale: float
    ) -> None:
        count, self.shape, self.actions = len(boards), boards[0].shape, boards[0].pass_action + 1
        self._options, self._alpha, self._gumbel_scale = options, alpha, gumbel_scale
        self.rng, self.all_rows = np.random.default_rng(options.key), np.arange(count)
        self.arrays = RootArrays(
            simulations_left=np.full(count, MAX_COUNT, np.int64),
            explores=np.ones(count, bool),
            allowed=np.ones((count, self.actions), bool),
            gammas=np.zeros((count, self.actions)),
            gumbels=np.zeros((count, self.actions)),
        )
        self.is_planned, self.is_over = np.zeros(count, bool), np.array([board.is_over for board in boards])
        self._earlier_visits = np.zeros((count, self.actions), np.int64)  # from before each Gumbel search
        # By row and symmetry: the root, and that root transformed.
        self._transformed: dict[tuple[int, int], tuple[Board, Board]] = {}
        self.trees = core.SearchCore(boards, encoder, options, self.arrays)
        self._draw_noise(self.all_rows)

    def plan(self, rows: Array, simulations: Array, explores: Mask | bool, allowed: Mask | bool) -> None:
        self.arrays.explores[rows], self.arrays.allowed[rows], self.is_planned[rows] = explores, allowed, True
        self.trees.start_plans(rows, simulations)
        if self._options.uses_gumbel:
            self._start_halving(rows[simulations > 0], simulations[simulations > 0])

    def drop_plans(self) -> None:
        self.trees.cancel(None)
        self.arrays.simulations_left[:], self.is_planned[:] = MAX_COUNT, False

    def move(self, changes: list[Change]) -> None:
        """Give some rows new roots, with no plan."""
        rows = np.array([row for row, _, _ in changes], np.intp)
        try:
            self.trees.move_roots(changes)
        finally:  # Ctrl-C may have come just after the roots moved
            for row in rows.tolist():
                self.is_over[row] = self.trees.roots[row].is_over
        self.arrays.simulations_left[rows], self.is_planned[rows] = MAX_COUNT, False
        new_roots = rows[[path != [] for _, _, path in changes]]
        self.arrays.explores[new_roots] = self.arrays.allowed[new_roots] = True
        self._draw_noise(new_roots)

    def _draw_noise(self, rows: Array) -> None:
        if self._options.noise_weight:
            gammas = self.rng.standard_gamma(self._alpha, (len(rows), self.actions))
            self.arrays.gammas[rows] = np.maximum(gammas, targets.SMALLEST_GAMMA)
        if self._options.uses_gumbel:
            self._start_halving(rows, np.full(len(rows), _UNPLANNED_HALVING, np.int64))

    def _start_halving(self, rows: Array, simulations: Array) -> None:
        scales = self._gumbel_scale * self.arrays.explores[rows, None]
        self.arrays.gumbels[rows] = scales * self.rng.gumbel(size=(len(rows), self.actions))
        self._earlier_visits[rows] = self._statistics(rows).visits
        self.trees.set_halving_budgets(rows, simulations)

    def _statistics(self, rows: Array, has_ownership: bool = False) -> RootStatistics:
        statistics = RootStatistics(len(rows), self.actions, has_ownership)
        self.trees.read_roots(rows, statistics)
        return statistics

    def statistics(self, rows: Array) -> RootStatistics:
        """Return the statistics of the allowed moves. A finished game has those of its outcome."""
        statistics = self._statistics(rows, has_ownership=self.trees.output_count > 3)
        if not (allowed := self.arrays.allowed[rows]).all():
            targets.keep_allowed(statistics, allowed)
        for index in np.flatnonzero(self.is_over[rows]).tolist():
            board = self.trees.roots[rows[index]]
            outcome = self._options.judge(board)
            statistics.values[index] = outcome.winner * board.player
            statistics.leads[index] = outcome.score * board.player
            statistics.ownership[index] = outcome.ownership.ravel()[: statistics.ownership.shape[1]]
        return statistics

    def _targets(self, rows: Array, statistics: RootStatistics, uses_lcb: bool) -> tuple[Array, Array]:
        """Return each row's policy target, and the action to play."""
        if self._options.uses_gumbel:
            earlier_visits, gumbels = self._earlier_visits[rows], self.arrays.gumbels[rows]
            return targets.by_halving(statistics, self._options, earlier_visits, gumbels)
        return targets.by_visits(statistics, self._options, self.arrays.explores[rows], uses_lcb)

    def result(self, rows: Array, uses_lcb: bool) -> Result:
        statistics = self.statistics(rows)
        policy, action = self._targets(rows, statistics, uses_lcb)
        has_moves = np.asarray(policy.any(axis=1))
        for index in np.flatnonzero(~has_moves).tolist():
            action[index] = self._last_resort(rows[index])
        lines = [
            [first, *self.trees.line(row, first)] if has_move else []
            for row, first, has_move in zip(rows.tolist(), action.tolist(), has_moves, strict=True)
        ]
        lead = statistics.leads.astype(np.float32) if self.trees.output_count > 2 else None
        return Result(statistics, policy, action, lead, self._ownership(rows, statistics), lines, self.rng)

    def _last_resort(self, row: int) -> int:
        """Return the pass, or another legal action if the pass is not allowed."""
        board = self.trees.roots[row]
        choices = np.flatnonzero(self.arrays.allowed[row] & board.legal_mask())
        return int(choices[-1] if len(choices) else board.pass_action)

    def _ownership(self, rows: Array, statistics: RootStatistics) -> Array | None:
        """Return the mean ownership for each row's player to move, if the evaluator gives any."""
        if self.trees.output_count <= 3:
            return None
        players = np.array([self.trees.roots[row].player for row in rows.tolist()])
        ownership: Array = (players[:, None] * statistics.ownership.clip(-1, 1)).astype(np.float32)
        return ownership.reshape(-1, *self.shape)

    def analysis(self, row: int, uses_lcb: bool) -> Analysis:
        rows = np.array([row], np.intp)
        root, has_leads = self.statistics(rows), self.trees.output_count > 2
        visits, q, ownership = root.visits[0], root.q[0], self._ownership(rows, root)
        by_visits = np.lexsort((-q, -visits))[: np.count_nonzero(visits)].tolist()
        chosen, margins = self._targets(rows, root, uses_lcb)[1][0], targets.margins_of(root)[0]
        candidates = [
            Candidate(
                action=action,
                visits=int(visits[action]),
                win_rate=float(1 + q[action]) / 2,
                lead=float(root.move_leads[0, action]) if has_leads else None,
                prior=float(root.search_priors[0, action]),
                line=[action, *self.trees.line(row, action)],
                lcb=float(1 + q[action] - margins[action]) / 2,
                shape=self.shape,
            )
            for action in sorted(by_visits, key=lambda action: bool(action != chosen))
        ]
        return Analysis(
            candidates,
            visits=int(visits.sum()) + int(root.search_priors.any()),  # an evaluated root is a visit too
            win_rate=float(1 + root.values[0]) / 2,
            lead=float(root.leads[0]) if has_leads else None,
            ownership=None if ownership is None or np.isnan(ownership).any() else ownership[0],
            board=self.trees.roots[row].copy(),
        )

    def leaf_board(self, batch: core.LeafBatch, index: int) -> Board:
        found = self.trees.path(batch, index)
        if found is None:
            raise ValueError("this leaf is from before advance or set_board")
        row, k, path = found
        root: Board = self.trees.roots[row]
        if k:
            if self._transformed.get((row, k), [None])[0] is not root:
                self._transformed[row, k] = root, root.transformed(k)
            root, path = self._transformed[row, k][1], list(map(_images(self.shape, k).__getitem__, path))
        board = root.copy()
        for action in path:
            board.play(action)
        return board


@functools.lru_cache(maxsize=16)
def _images(shape: Shape, k: int) -> list[int]:
    """Return where a symmetry sends each action."""
    images: list[int] = symmetry.images_for(shape)[k].tolist()
    return images


def after_move(board: Board, action: int, row: int) -> Board:
    """Return a copy of a row's board with a move made. The error for an illegal move names the row."""
    moved = board.copy()
    try:
        moved.play(action)
    except errors.IllegalMoveError as error:
        raise errors.illegal_move(board.player, action, board.shape, error.reason, row) from None
    return moved


def moves_between(old: Board, new: Board) -> list[int] | None:
    """Return the moves, made in turn, that lead from one board to another; or None if no moves do."""
    before, after = old.events, new.events
    terms = [(board.rules, board.komi, board.handicap, board.max_moves) for board in (old, new)]
    if terms[0] != terms[1] or not np.array_equal(before, after[: len(before)]):
        return None
    added = after[len(before) :]
    moves = events.moves(added)
    are_in_turn = all(player == old.player * (-1) ** turn for turn, (player, _) in enumerate(moves))
    return [action for _, action in moves] if are_in_turn and len(moves) == len(added) else None


_MAX_REMEMBERED_POINTS = 2**21  # a few thousand endings on 19x19


class Judge:
    """Returns `board.outcome()`, and remembers it, since many orders of moves lead to one ending."""

    def __init__(self) -> None:
        self._outcomes: dict[tuple[object, ...], Outcome] = {}

    def __call__(self, board: Board) -> Outcome:
        if board.rules.cleanup:  # its count depends on the order of the moves
            return Board.outcome(board)
        prisoners = board.captures(BLACK), board.captures(WHITE)
        ending = board.key, prisoners, board.rules, board.komi, board.handicap
        if ending not in self._outcomes:
            if len(self._outcomes) * max(board.pass_action, 19 * 19) > _MAX_REMEMBERED_POINTS:
                self._outcomes.clear()
            self._outcomes[ending] = Board.outcome(board)
        return self._outcomes[ending]
