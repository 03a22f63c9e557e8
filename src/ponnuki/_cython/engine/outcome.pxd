# The score of a game as it stands, with every stone alive, under the game's own rules.
#
# The chains' scratch is spoiled.

from libc.stdint cimport int8_t

from ponnuki._cython.engine.area cimport area_alone
from ponnuki._cython.engine.game cimport Game, compensation, is_plain_area
from ponnuki._cython.engine.territory cimport Count, count_close, count_margin, count_open


cdef inline bint score_of(Game* game, double komi, int8_t* owners, double* score) noexcept nogil:
    """`owners` is scratch, one for each action. Return False if there is no memory."""
    cdef Count count
    cdef int points
    cdef bint by_territory = not game.scoring.counts_area
    if is_plain_area(game):
        if not area_alone(&game.chains, &points):
            return False
    else:
        if not count_open(&count, &game.chains, owners):
            return False
        points = count_margin(&count, by_territory, game.scoring.tax)
        count_close(&count)
    cdef long long prisoners = game.captures[0] - game.captures[1] if by_territory else 0
    score[0] = (points + prisoners) - compensation(game, komi)
    return True
