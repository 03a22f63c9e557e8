# The symmetries of a board, numbered as in symmetry.py. Those that transpose need a square board.
#
# Nothing here changes a game or uses its scratch.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

from ponnuki._core.rules.cells cimport STONE
from ponnuki._core.rules.union_find cimport Chains, row_start, zobrist
from ponnuki._core.rules.game cimport Game, key_of

cdef enum:
    FLIPS_ROWS = 1
    FLIPS_COLS = 2
    TRANSPOSES = 4

# Where a symmetry sends (row, col): to `origin + row * row_step + col * col_step`.
cdef struct Symmetry:
    int origin, row_step, col_step


cdef inline int count_symmetries(const Chains* chains) noexcept nogil:
    return 8 if chains.rows == chains.cols else 4


cdef inline Symmetry symmetry_for(int k, int rows, int cols, int stride) noexcept nogil:
    """Return symmetry k, into a layout whose rows are `stride` apart."""
    cdef Symmetry symmetry
    symmetry.origin, symmetry.row_step, symmetry.col_step = 0, stride, 1
    if k & TRANSPOSES:
        symmetry.row_step, symmetry.col_step = 1, stride
    if k & FLIPS_ROWS:
        symmetry.origin += (rows - 1) * symmetry.row_step
        symmetry.row_step = -symmetry.row_step
    if k & FLIPS_COLS:
        symmetry.origin += (cols - 1) * symmetry.col_step
        symmetry.col_step = -symmetry.col_step
    return symmetry


cdef inline int image_of(Symmetry symmetry, int row, int col) noexcept nogil:
    return symmetry.origin + (row * symmetry.row_step) + (col * symmetry.col_step)


cdef inline void transform_bytes(uint8_t* values, int rows, int cols, int k, uint8_t* spare) noexcept nogil:
    """Apply a symmetry to one byte for each action but the pass. `spare` is scratch of that size."""
    cdef Symmetry symmetry = symmetry_for(k, rows, cols, cols)
    cdef int row, col
    memcpy(spare, values, rows * cols)
    for row in range(rows):
        for col in range(cols):
            values[image_of(symmetry, row, col)] = spare[col]
        spare += cols


cdef inline int least_key(const Game* game, uint64_t* key) noexcept nogil:
    """Find the least `Board.key` over the symmetries, and return the first k that gives it."""
    cdef const Chains* chains = &game.chains
    cdef Symmetry symmetries[8]
    cdef uint64_t keys[8]
    cdef int k, row, col, color, ko, best = 0, count = count_symmetries(chains), first = row_start(chains, 0)
    for k in range(count):
        symmetries[k], keys[k] = symmetry_for(k, chains.rows, chains.cols, chains.stride), 0
        symmetries[k].origin += first
    for row in range(chains.rows):
        for col in range(chains.cols):
            color = chains.cells[row_start(chains, row) + col] & STONE
            for k in range(count if color else 0):
                keys[k] ^= zobrist(image_of(symmetries[k], row, col), color)
    row, col = (game.ko - first) // chains.stride, (game.ko - first) % chains.stride
    for k in range(count):
        ko = image_of(symmetries[k], row, col) if game.ko else 0
        keys[k] = key_of(game, keys[k], ko)
        if keys[k] < keys[best]:
            best = k
    key[0] = keys[best]
    return best
