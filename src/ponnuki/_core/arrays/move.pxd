# One move on a plain array, with no chains kept from one call to the next.
#
# The cells must be valid, and the action must be on the board or the pass. A refused move writes nothing.
# A function that takes an `ArrayFlood` adds to its marks and its queue, so clear it between moves.

from libc.stdint cimport int16_t, int32_t, int64_t, int8_t
from libc.string cimport memcpy

from ponnuki._core.arrays.flood cimport (
    ArrayFlood, Neighbors, array_flood_close, array_flood_open, cell_t, find_neighbors, has_other_liberty,
    index_of, row_col_of,
)
from ponnuki._core.rules.sides cimport (
    Sides, has_side, is_playable, keeps_a_liberty, lowest_bit, makes_ko, step_to,
)
from ponnuki._core.rules.status cimport IS_OCCUPIED, IS_SUICIDE, LEGAL, OUT_OF_MEMORY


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


cdef inline bint is_simple_move(
    const cell_t* cells, int rows, int cols, unsigned action, int player
) noexcept nogil:
    """Return True if a stone here, and each enemy beside it, has a liberty within two points.

    Such a move is legal and captures nothing. False decides nothing. This test has no branch, and spares most
    moves a flood fill. Without it, a step in a stack takes 8% longer.
    """
    cdef int row = action // <unsigned>cols, col = action - (row * cols)
    # A step off the board has length 0, so it lands on the point that it started from.
    cdef int up = -cols * (row > 0), down = cols * (row < rows - 1), left = -(col > 0), right = col < cols - 1
    cdef int far_up = up - (cols * (row > 1)), far_down = down + (cols * (row < rows - 2))
    cdef int far_left = left - (col > 1), far_right = right + (col < cols - 2)
    cdef const cell_t* at = cells + action
    cdef bint up_left = at[up + left] == 0, up_right = at[up + right] == 0
    cdef bint down_left = at[down + left] == 0, down_right = at[down + right] == 0
    cdef bint captures_nothing = (
        ((at[up] != -player) | up_left | up_right | (at[far_up] == 0))
        & ((at[down] != -player) | down_left | down_right | (at[far_down] == 0))
        & ((at[left] != -player) | up_left | down_left | (at[far_left] == 0))
        & ((at[right] != -player) | up_right | down_right | (at[far_right] == 0))
    )
    cdef bint has_liberty = (
        ((at[up] == 0) & (up != 0)) | ((at[down] == 0) & (down != 0))
        | ((at[left] == 0) & (left != 0)) | ((at[right] == 0) & (right != 0))
    )
    return (at[0] == 0) & captures_nothing & has_liberty


cdef inline int play_by_flood(
    ArrayFlood* flood, const cell_t* cells, cell_t* result, int action, int player, bint allows_suicide
) noexcept nogil:
    """Write the next position, which may be in place. Return the stones captured, or a negated Legality."""
    cdef Sides sides
    cdef int stone
    cdef bint survives = False
    if action < flood.area:
        if cells[action] != 0:
            return -<int>IS_OCCUPIED
        sides = sides_of_move(flood, cells, row_col_of(flood, action), player)
        if not is_playable(sides, allows_suicide):
            return -<int>IS_SUICIDE
        survives = keeps_a_liberty(sides)
    if result != cells:
        memcpy(result, cells, flood.area * sizeof(cell_t))
    if survives:
        result[action] = player
    for stone in range(flood.captured):
        result[index_of(flood, flood.queue[stone])] = 0
    return flood.captured if survives else 0


cdef inline int step_cells(
    const cell_t* cells, cell_t* result, int rows, int cols, int action, int player, bint allows_suicide
) noexcept nogil:
    """Do what `play_by_flood` does, but set up its scratch only for the few moves that need it."""
    cdef ArrayFlood flood
    if action < rows * cols and is_simple_move(cells, rows, cols, action, player):
        if result != cells:
            memcpy(result, cells, rows * cols * sizeof(cell_t))
        result[action] = player
        return 0
    if not array_flood_open(&flood, rows, cols):
        return -<int>OUT_OF_MEMORY
    cdef int captured = play_by_flood(&flood, cells, result, action, player, allows_suicide)
    array_flood_close(&flood)
    return captured


cdef inline int step_array(
    CellType kind, const void* cells, void* result, int rows, int cols, int action, int player, bint suicide
) noexcept nogil:
    """Write the next position, which may be in place. Return the stones captured, or a negated Legality."""
    if kind == INT8_CELLS:
        return step_cells(<const int8_t*>cells, <int8_t*>result, rows, cols, action, player, suicide)
    if kind == INT16_CELLS:
        return step_cells(<const int16_t*>cells, <int16_t*>result, rows, cols, action, player, suicide)
    if kind == INT32_CELLS:
        return step_cells(<const int32_t*>cells, <int32_t*>result, rows, cols, action, player, suicide)
    if kind == INT64_CELLS:
        return step_cells(<const int64_t*>cells, <int64_t*>result, rows, cols, action, player, suicide)
    if kind == FLOAT_CELLS:
        return step_cells(<const float*>cells, <float*>result, rows, cols, action, player, suicide)
    return step_cells(<const double*>cells, <double*>result, rows, cols, action, player, suicide)


cdef inline int mark_captures(ArrayFlood* flood, const int8_t* cells, int row_col, int player) noexcept nogil:
    """Mark as WITHOUT_LIBERTY the stones that `captured_stones` returns. Return a Legality."""
    if cells[index_of(flood, row_col)] == -player:
        return IS_OCCUPIED if has_other_liberty(flood, cells, row_col, -1) else LEGAL
    sides_without_liberty(flood, cells, row_col, array_sides_at(flood, cells, row_col, player).enemies)
    return LEGAL


cdef inline int ko_point_after(
    const int8_t* after, int rows, int cols, int action, int captured
) noexcept nogil:
    """Return the ko point that a move has made, given the board after it, or else NO_KO or NO_STONE."""
    cdef ArrayFlood shape  # only for its sizes
    if captured == 0:
        return NO_KO
    if action == rows * cols or after[action] == 0:
        return NO_STONE
    shape.rows, shape.cols = rows, cols
    cdef Sides sides = array_sides_at(&shape, after, row_col_of(&shape, action), after[action])
    if sides.liberties == 0:
        return NO_KO
    # If it is a ko, the one liberty is where the captured stone stood.
    cdef int side = lowest_bit(sides.liberties)
    sides.liberties ^= 1 << side
    return action + step_to(cols, side) if makes_ko(sides, captured) else NO_KO
