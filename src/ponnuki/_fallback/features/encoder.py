"""Planes for a network, from a game's past positions."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ponnuki._fallback.features import katago
from ponnuki._support.constants import BLACK, WHITE
from ponnuki.symmetry import sources_for

if TYPE_CHECKING:
    from ponnuki._encodings import Encoding
    from ponnuki._fallback.board import BoardCore
    from ponnuki._fallback.rules.game import Game
    from ponnuki._support.types import Array


def write_planes(game: Game, encoding: Encoding, out: Array, sources: Array | slice = slice(None)) -> None:
    planes = (katago.planes_of(game) if encoding.has_globals else _stone_planes(game, encoding))[:, sources]
    out.view(encoding.dtype)[:] = (planes.T if encoding.channels_last else planes).ravel()


def observe_globals(boards: list[BoardCore], out: Array) -> None:
    for row, board in enumerate(boards):
        out[row] = katago.globals_of(board._snapshot(), board._komi)


def _stone_planes(game: Game, encoding: Encoding) -> Array:
    past = np.zeros((encoding.depth, game.area), np.int8)
    for age, cells in zip(range(encoding.depth), game.positions(), strict=False):
        past[age] = cells
    turn = int(game.state.player == WHITE)
    stones = past[encoding.ages[turn]]
    black, white, invert = (
        a[turn, :, None] for a in (encoding.shows_black, encoding.shows_white, encoding.inverts)
    )
    planes: Array = ((stones == BLACK) & black) ^ ((stones == WHITE) & white) ^ invert
    return planes


class Encoder:
    def __init__(self, encoding: Encoding) -> None:
        self.encoding = encoding

    def one(self, board: BoardCore, k: int, out: Array | None) -> Array:
        game = board._snapshot()
        planes = np.empty(self.encoding.shape_for(game.shape), self.encoding.dtype) if out is None else out
        write_planes(game, self.encoding, np.asarray(planes).reshape(-1), sources_for(game.shape)[k])
        return planes

    def many(self, boards: list[BoardCore], symmetries: Array, planes: Array, masks: Array) -> None:
        for row, (board, k) in enumerate(zip(boards, symmetries, strict=True)):
            game = board._snapshot()
            sources = sources_for(game.shape)[k]
            write_planes(game, self.encoding, planes[row], sources)
            masks[row] = game.legal_mask(eyes=True)[np.append(sources, game.area)]
