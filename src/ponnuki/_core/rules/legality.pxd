# Whether a game allows a move. A new rule of play goes in `check_empty_point` and in `write_mask`.
#
# Superko seldom needs a table of positions. If a stone was the first of its colour ever on its point, and
# it still stands, then no position from before it can come back. The search for a repetition stops at the
# newest such stone, which in real games is a move or two old. If there is none among the recent entries,
# the search uses the history's hash tables.

from libc.stdint cimport uint8_t

from ponnuki._core.rules.cells cimport FILLED, empty_sides, ever_held_by
from ponnuki._core.rules.game cimport PASS, Game, game_is_over
from ponnuki._core.rules.status cimport IS_GAME_OVER, IS_OCCUPIED, LEGAL, Legality

cdef enum:
    RECENT_ENTRIES = 32  # the entries that are searched one by one, before the hash tables


cdef inline Legality check_move(Game* game, int point, int color) noexcept nogil:
    """Return whether a move on any point of the board, or PASS, is legal, or why not."""
    cdef const uint8_t* cell = game.chains.cells + point
    if game_is_over(game):
        return IS_GAME_OVER
    if cell[0] & FILLED:
        return LEGAL if point == PASS else IS_OCCUPIED
    # A stone with a liberty is not suicide or ko, and its colour's first on a point repeats no position.
    cdef bint is_first_here = (cell[0] & ever_held_by(color)) == 0
    if is_first_here & (empty_sides(cell, game.chains.stride) != 0):
        return LEGAL
    return check_empty_point(game, point, color)


include "legality.pyx"
