# What a tax takes from a count. A *patch* is a connected piece of one colour's stones and territory.
#
# `owners` has 1, -1 or 0 for each action. `land` is scratch, a byte for each point of the walled board, and
# the chains' scratch is spoiled too.

from libc.stdint cimport int8_t, uint8_t
from libc.string cimport memset

from ponnuki._core.rules.cells cimport BLACK_STONE, FILLED, STONE, WALL, empty_sides
from ponnuki._core.rules.union_find cimport Chains, action_at, row_start, scratch_list, sides_in_atari
from ponnuki._core.rules.flood cimport Points, mark
from ponnuki._core.rules.sides cimport has_side, step_to

cdef enum:
    HAS_ATARI = 64  # in `land`
    POINTS_A_GROUP = 2  # the eyes that it could never fill


cdef inline void load_land(const Chains* chains, const int8_t* owners, uint8_t* land) noexcept nogil:
    cdef int row, col
    cdef uint8_t* line
    memset(land, WALL, chains.points)
    for row in range(chains.rows):
        line = land + row_start(chains, row)
        for col in range(chains.cols):
            line[col] = <int>(owners[col] > 0) | (<int>(owners[col] < 0) << 1)
        owners += chains.cols


cdef inline void flag_ataris(const Chains* chains, uint8_t* land) noexcept nogil:
    """Flag a stone of each chain that is in atari and is its patch's own."""
    cdef int point, side, stone, sides
    for point in range(chains.points):
        sides = 0 if chains.cells[point] & FILLED else sides_in_atari(chains, point)
        for side in range(4 if sides else 0):
            stone = point + step_to(chains.stride, side)
            if has_side(sides, side) and (chains.cells[stone] & land[stone] & STONE):
                land[stone] |= HAS_ATARI


cdef inline Points patch_from(Chains* chains, uint8_t* land, int point) noexcept nogil:
    """Return the patch at a point, or nothing if there is none or it has been returned before."""
    cdef Points patch = scratch_list(chains)
    if land[point] & STONE:
        mark(land, chains.stride, point, &patch)
    return patch


cdef inline bint is_territory(const Chains* chains, const uint8_t* land, int point) noexcept nogil:
    return (chains.cells[point] & land[point] & STONE) == 0


cdef inline void drop_seki_patches(Chains* chains, int8_t* owners, uint8_t* land) noexcept nogil:
    """Leave only its stones to each patch that touches a neutral point, or has a stone in atari."""
    cdef Points patch
    cdef int start, index, point
    cdef bint is_seki
    load_land(chains, owners, land)
    flag_ataris(chains, land)
    for start in range(chains.points):
        patch, is_seki = patch_from(chains, land, start), False
        for index in range(patch.count):
            point = patch.items[index]
            is_seki |= ((land[point] & HAS_ATARI) | empty_sides(land + point, chains.stride)) != 0
        for index in range(patch.count if is_seki else 0):
            if is_territory(chains, land, patch.items[index]):
                owners[action_at(chains, patch.items[index])] = 0


cdef inline void tax_groups(Chains* chains, const int8_t* owners, uint8_t* land, int* taxes) noexcept nogil:
    """Add what TAX_ALL takes from Black, and then from White, to `taxes`. Each patch with territory pays."""
    cdef Points patch
    cdef int start, index
    load_land(chains, owners, land)
    for start in range(chains.points):
        patch = patch_from(chains, land, start)
        for index in range(patch.count):
            if is_territory(chains, land, patch.items[index]):
                taxes[(land[start] & STONE) - BLACK_STONE] += POINTS_A_GROUP
                break
