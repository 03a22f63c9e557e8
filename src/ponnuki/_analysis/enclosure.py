"""Finds a group, the stones that enclose it, and the regions in which its life and death are read."""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ponnuki._analysis.position import Position
from ponnuki._analysis.problem import MAX_POINTS, graph_size
from ponnuki._common.bitboards import actions_in, lowest

_SAFE_LIBERTIES = 4  # on the outside; a surrounding chain with fewer might lose a capturing race
_MAX_CRAMPED = 8  # empty points; a surrounding chain with no more room than this might be dead itself
_MAX_CLOSED_SPACE = 24  # empty points; in a larger space, only those near the group count as inside
_MAX_POCKET = 6  # empty points; a space that is no larger is not the open board
_MAX_EXITS, _MAX_OPEN_LIBERTIES = 10, 2  # with more of either, a group is not enclosed
_USUAL_ROOM = 16  # empty points; few problems have more inside
_WIDENING = 1.1  # each region that is read is at least so many times as large as the last


class Crawl(NamedTuple):
    """A gap on the first line under a wall, and the strip of the first two lines that lies beyond it.

    The defender has no stone in the strip, and cannot get out that way. If it pushes into the `gap`, the
    attacker extends along the second line to `cover`, and so on for as long as it crawls. Its chain then has
    one liberty out there, for which `head` stands. If it plays anywhere else in the strip, the attacker shuts
    the gap.
    """

    gap: int
    head: int
    cover: int
    strip: int


class Region(NamedTuple):
    """The points that may be played, and what the attacker can count on round them.

    `walls` are its stones outside that are taken to be safe from capture. `linked` are points of the region
    that each have two ways to connect to a wall.
    """

    points: int
    walls: int
    linked: int = 0
    crawls: tuple[Crawl, ...] = ()


class Enclosure:
    """The surroundings of a chain.

    `group` is the chain and the friends that it is shut in with, and `inside` is where their eyes would be.
    These only guide the reading, which gives no wrong answer if they are badly chosen.
    """

    def __init__(self, position: Position, chain: int) -> None:
        self._position, self.color, grid = position, position.color_of(chain), position.grid
        self._own = position.stones[self.color] & ~position.pass_alive[self.color]
        self._enemies = position.stones[-self.color] & ~position.pass_alive[-self.color]
        stones = grid.all & ~position.empty
        far = grid.all & ~(stones | grid.beside(stones | grid.beside(stones)))
        far = sum(space for space in grid.components(far, far) if space.bit_count() > _MAX_POCKET)
        self._open_board = self._with_liberties(self._with_liberties(far))
        self.group, self.inside = self._group_and_inside(chain)
        self.exits = (grid.border(self.inside) & position.empty).bit_count()
        open_liberties = (position.liberties(self.group) & self._open_board).bit_count()
        self.is_open = self.exits > _MAX_EXITS or open_liberties > _MAX_OPEN_LIBERTIES

    def regions(self, targets: int, limit: int) -> Iterator[Region]:
        """Yield wider and wider regions round the targets, with no empty point outside `limit`.

        They first stop at each `Crawl`. That concedes a liberty and sente, so they then go through it too.
        """
        position = self._position
        allowed = limit & ~(position.stones[self.color] & position.pass_alive[self.color])
        if crawls := [crawl for crawl in self._crawls if not (crawl.head | crawl.cover) & ~allowed]:
            yield from self._widening(targets, limit, allowed & ~sum(crawl.strip for crawl in crawls), crawls)
        yield from self._widening(targets, limit, allowed, [])

    def _widening(self, targets: int, limit: int, allowed: int, crawls: list[Crawl]) -> Iterator[Region]:
        position, grid = self._position, self._position.grid
        walls = position.stones[-self.color] & position.pass_alive[-self.color]
        points, least_size, most = targets, 0.0, MAX_POINTS - (2 * len(crawls))
        while (
            wider := self._grown(targets, points, grid.border(points) & self.inside & allowed, most)
        ) != points:
            points = wider
        while True:
            weak = 0
            for chain in grid.components(grid.border(points) & ~walls, self._enemies & ~points):
                if self._is_safe(chain) or position.liberties(chain) & ~limit:
                    walls |= chain
                else:
                    weak |= chain & allowed
            added = self._with_liberties(weak) if weak else grid.border(points)
            wider = self._grown(targets, points, added & allowed & ~walls, most)
            if (size := (points & ~targets).bit_count()) >= least_size or wider == points:
                reached = tuple(crawl for crawl in crawls if crawl.gap & points)
                ends = sum(crawl.head | crawl.cover for crawl in reached)
                links, outer_walls = self._links(points, walls)
                unreached = links & ~sum(crawl.strip for crawl in reached)
                linked = self._linked(points & ~grid.beside(walls), unreached)
                yield Region(points | ends, walls | outer_walls, linked, reached)
                least_size = size * _WIDENING
            if wider == points:
                return
            points = wider

    @functools.cached_property
    def _crawls(self) -> list[Crawl]:
        position, grid = self._position, self._position.grid
        numbers, crawls = np.arange(grid.area).reshape(grid.shape), list[Crawl]()
        attackers, taken = position.stones[-self.color], self.group | grid.beside(self.group)
        near = self._with_liberties(self._with_liberties(self.inside)) & ~attackers
        for side in (numbers, numbers[::-1], numbers.T, numbers.T[::-1]):
            pairs = side[:2].T.tolist() if len(side) > 2 else []
            edge = [(1 << first, 1 << second) for first, second in pairs]
            for columns in (edge, edge[::-1]):
                for index, ((gap, above), (head, cover)) in enumerate(itertools.pairwise(columns)):
                    if not (gap & near and above & attackers) or (head | cover) & ~position.empty:
                        continue
                    strip = self._strip(columns[index + 1 :])
                    own_liberty = head & grid.beside(gap & self.group)  # if the group is in the gap already
                    in_the_way = (taken & ~own_liberty) | position.stones[self.color]
                    if not strip & in_the_way and self._is_wall(above):
                        crawls.append(Crawl(gap, head, cover, strip))
                        taken |= strip
        return crawls

    def _strip(self, columns: list[tuple[int, int]]) -> int:
        """Return the first two lines as far as the corner, or a wall that comes down to the second line."""
        strip = 0
        for first, second in columns:
            strip |= first | second
            if self._is_wall(second):
                break
        return strip

    def _is_wall(self, point: int) -> bool:
        position = self._position
        chain = position.grid.flood(point, position.stones[-self.color])
        return chain != 0 and (not chain & self._enemies or self._is_safe(chain))

    def _links(self, points: int, walls: int) -> tuple[int, int]:
        """Return the exits of a region that are beside a wall, and the walls that lie just beyond them."""
        position, grid = self._position, self._position.grid
        exits = grid.border(points) & position.empty
        chains = grid.components(grid.beside(exits) & ~walls, self._enemies)
        outer_walls = sum(chain for chain in chains if not chain & points and self._is_safe(chain))
        return position.liberties(walls | outer_walls) & exits, outer_walls

    def _grown(self, targets: int, points: int, added: int, most: int) -> int:
        """Return the points with as many of those added as the solver has room for."""
        added, room = added & ~points, most - graph_size(self._position, targets, points)
        while added.bit_count() > room:
            added ^= lowest(added)
        return points | added

    def _linked(self, points: int, links: int) -> int:
        """Return the points that are beside two links. No two share a link, so the attacker can keep one."""
        grid, linked = self._position.grid, 0
        for point in actions_in(grid.beside(links) & points):
            if (pair := grid.beside(1 << point) & links).bit_count() >= 2:
                linked, links = linked | (1 << point), links & ~pair
        return linked

    def _with_liberties(self, points: int) -> int:
        return points | self._position.liberties(points)

    def _group_and_inside(self, chain: int) -> tuple[int, int]:
        position, grid = self._position, self._position.grid
        passable, inside, group, before = position.empty | self._own, chain, chain, 0
        while inside != before and (inside & ~group).bit_count() <= MAX_POINTS:
            before, inside = inside, inside | self._with_liberties(self._with_liberties(group))
            for space in grid.components(grid.border(inside), passable & ~inside):
                is_closed = (grid.flood(space, passable) & position.empty).bit_count() <= _MAX_CLOSED_SPACE
                if is_closed or (space & position.empty).bit_count() <= _MAX_POCKET:
                    inside |= space
            for enemy in grid.components(grid.border(inside), self._enemies):
                if not position.liberties(enemy) & ~inside:
                    inside |= enemy
            friends = grid.flood(inside | grid.beside(inside), self._own)
            linked = grid.flood(group, (inside & position.empty) | friends)
            for friend in grid.components(friends & ~group, self._own):
                if friend & linked and (position.liberties(friend) & self._open_board).bit_count() < 2:
                    group, inside = group | friend, inside | friend
                elif not position.liberties(friend) & ~inside:
                    inside |= friend
        return group, inside

    def _is_safe(self, wall: int) -> bool:
        """Tell whether a surrounding chain has liberties on the outside, and room beyond them."""
        position = self._position
        outside = position.empty & (~self.inside | self._open_board)
        liberties = position.liberties(wall) & outside & ~position.liberties(self.group)
        if liberties.bit_count() < _SAFE_LIBERTIES:
            return False
        room = position.grid.flood(liberties, outside | position.stones[-self.color])
        return (room & position.empty).bit_count() > _MAX_CRAMPED


def _groups_of(position: Position, points: int) -> list[Enclosure]:
    enclosures, seen = [], 0
    for chain in position.largest_first(points):
        if not chain & seen:
            enclosures.append(enclosure := Enclosure(position, chain))
            seen |= chain if enclosure.is_open else enclosure.group
    return enclosures


def enclosed_groups(position: Position, limit: int) -> list[Enclosure]:
    """Return the groups in `limit` that might be the subject of a problem, with the likeliest first.

    That is the largest and most tightly enclosed. Stones that lie inside another group are left out.
    """
    unsettled = _groups_of(position, limit & ~position.settled)
    enclosures = [enclosure for enclosure in unsettled if not enclosure.is_open]
    if not enclosures:
        settled = _groups_of(position, limit & position.settled)
        enclosures = [enclosure for enclosure in settled if not enclosure.is_open] or unsettled or settled
    outer = [
        enclosure
        for enclosure in enclosures
        if not any(
            not enclosure.group & ~other.inside and enclosure.group.bit_count() < other.group.bit_count()
            for other in enclosures
        )
    ]

    def looseness(enclosure: Enclosure) -> int:
        spare_room = max(0, (enclosure.inside & position.empty).bit_count() - _USUAL_ROOM)
        return enclosure.exits + spare_room - enclosure.group.bit_count()

    return sorted(outer, key=looseness)
