# Why a move can be refused, when a game is over, and the largest board.

cdef enum:
    MAX_SIDE = 250  # so that a point of a walled board fits in 16 bits, and a row or a column in 8

# The rules' refusals count from 1, in the order of errors.REASONS, and a new one takes the next number.
# capi.pxd returns IS_OCCUPIED, IS_SUICIDE and OUT_OF_MEMORY negated, so those numbers must never change.
cdef enum Legality:
    LEGAL = 0
    IS_OCCUPIED = 1
    IS_SUICIDE = 2
    IS_KO = 3
    IS_SUPERKO = 4
    IS_GAME_OVER = 5
    IS_OFF_THE_BOARD = 19
    OUT_OF_MEMORY = 20


cdef inline bint is_over(long long passes, long long move_count, long long cap) noexcept nogil:
    return (passes >= 2) | (move_count >= cap)
