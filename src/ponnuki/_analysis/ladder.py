"""Reads one ladder move by move, to show it. `Board.ladders` only needs the results, and is in the core."""

from __future__ import annotations

from collections.abc import Generator
from typing import cast

from ponnuki._backend import core
from ponnuki._common.chains import group_at, neighbor_table
from ponnuki._common.encodings import LADDER_BUDGET

Line = list[int] | None
# One turn of the reading. It yields after each move that it tries, and is sent the line that follows.
Turn = Generator[None, Line, Line]


def ladder(board: core.BoardCore, stone: int) -> Line:
    """Return `Board.ladder` for a private copy of a board. A stack of generators stands in for recursion."""
    board.resume()
    owner = group_at(board, stone).color
    line: Line = None
    turns = [(_defend if board.player == owner else _attack)(board, stone)]
    for _ in range(2 * LADDER_BUDGET):
        try:
            turns[-1].send(line)
            turns.append((_defend if board.player == owner else _attack)(board, stone))
            line = None
        except StopIteration as finished:
            turns.pop()
            line = cast("Line", finished.value)
            if not turns:
                return line
    return None


def _attack(board: core.BoardCore, stone: int) -> Turn:
    liberties = group_at(board, stone).liberties
    if len(liberties) > 2:
        return None
    for point in filter(board.is_legal, liberties):
        if len(liberties) == 1:
            return [point]
        board.play(point)
        line = (yield) if board.ko_point is None else None  # a chain that can fight a ko is not caught
        board.undo()
        if line is not None:
            return [point, *line]
    return None


def _defend(board: core.BoardCore, stone: int) -> Turn:
    """Return the longest way to lose the chain, or None if any move saves it."""
    chain, neighbors = group_at(board, stone), neighbor_table(*board.shape)
    if len(chain.liberties) != 1:
        return None
    is_weak_enemy = ((board.stones == -chain.color) & (board.liberty_counts() == 1)).ravel()
    beside = {other for point in chain.stones for other in neighbors[point] if is_weak_enemy[other]}
    captures = sorted({group_at(board, enemy).liberties[0] for enemy in beside})
    moves = [point for point in dict.fromkeys(captures + chain.liberties) if board.is_legal(point)]
    longest: list[int] = []
    # With no way to resist, the owner passes, or plays elsewhere if a pass might end the game.
    elsewhere = int(board.legal_actions()[0]) if board.consecutive_passes and not moves else board.pass_action
    for point in moves or [elsewhere]:
        board.play(point)
        line: Line = None  # if the game has ended, the chain stays on the board
        if not board.is_over:
            line = (yield) if group_at(board, stone).stones else []  # the rules may allow its suicide
        board.undo()
        if line is None:
            return None
        longest = max(longest, [point, *line], key=len)
    return longest
