# One move on a plain array, with no chains kept from one call to the next.
#
# The cells must be valid, and the action must be on the board or the pass. A refused move writes nothing.
# A function that takes an `ArrayFlood` adds to its marks and its queue, so clear it between moves.

from libc.stdint cimport int8_t

from ponnuki._core.arrays.flood cimport (
    ArrayFlood, Neighbors, cell_t, find_neighbors, has_other_liberty, index_of,
)
from ponnuki._core.rules.sides cimport Sides, has_side, keeps_a_liberty

# An integer type has the number of its width in bytes.
cdef enum CellType:
    INT8_CELLS = 1
    INT16_CELLS = 2
    INT32_CELLS = 4
    INT64_CELLS = 8
    FLOAT_CELLS = 20
    DOUBLE_CELLS = 24

cdef enum:
    IS_FLOAT = 16  # added to the width of a float type
    NO_KO = -1
    NO_STONE = -2  # the caller says that a move captured, but there is no stone at its point

# move.pyx says what each of these does.
cdef int step_array(
    CellType kind, const void* cells, void* result, int rows, int cols, int action, int player, bint suicide
) noexcept nogil
cdef int mark_captures(ArrayFlood* flood, const int8_t* cells, int row_col, int player) noexcept nogil
cdef int ko_point_after(const int8_t* after, int rows, int cols, int action, int captured) noexcept nogil


cdef inline Sides array_sides_at(
    const ArrayFlood* flood, const cell_t* cells, int row_col, int player
) noexcept nogil:
    """Return the neighbours of a stone here. `in_atari` is left empty."""
    cdef Neighbors around
    cdef Sides sides
    cdef int side, is_on_the_board
    cdef cell_t cell
    sides.liberties = sides.friends = sides.enemies = sides.in_atari = 0
    find_neighbors(flood, row_col, &around)
    for side in range(4):
        cell, is_on_the_board = cells[around.indices[side]], around.row_cols[side] != row_col
        sides.liberties |= (is_on_the_board & (cell == 0)) << side
        sides.friends |= (is_on_the_board & (cell == player)) << side
        sides.enemies |= (is_on_the_board & (cell == -player)) << side
    return sides


cdef inline int sides_without_liberty(
    ArrayFlood* flood, const cell_t* cells, int row_col, int wanted
) noexcept nogil:
    """Return the `wanted` sides whose chain has no liberty but this point, and queue their stones."""
    cdef Neighbors around
    cdef int side, smothered = 0
    find_neighbors(flood, row_col, &around)
    for side in range(4):
        if (
            has_side(wanted, side)
            and not has_other_liberty(flood, cells, around.row_cols[side], index_of(flood, row_col))
        ):
            smothered |= 1 << side
    return smothered


cdef inline Sides sides_of_move(
    ArrayFlood* flood, const cell_t* cells, int row_col, int player
) noexcept nogil:
    """Return a stone's neighbours, and queue the stones that it removes. Flood no more than needed."""
    cdef Sides sides = array_sides_at(flood, cells, row_col, player)
    sides.in_atari = sides_without_liberty(flood, cells, row_col, sides.enemies)
    cdef int queued = flood.captured
    if (sides.liberties | sides.in_atari) == 0:
        sides.in_atari = sides_without_liberty(flood, cells, row_col, sides.friends)
        if keeps_a_liberty(sides):
            flood.captured = queued
    return sides
