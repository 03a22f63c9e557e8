"""Asks the solver about the small enclosed groups of a finished game.

The game is over, so a group has no ko threats to live by. That makes bent four in the corner dead.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ponnuki._analysis.position import Position
from ponnuki._analysis.problem import MAX_POINTS, Graph, Problem
from ponnuki._common.bitboards import Grid, lowest


class _Effort(NamedTuple):
    max_empty: int  # points in the region
    max_nodes: int  # for one question


# Where the playouts are sure and wrong, a few nodes in a small region nearly always show it.
_THOROUGH, _QUICK = _Effort(9, 4000), _Effort(5, 200)
_TO_SECURE = _Effort(6, 1000)  # for a group that may need an extra move
_MAX_GROUPS = 40  # on one board
_MIN_STONES = 4  # in a chain that is taken for a group; a smaller one is likely a sacrifice
_TOO_LARGE_TO_SACRIFICE = 7  # stones, which is one more than the largest killing shape
_SAFE_LIBERTIES = 2  # outside a region; a surrounding chain with fewer is part of the fight
_KO_THREATS = 2  # that a chain must withstand, to be alive although the playouts are sure that it is dead


class Reading:
    """The stones that reading proves `alive` or `dead`, and those that the turn or a ko leaves `unsettled`.

    It tests the verdict of the playouts, which take the `guess` for dead, and are not sure of the `unclear`.
    Each is a set of points.
    """

    def __init__(self, position: Position, guess: int, unclear: int) -> None:
        self._position, self._guess, self._unclear = position, guess, unclear
        self.alive = self.dead = self.unsettled = 0
        chains = {*position.chains((guess | unclear) & ~position.settled)}
        chains.update(_short_of_territory(position, guess, _QUICK.max_empty))
        for chain in sorted(chains, key=lambda chain: (-chain.bit_count(), chain))[:_MAX_GROUPS]:
            if chain & (self.alive | self.dead):
                continue
            is_a_large_loss = chain & guess and chain.bit_count() >= _MIN_STONES
            effort = _THOROUGH if chain & unclear or is_a_large_loss else _QUICK
            if not (region := _enclosure(position, chain, effort.max_empty)):
                continue
            if chain & (guess | unclear):
                self._try_to_save(chain, region, effort)
            if not chain & (self.alive | (guess & ~unclear)):
                self._try_to_kill(chain, region, effort)
            if not chain & (self._presumed_dead() | self.unsettled):
                self._look_for_seki(chain, region, effort)

    def _presumed_dead(self) -> int:
        return (self._guess | self.dead) & ~self.alive

    def _graph(self, chain: int, region: int, favored: int) -> Graph:
        """Return a region for the solver, with every doubt about its surroundings settled for `favored`."""
        position, opponent, unclear = self._position, -favored, self._unclear & ~self.alive
        opposing_stones = position.stones[opponent] & ~self._presumed_dead()
        opposing_area = position.pass_alive[opponent] | (self.dead & position.stones[favored])
        safe = {
            favored: ~(opposing_stones | opposing_area),  # all that is not the opponent's
            opponent: (opposing_stones & ~unclear) | opposing_area,  # only what is surely the opponent's
        }
        return _graph_of(position, chain, region, safe, self._presumed_dead() | unclear)

    def _try_to_save(self, chain: int, region: int, effort: _Effort) -> None:
        attacker = -self._position.color_of(chain)
        if effort is _QUICK and not region & self._position.stones[attacker]:
            return  # no seki is possible, and the playouts would have found two eyes in so small a space
        problem = Problem(self._graph(chain, region, attacker))
        threats = 0 if chain & self._unclear else _KO_THREATS
        if problem.attacker_wins(effort.max_nodes, attacker_starts=True, threats=threats) is False:
            self.alive |= chain

    def _try_to_kill(self, chain: int, region: int, effort: _Effort) -> None:
        position, grid, size = self._position, self._position.grid, chain.bit_count()
        color = position.color_of(chain)
        group = grid.flood(chain, region & ~position.stones[-color]) & position.stones[color]
        if size < _largest(position, group).bit_count():  # a smaller chain can be a sacrifice
            return
        # A group is not killed by stones that are dead themselves, unless they are a few inside it.
        dead_enemies = position.stones[-color] & self._presumed_dead()
        if (
            dead_enemies & grid.border(region)
            or _largest(position, dead_enemies & region).bit_count() >= size
        ):
            return
        problem, nodes = Problem(self._graph(chain, region, color)), effort.max_nodes
        if not problem.attacker_wins(nodes, attacker_starts=True):
            return
        is_dead = problem.attacker_wins(nodes, attacker_starts=False)
        if is_dead:
            self.dead |= group & ~self.alive
            self.alive |= region & position.stones[-color] & ~self.dead
        if is_dead is False or (
            is_dead and not problem.attacker_wins(nodes, attacker_starts=False, threats=-_KO_THREATS)
        ):
            self.unsettled |= chain

    def _look_for_seki(self, chain: int, region: int, effort: _Effort) -> None:
        """If a living group cannot make two eyes, it lives in seki with the stones inside it."""
        position, color = self._position, self._position.color_of(chain)
        suspects = (self._guess | self._unclear) & ~(self.alive | self.dead)
        inside = position.chains(region & position.stones[-color] & suspects)
        inside = [one for one in inside if position.liberties(one).bit_count() > 1]
        if inside and chain.bit_count() >= _MIN_STONES:
            eyes = Problem(self._graph(chain, region, color), needs_two_eyes=True)
            if eyes.attacker_wins(effort.max_nodes, attacker_starts=False):
                self.alive |= sum(inside)


def needed_moves(position: Position, dead: int) -> Iterator[tuple[int, int]]:
    """Yield the move and the player for each living group that makes two eyes only by moving first."""
    for chain in _short_of_territory(position, dead, _TO_SECURE.max_empty)[:_MAX_GROUPS]:
        region = chain.bit_count() >= _MIN_STONES and _enclosure(position, chain, _TO_SECURE.max_empty)
        if not region or position.grid.border(region) & (position.empty | dead):
            continue
        color = position.color_of(chain)
        graph = _graph_of(position, chain, region, position.stones, dead)
        eyes, nodes = Problem(graph, needs_two_eyes=True), _TO_SECURE.max_nodes
        if eyes.attacker_wins(nodes, attacker_starts=True):
            fails, move, _ = eyes.solve(graph.start(attacker_starts=False), nodes)
            if fails is False and move is not None and move != position.grid.area:
                yield move, color


def _largest(position: Position, stones: int) -> int:
    """Return the largest chain that has any of these stones."""
    return max(position.chains(stones), key=int.bit_count, default=0)


def _short_of_territory(position: Position, dead: int, max_empty: int) -> list[int]:
    """Return the largest living chain of each area that has few empty points, and is not pass-alive."""
    chains = []
    for color, areas in position.areas(dead).items():
        mortal = position.stones[color] & ~dead & ~position.pass_alive[color]
        for area in position.grid.components(mortal, areas):
            if (area & position.empty).bit_count() <= max_empty:
                chains.append(_largest(position, area & mortal))
    return chains


def _enclosure(position: Position, chain: int, max_empty: int) -> int:
    """Return all that a chain could reach before safe stones stop it, or 0 if that is too much to read."""
    grid, color, empty = position.grid, position.color_of(chain), position.empty
    own, enemies = (position.stones[side] & ~position.pass_alive[side] for side in (color, -color))
    region, added = 0, chain
    while added:
        region |= added
        if (region & empty).bit_count() > max_empty:
            return 0
        added = grid.border(region) & (own | empty)
    while (region & empty).bit_count() <= max_empty and (region ^ chain).bit_count() < MAX_POINTS:
        added = 0
        for wall in grid.components(grid.border(region), enemies):
            outside_liberties = position.liberties(wall) & ~region
            if outside_liberties.bit_count() < _SAFE_LIBERTIES or _is_one_eye(grid, outside_liberties, wall):
                added |= wall | outside_liberties
        if not added:
            return region
        region |= added
        for friend in grid.components(grid.border(region), own):
            if not position.liberties(friend) & ~region:
                region |= friend
    return 0


def _is_one_eye(grid: Grid, points: int, chain: int) -> bool:
    return not grid.border(points) & ~chain and grid.flood(lowest(points), points) == points


def _graph_of(position: Position, chain: int, region: int, safe: dict[int, int], unsure: int) -> Graph:
    """Return a region for the solver. A stone beside one of its colour's `safe` points cannot be captured.

    The attacker must not lose a large chain, unless that is among the `unsure` stones. Otherwise the search
    would go on to fight over the space that its capture leaves.
    """
    attackers = position.stones[-position.color_of(chain)]
    attacking_chains = position.grid.components(region & ~unsure, attackers)
    key_stones = sum(one for one in attacking_chains if one.bit_count() >= _TOO_LARGE_TO_SACRIFICE)
    return Graph(position, chain, region, safe, key_stones=key_stones)
