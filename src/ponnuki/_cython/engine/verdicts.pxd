# What the engine can say of a move, and the largest board that it takes. Only constants live here.

cdef enum:
    LONGEST_SIDE = 250  # so a point of a walled board fits in 16 bits, and a row or a column in 8

# The first five refusals are in the order of errors.REASONS. Negated, IS_OCCUPIED, IS_SUICIDE and
# LACKS_MEMORY are statuses of capi.pxd, so their numbers never change.
cdef enum Verdict:
    LEGAL = 0
    IS_OCCUPIED = 1
    IS_SUICIDE = 2
    IS_KO = 3
    IS_SUPERKO = 4
    IS_GAME_OVER = 5
    IS_OFF_THE_BOARD = 6
    LACKS_MEMORY = 20
