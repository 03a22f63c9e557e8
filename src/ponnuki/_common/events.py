"""What can happen on a board, each packed in an int32 as `(action << 5) | (kind << 2) | colour`.

A board is its size, its rules and its events. Pickles store these numbers, so they never change.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ponnuki._support.types import Array, Events, Mask, Stones

MOVE: Final = 0  # carried out whether legal or not
STONE: Final = 1  # set-up, which captures nothing; EMPTY clears the point
TURN: Final = 2  # says who is to move
RESUME: Final = 3  # forgets the passes
KO: Final = 4  # makes a point the ko point
PRISONERS: Final = 5  # adds to a colour's captures one more than its action

ACTION_SHIFT: Final = 5
KIND_SHIFT: Final = 2
KIND_MASK: Final = 7

NONE: Final[Events] = np.zeros(0, np.int32)


def pack(kind: int, color: int = 0, action: int = 0) -> int:
    """Return one event. Colours are stored modulo 3: 1 is Black and 2 is White."""
    return (action << ACTION_SHIFT) | (kind << KIND_SHIFT) | (color % 3)


def unpack(event: int) -> tuple[int, int, int]:
    """Return the kind, the colour and the action."""
    return (event >> KIND_SHIFT) & KIND_MASK, (event & 1) - ((event >> 1) & 1), event >> ACTION_SHIFT


def array(events: Sequence[int]) -> Events:
    return np.array(events, np.int32)


def set_up(stones: Stones) -> Events:
    points = np.flatnonzero(stones)
    colors = stones.flat[points] % 3
    events: Events = ((points << ACTION_SHIFT) | (STONE << KIND_SHIFT) | colors).astype(np.int32)
    return events


def prisoners(player: int, count: int, area: int) -> list[int]:
    """Return the events that add to a player's captures. Each can add as many as the board has points."""
    return [pack(PRISONERS, player, min(area, count - given) - 1) for given in range(0, count, area)]


def kinds_of(events: Events) -> Array:
    return (events >> KIND_SHIFT) & KIND_MASK


def are_moves(events: Events) -> Mask:
    mask: Mask = kinds_of(events) == MOVE
    return mask


def with_actions(events: Events, actions: Array) -> Events:
    """Return the events with new actions, for those that have one."""
    kinds = kinds_of(events)
    moved = (actions << ACTION_SHIFT) | (events & ((1 << ACTION_SHIFT) - 1))
    return np.where((kinds <= STONE) | (kinds == KO), moved, events).astype(np.int32)


def moves(events: Events) -> list[tuple[int, int]]:
    """Return the (player, action) of each move."""
    played = events[are_moves(events)]
    return list(zip((3 - 2 * (played & 3)).tolist(), (played >> ACTION_SHIFT).tolist(), strict=True))
