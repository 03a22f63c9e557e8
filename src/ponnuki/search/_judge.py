"""The outcomes of the games that end within a search."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ponnuki._support.constants import BLACK, WHITE
from ponnuki.board import Board

if TYPE_CHECKING:
    from ponnuki.outcome import Outcome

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
