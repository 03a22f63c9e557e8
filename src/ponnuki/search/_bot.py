"""A player for one game at a time: it keeps its tree, minds the clock, reports and resigns."""

import math
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from typing import Any, Literal, SupportsIndex

import numpy as np

from ponnuki._analysis.candidates import Analysis
from ponnuki._support import checks, seeds
from ponnuki._support.clock import Clock
from ponnuki._support.constants import EMPTY, MAX_COUNT, WHITE
from ponnuki._support.types import Mask, Seed
from ponnuki.board import Board
from ponnuki.search._result import Result
from ponnuki.search._search import Evaluate, Search

REPORT_SECONDS = 0.05
_MAX_TREE_BYTES = 2**29
_SHARE_OF_BUDGET = 0.8
USUAL_LAG = 0.03
_MAX_PONDER_SECONDS, _PONDER_SLICE_SECONDS = 60, 0.01
# White should catch up on a handicap between these numbers of moves, as shares of the area, as in KataGo.
_CATCH_UP_STARTS, _CATCH_UP_ENDS = 0.2, 0.6
_POINTS_PER_STONE = 15
_TURNS_TO_RESIGN = 3  # in a row below the threshold, so that one bad search does not give up a game


class Bot:
    """Plays by a `Search` with `evaluate`. Its `genmove` and `analyze` are what `gtp.serve` takes.

    A move gets `visits`, counting those kept from earlier moves, unless `seconds` or the clock run out
    first. `lag` is the seconds of each move that the clock loses on the way to a server. With `ponder`, it
    searches on in the opponent's time, in a thread of its own.

    It resigns after three turns in a row with a value below `resign`, but as White not while it still has
    time to catch up on a handicap. `options` are those of `Search`.
    """

    def __init__(
        self,
        evaluate: Evaluate,
        *,
        visits: SupportsIndex = 200,
        seconds: float | None = None,
        batch_size: SupportsIndex = 1,
        resign: float | None = None,
        lag: float = USUAL_LAG,
        ponder: bool = False,
        seed: Seed = None,
        **options: Any,
    ) -> None:
        self._evaluate, self._visits = evaluate, checks.integer("visits", visits, 1)
        self._seconds = math.inf if seconds is None else checks.number("seconds", seconds, 0, math.inf)
        self._batch_size = checks.integer("batch_size", batch_size, 1)
        self._resign = -math.inf if resign is None else checks.number("resign", resign, -1, 0)
        self._lag, self._ponders = checks.number("lag", lag, 0, math.inf), bool(ponder)
        self._stop_pondering: Callable[[], object] = lambda: None
        self._halves = options.get("root") == "gumbel"  # a pause to report would start its halving again
        for_play = {"gumbel_scale": 0.0} if self._halves else {"lcb": True}
        self._options = {**for_play, "seed": np.random.default_rng(seeds.key_for(seed)), **options}
        self._search = self._new_search(Board(19))  # a bad option is refused now, and not at the first move
        self._hopeless_moves: set[int] = set()  # the move counts of this game's turns below the threshold

    def genmove(
        self,
        board: Board,
        clock: Clock | None = None,
        *,
        allowed: Mask | None = None,
        report: Callable[[Analysis], object] | None = None,
    ) -> int | Literal["resign"]:
        """Return an action for the player to move, or "resign".

        `allowed` is a mask of the actions to choose from. `report` is called now and then with the analysis.
        """
        result = self._think(board, self._visits, self._seconds_for(board, clock), allowed, report)
        return self._decide(board, result)

    def analyze(self, board: Board, *, allowed: Mask | None = None) -> Iterator[Analysis]:
        """Search a running game for as long as the caller goes on, and yield the analysis now and then."""
        search = self._search_at(board)
        while not board.is_over:
            self._run(board, MAX_COUNT, REPORT_SECONDS, allowed)
            yield search.candidates()

    def clear_cache(self) -> None:
        """Stop pondering, and forget the tree."""
        self._stop_pondering()
        self._search.clear()

    def _decide(self, board: Board, result: Result) -> int | Literal["resign"]:
        if self._gives_up(board, result):
            return "resign"
        action = int(result.action[0])
        if not self._ponders:
            return action
        (ends_the_game,) = self._search.advance(action)
        if not ends_the_game:
            stop = threading.Event()
            thread = threading.Thread(target=self._ponder, args=(stop,), name="ponnuki ponder", daemon=True)
            # As a finalizer it also runs at exit, where a thread that is inside a network could crash.
            self._stop_pondering = weakref.finalize(self, _stop_and_wait, stop, thread)
            thread.start()
        return action

    def _ponder(self, stop: threading.Event) -> None:
        board, deadline = self._search.board(0), time.monotonic() + _MAX_PONDER_SECONDS
        while not stop.is_set() and time.monotonic() < deadline:
            self._run(board, MAX_COUNT, _PONDER_SLICE_SECONDS, None)

    def _seconds_for(self, board: Board, clock: Clock | None) -> float:
        moves_to_go = 10 + (int(np.count_nonzero(board.stones == EMPTY)) // 2)
        budget = None if clock is None else clock.budget(moves_to_go)
        if budget is None:
            return self._seconds
        return min(self._seconds, max((_SHARE_OF_BUDGET * budget) - self._lag, 0))

    def _think(
        self,
        board: Board,
        visits: int,
        seconds: float,
        allowed: Mask | None,
        report: Callable[[Analysis], object] | None,
    ) -> Result:
        search, deadline = self._search_at(board), time.monotonic() + seconds
        result = self._run(board, 0, math.inf, allowed)
        while True:
            wanted = max(visits - 1 - int(result.visits.sum()), 0)  # the root is a visit too
            time_left = max(deadline - time.monotonic(), 0)
            pause = REPORT_SECONDS if report and not self._halves else math.inf
            result = self._run(board, wanted, min(time_left, pause), allowed)
            if report is None:
                return result
            report(search.candidates())
            if not wanted or not time_left or not result.prior.any() or self._halves:
                return result

    def _run(self, board: Board, simulations: int, seconds: float, allowed: Mask | None) -> Result:
        limit, size = None if seconds == math.inf else seconds, self._batch_size_for(board)
        return self._search.run(self._evaluate, simulations, batch_size=size, seconds=limit, allowed=allowed)

    def _batch_size_for(self, board: Board) -> int:
        return self._batch_size

    def _gives_up(self, board: Board, result: Result) -> bool:
        now = board.move_count
        self._hopeless_moves = {earlier for earlier in self._hopeless_moves if earlier < now}
        if result.value[0] < self._resign and not _may_catch_up(board, result):
            self._hopeless_moves.add(now)
        return self._hopeless_moves.issuperset(now - (2 * turn) for turn in range(_TURNS_TO_RESIGN))

    def _search_at(self, board: Board) -> Search:
        self._stop_pondering()
        if self._search.board(0).shape != board.shape:
            self._search = self._new_search(board)
        self._search.set_board(0, board)
        return self._search

    def _new_search(self, board: Board) -> Search:
        node_bytes = (4 * board.pass_action) + 128
        return Search(board, **{"max_nodes": _MAX_TREE_BYTES // node_bytes, **self._options})


def _stop_and_wait(stop: threading.Event, thread: threading.Thread) -> None:
    stop.set()
    if thread.is_alive() and thread is not threading.current_thread():
        thread.join()


def _may_catch_up(board: Board, result: Result) -> bool:
    """Tell whether White, in a handicap game, is no further behind than it should be at this stage."""
    progress = board.move_count / board.pass_action
    if board.player != WHITE or not board.handicap or progress >= _CATCH_UP_ENDS:
        return False
    if progress <= _CATCH_UP_STARTS or result.lead is None:
        return True
    share_left = (_CATCH_UP_ENDS - progress) / (_CATCH_UP_ENDS - _CATCH_UP_STARTS)
    return bool(-result.lead[0] < share_left * board.handicap * _POINTS_PER_STONE)
