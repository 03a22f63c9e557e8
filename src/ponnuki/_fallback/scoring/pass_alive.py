"""Benson's algorithm for pass-alive chains."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from ponnuki._position.neighbors import Neighbors, spread
from ponnuki._support.constants import BLACK, EMPTY, WHITE

if TYPE_CHECKING:
    from ponnuki._fallback.board import BoardCore
    from ponnuki._support.types import Stones


def pass_alive(board: BoardCore, out: Stones) -> bool:
    """Write `Board.pass_alive` into `out`, and tell whether the game is played out.

    It is if all is pass-alive, but for neutral points that touch both colours.
    """
    game = board._snapshot()
    out.flat[:] = marks = safe_marks(game.cells, game.neighbors, game.rules.suicide)
    return all(
        game.cells[point] == EMPTY
        and {BLACK, WHITE} <= {game.cells[other] for other in game.neighbors[point]}
        for point, mark in enumerate(marks)
        if mark == EMPTY
    )


def safe_marks(cells: list[int], neighbors: Neighbors, suicide: bool) -> list[int]:
    marks = [EMPTY] * len(cells)
    for owner in (BLACK, WHITE):
        for point in _safe_points(cells, neighbors, owner, suicide):
            marks[point] = owner
    return marks


def _safe_points(cells: list[int], neighbors: Neighbors, owner: int, suicide: bool) -> list[int]:
    # Chains and regions are both components of this, each named by its first point.
    is_own = [cell == owner for cell in cells]
    label: dict[int, int] = {}
    members: dict[int, list[int]] = {}
    for start in range(len(cells)):
        if start not in label:
            members[start] = spread(is_own, neighbors, start)[0]
            label.update(dict.fromkeys(members[start], start))
    chains = {name for name in members if is_own[name]}
    regions = members.keys() - chains
    chains_at = [{label[other] for other in around if is_own[other]} for around in neighbors]

    vital_to: dict[int, set[int]] = {}
    bordering: defaultdict[int, set[int]] = defaultdict(set)
    for region in regions:
        needed = [chains_at[point] for point in members[region] if suicide or cells[point] == EMPTY]
        vital_to[region] = set.intersection(*needed) if needed else set()
        for point in members[region]:
            for chain in chains_at[point]:
                bordering[chain].add(region)

    eyes = Counter(chain for region in regions for chain in vital_to[region])
    doomed = [chain for chain in chains if eyes[chain] < 2]
    for chain in doomed:
        chains.remove(chain)
        for region in bordering[chain] & regions:
            regions.remove(region)
            eyes.subtract(vital_to[region])
            doomed += [other for other in vital_to[region] if eyes[other] == 1]
    if not chains:
        return []
    small = [region for region in regions if sum(not chains_at[point] for point in members[region]) <= 1]
    return [point for name in (*chains, *small) for point in members[name]]
