# The kernels that this process uses. table.h says which header describes each.

from libc.stdint cimport int8_t, int32_t, uint8_t, uint32_t, uint64_t

from libc.stddef cimport ptrdiff_t

cdef extern from "kernels/table.h" nogil:
    enum: PN_BLOCK, PN_FLOATS, PN_SWEEP, PN_MORE_OWN, PN_FEWER_OWN, PN_OTHER_ENEMIES

    ctypedef struct Channel "pn_channel":
        int32_t source_count, source, bit, invert

    ctypedef struct Kernels "pn_kernels":
        int max_rows, max_cols
        int (*area)(const uint8_t*, int, int, int, int8_t*) noexcept nogil
        bint (*legal_points)(const uint8_t*, int, int, int, uint8_t, uint8_t*) noexcept nogil
        bint (*may_enclose)(const uint8_t*, int, int, int, int, uint8_t*) noexcept nogil
        bint (*are_stones)(const void*, size_t, size_t, bint) noexcept nogil
        int (*compare)(const int8_t*, const int8_t*, size_t, int) noexcept nogil
        void (*select_cells)(const uint8_t*, int, int, uint8_t, uint8_t, uint8_t, uint8_t*) noexcept nogil
        uint64_t (*enclosed)(const uint8_t*, ptrdiff_t) noexcept nogil
        uint64_t (*empty_with)(const uint8_t*, uint8_t) noexcept nogil
        void (*age)(uint8_t*, size_t) noexcept nogil
        void (*write_channels_first)(uint8_t*, const uint8_t**, const Channel*, size_t, size_t) noexcept nogil
        void (*write_channels_last)(
            uint8_t*, const uint8_t**, size_t, const uint8_t*, const uint8_t*, size_t, size_t
        ) noexcept nogil
        void (*widen)(uint8_t*, size_t) noexcept nogil
        bint (*are_logits_valid)(const float*, const uint8_t*, int) noexcept nogil
        bint (*are_within_one)(const float*, int) noexcept nogil
        void (*softmax)(const float*, const uint8_t*, int, int, float*) noexcept nogil
        int (*highest_prior)(const float*, int) noexcept nogil
        uint64_t (*checksum)(const uint32_t*, size_t) noexcept nogil

cdef Kernels kernels


cdef inline bint fits_bitboard(int rows, int cols) noexcept nogil:
    """Tell whether the kernels of bitboards.h can take a board of this size."""
    return rows <= kernels.max_rows and cols <= kernels.max_cols and rows * cols >= PN_BLOCK
