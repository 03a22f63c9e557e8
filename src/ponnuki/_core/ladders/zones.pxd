# A *footprint* is a cheap outline of a set of points: the rows, columns and two kinds of diagonal that it
# meets, each as 32 bits that wrap round. It fits closely round a local fight, and round a ladder too.
#
# Two sets whose footprints do not `overlap` have no point in common.

from libc.stdint cimport uint32_t

cdef struct Footprint:
    uint32_t lines[4]


cdef inline void tabulate_footprints(Footprint* table, unsigned points, unsigned stride) noexcept nogil:
    """Write the footprint of each point of a walled board."""
    cdef unsigned point, row = 0, col = 0
    for point in range(points):
        table[point].lines[0], table[point].lines[1] = 1U << (row % 32), 1U << (col % 32)
        table[point].lines[2], table[point].lines[3] = 1U << ((row + col) % 32), 1U << ((row - col) % 32)
        col += 1
        if col == stride:
            row, col = row + 1, 0


cdef inline Footprint no_footprint() noexcept nogil:
    cdef Footprint footprint
    footprint.lines[0] = footprint.lines[1] = footprint.lines[2] = footprint.lines[3] = 0
    return footprint


cdef inline void widen(Footprint* footprint, const Footprint* other) noexcept nogil:
    cdef Footprint added = other[0]  # a copy, so that the compiler may use one vector
    cdef int kind
    for kind in range(4):
        footprint.lines[kind] |= added.lines[kind]


cdef inline bint overlap(const Footprint* first, const Footprint* second) noexcept nogil:
    cdef bint meet = True
    cdef int kind
    for kind in range(4):
        meet &= (first.lines[kind] & second.lines[kind]) != 0
    return meet
