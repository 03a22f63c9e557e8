"""What happened in a game: a chain of entries, newest first, which copies share."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ponnuki._position import events
from ponnuki._support.constants import BLACK

Situation = tuple[int, int]  # a hash of the stones, and the player to move

_SHORTEST_RUN = 8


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
    forgotten: int = 0  # the entries that superko ignores: those up to the pass that took the button


class Index(NamedTuple):
    """The situations in a run of entries, and the entry before that run."""

    situations: set[Situation | None]
    earlier: Entry | None


@dataclasses.dataclass(slots=True, eq=False, repr=False)
class Entry:
    """An event and what it changed. Once it is in a history, only its `index` is ever set."""

    event: int
    before: State
    earlier: Entry | None
    number: int  # counted from 1
    situation: Situation | None  # what a move was made from; None for any other event
    old_cells: list[tuple[int, int]]  # (point, colour), in the order that they changed
    emptied: list[int]
    is_first_there: bool = False  # a stone where its colour had never stood
    index: Index | None = None

    @property
    def is_move(self) -> bool:
        return self.situation is not None

    def reverse(self, cells: list[int]) -> None:
        for point, color in reversed(self.old_cells):
            cells[point] = color


def new_entry(event: int, before: State, earlier: Entry | None) -> Entry:
    situation = (before.hash, before.player) if events.unpack(event)[0] == events.MOVE else None
    return Entry(event, before, earlier, 1 if earlier is None else earlier.number + 1, situation, [], [])


def newest_first(entry: Entry | None) -> Iterator[Entry]:
    while entry is not None:
        yield entry
        entry = entry.earlier


def has_had(newest: Entry | None, forgotten: int, situations: set[Situation]) -> bool:
    """Tell whether a move was made from one of these situations, in any entry but the `forgotten` oldest.

    As in a Fenwick tree, entry number n indexes the run of entries that ends with it, and whose length is
    the lowest bit of n. A long run waits until later moves have paid for its index.
    """
    entry, length = newest, 0 if newest is None else newest.number
    while entry is not None and entry.number > forgotten:
        span = entry.number & -entry.number
        if _SHORTEST_RUN <= span <= min(4 * (length - entry.number), entry.number - forgotten):
            index = entry.index or _index_run(entry, span)
            found, entry = not index.situations.isdisjoint(situations), index.earlier
        else:
            found, entry = entry.situation in situations, entry.earlier
        if found:
            return True
    return False


def _index_run(newest: Entry, span: int) -> Index:
    run = list(islice(newest_first(newest), span))
    newest.index = Index({entry.situation for entry in run}, run[-1].earlier)
    return newest.index
