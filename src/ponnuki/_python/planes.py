"""Planes for a network, from a game's past positions."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ponnuki._python.arrays import write_mask
from ponnuki._support.constants import BLACK, WHITE

if TYPE_CHECKING:
    from ponnuki._game.encodings import Encoding
    from ponnuki._python.board import BoardCore
    from ponnuki._python.game import Game
    from ponnuki._support.types import Array


def write_planes(game: Game, encoding: Encoding, out: Array, sources: Array | slice = slice(None)) -> None:
    past = np.zeros((encoding.depth, game.area), np.int8)
    for age, cells in zip(range(encoding.depth), game.positions(), strict=False):
        past[age] = cells
    turn = int(game.state.player == WHITE)
    stones = past[:, sources][encoding.ages[turn]]
    black, white, invert = (
        a[turn, :, None] for a in (encoding.shows_black, encoding.shows_white, encoding.inverts)
    )
    planes = (stones == BLACK) & black ^ (stones == WHITE) & white ^ invert
    out.view(encoding.dtype)[:] = (planes.T if encoding.channels_last else planes).ravel()


def legal_bytes(game: Game) -> Array:
    return write_mask(game.legal_actions(eyes=True), game.area, None)


def encode(
    boards: list[BoardCore],
    encoding: Encoding,
    sources: Array,
    symmetries: Array,
    planes: Array,
    masks: Array | None,
) -> None:
    for row, (board, k) in enumerate(zip(boards, symmetries, strict=True)):
        game = board._snapshot()
        write_planes(game, encoding, planes[row], sources[k])
        if masks is not None:
            masks[row] = legal_bytes(game)[np.append(sources[k], game.area)]
