# One move on a flat board (see flat_flood.pxd), with no chains kept from one call to the next.
#
# The cells must be valid, and the action from 0 to the pass. A refused move writes nothing. A function that
# takes a `Flood` adds to its marks and its queue, which therefore show one move only if it was clear.

from libc.stdint cimport int8_t
from libc.string cimport memcpy

from ponnuki._core.arrays.flood cimport (
    Flood,
    Neighbors,
    breathes,
    cell_t,
    flood_close,
    flood_open,
    index_of,
    look_around,
    spot_of,
)
from ponnuki._core.rules.sides cimport (
    Sides,
    can_breathe,
    has_side,
    is_playable,
    lowest_bit,
    makes_ko,
    step_to,
)
from ponnuki._core.rules.status cimport IS_OCCUPIED, IS_SUICIDE, LACKS_MEMORY

cdef extern from "kernels/cells.h" nogil:
    bint cells_are_valid "pn_cells_are_valid"(const void* cells, size_t count, size_t width, bint is_float)

cdef enum:
    NO_KO = -1
    NO_STONE = -2  # where a move is said to have captured


cdef inline Sides flat_sides(const Flood* flood, const cell_t* cells, int spot, int player) noexcept nogil:
    """Return what a stone here would have around it, with nothing yet `in_atari`."""
    cdef Neighbors around
    cdef Sides sides
    cdef int side, is_on_the_board
    cdef cell_t cell
    sides.liberties = sides.friends = sides.foes = sides.in_atari = 0
    look_around(flood, spot, &around)
    for side in range(4):
        cell, is_on_the_board = cells[around.indices[side]], around.spots[side] != spot
        sides.liberties |= (is_on_the_board & (cell == 0)) << side
        sides.friends |= (is_on_the_board & (cell == player)) << side
        sides.foes |= (is_on_the_board & (cell == -player)) << side
    return sides


cdef inline int smothered_sides(Flood* flood, const cell_t* cells, int spot, int wanted) noexcept nogil:
    """Return those of the `wanted` sides whose chain has no liberty but this spot, and queue its stones."""
    cdef Neighbors around
    cdef int side, smothered = 0
    look_around(flood, spot, &around)
    for side in range(4):
        if has_side(wanted, side) and not breathes(flood, cells, around.spots[side], index_of(flood, spot)):
            smothered |= 1 << side
    return smothered


cdef inline Sides sides_of_move(Flood* flood, const cell_t* cells, int spot, int player) noexcept nogil:
    """Return a stone's sides, flooding only as much as decides its fate, and queue what it would remove."""
    cdef Sides sides = flat_sides(flood, cells, spot, player)
    sides.in_atari = smothered_sides(flood, cells, spot, sides.foes)
    cdef int queued = flood.smothered
    if (sides.liberties | sides.in_atari) == 0:
        sides.in_atari = smothered_sides(flood, cells, spot, sides.friends)
        if can_breathe(sides):
            flood.smothered = queued
    return sides


cdef inline bint is_quiet(
    const cell_t* cells, int rows, int cols, unsigned action, int player
) noexcept nogil:
    """Tell, without a branch, that a stone here and each foe beside it plainly keep a liberty.

    It only looks two points away, so False decides nothing. It spares most moves a flood: without it a step
    in a stack takes 8% longer.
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


cdef inline int play_flat(
    Flood* flood, const cell_t* cells, cell_t* result, int action, int player, bint allows_suicide
) noexcept nogil:
    """Write the next position, which may be in place. Return the stones captured, or a negated Verdict."""
    cdef Sides sides
    cdef int stone
    cdef bint survives = False
    if action < flood.area:
        if cells[action] != 0:
            return -<int>IS_OCCUPIED
        sides = sides_of_move(flood, cells, spot_of(flood, action), player)
        if not is_playable(sides, allows_suicide):
            return -<int>IS_SUICIDE
        survives = can_breathe(sides)
    if result != cells:
        memcpy(result, cells, flood.area * sizeof(cell_t))
    if survives:
        result[action] = player
    for stone in range(flood.smothered):
        result[index_of(flood, flood.queue[stone])] = 0
    return flood.smothered if survives else 0


cdef inline int step_flat(
    const cell_t* cells, cell_t* result, int rows, int cols, int action, int player, bint allows_suicide
) noexcept nogil:
    """Do what `play_flat` does, and make its scratch only for the few moves that need it."""
    cdef Flood flood
    if action < rows * cols and is_quiet(cells, rows, cols, action, player):
        if result != cells:
            memcpy(result, cells, rows * cols * sizeof(cell_t))
        result[action] = player
        return 0
    if not flood_open(&flood, rows, cols):
        return -<int>LACKS_MEMORY
    cdef int captured = play_flat(&flood, cells, result, action, player, allows_suicide)
    flood_close(&flood)
    return captured


cdef inline int ko_flat(const int8_t* after, int rows, int cols, int action, int captured) noexcept nogil:
    """Return the point that a move has barred, given the board after it; or NO_KO, or NO_STONE."""
    cdef Flood shape  # only for its sizes
    if captured == 0:
        return NO_KO
    if action == rows * cols or after[action] == 0:
        return NO_STONE
    shape.rows, shape.cols = rows, cols
    cdef Sides sides = flat_sides(&shape, after, spot_of(&shape, action), after[action])
    if sides.liberties == 0:
        return NO_KO
    # If it is a ko, the one liberty is where the captured stone stood.
    cdef int side = lowest_bit(sides.liberties)
    sides.liberties ^= 1 << side
    return action + step_to(cols, side) if makes_ko(sides, captured) else NO_KO
