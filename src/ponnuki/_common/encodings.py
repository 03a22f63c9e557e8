"""What each channel of each encoding shows. The backends compute the features that are named here."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ponnuki._support import checks

if TYPE_CHECKING:
    from ponnuki._support.types import Array, DTypeLike, Shape

MAX_HISTORY = 10_000
LADDER_BUDGET = 25_000  # moves in one search
KATAGO_GLOBALS = 19

_DTYPES = tuple(map(np.dtype, ["bool", "uint8", "int8", "float16", "float32"]))
# The features that need no computing, with their numbers of planes. None stands for `history`.
_STONE_FEATURES = {"own": None, "opponent": None, "empty": 1, "ones": 1, "black_to_move": 1}


class Plane(NamedTuple):
    """One plane of a feature. For stones, `number` is how many moves ago the position was."""

    feature: str
    number: int = 0


def _planes(feature: str, count: int) -> list[Plane]:
    return [Plane(feature, number) for number in range(count)]


def _own_and_opponent(history: int) -> list[Plane]:
    return [Plane(feature, age) for age in range(history) for feature in ("own", "opponent")]


def _leela(history: int) -> list[Plane]:
    stones = [*_planes("own", history), *_planes("opponent", history)]
    return [*stones, Plane("black_to_move"), Plane("white_to_move")]


def _katago(history: int) -> list[Plane]:
    for_the_encore = [Plane("zeros")] * 2  # KataGo's extra phases under territory scoring
    return [
        Plane("ones"),
        *_own_and_opponent(1),
        *_planes("liberties", 3),
        Plane("ko"),
        *for_the_encore,
        *_planes("_katago_moves", 5),
        *_planes("_katago_ladders", 4),
        *_planes("_katago_areas", 2),
        *for_the_encore,
    ]


ENCODINGS: dict[str, Callable[[int], list[Plane]]] = {
    "alphazero": lambda history: [*_own_and_opponent(history), Plane("black_to_move")],
    "pgx": lambda history: [*_own_and_opponent(history), Plane("white_to_move")],
    "leela": _leela,
    "openspiel": lambda history: [Plane("black"), Plane("white"), Plane("empty"), Plane("white_to_move")],
    "katago": _katago,
}
_GLOBAL_COUNTS = {"katago": KATAGO_GLOBALS}


@dataclasses.dataclass(frozen=True, eq=False)
class Encoding:
    """The planes of a network's input, and how they are laid out. `name` is as the caller gave it."""

    name: str | tuple[str, ...]
    history: int
    dtype: np.dtype[Any]
    channels_last: bool
    planes: list[Plane]
    global_count: int  # the inputs that are one number for the whole board

    @property
    def channels(self) -> int:
        return len(self.planes)

    def shape_for(self, board_shape: Shape) -> tuple[int, int, int]:
        return (*board_shape, self.channels) if self.channels_last else (self.channels, *board_shape)


def encoding_for(
    name: object, history: object, dtype: DTypeLike, channels_last: object, computed: Mapping[str, Any]
) -> Encoding:
    """Check a caller's options, and return their encoding. `computed` is the backend's FEATURES."""
    try:
        kind = np.dtype(dtype)
    except TypeError:
        raise TypeError(
            f"dtype must be bool, uint8, int8, float16 or float32, not {checks.show(dtype)}"
        ) from None
    if kind not in _DTYPES:
        raise ValueError(f"dtype must be bool, uint8, int8, float16 or float32, not {kind}")
    length = checks.integer("history", history, 1, MAX_HISTORY)
    if not isinstance(name, list | tuple):
        name = checks.choice("encoding", name, ENCODINGS)
        planes, global_count = ENCODINGS[name](length), _GLOBAL_COUNTS.get(name, 0)
        return Encoding(name, length, kind, bool(channels_last), planes, global_count)

    public = {feature: value.planes for feature, value in computed.items() if not feature.startswith("_")}
    counts = _STONE_FEATURES | public
    features = tuple(checks.choice("each feature of an encoding", feature, counts) for feature in name)
    if not features or len(set(features)) < len(features):
        raise ValueError(f"encoding must list one or more features, each once, not {checks.show(list(name))}")
    planes = [plane for feature in features for plane in _planes(feature, counts[feature] or length)]
    return Encoding(features, length, kind, bool(channels_last), planes, 0)


def as_bytes(array: Array) -> Array:
    """View contiguous planes or masks as the backends take them: one row of bytes for each game."""
    return np.asarray(array).reshape(len(array), -1).view(np.uint8)
