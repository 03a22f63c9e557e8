# The `barred_for` bits of the cells: for each colour, the empty points where its stone could not breathe.
#
# Only an enclosed point, one with no empty neighbour, can be barred. The bits are not among the invariants
# of chains.pxd: game.pxd knows whether they are up to date. Both ways of updating spoil the scratch.

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from ponnuki._core.rules.cells cimport (
    BARRED,
    BLACK_STONE,
    FILLED,
    WHITE_STONE,
    barred_for,
    empty_sides,
    opponent,
    sides_with,
)
from ponnuki._core.rules.union_find cimport CONTACTS, ONE_STONE, Chains, find, row_start, sides_at
from ponnuki._core.rules.liberties cimport few_liberties
from ponnuki._core.rules.sides cimport Sides, can_breathe, lowest_bit, only_if, step_to

cdef extern from "kernels/rows.h" nogil:
    uint32_t pn_enclosed(const uint8_t* cell, Py_ssize_t stride)
    uint32_t pn_empty_with(const uint8_t* cell, uint8_t bits)

cdef enum:
    SWEEP = 16  # cells that those kernels answer for
    LARGEST_UPDATED_AREA = 32767  # above this, the size in a tally may wrap

# A walk over some of a board's empty points, in order.
cdef struct Sweep:
    int start, end  # the first point of the present block, and the wall after the last point
    uint32_t found  # the points of that block which are still to come
    uint8_t bits  # to look for; 0 looks for the enclosed points


cdef inline Sweep sweep_for(const Chains* chains, int bits) noexcept nogil:
    cdef Sweep sweep
    sweep.start, sweep.end = row_start(chains, 0) - SWEEP, row_start(chains, chains.rows) - 1
    sweep.found, sweep.bits = 0, bits
    return sweep


cdef inline int next_point(const Chains* chains, Sweep* sweep) noexcept nogil:
    """Return the next point of a sweep, or 0 at its end."""
    cdef const uint8_t* block
    while sweep.found == 0:
        sweep.start += SWEEP
        if sweep.start >= sweep.end:
            return 0
        block = chains.cells + sweep.start
        sweep.found = pn_empty_with(block, sweep.bits) if sweep.bits else pn_enclosed(block, chains.stride)
    cdef int point = sweep.start + lowest_bit(sweep.found)
    sweep.found &= sweep.found - 1
    return point if point < sweep.end else 0


cdef inline void judge_for_both(Chains* chains, int point) noexcept nogil:
    cdef Sides black = sides_at(chains, point, BLACK_STONE), white = black
    white.friends, white.foes = black.foes, black.friends
    cdef int barred = only_if(not can_breathe(black), barred_for(BLACK_STONE))
    barred |= only_if(not can_breathe(white), barred_for(WHITE_STONE))
    chains.cells[point] = (chains.cells[point] & ~BARRED) | barred


cdef inline void refresh_barred(Chains* chains) noexcept nogil:
    """Work all the bits out afresh."""
    cdef uint8_t* cells = chains.cells
    cdef Sweep enclosed = sweep_for(chains, 0)
    cdef int point, points = chains.points
    for point in range(points):
        cells[point] &= ~BARRED
    while (point := next_point(chains, &enclosed)):
        judge_for_both(chains, point)


cdef inline bint may_be_in_atari(const Chains* chains, int stone) noexcept nogil:
    """To touch its one liberty on k sides, a chain must wrap round it, which takes 2k - 1 stones."""
    cdef uint32_t tally = chains.tally[find(chains, stone)]
    cdef uint32_t contacts = tally & CONTACTS, size = tally // ONE_STONE
    return (contacts <= 4) & ((2 * contacts) <= (size + 1))


cdef inline void judge_last_liberty(Chains* chains, int stone) noexcept nogil:
    cdef uint16_t liberties[2]
    if few_liberties(chains, stone, 1, liberties, chains.scratch) == 1:
        judge_for_both(chains, liberties[0])


cdef inline void update_barred(Chains* chains, int point, int color) noexcept nogil:
    """Mend bits that were right before this stone, which removed nothing, was played.

    Only two kinds of point can change: an empty neighbour that is now enclosed, and the last liberty of
    a chain that is now in atari. No chain leaves atari, except one whose last liberty was this point.
    """
    cdef const uint8_t* cells = chains.cells
    cdef int side, neighbor, stride = chains.stride, enclosed = 0, pressed = 0
    cdef bint is_enclosed
    for side in range(4):
        neighbor = point + step_to(stride, side)
        pressed |= may_be_in_atari(chains, neighbor) << side
        # Beside a wall this looks at the point itself, to stay inside the board.
        neighbor = point + only_if((cells[neighbor] & FILLED) == 0, step_to(stride, side))
        is_enclosed = (neighbor != point) & (empty_sides(cells + neighbor, stride) == 0)
        enclosed |= is_enclosed << side
    pressed &= sides_with(cells + point, stride, opponent(color))
    while enclosed:
        judge_for_both(chains, point + step_to(stride, lowest_bit(enclosed)))
        enclosed &= enclosed - 1
    while pressed:
        judge_last_liberty(chains, point + step_to(stride, lowest_bit(pressed)))
        pressed &= pressed - 1
    if may_be_in_atari(chains, point):
        judge_last_liberty(chains, point)
