"""The commands that put a game on another engine's board."""

import dataclasses
import itertools
from collections.abc import Collection

import numpy as np

from ponnuki._common import events
from ponnuki._support.constants import BLACK, WHITE
from ponnuki.board import Board
from ponnuki.coordinates import to_vertex
from ponnuki.gtp._protocol import LONGEST_SIDE
from ponnuki.rules import Rules

COLORS = {BLACK: "B", WHITE: "W"}
_FAIR_KOMI = 7  # and a handicap stone is worth twice that


def commands_for(board: Board, known: Collection[str]) -> list[str]:
    """Return the commands that reproduce a board, from the last position that was set up.

    `known` are the commands that the engine has.
    """
    rows, cols = board.shape
    if max(rows, cols) > LONGEST_SIDE:
        raise ValueError(f"GTP allows sides up to {LONGEST_SIDE}, not {rows}x{cols}")
    sizing = f"boardsize {rows}" if rows == cols else f"rectangular_boardsize {cols} {rows}"
    commands = [sizing, "clear_board"]
    stones, moves = set_up_and_moves(board)
    is_handicap = board.handicap >= 2 and [color for color, _ in stones] == [BLACK] * board.handicap
    rules = board.rules
    if "kata-set-rules" in known:
        # The bonus goes into the komi, or the engine would count a handicap by its own guess.
        rules = dataclasses.replace(rules, handicap_bonus="none")
        commands.append(f"kata-set-rules {rules.to_katago()}")
    elif "kgs-rules" in known:
        name = _nearest_kgs_rules(rules)
        rules = dataclasses.replace(rules, handicap_bonus=Rules.named(name).handicap_bonus)
        commands.append(f"kgs-rules {name}")
    komi = _komi_for_same_count(board, rules, stones, moves)
    commands.append(f"komi {np.format_float_positional(komi, trim='-')}")

    def spelled(moves: list[tuple[int, int]]) -> list[str]:
        return [f"{COLORS[player]} {to_vertex(action, board.shape)}" for player, action in moves]

    if is_handicap:
        vertices = [to_vertex(point, board.shape) for _, point in stones]
        commands.append(" ".join(["set_free_handicap", *vertices]))
    elif stones and "set_position" in known:
        commands.append(" ".join(["set_position", *spelled(stones)]))
    else:
        # White's go first, since engines take an opening run of Black's for a handicap.
        commands += [f"play {stone}" for stone in spelled(sorted(stones))]
    return commands + [f"play {move}" for move in spelled(moves)]


def _nearest_kgs_rules(rules: Rules) -> str:
    """Return the one of KGS's four rule sets that counts in the same way, and has the nearest ko rule."""
    if rules.scoring == "territory":
        return "japanese"
    if rules.ko == "situational":
        return "new_zealand" if rules.suicide else "aga"
    return "chinese"


def _komi_for_same_count(
    board: Board, rules: Rules, stones: list[tuple[int, int]], moves: list[tuple[int, int]]
) -> float:
    """Return the komi that makes up for what the engine is not told, such as earlier prisoners."""
    history = [events.pack(events.STONE, *stone) for stone in stones]
    history += [events.pack(events.MOVE, *move) for move in moves]
    sent = Board.from_events(history, board.shape, rules, komi=board.komi, handicap=board.handicap)
    sent.player = board.player
    return board.komi + (round(2 * (sent.score() - board.score())) / 2)


def head_start_of_black(board: Board, komi: float) -> float:
    """Return how many points KataGo takes the handicap and this komi to give Black."""
    stones, moves = set_up_and_moves(board)
    placed = (move for move in stones + moves if move[1] != board.pass_action)
    opening = itertools.takewhile(lambda move: move[0] == BLACK, placed)
    black_stones = 0 if any(color == WHITE for color, _ in stones) else len(list(opening))
    return (_FAIR_KOMI * 2 * max(black_stones - 1, 0)) + _FAIR_KOMI - komi


def set_up_and_moves(board: Board) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """Return each stone and each later move as `(player, action)`."""
    history = board.events
    set_up_end = max(np.flatnonzero(events.kinds_of(history) == events.STONE).tolist(), default=-1) + 1
    start = Board.from_events(history[:set_up_end], board.shape, board.rules)
    cells, moves = start.stones.ravel(), events.moves(history[set_up_end:])
    if not moves and board.ko_point is not None:
        # Only the capture that made a ko can tell an engine of it.
        start.play(board.ko_point, board.player)
        cells, moves = start.stones.ravel(), [(-board.player, start.last_captured[0])]
    return [(color, action) for action, color in enumerate(cells.tolist()) if color], moves
