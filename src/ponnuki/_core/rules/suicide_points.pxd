# Keeps the `suicide_for` bits of the cells, which mark the empty points where a colour's stone would have
# no liberty. With them, a legal mask is one sweep over the cells.
#
# Only an *enclosed* point, which is one with no empty neighbour, can be suicide. `Game.suicide_bits` says
# whether the bits are up to date.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from ponnuki._core.kernels.dispatch cimport PN_SWEEP, kernels
from ponnuki._core.rules.cells cimport (
    BLACK_STONE, FILLED, SUICIDE_BITS, WHITE_STONE, empty_sides, opponent, sides_with, suicide_for,
)
from ponnuki._core.rules.liberties cimport list_few_liberties
from ponnuki._core.rules.sides cimport Sides, keeps_a_liberty, lowest_bit, only_if, step_to
from ponnuki._core.rules.union_find cimport ONE_STONE, PSEUDO_LIBERTY_MASK, Chains, find, row_start, sides_at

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


cdef inline bint may_be_in_atari(const Chains* chains, int stone) noexcept nogil:
    """Return False if a chain's counts show that it has two liberties.

    To touch its one liberty on k sides, a chain must wrap round that point, which takes 2k - 1 stones.
    """
    cdef uint32_t counts = chains.counts[find(chains, stone)]
    cdef uint32_t pseudo_liberties = counts & PSEUDO_LIBERTY_MASK, size = counts // ONE_STONE
    return (pseudo_liberties <= 4) & ((2 * pseudo_liberties) <= (size + 1))


cdef inline void mark_last_liberty(Chains* chains, int stone) noexcept nogil:
    cdef uint16_t liberties[2]
    if list_few_liberties(chains, stone, 1, liberties, chains.scratch) == 1:
        mark_if_suicide(chains, liberties[0])


cdef inline void update_suicide_points(Chains* chains, int point, int color) noexcept nogil:
    """Update the bits after a stone that captured nothing. They must have been right before it.

    Only two kinds of point can change: an empty neighbour that is now enclosed, and the last liberty of
    a chain that is now in atari. No chain leaves atari, except one whose last liberty was this point.
    """
    cdef const uint8_t* cells = chains.cells
    cdef int side, neighbor, stride = chains.stride, enclosed = 0, maybe_in_atari = 0
    cdef bint is_enclosed
    for side in range(4):
        neighbor = point + step_to(stride, side)
        maybe_in_atari |= may_be_in_atari(chains, neighbor) << side
        # Beside a wall this looks at the point itself, to stay inside the board.
        neighbor = point + only_if((cells[neighbor] & FILLED) == 0, step_to(stride, side))
        is_enclosed = (neighbor != point) & (empty_sides(cells + neighbor, stride) == 0)
        enclosed |= is_enclosed << side
    maybe_in_atari &= sides_with(cells + point, stride, opponent(color))
    while enclosed:
        mark_if_suicide(chains, point + step_to(stride, lowest_bit(enclosed)))
        enclosed &= enclosed - 1
    while maybe_in_atari:
        mark_last_liberty(chains, point + step_to(stride, lowest_bit(maybe_in_atari)))
        maybe_in_atari &= maybe_in_atari - 1
    if may_be_in_atari(chains, point):
        mark_last_liberty(chains, point)
