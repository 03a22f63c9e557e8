# The legal moves on a plain int8 array, and the moves that would repeat an earlier board.
#
# The cells must be valid, and the mask must not overlap them. Each function overwrites its `ArrayFlood`.

from libc.stdint cimport int8_t, uint8_t

from ponnuki._core.arrays.flood cimport ArrayFlood

cdef enum:
    UNDECIDED_POINT = 2  # in a mask that is still being written

# mask.pyx says what each of these does.
cdef void write_array_mask(
    ArrayFlood* flood, const int8_t* cells, int player, int ko, bint allows_suicide, uint8_t* mask
) noexcept nogil
cdef void mask_repetition(
    ArrayFlood* flood, const int8_t* cells, const int8_t* past, int player, bint allows_suicide, uint8_t* mask
) noexcept nogil
