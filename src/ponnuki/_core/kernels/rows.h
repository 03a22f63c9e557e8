/* Kernels that sweep a walled board: see engine/cells.pxd for the layout. They may read up to PN_BLOCK bytes
   past the last cell. */
#ifndef PONNUKI_ROWS_H
#define PONNUKI_ROWS_H

#include "dispatch.h"

#define PN_WIDEST_REACH 256 /* LONGEST_SIDE in engine/verdicts.pxd, in whole blocks */
#define PN_FILLED 7 /* the bits of a cell that say black, white or wall */

PN_INLINE void pn_select_block(const uint8_t *cells, uint8_t bits, uint8_t if_any, uint8_t if_none,
                               uint8_t *__restrict out) {
    for (int at = 0; at < PN_BLOCK; at++) out[at] = (cells[at] & bits) ? if_any : if_none;
}

/* Copies a board to plain rows, with `if_any` for a cell that has any of `bits` and `if_none` for the rest.
   `cells` is the first point. A row goes out in whole blocks, which run on into the next row before that is
   written. The last rows would run past the end, so they are put together in `tail`. */
PN_INLINE void pn_select_rows(const uint8_t *cells, int rows, int cols, uint8_t bits, uint8_t if_any,
                              uint8_t if_none, uint8_t *out) {
    const int area = rows * cols, reach = ((cols + PN_BLOCK - 1) / PN_BLOCK) * PN_BLOCK;
    const int direct_rows = area < reach ? 0 : ((area - reach) / cols) + 1;
    uint8_t tail[2 * PN_WIDEST_REACH]; /* the rows that start within one reach of the end, and their overrun */
    PN_UNROLL_19
    for (int row = 0; row < rows; row++, cells += cols + 1) {
        uint8_t *target = row < direct_rows ? out + (row * cols) : tail + ((row - direct_rows) * cols);
        for (int col = 0; col < cols; col += PN_BLOCK) pn_select_block(cells + col, bits, if_any, if_none, target + col);
    }
    memcpy(out + (direct_rows * cols), tail, (size_t)(area - (direct_rows * cols)));
}

PN_INLINE void pn_select_portable(const uint8_t *cells, int rows, int cols, uint8_t bits, uint8_t if_any,
                                  uint8_t if_none, uint8_t *out) {
    /* With a constant size the compiler unrolls the whole board. */
    if (rows == 19 && cols == 19) pn_select_rows(cells, 19, 19, bits, if_any, if_none, out);
    else if (rows == 9 && cols == 9) pn_select_rows(cells, 9, 9, bits, if_any, if_none, out);
    else pn_select_rows(cells, rows, cols, bits, if_any, if_none, out);
}
PN_CLONE(pn_select,
         (const uint8_t *cells, int rows, int cols, uint8_t bits, uint8_t if_any, uint8_t if_none, uint8_t *out),
         (cells, rows, cols, bits, if_any, if_none, out))
#define pn_select PN_CHOOSE(pn_select)

/* These two answer for the sixteen cells from `at`, with a bit for each, the first lowest. */
#ifdef PN_HAS_SSE2
PN_INLINE __m128i pn_lacking(const uint8_t *at, uint8_t bits) {
    const __m128i cells = _mm_loadu_si128((const __m128i *)at);
    return _mm_cmpeq_epi8(_mm_and_si128(cells, _mm_set1_epi8((char)bits)), _mm_setzero_si128());
}

/* The empty cells that have any of `bits`. */
PN_INLINE uint32_t pn_empty_with(const uint8_t *at, uint8_t bits) {
    return (uint32_t)_mm_movemask_epi8(_mm_andnot_si128(pn_lacking(at, bits), pn_lacking(at, PN_FILLED)));
}

/* The empty cells that have no empty neighbour. */
PN_INLINE uint32_t pn_enclosed(const uint8_t *at, ptrdiff_t stride) {
    const __m128i across = _mm_or_si128(pn_lacking(at - 1, PN_FILLED), pn_lacking(at + 1, PN_FILLED));
    const __m128i along = _mm_or_si128(pn_lacking(at - stride, PN_FILLED), pn_lacking(at + stride, PN_FILLED));
    return (uint32_t)_mm_movemask_epi8(_mm_andnot_si128(_mm_or_si128(across, along), pn_lacking(at, PN_FILLED)));
}
#else
/* Multiplying by this brings the lowest bits of a word's bytes together in its top byte, in memory order. */
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define PN_GATHER 0x8040201008040201u
#else
#define PN_GATHER 0x0102040810204080u
#endif

PN_INLINE uint32_t pn_gather_flags(const uint8_t flags[16]) {
    uint64_t words[2];
    memcpy(words, flags, sizeof words);
    return (uint32_t)((words[0] * PN_GATHER) >> 56) | ((uint32_t)((words[1] * PN_GATHER) >> 56) << 8);
}

PN_INLINE uint32_t pn_empty_with(const uint8_t *at, uint8_t bits) {
    uint8_t flags[16];
    for (int i = 0; i < 16; i++) flags[i] = ((at[i] & PN_FILLED) == 0) & ((at[i] & bits) != 0);
    return pn_gather_flags(flags);
}

PN_INLINE uint32_t pn_enclosed(const uint8_t *at, ptrdiff_t stride) {
    uint8_t flags[16];
    for (int i = 0; i < 16; i++) {
        const uint8_t across = ((at[i - 1] & PN_FILLED) != 0) & ((at[i + 1] & PN_FILLED) != 0);
        const uint8_t along = ((at[i - stride] & PN_FILLED) != 0) & ((at[i + stride] & PN_FILLED) != 0);
        flags[i] = ((at[i] & PN_FILLED) == 0) & across & along;
    }
    return pn_gather_flags(flags);
}
#endif

#endif
