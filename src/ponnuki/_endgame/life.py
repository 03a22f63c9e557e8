"""Which chains are dead, going by reading, by tactical playouts, and by the borders that would be left."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ponnuki._backend import core
from ponnuki._endgame.count import owners_of
from ponnuki._endgame.enclosed import EnclosedGroups
from ponnuki._groups import Group, group_at
from ponnuki._position.neighbors import neighbor_table
from ponnuki._support.constants import BLACK, EMPTY, WHITE

if TYPE_CHECKING:
    from ponnuki._support.types import Array, Mask, Stones


# A chain's *life* is the mean of its points' owners over the playouts, from -1 (taken) to 1 (kept).
_ROUNDS = (16, 16, 32, 64)  # of playouts; another is run while any chain's life could still change its sign
_STANDARD_ERRORS = 2.8
_FULL_AREA = 19 * 19  # a larger board gets fewer playouts, in proportion
_CLEAR_LIFE = 0.7
_DOUBTFUL_LIFE = 0.5
_SMALLEST_SUSPECT = 4  # stones in a chain that is read even though the playouts are sure that it is dead
# Playouts kill a large living group more often than they save a dead one, so a large one is favoured.
_LARGE_CHAIN_STONES, _LARGE_CHAIN_MIN_LIFE = 7, -0.3
# The open points that it takes to overrule the playouts on a doubtful chain, and on a merely unclear one.
_SMALL_GAP, _LARGE_GAP = 2, 8
_MAX_CLUSTERS = 24  # whose status is reconsidered
_MAX_OPEN_SHARE = 0.1  # of the board, in a finished game


class Judgement:
    """The fate of every chain of a position, whose pass-alive points are `safe`.

    `ownership` is the playouts' mean.
    """

    def __init__(self, position: core.BoardCore, key: int, safe: Stones) -> None:
        self._position, self._key, self._stones, self._safe = position, key, position.stones, safe
        self._chains = list(_chains_of(position))
        self._points = np.array([stone for chain in self._chains for stone in chain.stones], np.intp)
        self._sizes = np.array([len(chain.stones) for chain in self._chains], np.intp)
        self._colors = np.array([chain.color for chain in self._chains], np.intp)
        self._chain_of_point = np.repeat(np.arange(len(self._chains)), self._sizes)

        if self._is_played_out():
            self.ownership = safe.astype(float)
        else:
            self.ownership = self._sample()
        life = self._life_in(self.ownership)
        is_doubtful = np.abs(life) < _DOUBTFUL_LIFE
        is_dead = life < np.where(self._sizes >= _LARGE_CHAIN_STONES, _LARGE_CHAIN_MIN_LIFE, 0)
        closed = self._close_borders(is_dead, is_doubtful, _SMALL_GAP)
        closed = self._close_borders(closed, np.abs(life) < _CLEAR_LIFE, _LARGE_GAP)
        # In mid-game most borders are open, and say nothing of life and death.
        has_borders = self._open_points(closed) <= _MAX_OPEN_SHARE * self._stones.size
        # A few stones of one colour surround the whole board, but do not own it.
        is_one_sided = len(set(self._colors[~closed])) < 2 and np.abs(self.ownership).mean() < _CLEAR_LIFE
        self.is_finished = bool(has_borders and not is_one_sided)
        was_overruled = (closed != is_dead) & self.is_finished
        self.doubtful = self._stones_of(is_doubtful | was_overruled)
        self._is_dead = closed if self.is_finished else is_dead
        self.dead = self._stones_of(self._is_dead)

    def _is_played_out(self) -> bool:
        """Tell whether all is pass-alive, but for neutral points that touch both colours."""
        is_neutral = (self._stones == EMPTY) & _beside(self._safe == BLACK) & _beside(self._safe == WHITE)
        return bool(((self._safe != EMPTY) | is_neutral).all())

    def _stones_of(self, chosen: Mask) -> list[int]:
        return sorted(self._points[chosen[self._chain_of_point]].tolist())

    def _life_in(self, ownership: Array) -> Array:
        sums = np.bincount(self._chain_of_point, ownership.take(self._points), len(self._chains))
        life: Array = self._colors * sums / self._sizes
        return life

    def _sample(self) -> Array:
        """Return the mean ownership over the playouts, with what is certain put in its place."""
        owned, count, certain = np.zeros(self._stones.shape, np.int64), 0, None
        for wanted in _ROUNDS:
            count += self._add_playouts(
                max(min(wanted, (wanted * _FULL_AREA) // self._stones.size), 1), owned
            )
            certain = self._certain_owners(owned / count) if certain is None else certain
            ownership = np.where(certain == EMPTY, owned / count, certain)
            if (
                self._chains
                and (np.abs(self._life_in(ownership)) >= _STANDARD_ERRORS / math.sqrt(count)).all()
            ):
                break
        return ownership

    def _add_playouts(self, count: int, owned: Array) -> int:
        core.run_playouts(self._position, self._key, True, np.empty(count), np.empty(count, np.int32), owned)
        self._key = (self._key + count) % 2**64
        return count

    def _certain_owners(self, first_guess: Array) -> Stones:
        """Return the owners of the points that are pass-alive, or that the solver settles."""
        life, groups = self._life_in(first_guess), EnclosedGroups(self._position)
        is_suspect = (np.abs(life) < _CLEAR_LIFE) | ((life < 0) & (self._sizes >= _SMALLEST_SUSPECT))
        groups.read(self._stones_of(life < 0), self._stones_of(is_suspect))
        owners = np.zeros_like(self._safe)
        owners.put(list(groups.owners), list(groups.owners.values()))
        for chain in self._chains:
            if not chain.liberties:  # only a record's set-up can make one
                owners.put(chain.stones, -chain.color)
        return np.where(self._safe == EMPTY, owners, self._safe)

    def _open_points(self, is_dead: Mask) -> int:
        return int(np.count_nonzero(self._gaps(is_dead)))

    @functools.cached_property
    def beside_gaps(self) -> Mask:
        """The points beside those that an open border has left to no one."""
        return _beside(self._gaps(self._is_dead))

    def _gaps(self, is_dead: Mask) -> Mask:
        """Return the points that no one owns, but for the ordinary neutral ones, which touch both colours."""
        dead, living = self._stones_of(is_dead), self._stones.copy()
        living.put(dead, EMPTY)
        is_neutral = owners_of(self._position, dead, [], by_territory=False)[0] == EMPTY
        gaps: Mask = is_neutral & ~(_beside(living == BLACK) & _beside(living == WHITE))
        return gaps

    def _close_borders(self, is_dead: Mask, is_uncertain: Mask, least_gap: int) -> Mask:
        """Return `is_dead`, with each cluster of uncertain chains judged so as to leave the fewest gaps.

        Players leave no gaps in their borders, so that is the likeliest judgement.
        """
        for cluster in itertools.islice(self._clusters(np.flatnonzero(is_uncertain).tolist()), _MAX_CLUSTERS):
            if (open_points := self._open_points(is_dead)) < least_gap:
                break
            is_in_cluster = np.isin(np.arange(len(is_dead)), cluster)
            elsewhere = is_dead & ~is_in_cluster
            outcomes = [elsewhere, is_dead]  # no one loses this fight, or it stays as it is
            for color in (BLACK, WHITE):
                lost = is_in_cluster & (self._colors == color)
                outcomes += [lost | elsewhere, lost | is_dead]
            # Of two that leave as many, it is likelier that fewer stones were given up.
            best = min(outcomes, key=lambda outcome: (self._open_points(outcome), self._sizes[outcome].sum()))
            if self._open_points(best) <= open_points - least_gap:
                is_dead = best
        return is_dead

    def _clusters(self, numbers: list[int]) -> Iterator[list[int]]:
        """Yield these chains in groups that touch or share a neighbouring point."""
        neighbors = neighbor_table(*self._stones.shape) if numbers else ()
        reach = {
            number: {point for stone in self._chains[number].stones for point in (stone, *neighbors[stone])}
            for number in numbers
        }
        while reach:
            number, covered = reach.popitem()
            cluster = [number]
            while joining := [other for other, points in reach.items() if not covered.isdisjoint(points)]:
                cluster += joining
                covered.update(*map(reach.pop, joining))
            yield cluster


def _chains_of(position: core.BoardCore) -> Iterator[Group]:
    seen: set[int] = set()
    for point in np.flatnonzero(position.stones).tolist():
        if point not in seen:
            chain = group_at(position, point)
            seen.update(chain.stones)
            yield chain


def _beside(points: Mask) -> Mask:
    near = np.zeros_like(points)
    near[1:] |= points[:-1]
    near[:-1] |= points[1:]
    near[:, 1:] |= points[:, :-1]
    near[:, :-1] |= points[:, 1:]
    return near
