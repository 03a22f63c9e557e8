# The legal moves on a plain int8 array, and the moves that would repeat an earlier board.
#
# The cells must be valid, and the mask must not overlap them. Each function overwrites its `ArrayFlood`.

from libc.stdint cimport int8_t, uint8_t
from libc.string cimport memchr

from ponnuki._core.arrays.flood cimport (
    ArrayFlood, Neighbors, array_flood_clear, find_neighbors, index_of, row_col_of,
)
from ponnuki._core.arrays.move cimport NO_KO, array_sides_at, sides_of_move
from ponnuki._core.kernels.dispatch cimport PN_FEWER_OWN, PN_MORE_OWN, fits_bitboard, kernels
from ponnuki._core.rules.sides cimport is_playable, keeps_a_liberty


cdef enum:
    UNDECIDED_POINT = 2  # in a mask that is still being written


cdef inline void check_undecided(
    ArrayFlood* flood, const int8_t* cells, int player, bint allows_suicide, uint8_t* mask
) noexcept nogil:
    """Replace each UNDECIDED_POINT in a mask by whether it is legal.

    Each chain is flooded only once. If it has a liberty besides the point that it was asked about, then it
    has two, and so the answer holds at its other liberties as well.
    """
    cdef uint8_t* end = mask + flood.area
    cdef uint8_t* undecided = <uint8_t*>memchr(mask, UNDECIDED_POINT, flood.area)
    cdef int row_col
    array_flood_clear(flood)
    while undecided != NULL:
        row_col = row_col_of(flood, undecided - mask)
        if array_sides_at(flood, cells, row_col, player).liberties:
            undecided[0] = True
        else:
            undecided[0] = is_playable(sides_of_move(flood, cells, row_col, player), allows_suicide)
        undecided = <uint8_t*>memchr(undecided, UNDECIDED_POINT, end - undecided)


cdef inline void write_array_mask(
    ArrayFlood* flood, const int8_t* cells, int player, int ko, bint allows_suicide, uint8_t* mask
) noexcept nogil:
    """Write 1 or 0 for each action. `ko` is an action to ban, or NO_KO."""
    cdef int index, area = flood.area
    cdef bint has_undecided = True
    if fits_bitboard(flood.rows, flood.cols):  # it decides nearly every point, five times as fast as floods
        has_undecided = kernels.legal_points(
            <uint8_t*>cells, flood.rows, flood.cols, player, UNDECIDED_POINT, mask
        )
    else:
        for index in range(area):
            mask[index] = <uint8_t>UNDECIDED_POINT if cells[index] == 0 else 0
    mask[area] = True
    if has_undecided:
        check_undecided(flood, cells, player, allows_suicide, mask)
    if ko != NO_KO:
        mask[ko] = False


cdef inline int first_added_stone(
    const ArrayFlood* flood, const int8_t* cells, const int8_t* past, int player
) noexcept nogil:
    """Return the first point where only `past` has a stone of this player's. There must be one."""
    cdef int index = 0
    while index < flood.area - 1 and not ((past[index] == player) & (cells[index] != player)):
        index += 1
    return index


cdef inline int liberty_of_removed_stone(
    const ArrayFlood* flood, const int8_t* cells, const int8_t* past, int player
) noexcept nogil:
    """Return a liberty of one of the player's stones that `past` lacks, or -1."""
    cdef Neighbors around
    cdef int index, side
    for index in range(flood.area):
        if cells[index] == player and past[index] != player:
            find_neighbors(flood, row_col_of(flood, index), &around)
            for side in range(4):
                if cells[around.indices[side]] == 0:
                    return around.indices[side]
    return -1


cdef inline bint leads_to(
    ArrayFlood* flood, const int8_t* cells, const int8_t* past, int action, int player
) noexcept nogil:
    """Tell whether a stone on this empty point turns `cells` into `past`."""
    cdef int index, changed = 0, area = flood.area
    array_flood_clear(flood)
    cdef bint survives = keeps_a_liberty(sides_of_move(flood, cells, row_col_of(flood, action), player))
    for index in range(flood.captured):
        if past[index_of(flood, flood.queue[index])] != 0:
            return False
    for index in range(area):
        changed += past[index] != cells[index]
    return past[action] == (player if survives else 0) and changed == flood.captured + survives


cdef inline void mask_repetition(
    ArrayFlood* flood, const int8_t* cells, const int8_t* past, int player, bint allows_suicide, uint8_t* mask
) noexcept nogil:
    """Remove from a mask the move, if there is one, that turns `cells` into `past`."""
    cdef int action = -1, differences = kernels.compare(cells, past, flood.area, player)
    # A move either adds a stone of the mover's and takes none, or is a suicide and only takes some.
    if (differences & (PN_MORE_OWN | PN_FEWER_OWN)) == PN_MORE_OWN:
        action = first_added_stone(flood, cells, past, player)
    elif allows_suicide and differences == PN_FEWER_OWN:
        action = liberty_of_removed_stone(flood, cells, past, player)
    if action >= 0 and mask[action] and leads_to(flood, cells, past, action, player):
        mask[action] = False


cdef inline bint is_legal_on_array(
    ArrayFlood* flood, const int8_t* cells, int action, int player, int ko, bint allows_suicide
) noexcept nogil:
    """Return one entry of the mask. The flood must be clear."""
    if action == flood.area:
        return True
    if cells[action] != 0 or action == ko:
        return False
    cdef int row_col = row_col_of(flood, action)
    if array_sides_at(flood, cells, row_col, player).liberties:
        return True
    return is_playable(sides_of_move(flood, cells, row_col, player), allows_suicide)
