# The uniform policy for playouts, as docs/life.md defines it.

from libc.stdint cimport uint16_t, uint64_t

from ponnuki._core.playouts.board cimport (
    PlayoutBoard, is_own_eye, is_plainly_suicide, playout_play, playout_sides_at,
)
from ponnuki._core.rules.sides cimport Sides, keeps_a_liberty
from ponnuki._core.support.random cimport random_below


cdef inline bint move_at_random(PlayoutBoard* board, uint64_t* random, int color, int* ko) noexcept nogil:
    """Play a random stone, or return False if there is none. Refused points are swapped to the end."""
    cdef uint16_t* empty = board.empty.items
    cdef Py_ssize_t index, point, untried = board.empty.count
    cdef bint is_refused
    cdef Sides sides
    while untried:
        index = random_below(random, untried)
        point = empty[index]
        is_refused = is_own_eye(board, point, color) | (point == ko[0])
        # Once one point has been refused, most are probably eyes, and this test spares a mispredicted branch.
        if untried < board.empty.count:
            is_refused |= is_plainly_suicide(board, point, color)
        if not is_refused:
            sides = playout_sides_at(board, point, color)
            if sides.liberties or keeps_a_liberty(sides):
                ko[0] = playout_play(board, index, color, sides)
                return True
        untried -= 1
        empty[index], empty[untried] = empty[untried], point
    ko[0] = 0
    return False
