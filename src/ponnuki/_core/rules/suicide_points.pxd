# Keeps the `suicide_for` bits of the cells, which mark the empty points where a colour's stone would have
# no liberty. With them, a legal mask is one sweep over the cells.
#
# Only an *enclosed* point, which is one with no empty neighbour, can be suicide. `Game.suicide_bits` says
# whether the bits are up to date.

from libc.stdint cimport uint8_t, uint64_t

from ponnuki._core.kernels.dispatch cimport PN_SWEEP, kernels
from ponnuki._core.rules.cells cimport (
    BLACK_STONE, FILLED, MARKED, STONE, SUICIDE_BITS, WHITE_STONE, empty_sides, opponent, sides_with,
    suicide_for,
)
from ponnuki._core.rules.flood cimport Points, spread, unmark
from ponnuki._core.rules.sides cimport (
    ALL_SIDES, DOWN, LEFT, RIGHT, UP, Sides, keeps_a_liberty, lowest_bit, only_if, step_to,
)
from ponnuki._core.rules.union_find cimport (
    Chains, may_be_in_atari, row_start, scratch_list, sides_at, sides_maybe_in_atari,
)

cdef enum:
    LARGEST_UPDATED_AREA = 32767  # on a larger board, the stone count of a chain may overflow
    ENCLOSED = 0  # in place of the bits that a sweep looks for

# An iterator over the empty points that have any of some bits, or over the ENCLOSED ones.
cdef struct Sweep:
    int start, end  # the first point of the present block of cells, and the wall after the last point
    uint64_t found  # the points of that block that are still to come
    uint8_t bits


cdef inline Sweep sweep_for(const Chains* chains, int bits) noexcept nogil:
    return Sweep(row_start(chains, 0) - PN_SWEEP, row_start(chains, chains.rows) - 1, 0, bits)


cdef inline int next_point(const Chains* chains, Sweep* sweep) noexcept nogil:
    """Return the next point of a sweep, or 0 at its end."""
    cdef const uint8_t* block
    while sweep.found == 0:
        sweep.start += PN_SWEEP
        if sweep.start >= sweep.end:
            return 0
        block = chains.cells + sweep.start
        if sweep.bits == ENCLOSED:
            sweep.found = kernels.enclosed(block, chains.stride)
        else:
            sweep.found = kernels.empty_with(block, sweep.bits)
    cdef int point = sweep.start + lowest_bit(sweep.found)
    sweep.found &= sweep.found - 1
    return point if point < sweep.end else 0


cdef inline void mark_if_suicide(Chains* chains, int point) noexcept nogil:
    cdef Sides black = sides_at(chains, point, BLACK_STONE), white = black
    white.friends, white.enemies = black.enemies, black.friends
    cdef int bits = only_if(not keeps_a_liberty(black), suicide_for(BLACK_STONE))
    bits |= only_if(not keeps_a_liberty(white), suicide_for(WHITE_STONE))
    chains.cells[point] = (chains.cells[point] & ~SUICIDE_BITS) | bits


cdef inline void find_suicide_points(Chains* chains) noexcept nogil:
    """Compute all the bits from nothing."""
    cdef uint8_t* cells = chains.cells
    cdef Sweep enclosed = sweep_for(chains, ENCLOSED)
    cdef int point, points = chains.points
    for point in range(points):
        cells[point] &= ~SUICIDE_BITS
    while (point := next_point(chains, &enclosed)):
        mark_if_suicide(chains, point)


cdef inline void mark_a_liberty(Chains* chains, int stone) noexcept nogil:
    """Update the bits at one liberty of a chain, which must have some. In atari, that is its last one.

    The flood does not mark its first stone, and so may come to it again, which does no harm.
    """
    cdef Points stones = scratch_list(chains)
    cdef int head = 0, sides = empty_sides(chains.cells + stone, chains.stride)
    while sides == 0:
        spread(chains.cells, chains.stride, stone, chains.cells[stone] & STONE, MARKED, &stones)
        stone, head = stones.items[head], head + 1
        sides = empty_sides(chains.cells + stone, chains.stride)
    unmark(chains.cells, stones)
    cdef int liberty = stone + step_to(chains.stride, lowest_bit(sides))
    if empty_sides(chains.cells + liberty, chains.stride) == 0:
        mark_if_suicide(chains, liberty)


cdef inline int enclosed_sides(const uint8_t* cell, Py_ssize_t stride) noexcept nogil:
    """Return the sides of a stone on which there is an enclosed point.

    Beside an edge it reads a row beyond the wall. That is in the same allocation, and its bit is dropped.
    """
    cdef int around_left = sides_with(cell - 1, stride, FILLED)
    cdef int around_right = sides_with(cell + 1, stride, FILLED)
    cdef int two_rows_away = sides_with(cell, 2 * stride, FILLED) & ((1 << UP) | (1 << DOWN))
    cdef int across = ((around_left == ALL_SIDES) << LEFT) | ((around_right == ALL_SIDES) << RIGHT)
    return empty_sides(cell, stride) & (across | (around_left & around_right & two_rows_away))


cdef inline void update_suicide_points(Chains* chains, int point, int color) noexcept nogil:
    """Update the bits after a stone that captured nothing. They must have been right before it.

    Only two kinds of point can change: an empty neighbour that is now enclosed, and the last liberty of
    a chain that is now in atari. No chain leaves atari, except one whose last liberty was this point.
    """
    cdef const uint8_t* cell = chains.cells + point
    cdef int stride = chains.stride, enclosed = enclosed_sides(cell, stride)
    cdef int maybe_in_atari = sides_maybe_in_atari(chains, point) & sides_with(cell, stride, opponent(color))
    while enclosed:
        mark_if_suicide(chains, point + step_to(stride, lowest_bit(enclosed)))
        enclosed &= enclosed - 1
    while maybe_in_atari:
        mark_a_liberty(chains, point + step_to(stride, lowest_bit(maybe_in_atari)))
        maybe_in_atari &= maybe_in_atari - 1
    if may_be_in_atari(chains, point):
        mark_a_liberty(chains, point)
