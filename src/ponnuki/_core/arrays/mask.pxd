# The legal moves on a flat int8 board (see flat_flood.pxd), and those that would bring an earlier one back.
#
# The cells must be valid, and the mask must not overlap them. Each function spoils its `Flood`.

from libc.stdint cimport int8_t, uint8_t
from libc.string cimport memchr

from ponnuki._core.arrays.flood cimport Flood, Neighbors, flood_clear, index_of, look_around, spot_of
from ponnuki._core.arrays.move cimport NO_KO, flat_sides, sides_of_move
from ponnuki._core.rules.sides cimport can_breathe, is_playable

cdef extern from "kernels/bitboards.h" nogil:
    bint pn_fits_bitboard(int rows, int cols)
    bint pn_bitboard_mask(
        const uint8_t* cells, int rows, int cols, int player, uint8_t doubtful, uint8_t* mask
    )

cdef extern from "kernels/cells.h" nogil:
    # What an earlier board has that the present one has not, as a set of these bits.
    enum: PN_MORE_OWN, PN_FEWER_OWN, PN_OTHER_FOES
    void pn_compare(const int8_t* cells, const int8_t* past, size_t count, int8_t player, int* differences)

cdef enum:
    DOUBTFUL = 2  # in a mask, while it is being made


cdef inline void judge_doubts(
    Flood* flood, const int8_t* cells, int player, bint allows_suicide, uint8_t* mask
) noexcept nogil:
    """Replace each DOUBTFUL in a mask by whether the point is playable.

    The marks carry over, so each chain is flooded once. A chain that has a liberty besides the point it was
    asked about has two, so the answer holds at its other points as well.
    """
    cdef uint8_t* end = mask + flood.area
    cdef uint8_t* doubt = <uint8_t*>memchr(mask, DOUBTFUL, flood.area)
    cdef int spot
    flood_clear(flood)
    while doubt != NULL:
        spot = spot_of(flood, doubt - mask)
        if flat_sides(flood, cells, spot, player).liberties:
            doubt[0] = True
        else:
            doubt[0] = is_playable(sides_of_move(flood, cells, spot, player), allows_suicide)
        doubt = <uint8_t*>memchr(doubt, DOUBTFUL, end - doubt)


cdef inline void mask_flat(
    Flood* flood, const int8_t* cells, int player, int ko, bint allows_suicide, uint8_t* mask
) noexcept nogil:
    """Write the legal actions. `ko` is an action to bar, or NO_KO."""
    cdef int index, area = flood.area
    # A bitboard settles nearly every point, five times as fast as flooding each.
    cdef bint fits_bitboard = pn_fits_bitboard(flood.rows, flood.cols)
    cdef uint8_t if_empty = 1 if fits_bitboard else <uint8_t>DOUBTFUL
    for index in range(area):
        mask[index] = if_empty if cells[index] == 0 else 0
    mask[area] = True
    if not fits_bitboard or pn_bitboard_mask(<uint8_t*>cells, flood.rows, flood.cols, player, DOUBTFUL, mask):
        judge_doubts(flood, cells, player, allows_suicide, mask)
    if ko != NO_KO:
        mask[ko] = False


cdef inline int first_gain(
    const Flood* flood, const int8_t* cells, const int8_t* past, int player
) noexcept nogil:
    """Return the first point where only `past` has a stone of this player's. There must be one."""
    cdef int index = 0
    while index < flood.area - 1 and not ((past[index] == player) & (cells[index] != player)):
        index += 1
    return index


cdef inline int liberty_of_lost(
    const Flood* flood, const int8_t* cells, const int8_t* past, int player
) noexcept nogil:
    """Return a liberty of one of the player's stones that `past` lacks, or -1."""
    cdef Neighbors around
    cdef int index, side
    for index in range(flood.area):
        if cells[index] == player and past[index] != player:
            look_around(flood, spot_of(flood, index), &around)
            for side in range(4):
                if cells[around.indices[side]] == 0:
                    return around.indices[side]
    return -1


cdef inline bint leads_to(
    Flood* flood, const int8_t* cells, const int8_t* past, int action, int player
) noexcept nogil:
    """Tell whether a stone on this empty point turns `cells` into `past`."""
    cdef int index, changed = 0, area = flood.area
    flood_clear(flood)
    cdef bint survives = can_breathe(sides_of_move(flood, cells, spot_of(flood, action), player))
    for index in range(flood.smothered):
        if past[index_of(flood, flood.queue[index])] != 0:
            return False
    for index in range(area):
        changed += past[index] != cells[index]
    return past[action] == (player if survives else 0) and changed == flood.smothered + survives


cdef inline void mask_repeat(
    Flood* flood, const int8_t* cells, const int8_t* past, int player, bint allows_suicide, uint8_t* mask
) noexcept nogil:
    """Mask the stone, if there is one, that turns `cells` into `past`."""
    cdef int differences, action = -1
    pn_compare(cells, past, flood.area, player, &differences)
    # A move either adds a stone of the mover's and takes none, or is a suicide and only takes some.
    if (differences & (PN_MORE_OWN | PN_FEWER_OWN)) == PN_MORE_OWN:
        action = first_gain(flood, cells, past, player)
    elif allows_suicide and differences == PN_FEWER_OWN:
        action = liberty_of_lost(flood, cells, past, player)
    if action >= 0 and mask[action] and leads_to(flood, cells, past, action, player):
        mask[action] = False
