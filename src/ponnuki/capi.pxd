# ponnuki's C-level interface:  from ponnuki.capi cimport step, legal_mask, ko_point, area_score
#
# A board is `rows * cols` cells of -1, 0 and 1, row by row. Every argument is checked. A function that
# returns a negative status has written nothing.

cdef enum:
    OK = 0
    OCCUPIED = -1
    SUICIDE = -2
    BAD_SIZE = -10  # a side outside 1 to 250
    BAD_CELL = -11
    BAD_PLAYER = -12
    BAD_ACTION = -13  # or a ko point or a count of captures that cannot be
    BAD_POINTER = -14  # NULL where memory is needed, or a negative count
    NO_MEMORY = -20

# Plays in place, and returns the number of opposing stones captured. Action `rows * cols` passes.
cdef int step(
    signed char* board, Py_ssize_t rows, Py_ssize_t cols, int player, Py_ssize_t action, bint suicide
) noexcept nogil

# Writes `rows * cols + 1` bytes of 0 and 1. `history` is `history_count` earlier boards, one after another,
# that no stone may recreate; it may be NULL when that is 0.
cdef int legal_mask(
    const signed char* board,
    Py_ssize_t rows,
    Py_ssize_t cols,
    int player,
    const signed char* history,
    Py_ssize_t history_count,
    bint suicide,
    unsigned char* mask,
) noexcept nogil

# The same for an engine that stores a ko point, which is barred; -1 is none.
cdef int legal_mask_with_ko(
    const signed char* board,
    Py_ssize_t rows,
    Py_ssize_t cols,
    int player,
    Py_ssize_t ko_point,
    bint suicide,
    unsigned char* mask,
) noexcept nogil

# Writes the point that a move has barred, or -1, given the board after `step` and what that returned.
cdef int ko_point(
    const signed char* board,
    Py_ssize_t rows,
    Py_ssize_t cols,
    Py_ssize_t action,
    Py_ssize_t captured,
    Py_ssize_t* point,
) noexcept nogil

# Writes Black's area minus White's, minus komi.
cdef int area_score(
    const signed char* board, Py_ssize_t rows, Py_ssize_t cols, double komi, double* score
) noexcept nogil
