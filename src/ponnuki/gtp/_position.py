"""The commands that put a game on another engine's board."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from ponnuki import _internal
from ponnuki._game import events
from ponnuki._support.constants import BLACK, WHITE
from ponnuki.coordinates import to_vertex
from ponnuki.gtp._protocol import LONGEST_SIDE

if TYPE_CHECKING:
    from ponnuki.board import Board

COLORS = {BLACK: "B", WHITE: "W"}


def commands_for(board: Board, known: Collection[str]) -> list[str]:
    """Start from the last position that was set up. `known` are the engine's commands."""
    rows, cols = board.shape
    if max(rows, cols) > LONGEST_SIDE:
        raise ValueError(f"GTP allows sides up to {LONGEST_SIDE}, not {rows}x{cols}")
    commands = [
        f"boardsize {rows}" if rows == cols else f"rectangular_boardsize {cols} {rows}",
        "clear_board",
    ]
    if "kata-set-rules" in known:
        commands.append(f"kata-set-rules {board.rules.to_katago()}")
    commands.append(f"komi {np.format_float_positional(board.komi, trim='-')}")

    history = _internal.events_of(board)
    set_up_end = max(np.flatnonzero(events.kinds_of(history) == events.STONE).tolist(), default=-1) + 1
    start = _internal.blank_board(board.shape, board.rules, 0, 0)
    _internal.apply_events(start, history[:set_up_end])
    stones = [(color, action) for action, color in enumerate(start.stones.ravel().tolist()) if color]

    def spelled(moves: list[tuple[int, int]]) -> list[str]:
        return [f"{COLORS[player]} {to_vertex(action, board.shape)}" for player, action in moves]

    if board.handicap >= 2 and [color for color, _ in stones] == [BLACK] * board.handicap:
        commands.append(
            " ".join(["set_free_handicap", *(to_vertex(point, board.shape) for _, point in stones)])
        )
    elif stones and "set_position" in known:
        commands.append(" ".join(["set_position", *spelled(stones)]))
    else:
        commands += [f"play {stone}" for stone in spelled(stones)]
    return commands + [f"play {move}" for move in spelled(events.moves(history[set_up_end:]))]
