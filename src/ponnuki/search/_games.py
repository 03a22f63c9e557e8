"""The games of self-play: how one starts and ends, and how a run's games are saved."""

import dataclasses
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ponnuki._common.search import RunningGame
from ponnuki._support import checks
from ponnuki._support.constants import MAX_COUNT
from ponnuki.board import Board
from ponnuki.outcome import Outcome

# Early passes would be scored as the board stands, and a new network would learn to do nothing else.
_FILL_BEFORE_PASS = 1 / 3


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class PlayedGame:
    """A finished game from `self_play`. `dataset.Writer.append` takes it as it is.

    `policies` and `values` have an entry for each of `board.moves`, for the player who made it. A policy is
    None for a fast move. A move that came with the starting board has None, and a value of NaN.
    `would_resign` is the first player whose value fell below the threshold, or 0.
    """

    board: Board
    outcome: Outcome
    policies: list[NDArray[np.float32] | None] = dataclasses.field(repr=False)
    values: NDArray[np.float32] = dataclasses.field(repr=False)
    would_resign: int = 0


def move_limit(board: Board) -> int:
    """Return the move count at which a game is stopped and counted, since under simple ko it might cycle."""
    return board.move_count + (3 * board.pass_action) + 20 if board.max_moves is None else board.max_moves


def new_game(board: Board, may_resign: bool, fill_before_pass: float | None) -> RunningGame:
    """Return a game that starts from what the user's `new_board` returned."""
    if not isinstance(board, Board):
        raise TypeError(f"new_board must return a Board, not {checks.show(board)}")
    if board.is_over:
        raise ValueError("new_board must return a game that is not over")
    if fill_before_pass is None:
        fill_before_pass = _FILL_BEFORE_PASS if board.rules.removes_dead_stones else 0
    return RunningGame(
        board=board.copy(),
        policies=[None] * board.move_count,
        values=[math.nan] * board.move_count,
        move_limit=move_limit(board),
        stones_to_pass=fill_before_pass * board.pass_action,
        may_resign=may_resign,
    )


def played(game: RunningGame) -> PlayedGame:
    """Count a game that has ended. If its board is not over, the player to move has resigned."""
    board = game.board.copy()
    if board.is_over:
        outcome = board.outcome()
    else:
        uncounted = board.outcome(dead=())
        outcome = dataclasses.replace(uncounted, resigned=board.player, score=math.nan, is_finished=False)
    values = np.array(game.values, np.float32)
    return PlayedGame(
        board=board, outcome=outcome, policies=game.policies, values=values, would_resign=game.would_resign
    )


def saved(game: RunningGame) -> dict[str, Any]:
    """Return a game as a run's state has it. docs/formats.md has the format."""
    fields = {field.name: getattr(game, field.name) for field in dataclasses.fields(game)}
    policies = [None if policy is None else policy.astype("<f4").tobytes() for policy in game.policies]
    return fields | {"board": game.board.copy(), "policies": policies, "values": game.values.copy()}


def restored(fields: dict[str, Any]) -> RunningGame:
    """Return the game that `saved` stored, or raise if its parts do not fit each other."""
    board, values = Board.copy(fields["board"]), [float(value) for value in fields["values"]]
    rows = [None if stored is None else np.frombuffer(stored, "<f4") for stored in fields["policies"]]
    policies = [
        None if row is None else row.astype(np.float32).reshape(board.pass_action + 1) for row in rows
    ]
    if not len(policies) == len(values) == board.move_count:
        raise ValueError("a game must have a policy and a value for each move")
    return RunningGame(
        board=board,
        policies=policies,
        values=values,
        move_limit=checks.integer("move_limit", fields["move_limit"], board.move_count, MAX_COUNT),
        stones_to_pass=float(fields["stones_to_pass"]),
        may_resign=bool(fields["may_resign"]),
        would_resign=checks.integer("would_resign", fields["would_resign"], -1, 1),
        has_ended=bool(fields["has_ended"]) or board.is_over,
    )
