# The cells of a walled board: one byte for each point, and what its bits mean.
#
# Rows are `stride = cols + 1` apart, so one column of wall serves both edges. There is also a row of wall
# above the board and one below, so every point has all eight neighbours in memory. A *point* is an index
# into this layout, whereas an *action* is the number that users see.

from libc.stdint cimport uint8_t

from ponnuki._core.rules.sides cimport ALL_SIDES

cdef extern from "rules/sides.h" nogil:
    # Returns the set of sides on which the neighbouring cell has any of `bits`.
    int sides_with "pn_sides_with"(const uint8_t* cell, Py_ssize_t stride, int bits)

cdef enum:
    BLACK_STONE = 1  # in the core a *colour* is one of these two, and a *player* is 1 or -1
    WHITE_STONE = 2
    STONE = 3
    WALL = 4
    FILLED = 7  # a stone or the wall; the kernels call it PN_FILLED
    HELD_SHIFT = 3  # one bit for each colour: see `ever_held_by`
    MARKED = 32  # visited by a flood fill, which must clear it again
    SUICIDE_SHIFT = 6  # one bit for each colour: see suicide_points.pxd
    SUICIDE_BITS = STONE << SUICIDE_SHIFT


cdef inline int opponent(int color) noexcept nogil:
    return STONE ^ color


cdef inline int color_of(int player) noexcept nogil:
    return BLACK_STONE + (player < 0)


cdef inline int player_of(int cell) noexcept nogil:
    """Return 1, -1 or 0 for a cell or a colour."""
    return (cell & BLACK_STONE) - ((cell & WHITE_STONE) >> 1)


cdef inline int ever_held_by(int color) noexcept nogil:
    """Return the bit which says that this colour has stood on a point at some time in the game."""
    return color << HELD_SHIFT


cdef inline int suicide_for(int color) noexcept nogil:
    return color << SUICIDE_SHIFT


cdef inline int empty_sides(const uint8_t* cell, Py_ssize_t stride) noexcept nogil:
    return ALL_SIDES ^ sides_with(cell, stride, FILLED)


cdef inline bint has_false_eye_diagonals(const uint8_t* cell, Py_ssize_t stride, int color) noexcept nogil:
    """Tell whether the opponent holds enough of a point's diagonals to make it a false eye."""
    cdef const uint8_t* above = cell - stride - 1
    cdef const uint8_t* below = cell + stride - 1
    cdef int enemy = opponent(color)
    cdef int enemy_diagonals = (
        <int>((above[0] & enemy) != 0) + ((above[2] & enemy) != 0)
        + ((below[0] & enemy) != 0) + ((below[2] & enemy) != 0)
    )
    cdef bint is_on_edge = ((above[0] | below[2]) & WALL) != 0
    return (enemy_diagonals + is_on_edge) >= 2


cdef inline bint is_eye(const uint8_t* cell, Py_ssize_t stride, int color) noexcept nogil:
    """Tell whether an empty cell is an own eye, as docs/life.md defines it."""
    cdef bint is_enclosed = sides_with(cell, stride, color | WALL) == ALL_SIDES
    return is_enclosed & (not has_false_eye_diagonals(cell, stride, color))
