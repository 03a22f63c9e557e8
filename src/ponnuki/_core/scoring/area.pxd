# The Tromp-Taylor count: stones, and the empty regions that border one colour only.
#
# Most boards are counted by bitboards, which take under a twentieth of the time of the general flood. A
# function that takes a `Flood` spoils it, and it must be open for the board's shape.

from libc.stdint cimport int8_t, uint8_t
from libc.stdlib cimport free, malloc

from ponnuki._core.rules.union_find cimport Chains, row_start, write_stones
from ponnuki._core.arrays.flood cimport (
    SEEN,
    UNSEEN,
    Flood,
    Neighbors,
    flood_clear,
    flood_close,
    flood_open,
    index_of,
    look_around,
    spot_of,
)

cdef extern from "kernels/bitboards.h" nogil:
    bint pn_fits_bitboard(int rows, int cols)
    int pn_bitboard_area(const uint8_t* cells, int rows, int cols, int stride, int8_t* owners)


cdef inline int flood_region(Flood* flood, const int8_t* cells, int start, int* owner) noexcept nogil:
    """Queue the empty region at index `start`, and return its size. `owner` gets 1, -1 or 0.

    This is not `breathes`, which stops at the first liberty and keeps no borders.
    """
    cdef Neighbors around
    cdef int side, index, head = 0, tail = 1
    cdef bint meets_black = False, meets_white = False
    flood.marks[start], flood.queue[0] = SEEN, spot_of(flood, start)
    while head < tail:
        look_around(flood, flood.queue[head], &around)
        head += 1
        for side in range(4):
            index = around.indices[side]
            meets_black |= cells[index] > 0
            meets_white |= cells[index] < 0
            if cells[index] == 0 and flood.marks[index] == UNSEEN:
                flood.marks[index], flood.queue[tail] = SEEN, around.spots[side]
                tail += 1
    owner[0] = <int>meets_black - <int>meets_white
    return tail


cdef inline int area_flat(Flood* flood, const int8_t* cells, int8_t* owners) noexcept nogil:
    """Return Black's area minus White's. `owners`, which may be NULL or `cells`, gets each point's."""
    cdef int start, member, size, owner, total = 0
    if pn_fits_bitboard(flood.rows, flood.cols):
        return pn_bitboard_area(<const uint8_t*>cells, flood.rows, flood.cols, flood.cols, owners)
    flood_clear(flood)
    for start in range(flood.area):
        if flood.marks[start] != UNSEEN:
            continue
        if cells[start] != 0:
            total += cells[start]
            if owners != NULL:
                owners[start] = cells[start]
            continue
        size = flood_region(flood, cells, start, &owner)
        total += owner * size
        if owners != NULL:
            for member in range(size):
                owners[index_of(flood, flood.queue[member])] = owner
    return total


cdef inline int area_of(const Chains* chains, Flood* flood, int8_t* owners) noexcept nogil:
    """Do the same for a walled board. The pointers may be NULL only if the board `pn_fits_bitboard`."""
    cdef const uint8_t* first = chains.cells + row_start(chains, 0)
    if pn_fits_bitboard(chains.rows, chains.cols):
        return pn_bitboard_area(first, chains.rows, chains.cols, chains.stride, owners)
    write_stones(chains, chains.cells, owners)
    return area_flat(flood, owners, owners)


cdef inline bint area_alone(const Chains* chains, int* total) noexcept nogil:
    """Count a walled board with scratch of its own, if any is needed. Return False if there is no memory."""
    cdef Flood flood
    if pn_fits_bitboard(chains.rows, chains.cols):
        total[0] = area_of(chains, NULL, NULL)
        return True
    cdef int8_t* owners = <int8_t*>malloc(chains.area)
    cdef bint has_memory = owners != NULL and flood_open(&flood, chains.rows, chains.cols)
    if has_memory:
        total[0] = area_of(chains, &flood, owners)
        flood_close(&flood)
    free(owners)
    return has_memory
