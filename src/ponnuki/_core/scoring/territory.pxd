# Territory: what the living stones surround, less the eyes of groups in seki. docs/rules.md has the rule.
#
# It works on a private copy of the chains, from which it lifts the dead, and spoils their scratch. A `Count`
# owns its memory, and serves one count.

from libc.stdint cimport int8_t, uint8_t, uint16_t
from libc.stdlib cimport calloc, free

from ponnuki._core.scoring.area cimport area_of
from ponnuki._core.rules.cells cimport (
    BLACK_STONE,
    MARKED,
    STONE,
    WALL,
    WHITE_STONE,
    has_spoiled_diagonals,
    opponent,
    sides_with,
)
from ponnuki._core.rules.union_find cimport (
    ONE_STONE,
    Chains,
    action_at,
    find,
    remove_chain,
    row_start,
    scratch_list,
)
from ponnuki._core.arrays.flood cimport Flood, flood_close, flood_open
from ponnuki._core.rules.flood cimport Points, mark, spread, unmark
from ponnuki._core.rules.game cimport TAX_ALL, TAX_NONE
from ponnuki._core.rules.sides cimport has_side, lowest_bit, step_to
from ponnuki._core.scoring.tax cimport drop_seki_patches, tax_groups

# The bits of `Count.facts`, above the colour whose area the point is.
cdef enum:
    WAS_DEAD = 4
    WAS_COUNTED = 8  # its region's eyes have been
    WAS_NAMED = 16  # as a stone in seki

cdef enum:
    IS_ALIVE = 64  # in `Count.land`
    LARGEST_DEAD_SHAPE = 6  # points

cdef struct Count:
    Chains* chains
    int8_t* owners  # by action: the result
    uint8_t* facts  # by point
    uint8_t* land  # by point: a walled board on which a group is one empty region
    uint16_t* group  # room for its points
    int taxes[2]  # the result too: what the tax on groups takes from Black and from White
    bint has_named_sekis
    Flood flood


cdef inline bint count_open(Count* count, Chains* chains, int8_t* owners) noexcept nogil:
    """Return False if there is no memory. If not, `count_close` must follow."""
    count.chains, count.owners, count.has_named_sekis = chains, owners, False
    count.taxes[0] = count.taxes[1] = 0
    count.group = <uint16_t*>calloc(chains.points, sizeof(uint16_t) + (2 * sizeof(uint8_t)))
    if count.group == NULL or not flood_open(&count.flood, chains.rows, chains.cols):
        free(count.group)
        return False
    count.facts = <uint8_t*>(count.group + chains.points)
    count.land = count.facts + chains.points
    return True


cdef inline void count_close(Count* count) noexcept nogil:
    flood_close(&count.flood)
    free(count.group)


cdef inline void lift_dead(Count* count, int point) noexcept nogil:
    """Lift the chain at a point, if it is still there."""
    cdef Points stones = scratch_list(count.chains)
    cdef int index
    if count.chains.cells[point] & STONE:
        remove_chain(count.chains, point, &stones)
    for index in range(stones.count):
        count.facts[stones.items[index]] = WAS_DEAD


cdef inline void name_seki(Count* count, int stone) noexcept nogil:
    count.facts[stone] |= WAS_NAMED
    count.has_named_sekis = True


cdef inline bint is_true_eye(const Chains* chains, int point, int color) noexcept nogil:
    """Judge a region of one point. Spoiled diagonals do no harm if one chain is all round it."""
    cdef int side, friends = sides_with(chains.cells + point, chains.stride, color)
    cdef int first = find(chains, point + step_to(chains.stride, lowest_bit(friends)))
    for side in range(4):
        if has_side(friends, side) and find(chains, point + step_to(chains.stride, side)) != first:
            return not has_spoiled_diagonals(chains.cells + point, chains.stride, color)
    return True


cdef inline bint splits(Chains* chains, Points region, int index) noexcept nogil:
    """Tell, with no scratch, whether a stone at this index would cut a small, unmarked region in two."""
    cdef uint16_t room[LARGEST_DEAD_SHAPE + 1]
    cdef Points reached
    reached.items, reached.count = room, 0
    chains.cells[region.items[index]] ^= MARKED
    mark(chains.cells, chains.stride, region.items[1 if index == 0 else 0], &reached)
    unmark(chains.cells, reached)
    chains.cells[region.items[index]] ^= MARKED
    return reached.count < region.count - 1


cdef inline int eyes_in(Count* count, int start, int color) noexcept nogil:
    """Estimate the eyes that its owner can make in a region: 0, 1 or 2."""
    cdef Chains* chains = count.chains
    cdef Points region = scratch_list(chains)
    cdef int index, facts = 0
    mark(chains.cells, chains.stride, start, &region)
    unmark(chains.cells, region)
    for index in range(region.count):
        facts |= count.facts[region.items[index]]
        count.facts[region.items[index]] |= WAS_COUNTED
    if region.count == 1:
        return is_true_eye(chains, start, color)
    if region.count > LARGEST_DEAD_SHAPE or (region.count == LARGEST_DEAD_SHAPE and not (facts & WAS_DEAD)):
        return 2
    for index in range(region.count):
        if not (count.facts[region.items[index]] & WAS_DEAD) and splits(chains, region, index):
            return 2
    return 1


cdef inline bint is_ko_stone(const Chains* chains, int point) noexcept nogil:
    """Tell whether a point has a lone stone in atari. A double ko makes a seki with no neutral point."""
    cdef bint is_stone = (chains.cells[point] & STONE) != 0
    return is_stone & (chains.tally[find(chains, point)] == ONE_STONE + 1)


cdef inline bint is_uncounted(const Count* count, int point, int color) noexcept nogil:
    """Tell whether a point is this colour's territory, and its region's eyes are still to be counted."""
    cdef bint is_empty = (count.chains.cells[point] & STONE) == 0
    return is_empty & ((count.facts[point] & (STONE | WAS_COUNTED)) == color)


cdef inline bint is_in_seki(Count* count, int start, int color, Points* group) noexcept nogil:
    """Flood the group that has this point of territory, but only until it is shown to be alive."""
    cdef Chains* chains = count.chains
    cdef int point, head = 0, eyes = 0
    cdef bint is_exposed = False
    count.land[start] |= MARKED
    group.items[0], group.count = start, 1
    while head < group.count:
        point = group.items[head]
        head += 1
        is_exposed |= ((count.facts[point] & STONE) == 0) | is_ko_stone(chains, point)
        if is_uncounted(count, point, color):
            eyes += eyes_in(count, point, color)
        if eyes >= 2 or sides_with(count.land + point, chains.stride, IS_ALIVE):
            return False
        spread(count.land, chains.stride, point, 0, MARKED, group)
    return is_exposed


cdef inline void drop_territory(Count* count, Points group) noexcept nogil:
    cdef int index
    for index in range(group.count):
        if not (count.chains.cells[group.items[index]] & STONE):
            count.owners[action_at(count.chains, group.items[index])] = 0


cdef inline void drop_sekis(Count* count, int color) noexcept nogil:
    """A group takes in all that it could connect to through neutral points."""
    cdef Chains* chains = count.chains
    cdef uint8_t* land = count.land
    cdef const uint8_t* facts = count.facts
    cdef const uint8_t* cells = chains.cells
    cdef Points group
    cdef int point, index, points = chains.points, foe = opponent(color)
    for point in range(points):
        land[point] = (cells[point] & WALL) | (facts[point] & foe)
    for point in range(points):
        if is_uncounted(count, point, color) and not (land[point] & MARKED):
            group.items = count.group
            if is_in_seki(count, point, color, &group):
                drop_territory(count, group)
            else:
                for index in range(group.count):
                    land[group.items[index]] |= IS_ALIVE


cdef inline void drop_named_sekis(Count* count, int color) noexcept nogil:
    """Here a group is only the stones and the territory that are joined to a named stone."""
    cdef Points group
    cdef int point
    for point in range(count.chains.points):
        count.land[point] = 0 if count.facts[point] & color else <uint8_t>WALL
    group.items, group.count = count.group, 0
    for point in range(count.chains.points):
        if (count.facts[point] & color) and (count.facts[point] & WAS_NAMED):
            mark(count.land, count.chains.stride, point, &group)
    drop_territory(count, group)


cdef inline void note_areas(Count* count) noexcept nogil:
    cdef const int8_t* owners = count.owners
    cdef uint8_t* facts
    cdef int row, col, cols = count.chains.cols
    for row in range(count.chains.rows):
        facts = count.facts + row_start(count.chains, row)
        for col in range(cols):
            facts[col] |= <int>(owners[col] > 0) | (<int>(owners[col] < 0) << 1)
        owners += cols


cdef inline void count_owners(Count* count, bint by_territory, int tax) noexcept nogil:
    """Write the owners and the taxes."""
    cdef Chains* chains = count.chains
    cdef int color
    area_of(chains, &count.flood, count.owners)
    if tax == TAX_NONE:
        return
    note_areas(count)
    if not by_territory:
        drop_seki_patches(chains, count.owners, count.land)
    for color in range(BLACK_STONE, WHITE_STONE + 1):
        if by_territory:
            drop_sekis(count, color)
        if count.has_named_sekis:
            drop_named_sekis(count, color)
    if tax == TAX_ALL:
        tax_groups(chains, count.owners, count.land, count.taxes)
