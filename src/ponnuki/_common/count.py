"""Exact counts of a board, given the stones that are dead or in seki."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from ponnuki._common import events
from ponnuki._common.bitboards import by_color, from_actions, grid_for
from ponnuki._support import checks
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki.coordinates import to_action, to_vertex
from ponnuki.outcome import Points
from ponnuki.rules import BUTTON_POINTS, TAXES, bonus_for

if TYPE_CHECKING:
    from ponnuki._backend import core
    from ponnuki._support.types import Move, Stones

CLEANUP_PASS_PAIRS = 2  # after which KataGo's last phase starts


def named_chains(board: core.BoardCore, moves: Iterable[Move], name: str) -> list[int]:
    """Return the sorted stones of each chain that a caller's list names. `name` is that of the argument."""
    if isinstance(moves, str) or not isinstance(moves, Iterable):
        raise TypeError(f"{name} must be a list of actions or vertices, not {checks.show(moves)}")
    if isinstance(moves, np.ndarray) and moves.dtype == bool:
        advice = "for a mask, give np.flatnonzero(mask)"
        raise TypeError(f"{name} must be a list of actions or vertices; {advice}")
    stones: set[int] = set()
    for move in moves:
        action = to_action(move, board.shape, f"{name} stone")
        if action not in stones:
            color, chain, _ = board._chain(action)
            if color == EMPTY:
                vertex = to_vertex(action, board.shape)
                raise ValueError(f"{name} must name stones, but there is none at {vertex}")
            stones.update(chain)
    return sorted(stones)


def dead_and_seki(
    board: core.BoardCore, dead: Iterable[Move], seki: Iterable[Move]
) -> tuple[list[int], list[int]]:
    """Return the whole chains that a caller has named as dead, and as in seki."""
    if type(dead) is type(seki) is tuple and not dead and not seki:
        return [], []
    dead_stones, seki_stones = named_chains(board, dead, "dead"), named_chains(board, seki, "seki")
    if both := set(dead_stones).intersection(seki_stones):
        raise ValueError(f"the stone at {to_vertex(min(both), board.shape)} cannot be both dead and in seki")
    return dead_stones, seki_stones


def owners_of(
    board: core.BoardCore, dead: list[int], seki: list[int], sekis_by_shape: bool, tax: str | None = None
) -> tuple[Stones, int, int]:
    """Return each point's owner, and the points that the tax on groups takes from Black and from White.

    A seki is known by its shape, or else as KataGo knows it. With no `tax`, only the first kind is taxed.
    """
    owners = np.empty(board.shape, np.int8)
    tax_number = TAXES.index(tax or ("seki" if sekis_by_shape else "none"))
    return owners, *board._count(dead, seki, sekis_by_shape, tax_number, owners)


def stones_in_seki(board: core.BoardCore, dead: list[int], sekis_by_shape: bool = True) -> int:
    """Return the set of living stones that a tax on sekis leaves with no territory."""
    grid, owned = grid_for(*board.shape), by_color(owners_of(board, dead, [], sekis_by_shape, "seki")[0])
    living = {color: stones & ~from_actions(dead) for color, stones in by_color(board.stones).items()}
    return sum(
        stones & ~grid.flood(owned[color] & ~stones, grid.all & ~living[-color])
        for color, stones in living.items()
    )


def points_of(
    game: core.BoardCore, final: core.BoardCore, dead: list[int], owners: Stones, deductions: Iterable[int]
) -> tuple[Points, Points]:
    """Return Black's points and White's. `final` is the game itself, or a position that goes on from it.

    `deductions` come off Black's territory and White's, as a tax does.
    """
    by_territory, free_counts, sides = game._rules.scoring == "territory", free_stones(game, dead), []
    # Counting bytes takes a tenth of the time that NumPy needs for so small an array.
    cells, owned = final.stones.tobytes(), owners.tobytes()
    dead_cells = [cells[stone] for stone in dead]
    for player, deduction, komi, free in zip(
        (BLACK, WHITE), deductions, _komis(game), free_counts, strict=True
    ):
        own, opposing = player % 256, -player % 256
        stones = cells.count(own) - dead_cells.count(own)
        territory = owned.count(own) - stones - deduction + free
        prisoners = game.captures(player) + dead_cells.count(opposing)
        if final is not game:
            prisoners += final.captures(player)
        total = territory + komi + (prisoners if by_territory else stones)
        sides.append(Points(stones, territory, prisoners, komi, total))
    return sides[0], sides[1]


def score_of(black: Points, white: Points) -> float:
    """Return Black's total less White's. The whole points go first, so that only the komi can round."""
    return (round(black.total - black.komi) - round(white.total - white.komi)) - (white.komi - black.komi)


def _komis(game: core.BoardCore) -> tuple[float, float]:
    """Return Black's extra points and White's."""
    komi = game._komi + bonus_for(game._rules, game.handicap)
    if not game._rules.button:
        return 0.0, komi
    return (BUTTON_POINTS, komi) if game._compensation < komi else (0.0, komi + BUTTON_POINTS)


def cleanup_moves(game: core.BoardCore) -> list[tuple[int, int]] | None:
    """Return the moves of KataGo's last phase under territory scoring, or None if it has not begun."""
    if not (game._rules.cleanup and game._rules.scoring == "territory"):
        return None
    moves, pairs, passes = events.moves(game._events()), 0, 0
    for number, (_, action) in enumerate(moves, 1):
        passes = passes + 1 if action == game.pass_action else 0
        if passes == 2:
            pairs, passes = pairs + 1, 0
        if pairs == CLEANUP_PASS_PAIRS:
            return moves[number:]
    return None


def free_stones(game: core.BoardCore, dead: list[int]) -> tuple[int, int]:
    """Return how many stones each side played in KataGo's clean-up, outside sekis. They cost no point."""
    moves = cleanup_moves(game)
    if not moves:
        return 0, 0
    free = [(player, action) for player, action in moves if action != game.pass_action]
    stones, in_seki = game.stones, stones_in_seki(game, dead, sekis_by_shape=False)
    for player, action in set(free):
        if (in_seki >> action) & 1 and stones.item(action) == player:
            free.remove((player, action))
    players = [player for player, _ in free]
    return players.count(BLACK), players.count(WHITE)


def exact_count(game: core.BoardCore, dead: list[int], seki: list[int]) -> tuple[Points, Points, Stones]:
    """Count a game as it stands. Return Black's points, White's, and each point's owner."""
    rules = game._rules
    # Players who agree on the dead may leave neutral points, and then only its shape can show a seki.
    if rules.scoring == "territory":
        is_by_agreement = cleanup_moves(game) is None
    else:
        is_by_agreement = rules.friendly_pass and not rules.cleanup
    owners, *taxes = owners_of(game, dead, seki, is_by_agreement, rules.effective_tax)
    return *points_of(game, game, dead, owners, taxes), owners


def exact_score(game: core.BoardCore, dead: Iterable[Move], seki: Iterable[Move]) -> float:
    """Return `Board.score` for a private copy of a game."""
    black, white, _ = exact_count(game, *dead_and_seki(game, dead, seki))
    return score_of(black, white)
