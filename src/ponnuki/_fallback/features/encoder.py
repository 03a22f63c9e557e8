"""Writes positions as the inputs of a network."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ponnuki._fallback.features import katago
from ponnuki._fallback.features.planes import FEATURES
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki.symmetry import sources_for

if TYPE_CHECKING:
    from ponnuki._encodings import Encoding
    from ponnuki._fallback.board import BoardCore
    from ponnuki._fallback.rules.game import Game
    from ponnuki._support.types import Array, Mask


def observe_globals(boards: list[BoardCore], out: Array) -> None:
    for row, board in enumerate(boards):
        out[row] = katago.globals_of(board._snapshot())


def _feature_planes(name: str, game: Game, stones: Array) -> Mask:
    """Return all the planes of a feature. `stones` has a row for each position of the history."""
    player = game.state.player
    colors = {"own": player, "opponent": -player, "black": BLACK, "white": WHITE, "empty": EMPTY}
    is_one = {
        "zeros": False,
        "ones": True,
        "black_to_move": player == BLACK,
        "white_to_move": player == WHITE,
    }
    if name in colors:
        planes: Mask = stones == colors[name]
        return planes
    if name in is_one:
        return np.full((1, game.area), is_one[name])
    return FEATURES[name].compute(game, len(stones))


class Encoder:
    def __init__(self, encoding: Encoding) -> None:
        self.encoding = encoding

    def write(self, game: Game, out: Array, sources: Array | slice = slice(None)) -> None:
        """Write a game's planes to a flat array. Each point takes what is at its source."""
        encoding = self.encoding
        stones = np.zeros((encoding.history, game.area), np.int8)
        for age, cells in zip(range(encoding.history), game.positions(), strict=False):
            stones[age] = cells
        features = {
            name: _feature_planes(name, game, stones) for name in {name for name, _ in encoding.planes}
        }
        planes = np.array([features[name][number] for name, number in encoding.planes])[:, sources]
        out.view(encoding.dtype)[:] = (planes.T if encoding.channels_last else planes).ravel()

    def one(self, board: BoardCore, k: int, out: Array | None) -> Array:
        game = board._snapshot()
        planes = np.empty(self.encoding.shape_for(game.shape), self.encoding.dtype) if out is None else out
        self.write(game, np.asarray(planes).reshape(-1), sources_for(game.shape)[k])
        return planes

    def many(self, boards: list[BoardCore], symmetries: Array, planes: Array, masks: Array) -> None:
        for row, (board, k) in enumerate(zip(boards, symmetries, strict=True)):
            game = board._snapshot()
            sources = sources_for(game.shape)[k]
            self.write(game, planes[row], sources)
            masks[row] = game.legal_mask(eyes=True)[[*sources.tolist(), game.area]]
