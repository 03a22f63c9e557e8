# The Tromp-Taylor count: the stones, and the empty regions that border only one colour.
#
# Boards that fit are counted by bitboards, in under a twentieth of the time of the flood fill here. A
# function that takes an `ArrayFlood` overwrites it, and it must be open for the board's size.

from libc.stdint cimport int8_t, uint8_t
from libc.stdlib cimport free, malloc

from ponnuki._core.arrays.flood cimport (
    SEEN, UNSEEN, ArrayFlood, Neighbors, array_flood_clear, array_flood_close, array_flood_open,
    find_neighbors, index_of, row_col_of,
)
from ponnuki._core.kernels.dispatch cimport fits_bitboard, kernels
from ponnuki._core.rules.union_find cimport Chains, row_start, write_stones


cdef inline int flood_region(ArrayFlood* flood, const int8_t* cells, int start, int* owner) noexcept nogil:
    """Queue the empty region at the action `start`, and return its size. `owner` receives 1, -1 or 0."""
    cdef Neighbors around
    cdef int side, index, head = 0, tail = 1
    cdef bint meets_black = False, meets_white = False
    flood.marks[start], flood.queue[0] = SEEN, row_col_of(flood, start)
    while head < tail:
        find_neighbors(flood, flood.queue[head], &around)
        head += 1
        for side in range(4):
            index = around.indices[side]
            meets_black |= cells[index] > 0
            meets_white |= cells[index] < 0
            if cells[index] == 0 and flood.marks[index] == UNSEEN:
                flood.marks[index], flood.queue[tail] = SEEN, around.row_cols[side]
                tail += 1
    owner[0] = <int>meets_black - <int>meets_white
    return tail


cdef inline int area_of_array(ArrayFlood* flood, const int8_t* cells, int8_t* owners) noexcept nogil:
    """Return Black's area minus White's, and write each point's owner.

    `owners` may be NULL, or `cells` itself.
    """
    cdef int start, member, size, owner, total = 0
    if fits_bitboard(flood.rows, flood.cols):
        return kernels.area(<const uint8_t*>cells, flood.rows, flood.cols, flood.cols, owners)
    array_flood_clear(flood)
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


cdef inline int area_of_chains(const Chains* chains, ArrayFlood* flood, int8_t* owners) noexcept nogil:
    """Return Black's area minus White's on a walled board, and write each point's owner."""
    cdef const uint8_t* first = chains.cells + row_start(chains, 0)
    if fits_bitboard(chains.rows, chains.cols):
        return kernels.area(first, chains.rows, chains.cols, chains.stride, owners)
    write_stones(chains, chains.cells, owners)
    return area_of_array(flood, owners, owners)


cdef inline bint count_area(const Chains* chains, int* total) noexcept nogil:
    """Write Black's area minus White's to `total`. Return False if there is no memory."""
    cdef ArrayFlood flood
    if fits_bitboard(chains.rows, chains.cols):
        total[0] = area_of_chains(chains, NULL, NULL)
        return True
    cdef int8_t* owners = <int8_t*>malloc(chains.area)
    cdef bint has_memory = owners != NULL and array_flood_open(&flood, chains.rows, chains.cols)
    if has_memory:
        total[0] = area_of_chains(chains, &flood, owners)
        array_flood_close(&flood)
    free(owners)
    return has_memory
