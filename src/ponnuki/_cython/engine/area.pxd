# The Tromp-Taylor count: stones, and the empty regions that border one colour only.
#
# Each function spoils its `Flood`, which must be open for the board's shape.

from libc.stdint cimport int8_t

from ponnuki._cython.engine.chains cimport Chains, write_stones
from ponnuki._cython.engine.flat_flood cimport (
    BREATHING,
    UNSEEN,
    Flood,
    Neighbors,
    flood_clear,
    index_of,
    look_around,
    spot_of,
)


cdef inline int flood_region(Flood* flood, const int8_t* cells, int start, int* owner) noexcept nogil:
    """Queue the empty region at index `start`, and return its size. `owner` gets 1, -1 or 0."""
    cdef Neighbors around
    cdef int side, index, head = 0, tail = 1
    cdef bint meets_black = False, meets_white = False
    flood.marks[start], flood.queue[0] = BREATHING, spot_of(flood, start)
    while head < tail:
        look_around(flood, flood.queue[head], &around)
        head += 1
        for side in range(4):
            index = around.indices[side]
            meets_black |= cells[index] > 0
            meets_white |= cells[index] < 0
            if cells[index] == 0 and flood.marks[index] == UNSEEN:
                flood.marks[index], flood.queue[tail] = BREATHING, around.spots[side]
                tail += 1
    owner[0] = <int>meets_black - <int>meets_white
    return tail


cdef inline int area_flat(Flood* flood, const int8_t* cells, int8_t* owners) noexcept nogil:
    """Return Black's area minus White's. `owners`, which may be NULL or `cells`, gets each point's."""
    cdef int start, place, size, owner, total = 0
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
            for place in range(size):
                owners[index_of(flood, flood.queue[place])] = owner
    return total


cdef inline int area_of(const Chains* chains, Flood* flood, int8_t* owners) noexcept nogil:
    """Do the same for a walled board. `owners` must not be NULL."""
    write_stones(chains, chains.cells, owners)
    return area_flat(flood, owners, owners)
