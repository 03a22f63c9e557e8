"""Reads out a group: its status, and the line of best play."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Literal

from ponnuki._analysis.enclosure import Surroundings, graph_of
from ponnuki._analysis.problem import MAX_POINTS, Graph, Problem
from ponnuki._backend import core
from ponnuki.coordinates import repr_with_vertices

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ponnuki._support.types import Shape

Status = Literal["alive", "dead", "ko", "unknown"]
_SAFE_LIBERTIES = 4  # outside the region; a surrounding chain with fewer might lose a capturing race
_REACHES = (2, 3, 4, 5)  # in steps from a group whose wall has gaps; each is tried until one settles it
KO_THREATS = 5  # a result that so many threats cannot change does not depend on a ko
_MAX_SEKI_NODES = 100_000  # beyond those that the status took


@dataclasses.dataclass(frozen=True, kw_only=True)
class Solution:
    """What `Board.solve` found. `status` is "alive" (seki included), "dead", "ko" or "unknown".

    `line` is best play as actions, from the mover's first move until the result is plain or a ko must be
    retaken. `nodes` is the number of positions searched. The rest is what was assumed: play stays on the
    points of `region`, and the stones in `safe` cannot be captured. `exits` are the empty points just
    outside. The status holds whether or not the group would escape by reaching one.
    """

    status: Status
    line: list[int]
    nodes: int
    region: list[int]
    safe: list[int] = dataclasses.field(repr=False)
    exits: list[int]
    shape: Shape = dataclasses.field(repr=False)

    def __repr__(self) -> str:
        return repr_with_vertices(self, self.shape, ("line", "region", "exits"))


def solve(
    board: core.BoardCore, pass_alive: list[int], target: int, points: list[int] | None, max_nodes: int
) -> Solution:
    """Return `Board.solve` for a private copy of a board."""
    surroundings = Surroundings(board, pass_alive, _SAFE_LIBERTIES)
    stones = surroundings.chain(target)[0]
    if surroundings.is_pass_alive(target):
        return Solution(status="alive", line=[], nodes=0, region=[], safe=stones, exits=[], shape=board.shape)
    solution = Solution(status="unknown", line=[], nodes=0, region=[], safe=[], exits=[], shape=board.shape)
    for region in _regions(surroundings, target, points):
        status, line, nodes = _read_region(board, surroundings, target, region, max_nodes - solution.nodes)
        walls = [point for point in surroundings.border(region) if surroundings.cells[point]]
        solution = Solution(
            status=status,
            line=_legal_start(board, line),
            nodes=solution.nodes + nodes,
            region=sorted(region),
            safe=sorted({stone for point in walls for stone in surroundings.chain(point)[0]}),
            exits=surroundings.exits(region),
            shape=board.shape,
        )
        if status != "unknown" or solution.nodes >= max_nodes:
            break
    return solution


def _regions(surroundings: Surroundings, target: int, points: list[int] | None) -> Iterator[set[int]]:
    """Yield the regions to read, with the smallest first."""
    if points is not None:
        region = surroundings.completed(target, points)
        if (size := len(region) - len(surroundings.chain(target)[0])) > MAX_POINTS:
            counted = "with the stones that could be captured there, but not the chain itself"
            raise ValueError(f"region must have at most {MAX_POINTS} points, {counted}; it has {size}")
        yield region
        return
    last, is_closed = surroundings.closed_region(target)
    if is_closed:
        yield (last := surroundings.with_dead_ends(target, last))
    for reach in _REACHES:
        nearby = surroundings.nearby_region(target, reach)
        if nearby is not None and (nearby := surroundings.with_dead_ends(target, nearby)) != last:
            yield (last := nearby)


def _read_region(
    board: core.BoardCore, surroundings: Surroundings, target: int, region: set[int], max_nodes: int
) -> tuple[Status, list[int], int]:
    """Read a region with its exits shut, and then open. The status is unknown if that makes a difference."""
    attacks = board.player != surroundings.cells[target]
    shut_in = graph_of(surroundings, target, region, board.ko_point, can_escape=False)
    status, line, nodes = _read_out(shut_in, attacks, max_nodes)
    if status in ("alive", "unknown") or not surroundings.exits(region):
        return status, line, nodes
    with_exits = graph_of(surroundings, target, region, board.ko_point)
    other_status, other_line, other_nodes = _read_out(with_exits, attacks, max_nodes - nodes)
    if other_status != status:
        return "unknown", [], nodes + other_nodes
    # The mover's line must work in the case that is the worse for the mover.
    return status, other_line if attacks else line, nodes + other_nodes


def _read_out(graph: Graph, attacks: bool, max_nodes: int) -> tuple[Status, list[int], int]:
    """Return the status, the line, and the nodes that they took. `attacks` says who is to move."""
    capture = Problem(graph, max_nodes)
    status, threats = _status(capture, attacks)
    line, nodes = [] if status == "unknown" else list(capture.line(attacks, threats)), capture.solver.nodes
    if status == "alive":
        # Two eyes are better than a seki, so each side plays for its better kind of life, if it can get it.
        eyes = Problem(graph, min(max_nodes - nodes, _MAX_SEKI_NODES + nodes), needs_two_eyes=True)
        threats = 0 if attacks else KO_THREATS  # the owner must not risk a ko for it
        if eyes.attacker_wins(attacks, threats) == attacks:
            line = list(eyes.line(attacks, threats)) or line
        nodes += eyes.solver.nodes
    return status, line, nodes


def _status(problem: Problem, attacks: bool) -> tuple[Status, int]:
    """Return the status, and the ko threats with which the mover gets the best that there is."""
    sign = 1 if attacks else -1  # of the mover's threats
    # The first search gives the opponent every ko, and the second gives the mover every ko.
    for threats, decisive_answer in ((-sign * KO_THREATS, attacks), (sign * KO_THREATS, not attacks)):
        is_captured = problem.attacker_wins(attacks, threats)
        if is_captured is None:
            return "unknown", 0
        if is_captured == decisive_answer:
            return "dead" if is_captured else "alive", threats
    # The best ko is the one that takes the fewest threats to win.
    for count in range(-1, KO_THREATS):
        if problem.attacker_wins(attacks, sign * count) == attacks:
            return "ko", sign * count
    return "ko", sign * KO_THREATS


def _legal_start(board: core.BoardCore, line: list[int]) -> list[int]:
    """Return as much of a line as can be played with no ko threats in between."""
    played = board.copy()
    for count, action in enumerate(line):
        played.resume()
        if not played.is_legal(action):
            return line[:count]
        played.play(action)
    return line
