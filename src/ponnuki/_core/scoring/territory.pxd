# Counts a board under any rules, given its dead stones.
#
# Territory is what the living stones surround, less the eyes of groups in seki. docs/rules.md has the rule.
# A `Scorer` serves one count, and removes the dead stones from the chains that it is given.

from libc.stdint cimport int8_t, uint8_t, uint16_t
from libc.stdlib cimport calloc, free

from ponnuki._core.arrays.flood cimport ArrayFlood, array_flood_close, array_flood_open
from ponnuki._core.rules.cells cimport (
    BLACK_STONE, MARKED, STONE, WALL, WHITE_STONE, has_false_eye_diagonals, opponent, player_of, sides_with,
)
from ponnuki._core.rules.flood cimport Points, mark, spread, unmark
from ponnuki._core.rules.game cimport TAX_ALL, TAX_NONE, Game, compensation
from ponnuki._core.rules.sides cimport has_side, lowest_bit, step_to
from ponnuki._core.rules.union_find cimport (
    ONE_STONE, Chains, action_at, find, point_at, remove_chain, row_start, scratch_list,
)
from ponnuki._core.scoring.area cimport area_of_chains
from ponnuki._core.scoring.tax cimport drop_seki_areas, tax_groups

# The bits of `Scorer.flags`. Below them is the colour whose area the point is.
cdef enum:
    WAS_DEAD = 4
    WAS_COUNTED = 8  # the eyes of its region have been counted
    WAS_NAMED = 16  # the caller named it as a stone in seki

cdef enum:
    IS_ALIVE = 64  # a flag in `Scorer.regions`
    LARGEST_DEAD_SHAPE = 6  # points

cdef struct Scorer:
    Chains* chains
    int8_t* owners  # by action: the result
    uint8_t* flags  # by point
    uint8_t* regions  # a walled board on which each group is one empty region
    uint16_t* group  # room for the points of one group
    int taxes[2]  # the result too: what the tax on groups takes from Black and from White
    bint has_named_sekis
    ArrayFlood flood


cdef inline bint scorer_open(Scorer* scorer, Chains* chains, int8_t* owners) noexcept nogil:
    """Allocate the memory, which `scorer_close` frees. Return False if there is none."""
    scorer.chains, scorer.owners, scorer.has_named_sekis = chains, owners, False
    scorer.taxes[0] = scorer.taxes[1] = 0
    scorer.group = <uint16_t*>calloc(chains.points, sizeof(uint16_t) + (2 * sizeof(uint8_t)))
    if scorer.group == NULL or not array_flood_open(&scorer.flood, chains.rows, chains.cols):
        free(scorer.group)
        return False
    scorer.flags = <uint8_t*>(scorer.group + chains.points)
    scorer.regions = scorer.flags + chains.points
    return True


cdef inline void scorer_close(Scorer* scorer) noexcept nogil:
    array_flood_close(&scorer.flood)
    free(scorer.group)


cdef inline void remove_dead_chain(Scorer* scorer, int point) noexcept nogil:
    """Take the chain at a point off the board, if it is still there."""
    cdef Points stones = scratch_list(scorer.chains)
    cdef int index
    if scorer.chains.cells[point] & STONE:
        remove_chain(scorer.chains, point, &stones)
    for index in range(stones.count):
        scorer.flags[stones.items[index]] = WAS_DEAD


cdef inline void name_seki(Scorer* scorer, int stone) noexcept nogil:
    scorer.flags[stone] |= WAS_NAMED
    scorer.has_named_sekis = True


cdef inline bint is_true_eye(const Chains* chains, int point, int color) noexcept nogil:
    """Tell whether a one-point region is an eye. It is one despite its diagonals if one chain surrounds it.
    """
    cdef int side, friends = sides_with(chains.cells + point, chains.stride, color)
    cdef int first = find(chains, point + step_to(chains.stride, lowest_bit(friends)))
    for side in range(4):
        if has_side(friends, side) and find(chains, point + step_to(chains.stride, side)) != first:
            return not has_false_eye_diagonals(chains.cells + point, chains.stride, color)
    return True


cdef inline bint splits(Chains* chains, Points region, int index) noexcept nogil:
    """Tell whether a stone on the point at this index would cut a small region in two."""
    cdef uint16_t room[LARGEST_DEAD_SHAPE + 1]
    cdef Points reached
    reached.items, reached.count = room, 0
    chains.cells[region.items[index]] ^= MARKED
    mark(chains.cells, chains.stride, region.items[1 if index == 0 else 0], &reached)
    unmark(chains.cells, reached)
    chains.cells[region.items[index]] ^= MARKED
    return reached.count < region.count - 1


cdef inline int eyes_in(Scorer* scorer, int start, int color) noexcept nogil:
    """Estimate the eyes that its owner can make in a region: 0, 1 or 2."""
    cdef Chains* chains = scorer.chains
    cdef Points region = scratch_list(chains)
    cdef int index, flags = 0
    mark(chains.cells, chains.stride, start, &region)
    unmark(chains.cells, region)
    for index in range(region.count):
        flags |= scorer.flags[region.items[index]]
        scorer.flags[region.items[index]] |= WAS_COUNTED
    if region.count == 1:
        return is_true_eye(chains, start, color)
    if region.count > LARGEST_DEAD_SHAPE or (region.count == LARGEST_DEAD_SHAPE and not (flags & WAS_DEAD)):
        return 2
    for index in range(region.count):
        if not (scorer.flags[region.items[index]] & WAS_DEAD) and splits(chains, region, index):
            return 2
    return 1


cdef inline bint is_ko_stone(const Chains* chains, int point) noexcept nogil:
    """Tell whether a point has a lone stone in atari. A double ko makes a seki with no neutral point."""
    cdef bint is_stone = (chains.cells[point] & STONE) != 0
    return is_stone & (chains.counts[find(chains, point)] == ONE_STONE + 1)


cdef inline bint is_uncounted(const Scorer* scorer, int point, int color) noexcept nogil:
    """Tell whether a point is this colour's territory, and its region's eyes are still to be counted."""
    cdef bint is_empty = (scorer.chains.cells[point] & STONE) == 0
    return is_empty & ((scorer.flags[point] & (STONE | WAS_COUNTED)) == color)


cdef inline bint is_in_seki(Scorer* scorer, int start, int color, Points* group) noexcept nogil:
    """Tell whether the group that owns this point is in seki. `group` receives its points.

    The flood stops early if the group turns out to be alive.
    """
    cdef Chains* chains = scorer.chains
    cdef int point, head = 0, eyes = 0
    cdef bint is_exposed = False
    scorer.regions[start] |= MARKED
    group.items[0], group.count = start, 1
    while head < group.count:
        point = group.items[head]
        head += 1
        is_exposed |= ((scorer.flags[point] & STONE) == 0) | is_ko_stone(chains, point)
        if is_uncounted(scorer, point, color):
            eyes += eyes_in(scorer, point, color)
        if eyes >= 2 or sides_with(scorer.regions + point, chains.stride, IS_ALIVE):
            return False
        spread(scorer.regions, chains.stride, point, 0, MARKED, group)
    return is_exposed


cdef inline void drop_territory(Scorer* scorer, Points group) noexcept nogil:
    cdef int index
    for index in range(group.count):
        if not (scorer.chains.cells[group.items[index]] & STONE):
            scorer.owners[action_at(scorer.chains, group.items[index])] = 0


cdef inline void drop_sekis(Scorer* scorer, int color) noexcept nogil:
    """Take away the territory of a colour's groups in seki.

    Here a group includes everything that it could connect to through neutral points.
    """
    cdef Chains* chains = scorer.chains
    cdef uint8_t* regions = scorer.regions
    cdef const uint8_t* flags = scorer.flags
    cdef const uint8_t* cells = chains.cells
    cdef Points group
    cdef int point, index, points = chains.points, enemy = opponent(color)
    for point in range(points):
        regions[point] = (cells[point] & WALL) | (flags[point] & enemy)
    for point in range(points):
        if is_uncounted(scorer, point, color) and not (regions[point] & MARKED):
            group.items = scorer.group
            if is_in_seki(scorer, point, color, &group):
                drop_territory(scorer, group)
            else:
                for index in range(group.count):
                    regions[group.items[index]] |= IS_ALIVE


cdef inline void drop_named_sekis(Scorer* scorer, int color) noexcept nogil:
    """Take away the territory that is connected to a stone which the caller named as in seki."""
    cdef Points group
    cdef int point
    for point in range(scorer.chains.points):
        scorer.regions[point] = 0 if scorer.flags[point] & color else <uint8_t>WALL
    group.items, group.count = scorer.group, 0
    for point in range(scorer.chains.points):
        if (scorer.flags[point] & color) and (scorer.flags[point] & WAS_NAMED):
            mark(scorer.regions, scorer.chains.stride, point, &group)
    drop_territory(scorer, group)


cdef inline void note_areas(Scorer* scorer) noexcept nogil:
    """Copy each point's owner into its flags."""
    cdef const int8_t* owners = scorer.owners
    cdef uint8_t* flags
    cdef int row, col, cols = scorer.chains.cols
    for row in range(scorer.chains.rows):
        flags = scorer.flags + row_start(scorer.chains, row)
        for col in range(cols):
            flags[col] |= <int>(owners[col] > 0) | (<int>(owners[col] < 0) << 1)
        owners += cols


cdef inline void find_owners(Scorer* scorer, bint sekis_by_shape, int tax) noexcept nogil:
    """Write the owners and the taxes."""
    cdef Chains* chains = scorer.chains
    cdef int color
    area_of_chains(chains, &scorer.flood, scorer.owners)
    if tax == TAX_NONE:
        return
    note_areas(scorer)
    if not sekis_by_shape:
        drop_seki_areas(chains, scorer.owners, scorer.regions)
    for color in range(BLACK_STONE, WHITE_STONE + 1):
        if sekis_by_shape:
            drop_sekis(scorer, color)
        if scorer.has_named_sekis:
            drop_named_sekis(scorer, color)
    if tax == TAX_ALL:
        tax_groups(chains, scorer.owners, scorer.regions, scorer.taxes)


cdef inline tuple count_territory(
    Chains* chains, list dead, list seki, bint sekis_by_shape, int tax, int8_t* owners
):
    """Write each point's owner once the dead are removed. Return Black's tax on groups, and White's."""
    cdef Scorer scorer
    if not scorer_open(&scorer, chains, owners):
        raise MemoryError
    try:
        for action in dead:
            remove_dead_chain(&scorer, point_at(chains, action))
        for action in seki:
            name_seki(&scorer, point_at(chains, action))
        find_owners(&scorer, sekis_by_shape, tax)
        return scorer.taxes[0], scorer.taxes[1]
    finally:
        scorer_close(&scorer)


cdef inline double score_with_all_alive(Game* game) except? -1:
    """Return `Board.score()` under rules that have no clean-up, without each side's points."""
    cdef Chains* chains = &game.chains
    cdef bytearray memory = bytearray(chains.area)
    cdef int8_t* owners = <int8_t*><char*>memory
    cdef bint sekis_by_shape = game.scoring.has_friendly_pass or not game.scoring.counts_area
    black_tax, white_tax = count_territory(chains, [], [], sekis_by_shape, game.scoring.tax, owners)
    cdef int index, lead = white_tax - black_tax
    for index in range(chains.area):
        lead += owners[index]
    if game.scoring.counts_area:
        return lead - compensation(game)
    for index in range(chains.points):
        lead -= player_of(chains.cells[index])
    return (lead + game.captures[0] - game.captures[1]) - compensation(game)
