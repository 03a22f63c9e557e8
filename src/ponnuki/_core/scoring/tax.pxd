# The taxes of the rules: the territory of groups in seki, and two points from every other group.
#
# `owners` has 1, -1 or 0 for each action. A *connected area* is a connected set of points with one owner.
# `areas` is scratch memory, with a byte for each point of the walled board.

from libc.stdint cimport int8_t, uint8_t
from libc.string cimport memset

from ponnuki._core.rules.cells cimport BLACK_STONE, FILLED, STONE, WALL, empty_sides
from ponnuki._core.rules.flood cimport Points, mark
from ponnuki._core.rules.sides cimport has_side, step_to
from ponnuki._core.rules.union_find cimport Chains, action_at, row_start, scratch_list, sides_in_atari

cdef enum:
    HAS_ATARI = 64  # a flag in `areas`
    TAX_PER_GROUP = 2  # the two eyes that a group can never fill


cdef inline void copy_owners(const Chains* chains, const int8_t* owners, uint8_t* areas) noexcept nogil:
    """Write the owners as a walled board, with the owner's colour in each cell."""
    cdef int row, col
    cdef uint8_t* line
    memset(areas, WALL, chains.points)
    for row in range(chains.rows):
        line = areas + row_start(chains, row)
        for col in range(chains.cols):
            line[col] = <int>(owners[col] > 0) | (<int>(owners[col] < 0) << 1)
        owners += chains.cols


cdef inline void flag_ataris(const Chains* chains, uint8_t* areas) noexcept nogil:
    """Set HAS_ATARI on a stone of each chain that is in atari within its own colour's area."""
    cdef int point, side, stone, sides
    for point in range(chains.points):
        if chains.cells[point] & FILLED:
            continue
        sides = sides_in_atari(chains, point)
        for side in range(4):
            stone = point + step_to(chains.stride, side)
            if has_side(sides, side) and (chains.cells[stone] & areas[stone] & STONE):
                areas[stone] |= HAS_ATARI


cdef inline Points connected_area_at(Chains* chains, uint8_t* areas, int point) noexcept nogil:
    """Return the connected area at a point. It is empty if the point is neutral, or was visited."""
    cdef Points area_points = scratch_list(chains)
    if areas[point] & STONE:
        mark(areas, chains.stride, point, &area_points)
    return area_points


cdef inline bint is_territory(const Chains* chains, const uint8_t* areas, int point) noexcept nogil:
    return (chains.cells[point] & areas[point] & STONE) == 0


cdef inline void drop_seki_areas(Chains* chains, int8_t* owners, uint8_t* areas) noexcept nogil:
    """Take the territory from each connected area that touches a neutral point or has a stone in atari.

    That is how KataGo recognises a seki.
    """
    cdef Points area_points
    cdef int start, index, point
    cdef bint is_seki
    copy_owners(chains, owners, areas)
    flag_ataris(chains, areas)
    for start in range(chains.points):
        area_points, is_seki = connected_area_at(chains, areas, start), False
        for index in range(area_points.count):
            point = area_points.items[index]
            is_seki |= ((areas[point] & HAS_ATARI) | empty_sides(areas + point, chains.stride)) != 0
        if not is_seki:
            continue
        for index in range(area_points.count):
            if is_territory(chains, areas, area_points.items[index]):
                owners[action_at(chains, area_points.items[index])] = 0


cdef inline void tax_groups(Chains* chains, const int8_t* owners, uint8_t* areas, int* taxes) noexcept nogil:
    """Add the tax of TAX_ALL to `taxes`, Black's and then White's. Each area with territory pays it."""
    cdef Points area_points
    cdef int start, index
    copy_owners(chains, owners, areas)
    for start in range(chains.points):
        area_points = connected_area_at(chains, areas, start)
        for index in range(area_points.count):
            if is_territory(chains, areas, area_points.items[index]):
                taxes[(areas[start] & STONE) - BLACK_STONE] += TAX_PER_GROUP
                break
