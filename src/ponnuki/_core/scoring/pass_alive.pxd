# Benson's algorithm for pass-alive chains. It takes linear time, because each chain and each region is
# discarded at most once. docs/life.md defines *region* and *vital*.
#
# A `Benson` is scratch memory for any board of one size.

from libc.stdint cimport int8_t, uint16_t, uint8_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from ponnuki._core.rules.cells cimport BLACK_STONE, STONE, WALL, WHITE_STONE, player_of, sides_with
from ponnuki._core.rules.flood cimport Points, append_point
from ponnuki._core.rules.sides cimport has_side, only_if, step_to
from ponnuki._core.rules.union_find cimport (
    Chains, action_at, find, list_stones, point_at, row_start, scratch_list,
)


cdef struct Region:
    int start, end  # its places in `Benson.points`
    int vital[4]  # the roots of the chains that it is vital to, or 0; one point touches at most four
    bint is_discarded
    bint is_small  # at most one of its points touches none of the owner's stones

cdef struct Benson:
    Chains* chains
    int owner  # the colour being worked on
    bint allows_suicide
    int region_count
    Region* regions  # numbered from 1; number 0 stands for none, and is always discarded
    uint16_t* region_at
    uint16_t* points  # those of each region, one after another
    Points doomed  # the roots of the chains still to be discarded
    int* eyes  # for each root, the remaining regions that are vital to it; junk at index 0


cdef inline void benson_close(Benson* benson) noexcept nogil:
    free(benson.regions)


cdef inline bint is_unexplored(const Benson* benson, int point) noexcept nogil:
    """Tell whether a point belongs to a region, and has not yet been given that region's number."""
    return ((benson.chains.cells[point] & (benson.owner | WALL)) | benson.region_at[point]) == 0


cdef inline bint is_listed(const int* roots, int root) noexcept nogil:
    return (roots[0] == root) | (roots[1] == root) | (roots[2] == root) | (roots[3] == root)


cdef inline bint narrow_vital(Region* region, const Chains* chains, int point, int own_sides) noexcept nogil:
    """Keep in `region.vital` only the chains that this point touches too. Tell whether any are left.

    For the region's first point, `own_sides` has the sides whose chains start the list. It is 0 for the rest.
    """
    cdef int roots[4]
    cdef int side
    for side in range(4):
        roots[side] = find(chains, point + step_to(chains.stride, side))
    for side in range(4):
        if has_side(own_sides, side) and not is_listed(region.vital, roots[side]):
            region.vital[side] = roots[side]
        region.vital[side] = only_if(is_listed(roots, region.vital[side]), region.vital[side])
    return (region.vital[0] | region.vital[1] | region.vital[2] | region.vital[3]) != 0


cdef inline void explore_region(Benson* benson, int start) noexcept nogil:
    cdef Chains* chains = benson.chains
    cdef int head = benson.regions[benson.region_count].end
    cdef int side, point, neighbor, own_sides, tail = head + 1, interior = 0
    cdef bint is_first = True, may_be_vital = True
    benson.region_count += 1
    cdef Region* region = benson.regions + benson.region_count
    memset(region, 0, sizeof(Region))
    region.start, benson.points[head], benson.region_at[start] = head, start, benson.region_count
    while head < tail:
        point = benson.points[head]
        head += 1
        for side in range(4):
            neighbor = point + step_to(chains.stride, side)
            if is_unexplored(benson, neighbor):
                benson.region_at[neighbor] = benson.region_count
                benson.points[tail] = neighbor
                tail += 1
        own_sides = sides_with(chains.cells + point, chains.stride, benson.owner)
        interior += own_sides == 0
        if may_be_vital and (benson.allows_suicide or not (chains.cells[point] & STONE)):
            may_be_vital = narrow_vital(region, chains, point, own_sides if is_first else 0)
            is_first = False
    region.end, region.is_small = tail, interior <= 1
    for side in range(4):
        benson.eyes[region.vital[side]] += 1


cdef inline void discard_region(Benson* benson, Region* region) noexcept nogil:
    cdef int side, root
    region.is_discarded = True
    for side in range(4):
        root = region.vital[side]
        benson.eyes[root] -= 1
        if root and benson.eyes[root] == 1:
            append_point(&benson.doomed, root)


cdef inline void discard_regions_around(Benson* benson, int root) noexcept nogil:
    cdef Points stones = scratch_list(benson.chains)
    cdef Region* region
    cdef int index, side, stride = benson.chains.stride
    list_stones(benson.chains, root, &stones)
    for index in range(stones.count):
        for side in range(4):
            region = benson.regions + benson.region_at[stones.items[index] + step_to(stride, side)]
            if not region.is_discarded:
                discard_region(benson, region)


cdef inline Points find_safe(
    Benson* benson, Chains* chains, int owner, bint allows_suicide, const uint8_t* wanted
) noexcept nogil:
    """Return one colour's pass-alive stones and territory. The list lasts until the next call.

    Unless `wanted` is NULL, only the regions that it flags are considered.
    """
    cdef Region* region
    cdef int point, index, survivors = 0
    benson.chains, benson.owner, benson.allows_suicide = chains, owner, allows_suicide
    memset(benson.region_at, 0, chains.points * sizeof(uint16_t))
    memset(benson.eyes, 0, chains.points * sizeof(int))
    benson.region_count = benson.doomed.count = 0
    benson.regions[0].end, benson.regions[0].is_discarded = 0, True
    for point in range(chains.points):
        if (wanted == NULL or wanted[point]) and is_unexplored(benson, point):
            explore_region(benson, point)

    for point in range(chains.points):
        if ((chains.cells[point] & owner) != 0) & (find(chains, point) == point):
            if benson.eyes[point] < 2:
                append_point(&benson.doomed, point)
            else:
                survivors += 1
    cdef Points safe = Points(benson.doomed.items, 0)
    if survivors == 0:
        return safe
    while benson.doomed.count:
        benson.doomed.count -= 1
        discard_regions_around(benson, benson.doomed.items[benson.doomed.count])

    for point in range(chains.points):
        if (chains.cells[point] & owner) and benson.eyes[find(chains, point)] >= 2:
            append_point(&safe, point)
    for index in range(1, benson.region_count + 1):
        region = benson.regions + index
        if region.is_small and not region.is_discarded:
            for point in range(region.start, region.end):
                append_point(&safe, benson.points[point])
    return safe


cdef inline bint benson_open(Benson* benson, const Chains* shape) noexcept nogil:
    """Allocate the memory, which `benson_close` frees. Return False if there is none."""
    cdef size_t points = shape.points, most_regions = (shape.area // 2) + 2
    cdef size_t bytes_per_point = sizeof(int) + (3 * sizeof(uint16_t))
    benson.regions = <Region*>malloc((most_regions * sizeof(Region)) + (points * bytes_per_point))
    if benson.regions == NULL:
        return False
    benson.eyes = <int*>(benson.regions + most_regions)
    benson.region_at = <uint16_t*>(benson.eyes + points)
    benson.points = benson.region_at + points
    benson.doomed.items = benson.points + points
    return True


cdef inline bint lies_between_colors(const Chains* chains, int point) noexcept nogil:
    """Tell whether a point is empty, and touches stones of both colours."""
    cdef const uint8_t* cell = chains.cells + point
    if cell[0] & STONE:
        return False
    return sides_with(cell, chains.stride, BLACK_STONE) and sides_with(cell, chains.stride, WHITE_STONE)


cdef inline bint has_open_space(const Chains* chains) noexcept nogil:
    """Tell whether two empty points side by side touch no stone. Then the game cannot be played out."""
    cdef const uint8_t* cell
    cdef int point
    cdef bint is_open, was_open = False
    for point in range(row_start(chains, 0), row_start(chains, chains.rows) - 1):
        cell = chains.cells + point
        is_open = not (cell[0] & (STONE | WALL) or sides_with(cell, chains.stride, STONE))
        if is_open and was_open:
            return True
        was_open = is_open
    return False


cdef inline bint mark_pass_alive(
    Benson* benson, Chains* chains, bint allows_suicide, int8_t* marks
) noexcept nogil:
    """Write 1, -1 or 0 for each action, and tell whether the game is played out.

    It is if all is pass-alive, but for neutral points that touch both colours.
    """
    cdef Points safe
    cdef int color, index
    memset(marks, 0, chains.area)
    for color in range(BLACK_STONE, WHITE_STONE + 1):
        safe = find_safe(benson, chains, color, allows_suicide, NULL)
        for index in range(safe.count):
            marks[action_at(chains, safe.items[index])] = player_of(color)
    for index in range(chains.area):
        if marks[index] == 0 and not lies_between_colors(chains, point_at(chains, index)):
            return False
    return True
