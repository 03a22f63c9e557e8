# The symmetries of a board, numbered as in `ponnuki.symmetry`. Those that transpose need a square board.

from libc.stdint cimport uint64_t, uint8_t

from ponnuki._core.rules.cells cimport STONE
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.game cimport Game, key_of
from ponnuki._core.rules.union_find cimport Chains, row_start, scratch_list, zobrist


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


cdef inline void transform_plane(
    const uint8_t* plane, int rows, int cols, int k, uint8_t* out
) noexcept nogil:
    """Copy a byte for each point, under symmetry k."""
    cdef Symmetry symmetry = symmetry_for(k, rows, cols, cols)
    cdef int row, col
    for row in range(rows):
        for col in range(cols):
            out[image_of(symmetry, row, col)] = plane[col]
        plane += cols


cdef inline Points list_all_stones(Chains* chains) noexcept nogil:
    """Return the stones of the board, each as `row * 256 + col`, in the scratch."""
    cdef Points stones = scratch_list(chains)
    cdef const uint8_t* cells
    cdef int row, col
    for row in range(chains.rows):
        cells = chains.cells + row_start(chains, row)
        for col in range(chains.cols):
            stones.items[stones.count] = (row * 256) + col  # always written, and kept only for a stone
            stones.count += (cells[col] & STONE) != 0
    return stones


cdef inline int lowest_symmetric_key(Game* game, uint64_t* key) noexcept nogil:
    """Write the lowest `Board.key` over the symmetries, and return the first k that gives it."""
    cdef Chains* chains = &game.chains
    cdef Points stones = list_all_stones(chains)
    cdef Symmetry symmetries[8]
    cdef uint64_t keys[8]  # at first, only the hashes of the stones
    cdef int k, index, row, col, color, ko, best = 0, stride = chains.stride, corner = row_start(chains, 0)
    for k in range(8):  # a fixed count lets the compiler unroll, so an oblong board gets four unused ones
        symmetries[k], keys[k] = symmetry_for(k, chains.rows, chains.cols, stride), 0
    for index in range(stones.count):
        row, col = stones.items[index] // 256, stones.items[index] % 256
        color = chains.cells[row_start(chains, row) + col] & STONE
        for k in range(8):
            keys[k] ^= zobrist(corner + image_of(symmetries[k], row, col), color)
    row, col = (game.ko - corner) // stride, (game.ko - corner) % stride
    for k in range(count_symmetries(chains)):
        ko = corner + image_of(symmetries[k], row, col) if game.ko else 0
        keys[k] = key_of(game, keys[k], ko)
        if keys[k] < keys[best]:
            best = k
    key[0] = keys[best]
    return best
