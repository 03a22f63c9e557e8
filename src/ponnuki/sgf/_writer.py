"""From games and boards to SGF."""

from __future__ import annotations

import itertools
import numbers
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from ponnuki import _internal
from ponnuki._game import events
from ponnuki._support import checks, files
from ponnuki._support.constants import BLACK, EMPTY
from ponnuki._version import __version__
from ponnuki.board import Board
from ponnuki.sgf import _tree, _values
from ponnuki.sgf._game import Game
from ponnuki.sgf._main_line import SET_UP
from ponnuki.sgf._scanner import ComposedValue, Item, Properties

if TYPE_CHECKING:
    from ponnuki._support.types import FilePath, Shape

_LINE_LENGTH = 78
_LETTERS = {player: letter for letter, player in _values.PLAYERS.items()}
_SET_UP_NAMES = {color: name for name, color in SET_UP.items()}
_COMPOSED = frozenset(["AP", "FG", "LB"])


def dumps(game_or_board: Game | Board, /, **root_properties: object) -> str:
    """Return SGF for a loaded game, with its whole tree, or for a board's history.

    Keywords set root properties, as in `PB="Black", RE="B+R"`. A value is text, a number or a list of them;
    None removes the property. No result is written unless the game has one or `RE` is given.
    """
    if isinstance(game_or_board, Game):
        items = list(_tree.flatten(game_or_board.root))
    elif isinstance(game_or_board, Board):
        items = ["(", *_nodes_of(game_or_board.copy()), ")"]
    else:
        raise TypeError(f"expected an sgf.Game or a Board, not {checks.show(game_or_board)}")
    shape, root = game_or_board.shape, items[1]
    assert isinstance(root, dict)
    fixed = {"GM": ["1"], "FF": ["4"], "CA": ["UTF-8"], "SZ": [_values.write_shape(shape)]}
    root = {**fixed, **root, **fixed}
    for name, value in root_properties.items():
        if name in fixed:
            raise ValueError(f"{name} cannot be set: it is always written as {fixed[name][0]}")
        root[name] = _as_values(name, value)
    items[1] = root
    return "".join(_wrapped(_spell(item, shape) for item in items)) + "\n"


def dump(game_or_board: Game | Board, path: FilePath, /, **root_properties: object) -> None:
    """Write what `dumps` returns to a file, in UTF-8. The file is replaced whole or not at all."""
    data = dumps(game_or_board, **root_properties).encode()
    with files.written_atomically(path) as file:
        file.write(data)


def _nodes_of(board: Board) -> list[Properties]:
    _values.checked_shape(board.shape)
    root = {"AP": [f"ponnuki:{__version__}"], "RU": [_values.write_rules(board.rules)]}
    root["KM"] = _as_values("KM", board.komi)
    root["HA"] = [str(board.handicap)] if board.handicap else []
    nodes, to_move = [root], BLACK
    history = map(events.unpack, _internal.events_of(board).tolist())
    for are_moves, run in itertools.groupby(history, lambda event: event[0] == events.MOVE):
        if are_moves:
            for _, player, action in run:
                nodes.append({_LETTERS[player]: [_values.write_point(action, board.shape)]})
                to_move = -player
        elif set_up := _set_up_node(list(run), to_move, board.shape):
            if len(nodes) == 1:
                root.update(set_up)
            else:
                nodes.append(set_up)
    return nodes


def _set_up_node(run: list[tuple[int, int, int]], to_move: int, shape: Shape) -> Properties:
    node: Properties = {}
    for point, color in {point: color for kind, color, point in run if kind == events.STONE}.items():
        node.setdefault(_SET_UP_NAMES[color], []).append(_values.write_point(point, shape))
    player = next((color for kind, color, _ in reversed(run) if kind == events.TURN), EMPTY)
    if player not in (EMPTY, to_move):
        node["PL"] = [_LETTERS[player]]
    return node


def _as_values(name: str, value: object) -> list[str]:
    values = []
    for part in [] if value is None else value if isinstance(value, list | tuple) else [value]:
        if isinstance(part, str):
            values.append(part)
        elif isinstance(part, numbers.Real) and not isinstance(part, bool) and np.isfinite(float(part)):
            values.append(np.format_float_positional(float(part), trim="-"))
        else:
            raise TypeError(
                f"{name} must be text, a finite number or a list of them, not {checks.show(part)}"
            )
    return values


def _spell(item: Item, shape: Shape) -> str:
    if isinstance(item, str):
        return item
    parts = [";"]
    for name, values in item.items():
        if not re.fullmatch("[A-Z]+", name):
            raise ValueError(f"a property's name must be capital letters, not {checks.show(name)}")
        values = _as_values(name, values)
        if name in SET_UP:
            values = [point for value in values for point in _values.split_points(value)]
        elif name in _values.PLAYERS:
            actions = _values.actions_by_value(shape)
            values = ["" if actions.get(value.strip()) == actions[""] else value.strip() for value in values]
        if values:
            parts += [name, *(f"[{_escape(value, name in _COMPOSED)}]" for value in values)]
    return "".join(parts)


def _escape(value: str, is_composed: bool) -> str:
    if isinstance(value, ComposedValue):
        return value.spelling
    text = value.replace("\\", "\\\\").replace("]", "\\]")
    if not is_composed:
        return text
    first, colon, rest = text.partition(":")
    return first + colon + rest.replace(":", "\\:")


def _wrapped(pieces: Iterable[str]) -> Iterator[str]:
    length, previous = 0, "("
    for piece in pieces:
        if length + len(piece) > _LINE_LENGTH and previous != "(" and piece != ")":
            length = 0
            yield "\n"
        length, previous = length + len(piece), piece
        yield piece
