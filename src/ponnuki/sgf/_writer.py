"""From games and boards to SGF."""

import bisect
import io
import itertools
import os
import re
import warnings
from collections.abc import Iterable
from typing import IO, TypeAlias

import numpy as np

from ponnuki._support import checks, files
from ponnuki._support.checks import printable
from ponnuki._support.types import FilePath, Shape
from ponnuki.board import Board
from ponnuki.errors import SgfError, SgfWarning
from ponnuki.sgf import _history, _tree, _values
from ponnuki.sgf._archives import MAX_BYTES
from ponnuki.sgf._game import Game
from ponnuki.sgf._main_line import COLORS_TO_PLAY, MAIN_LINE_PROPERTIES, MainLine
from ponnuki.sgf._reader import entries
from ponnuki.sgf._scanner import (
    GAME_INFORMATION,
    MAX_ITEMS,
    TOO_MANY,
    ComposedValue,
    Item,
    Properties,
    main_line_of,
)
from ponnuki.sgf._tree import Node
from ponnuki.sgf._values import as_values

Writable: TypeAlias = Game | Board | Node

_LINE_LENGTH = 78
_COMPOSED = frozenset(["AP", "FG", "LB"])
_NAME = re.compile("[A-Z]+")


def dumps(game_or_board: Writable | Iterable[Writable], /, **root_properties: object) -> str:
    """Return SGF for a game's whole tree, a board's history, or a list of them.

    For a node, it is the game with only the line up to that node, and all that follows it.
    Keywords set root properties, as in `PB="Black", RE="B+R"`. A value is text, a number or a list of them;
    None removes the property. No result is written unless the game has one or `RE` is given.
    What `loads` could not read back raises SgfError. Any other point, move or colour that is not valid is
    left out, with an SgfWarning.
    """
    given = {name: as_values(name, value) for name, value in root_properties.items()}
    is_one = isinstance(game_or_board, Node | str | np.ndarray) or not isinstance(game_or_board, Iterable)
    games: list[object] = [game_or_board] if is_one else list(game_or_board)  # type: ignore[arg-type]
    if not games:
        raise ValueError("there are no games to write")
    text = "".join([_wrapped(_pieces_of(game, given)) for game in games])
    if len(text) > MAX_BYTES:
        raise SgfError(f"a file may have at most {MAX_BYTES // 2**20} MiB; write fewer games at once")
    return text


def dump(
    game_or_board: Writable | Iterable[Writable], path: FilePath | IO[bytes], /, **root_properties: object
) -> None:
    """Write what `dumps` returns to an open binary file, or to a path. A path is written atomically.

    One game is not written over a collection, which would lose the other games. A list of one game is.
    """
    data = dumps(game_or_board, **root_properties).encode()
    if isinstance(path, str | bytes | os.PathLike):
        _refuse_to_lose_games(game_or_board, path)
        with files.written_atomically(path) as file:
            file.write(data)
    elif hasattr(path, "write") and not isinstance(path, io.TextIOBase):
        path.write(data)
    else:
        raise TypeError(f"path must be a path, or a file open in binary mode, not {checks.show(path)}")


def _refuse_to_lose_games(written: object, path: FilePath) -> None:
    is_one_game = isinstance(written, Board | Game | Node)
    if is_one_game and os.path.isfile(path) and len(list(itertools.islice(entries(path), 2))) > 1:
        raise SgfError(
            f"{printable(os.fsdecode(path))} holds other games too, which would be lost; "
            "write to another path, or pass a list of all the games to keep"
        )


def _pieces_of(game: object, given: Properties) -> list[str]:
    if isinstance(game, Board):
        return _spell_board(game.copy(), given)
    if isinstance(game, Game):
        return _spell_tree(list(_tree.flatten(game.root)), game.shape, given)
    if not isinstance(game, Node):
        raise TypeError(
            f"expected an sgf.Game or a Board, a Node, or a list of them, not {checks.show(game)}"
        )
    above = [_tree.properties_of(node) for node in _tree.line_to(game)[:-1]]
    items: list[Item] = ["(", *above, *list(_tree.flatten(game))[1:]]
    owner = _tree.game_of_node(game)
    size = (main_line_of(items)[0].get("SZ") or ["19"])[0]
    return _spell_tree(items, owner.shape if owner else _values.read_shape(size), given)


def _spell_board(board: Board, given: Properties) -> list[str]:
    root, *parts = _history.parts_of(board)
    assert isinstance(root, dict)
    root = _with_given(root, board.shape, given) if given else root
    if not MAIN_LINE_PROPERTIES.isdisjoint(given):
        komi = _check_readable([root]).information.komi
        if "KM" not in given and komi != (written := float(root["KM"][0])):
            message = f"with this AP or RU, a komi of {written:g} is read back as {komi:g}"
            warnings.warn(message, SgfWarning, stacklevel=5)
    pieces = ["(", _spell(_tidy(root, board.shape) if given else root)]
    moves = _history.spellings_by_event(board.shape)
    for part in parts:
        pieces += [_spell(part)] if isinstance(part, dict) else map(moves.__getitem__, part)
    if len(pieces) >= MAX_ITEMS:
        raise SgfError(TOO_MANY)
    return [*pieces, ")"]


def _spell_tree(items: list[Item], shape: Shape, given: Properties) -> list[str]:
    root, replaced = items[1], GAME_INFORMATION.intersection(given)
    assert isinstance(root, dict)
    if "KM" in given and any(root.get("KO", ())):
        root = {**root, "KO": []}  # Sina's komi
    rest = [item if isinstance(item, str) else _without(item, replaced) for item in items[2:]]
    untidy: list[Item] = ["(", _with_given(root, shape, given), *rest]
    _check_readable(main_line_of(untidy))
    tidy = [item if isinstance(item, str) else _tidy(item, shape) for item in untidy]
    if sum(len(values) for item in tidy if isinstance(item, dict) for values in item.values()) > MAX_ITEMS:
        raise SgfError(TOO_MANY)
    return [item if isinstance(item, str) else _spell(item) for item in tidy]


def _with_given(root: Properties, shape: Shape, given: Properties) -> Properties:
    fixed = _values.fixed_properties(shape)
    for name in fixed.keys() & given.keys():
        raise ValueError(f"{name} cannot be set: it is always written as {fixed[name][0]}")
    return _without({**fixed, **root, **fixed, **given})


def _without(node: Properties, left_out: frozenset[str] = frozenset()) -> Properties:
    """Return a node's properties, less these and those that have no values."""
    return {name: values for name, values in node.items() if values and name not in left_out}


def _check_readable(main_line: list[Properties]) -> MainLine:
    try:
        return MainLine([*main_line], [])
    except SgfError as error:
        raise SgfError(f"this game could not be read back, so it is not written: {error}") from None


def _tidy(node: Properties, shape: Shape) -> Properties:
    """Return a node's properties as lists of text, with points, moves and colours as FF[4] spells them."""
    tidy = {}
    for name, values in node.items():
        if not (isinstance(name, str) and _NAME.fullmatch(name)):
            raise ValueError(f"a property's name must be capital letters, not {checks.show(name)}")
        if name in _values.POINT_LISTS:
            points = list(dict.fromkeys(point for value in values for point in _values.split_points(value)))
            values = points or ([""] if values and name in _values.MAY_BE_EMPTY else [])
        elif name in ("AR", "LB", "LN", "PL"):
            values = [value for value in values if value.strip()]
        if name in _values.WITH_POINTS or name == "PL":
            spellings = [_valid_spelling(name, value, shape) for value in values]
            if name in ("B", "W", "PL"):  # these take one value
                spellings[1:] = [None] * len(spellings[1:])
            invalid = [value for value, spelling in zip(values, spellings, strict=True) if spelling is None]
            for value in invalid:
                message = f"{checks.show(f'{name}[{value}]')} is not valid here, and is left out"
                warnings.warn(message, SgfWarning, stacklevel=6)
            values = [spelling for spelling in spellings if spelling is not None]
        if values:
            tidy[name] = values
    return tidy


def _valid_spelling(name: str, value: str, shape: Shape) -> str | None:
    """Return a value that names points, a move or a colour, or None if other programs would refuse it."""
    word = value.strip()
    if name in _values.PLAYERS:
        action = _values.read_action(word, shape)
        return None if action is None else _values.write_point(action, shape)
    if name == "PL":
        return _values.PLAYER_LETTERS.get(COLORS_TO_PLAY.get(word[:1].upper(), 0))
    if name == "LB":
        point, colon, _ = value.partition(":")
        return (value if colon else f"{value}:") if _values.read_rectangle(point, shape) else None
    if name in ("AR", "LN"):
        return word if len(set(word.split(":"))) == 2 and _values.read_rectangle(word, shape) else None
    if not (points := _values.read_rectangle(word, shape)):
        return None if word else word
    corners = dict.fromkeys((points[0], points[-1]))  # the top left and the bottom right, if they differ
    return ":".join(_values.write_point(corner, shape) for corner in corners)


def _spell(node: Properties) -> str:
    parts = [";"]
    for name, values in node.items():
        parts.append(name)
        parts += [f"[{_escape(value, name in _COMPOSED)}]" for value in values]
    return "".join(parts)


def _escape(value: str, is_composed: bool) -> str:
    if isinstance(value, ComposedValue):
        return value.spelling
    text = value.replace("\\", "\\\\").replace("]", "\\]")
    if not is_composed:
        return text
    first, colon, rest = text.partition(":")
    return first + colon + rest.replace(":", "\\:")


def _wrapped(pieces: list[str]) -> str:
    """Start a new line before each piece that would not fit, but keep parentheses beside their nodes."""
    ends, lines, start = [0, *itertools.accumulate(map(len, pieces))], [], 0
    while start < len(pieces):
        end = max(bisect.bisect_right(ends, ends[start] + _LINE_LENGTH) - 1, start + 1)
        while end < len(pieces) and (pieces[end - 1] == "(" or pieces[end] == ")"):
            end += 1
        lines.append("".join(pieces[start:end]))
        start = end
    return "\n".join([*lines, ""])
