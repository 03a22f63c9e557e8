# The legal moves on a flat int8 board (see flat_flood.pxd), and those that would bring an earlier one back.
#
# The cells must be valid. Each function spoils its `Flood`.

from libc.stdint cimport int8_t, uint8_t
from libc.string cimport memcmp

from ponnuki._cython.engine.flat_flood cimport ONE_ROW, Flood, Neighbors, flood_clear, look_around, spot_of
from ponnuki._cython.engine.flat_move cimport flat_sides, play_flat, read_move
from ponnuki._cython.engine.sides cimport is_playable


cdef inline void mask_flat(
    Flood* flood, const int8_t* cells, int player, bint allows_suicide, uint8_t* mask
) noexcept nogil:
    """Write the legal actions, ko aside.

    The marks carry over, so each chain is flooded once. A chain that has a liberty besides the point it was
    asked about has two, so the answer holds at its other points as well.
    """
    cdef int row, col, spot, index = 0
    flood_clear(flood)
    for row in range(flood.rows):
        for col in range(flood.cols):
            spot = (row * ONE_ROW) + col
            mask[index] = cells[index] == 0 and (
                flat_sides(flood, cells, spot, player).liberties != 0
                or is_playable(read_move(flood, cells, spot, player), allows_suicide)
            )
            index += 1
    mask[index] = True


cdef inline int way_back(
    const Flood* flood, const int8_t* cells, const int8_t* past, int player, bint gains
) noexcept nogil:
    """Return the point of the stone that `past` gains, or else a liberty of those it loses; or -1."""
    cdef Neighbors around
    cdef int index, side
    for index in range(flood.area):
        if gains:
            if past[index] == player and cells[index] != player:
                return index
        elif cells[index] == player and past[index] != player:
            look_around(flood, spot_of(flood, index), &around)
            for side in range(4):
                if cells[around.indices[side]] == 0:
                    return around.indices[side]
    return -1


cdef inline void mask_repeat(
    Flood* flood, const int8_t* cells, const int8_t* past, int player, int8_t* trial, uint8_t* mask
) noexcept nogil:
    """Mask the stone, if there is one, that turns `cells` into `past`. `trial` is scratch for a board."""
    cdef int index, gained = 0, lost = 0
    for index in range(flood.area):
        gained += (past[index] == player) & (cells[index] != player)
        lost += (past[index] != player) & (cells[index] == player)
    # A move either adds one stone of the mover's, or is a suicide and only removes some.
    if gained + (lost > 0) != 1:
        return
    index = way_back(flood, cells, past, player, gained)
    if index < 0 or not mask[index]:
        return
    flood_clear(flood)
    if play_flat(flood, cells, trial, index, player, True) >= 0:
        mask[index] = memcmp(trial, past, flood.area) != 0
