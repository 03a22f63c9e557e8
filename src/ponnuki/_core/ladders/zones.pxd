# The relevance zone of a ladder: the part of the board that its result depends on.
#
# A `Zone` only approximates a set of points, by the rows, columns and diagonals that the set meets. Each of
# the four kinds of line is a set of 32 bits that wraps round. That fits closely round a local fight, and
# round a long ladder too. If two zones do not overlap, their sets have no point in common.

from libc.stdint cimport uint32_t

cdef struct Zone:
    uint32_t lines[4]


cdef inline void tabulate_zones(Zone* table, unsigned points, unsigned stride) noexcept nogil:
    """Write the zone that holds just one point, for each point of a walled board."""
    cdef unsigned point, row = 0, col = 0
    for point in range(points):
        table[point].lines[0], table[point].lines[1] = 1U << (row % 32), 1U << (col % 32)
        table[point].lines[2], table[point].lines[3] = 1U << ((row + col) % 32), 1U << ((row - col) % 32)
        col += 1
        if col == stride:
            row, col = row + 1, 0


cdef inline Zone empty_zone() noexcept nogil:
    cdef Zone zone
    zone.lines[0] = zone.lines[1] = zone.lines[2] = zone.lines[3] = 0
    return zone


cdef inline void extend_zone(Zone* zone, const Zone* other) noexcept nogil:
    cdef Zone added = other[0]  # a copy, so that the compiler may use one vector
    cdef int kind
    for kind in range(4):
        zone.lines[kind] |= added.lines[kind]


cdef inline bint zones_overlap(const Zone* first, const Zone* second) noexcept nogil:
    cdef bint meet = True
    cdef int kind
    for kind in range(4):
        meet &= (first.lines[kind] & second.lines[kind]) != 0
    return meet
