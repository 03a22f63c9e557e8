# Capture, suicide and ko, as decided by the four neighbours of a point.
#
# A *set of sides* has one bit for each of up, left, right and down. Games, playouts and plain arrays each
# fill in a `Sides` in their own way, and then all use these functions.

from libc.stdint cimport uint64_t

cdef extern from "rules/sides.h" nogil:
    int count_sides "pn_count_sides"(int sides)
    int lowest_bit "pn_lowest_bit"(uint64_t bits)

cdef enum:
    UP = 0
    LEFT = 1
    RIGHT = 2
    DOWN = 3
    ALL_SIDES = 15

# The neighbours of a stone that is about to be played, as sets of sides. An edge is in none of them.
cdef struct Sides:
    int liberties
    int friends
    int enemies
    int in_atari  # chains whose last liberty is this point; the bit is junk for a side with no stone


cdef inline int only_if(bint condition, int value) noexcept nogil:
    """Return `value` or 0, without a branch. `condition` must be exactly 0 or 1."""
    return value & -<int>condition


cdef inline bint has_side(int sides, int side) noexcept nogil:
    return (sides >> side) & 1


cdef inline int step_to(int stride, int side) noexcept nogil:
    """Return the distance to the neighbour on one side, where rows are `stride` apart."""
    return -stride if side == UP else -1 if side == LEFT else 1 if side == RIGHT else stride


cdef inline int captured_sides(Sides sides) noexcept nogil:
    """Return the sides on which the stone captures. One chain can show on several."""
    return sides.enemies & sides.in_atari


cdef inline bint keeps_a_liberty(Sides sides) noexcept nogil:
    """Tell whether the stone has a liberty once its captures are removed. If not, it is a suicide."""
    cdef int safe_friends = sides.friends & ~sides.in_atari
    return (sides.liberties | captured_sides(sides) | safe_friends) != 0


cdef inline bint is_playable(Sides sides, bint allows_suicide) noexcept nogil:
    """Tell whether the rules allow the stone, ko aside. A lone stone may never die by its own move."""
    return keeps_a_liberty(sides) | (allows_suicide & (sides.friends != 0))


cdef inline bint makes_ko(Sides sides, int captured) noexcept nogil:
    """Tell whether a stone that captured this many could be taken straight back, alone."""
    return (captured == 1) & ((sides.liberties | sides.friends) == 0)
