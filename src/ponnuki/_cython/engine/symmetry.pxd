# The symmetries of a board, numbered as in symmetry.py. Those that transpose need a square board.
#
# Nothing here changes a game or uses its scratch.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

from ponnuki._cython.engine.cells cimport STONE
from ponnuki._cython.engine.chains cimport Chains, row_start, zobrist
from ponnuki._cython.engine.game cimport Game, key_of

cdef enum:
    FLIPS_ROWS = 1
    FLIPS_COLS = 2
    TRANSPOSES = 4

# Where a symmetry sends (row, col): to `origin + row * row_step + col * col_step`.
cdef struct Turn:
    int origin, row_step, col_step


cdef inline int count_symmetries(const Chains* chains) noexcept nogil:
    return 8 if chains.rows == chains.cols else 4


cdef inline Turn turn_for(int k, int rows, int cols, int stride) noexcept nogil:
    """Return symmetry k, into a layout whose rows are `stride` apart."""
    cdef Turn turn
    turn.origin, turn.row_step, turn.col_step = 0, stride, 1
    if k & TRANSPOSES:
        turn.row_step, turn.col_step = 1, stride
    if k & FLIPS_ROWS:
        turn.origin += (rows - 1) * turn.row_step
        turn.row_step = -turn.row_step
    if k & FLIPS_COLS:
        turn.origin += (cols - 1) * turn.col_step
        turn.col_step = -turn.col_step
    return turn


cdef inline int turned(Turn turn, int row, int col) noexcept nogil:
    return turn.origin + (row * turn.row_step) + (col * turn.col_step)


cdef inline void turn_bytes(uint8_t* values, int rows, int cols, int k, uint8_t* spare) noexcept nogil:
    """Apply a symmetry to one byte for each action but the pass. `spare` is scratch of that size."""
    cdef Turn turn = turn_for(k, rows, cols, cols)
    cdef int row, col
    memcpy(spare, values, rows * cols)
    for row in range(rows):
        for col in range(cols):
            values[turned(turn, row, col)] = spare[col]
        spare += cols


cdef inline int least_key(const Game* game, uint64_t* key) noexcept nogil:
    """Find the least `Board.key` over the symmetries, and return the first k that gives it."""
    cdef const Chains* chains = &game.chains
    cdef Turn turns[8]
    cdef uint64_t keys[8]
    cdef int k, row, col, color, ko, best = 0, count = count_symmetries(chains), first = row_start(chains, 0)
    for k in range(count):
        turns[k], keys[k] = turn_for(k, chains.rows, chains.cols, chains.stride), 0
        turns[k].origin += first
    for row in range(chains.rows):
        for col in range(chains.cols):
            color = chains.cells[row_start(chains, row) + col] & STONE
            for k in range(count if color else 0):
                keys[k] ^= zobrist(turned(turns[k], row, col), color)
    row, col = (game.ko - first) // chains.stride, (game.ko - first) % chains.stride
    for k in range(count):
        ko = turned(turns[k], row, col) if game.ko else 0
        keys[k] = key_of(game, keys[k], ko)
        if keys[k] < keys[best]:
            best = k
    key[0] = keys[best]
    return best
