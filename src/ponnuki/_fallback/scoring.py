"""Counting a board: territory, taxes, and Benson's algorithm for pass-alive chains."""

from collections import Counter, defaultdict

from ponnuki._common.chains import Neighbors, has_false_eye_diagonals, neighbor_table, spread
from ponnuki._fallback import flood
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki._support.types import Shape

_TAX_PER_GROUP = 2  # the two eyes that a group can never fill


def count_territory(
    cells: list[int], shape: Shape, dead: list[int], seki: list[int], sekis_by_shape: bool, tax: str | None
) -> tuple[list[int], int, int]:
    """Lift the dead. Return the owners, and what the tax on groups takes from Black and from White."""
    neighbors = neighbor_table(*shape)
    lifted = _lift_dead(cells, shape, dead)
    owners = by_area = flood.owners(cells, neighbors)
    if tax != "none":
        if sekis_by_shape:
            owners = _without_sekis(cells, shape, by_area, lifted)
        else:
            owners = without_seki_areas(cells, neighbors, by_area)
        for group in _components(by_area, neighbors, seki):
            for point in group:
                owners[point] = cells[point]
    if tax != "all":
        return owners, 0, 0
    territory = [point for point, owner in enumerate(owners) if owner != cells[point]]
    taxed = [owners[group[0]] for group in _components(owners, neighbors, territory)]
    return owners, _TAX_PER_GROUP * taxed.count(BLACK), _TAX_PER_GROUP * taxed.count(WHITE)


def without_seki_areas(cells: list[int], neighbors: Neighbors, owners: list[int]) -> list[int]:
    """Take the territory from each connected area that touches a neutral point or has a stone in atari."""
    in_atari = [chain[0] for chain, liberties in flood.all_chains(cells, neighbors) if len(liberties) == 1]
    exposed = [stone for stone in in_atari if owners[stone] == cells[stone]]
    exposed += [other for point, owner in enumerate(owners) if not owner for other in neighbors[point]]
    kept = owners.copy()
    for area in _components(owners, neighbors, exposed):
        for point in area:
            kept[point] *= owners[point] == cells[point]
    return kept


def _lift_dead(cells: list[int], shape: Shape, named: list[int]) -> set[int]:
    """Empty each chain that has one of these stones, and return all its points."""
    dead: set[int] = set()
    for point in named:
        if point not in dead:
            dead.update(spread(cells, neighbor_table(*shape), point)[0])
    for point in dead:
        cells[point] = EMPTY
    return dead


def _without_sekis(cells: list[int], shape: Shape, by_area: list[int], dead: set[int]) -> list[int]:
    """Return the living stones and their territory."""
    neighbors = neighbor_table(*shape)
    owners = by_area.copy()
    chain_of = {stone: chain[0] for chain, _ in flood.all_chains(cells, neighbors) for stone in chain}
    for color in (BLACK, WHITE):
        # A group takes in all that it could connect to through neutral points.
        is_open = [owner != -color for owner in by_area]
        for group in _components(is_open, neighbors, [p for p, cell in enumerate(cells) if cell == color]):
            if any(by_area[point] == EMPTY or _is_ko_stone(cells, neighbors, point) for point in group):
                territory = [point for point in group if by_area[point] == color and cells[point] == EMPTY]
                regions = _components(cells, neighbors, territory)
                if sum(_eyes_in(region, cells, chain_of, dead, shape) for region in regions) < 2:
                    for point in territory:
                        owners[point] = EMPTY
    return owners


def _is_ko_stone(cells: list[int], neighbors: Neighbors, point: int) -> bool:
    """Tell whether a point has a lone stone in atari. A double ko makes a seki with no neutral point."""
    not_enemies = [cells[other] for other in neighbors[point] if cells[other] != -cells[point]]
    return cells[point] != EMPTY and not_enemies == [EMPTY]


def _components(cells: list[int] | list[bool], neighbors: Neighbors, starts: list[int]) -> list[list[int]]:
    seen: set[int] = set()
    components = []
    for start in starts:
        if start not in seen:
            components.append(spread(cells, neighbors, start)[0])
            seen.update(components[-1])
    return components


def _eyes_in(
    region: list[int], cells: list[int], chain_of: dict[int, int], dead: set[int], shape: Shape
) -> int:
    """Estimate the eyes that its owner can make in a region: 0, 1 or 2."""
    neighbors = neighbor_table(*shape)
    if len(region) == 1:
        wall = neighbors[region[0]]
        is_false = has_false_eye_diagonals(cells, shape, region[0], cells[wall[0]])
        return 0 if is_false and len({chain_of[stone] for stone in wall}) > 1 else 1
    if len(region) > 6 or (len(region) == 6 and dead.isdisjoint(region)):
        return 2
    return 2 if any(_splits(region, point, neighbors) for point in region if point not in dead) else 1


def _splits(region: list[int], point: int, neighbors: Neighbors) -> bool:
    rest = [other for other in region if other != point]
    reached = rest[:1]
    for here in reached:
        reached += [other for other in neighbors[here] if other in rest and other not in reached]
    return len(reached) < len(rest)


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
