# The score of a game as it stands, with every stone alive, under the game's own rules.
#
# The chains' scratch is spoiled.

from libc.stdint cimport int8_t

from ponnuki._cython.engine.area cimport area_alone
from ponnuki._cython.engine.game cimport Game
from ponnuki._cython.engine.territory cimport Count, count_close, count_open, count_territory


cdef inline bint score_of(Game* game, double komi, int8_t* owners, double* score) noexcept nogil:
    """`owners` is scratch, one for each action. Return False if there is no memory."""
    cdef Count count
    cdef int points
    if game.counts_area:
        if not area_alone(&game.chains, &points):
            return False
        score[0] = points - (komi + game.bonus)
        return True
    if not count_open(&count, &game.chains, owners):
        return False
    score[0] = (count_territory(&count) + game.captures[0] - game.captures[1]) - (komi + game.bonus)
    count_close(&count)
    return True
