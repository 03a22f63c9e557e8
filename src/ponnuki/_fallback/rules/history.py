"""What happened in a game: a linked list of entries, newest first, which copies share."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

from ponnuki._position import events
from ponnuki._support.constants import BLACK

Situation = tuple[int, int, int]  # the hash of the stones, the player to move, and who holds the button


class State(NamedTuple):
    """All about a game at one moment, but its stones."""

    player: int = BLACK
    passes: int = 0
    ko: int | None = None
    hash: int = 0
    move_count: int = 0
    black_captures: int = 0
    white_captures: int = 0
    button: int = 0  # the player who has taken it

    @property
    def situation(self) -> Situation:
        """What superko compares. Taking the button makes every position new again."""
        return self.hash, self.player, self.button


@dataclasses.dataclass(slots=True, eq=False, repr=False)
class Entry:
    """An event and what it changed. It is never changed once it is in a history."""

    event: int
    before: State
    earlier: Entry | None
    old_cells: list[tuple[int, int]]  # (point, colour), in the order that they changed
    emptied: list[int]

    @property
    def is_move(self) -> bool:
        return events.unpack(self.event)[0] == events.MOVE

    def reverse(self, cells: list[int]) -> None:
        for point, color in reversed(self.old_cells):
            cells[point] = color


def newest_first(entry: Entry | None) -> Iterator[Entry]:
    while entry is not None:
        yield entry
        entry = entry.earlier
