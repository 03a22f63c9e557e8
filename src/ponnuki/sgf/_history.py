"""A board's history as the nodes of a record."""

import functools

import numpy as np

from ponnuki._common import events
from ponnuki._support.constants import BLACK, EMPTY
from ponnuki._support.types import Shape
from ponnuki.board import Board
from ponnuki.sgf import _values
from ponnuki.sgf._main_line import SET_UP
from ponnuki.sgf._scanner import Properties
from ponnuki.sgf._values import APPLICATION, fixed_properties, write_number

_SET_UP_NAMES = {color: name for name, color in SET_UP.items()}


def parts_of(board: Board) -> list[Properties | list[int]]:
    """Return the root, and then the runs of moves, as their events, with the set-up nodes between them."""
    root = {**fixed_properties(board.shape), "AP": [APPLICATION], "RU": [_values.write_rules(board.rules)]}
    root["KM"] = [write_number(board.komi - _lead_in_earlier_prisoners(board))]
    if board.rules.cleanup:
        del root["AP"]  # in a record of ours, the reader would not turn on `cleanup`
    if board.handicap:
        root["HA"] = [str(board.handicap)]
    packed = board.events
    are_moves, history = events.are_moves(packed), packed.tolist()
    ends = [*(np.flatnonzero(are_moves[1:] != are_moves[:-1]) + 1).tolist(), len(history)] if history else []
    parts: list[Properties | list[int]] = [root]
    start, to_move = 0, BLACK
    for end in ends:
        if are_moves[start]:
            parts.append(history[start:end])
            to_move = -events.unpack(history[end - 1])[1]
        elif set_up := _set_up_node(history[start:end], to_move, board.shape):
            if start == 0:
                # After handicap stones, a reader gives the turn to White unless it is told otherwise.
                root.update({**set_up, "PL": set_up.get("PL", ["B"])} if board.handicap else set_up)
            else:
                parts.append(set_up)
        start = end
    return parts


def _lead_in_earlier_prisoners(board: Board) -> int:
    """SGF has no place for prisoners from before the first move, so where they count, the komi has them."""
    if board.rules.scoring != "territory":
        return 0
    history = board.events
    given = map(events.unpack, history[events.kinds_of(history) == events.PRISONERS].tolist())
    return sum(player * (action + 1) for _, player, action in given)


def nodes_of(board: Board) -> list[Properties]:
    nodes, moves = [], _moves_by_event(board.shape)
    for part in parts_of(board):
        if isinstance(part, dict):
            nodes.append(part)
        else:
            nodes += [{name: [value]} for name, value in map(moves.__getitem__, part)]
    return nodes


@functools.lru_cache(maxsize=16)
def _moves_by_event(shape: Shape) -> dict[int, tuple[str, str]]:
    rows, cols = _values.checked_shape(shape)
    return {
        events.pack(events.MOVE, player, action): (name, _values.write_point(action, shape))
        for name, player in _values.PLAYERS.items()
        for action in range((rows * cols) + 1)
    }


@functools.lru_cache(maxsize=16)
def spellings_by_event(shape: Shape) -> dict[int, str]:
    return {event: f";{name}[{value}]" for event, (name, value) in _moves_by_event(shape).items()}


def _set_up_node(packed: list[int], to_move: int, shape: Shape) -> Properties:
    node: Properties = {}
    run = list(map(events.unpack, packed))
    for point, color in {point: color for kind, color, point in run if kind == events.STONE}.items():
        node.setdefault(_SET_UP_NAMES[color], []).append(_values.write_point(point, shape))
    player = next((color for kind, color, _ in reversed(run) if kind == events.TURN), EMPTY)
    if player not in (EMPTY, to_move):
        node["PL"] = [_values.PLAYER_LETTERS[player]]
    return node
