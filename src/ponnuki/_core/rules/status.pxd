# What the engine can say of a move and of a game, and the largest board that it takes.

cdef enum:
    LONGEST_SIDE = 250  # so a walled board's point fits in 16 bits, and a row or a column in 8; see rows.h

# The refusals of the rules count from 1, in the order of errors.REASONS; a new one takes the next number.
# Negated, IS_OCCUPIED, IS_SUICIDE and LACKS_MEMORY are statuses of capi.pxd, so their numbers never change.
cdef enum Verdict:
    LEGAL = 0
    IS_OCCUPIED = 1
    IS_SUICIDE = 2
    IS_KO = 3
    IS_SUPERKO = 4
    IS_GAME_OVER = 5
    IS_OFF_THE_BOARD = 19
    LACKS_MEMORY = 20


cdef inline bint is_over(long long passes, long long move_count, long long cap) noexcept nogil:
    return (passes >= 2) | (move_count >= cap)
