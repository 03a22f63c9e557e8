# The symmetries of a board, numbered as in `ponnuki.symmetry`. Those that transpose need a square board.

from libc.stdint cimport uint8_t, uint64_t

from ponnuki._core.rules.game cimport Game
from ponnuki._core.rules.union_find cimport Chains

cdef enum:
    FLIPS_ROWS = 1
    FLIPS_COLS = 2
    TRANSPOSES = 4

# Where a symmetry sends (row, col): to `origin + row * row_step + col * col_step`.
cdef struct Symmetry:
    int origin, row_step, col_step

# symmetry.pyx says what each of these does.
cdef void transform_plane(const uint8_t* plane, int rows, int cols, int k, uint8_t* out) noexcept nogil
cdef int lowest_symmetric_key(Game* game, uint64_t* key) noexcept nogil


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
