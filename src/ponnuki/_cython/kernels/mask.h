/* The easy part of a legal mask: an empty point next to another is never a suicide or a ko.

   `cells` is the first point of some rows of a board with walls. A kernel sets `mask` for every empty point
   there. It lists in `doubts` those with no empty neighbour or with a `suspect` bit, and returns the list's
   length. An entry is a run of points: row << 40 | first column << 32 | a bit for each doubtful one. */
#ifndef PONNUKI_MASK_H
#define PONNUKI_MASK_H

#include "dispatch.h"

#define PN_FILLED 7 /* the bits of a cell that say black, white or wall */
#define PN_RUN(row, col, bits) ((uint64_t)((row) << 8 | (col)) << 32 | (bits))

/* Multiplying by this brings the lowest bits of a word's bytes together in its top byte, in memory order. */
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define PN_GATHER 0x8040201008040201u
#else
#define PN_GATHER 0x0102040810204080u
#endif

/* Eight points to a word. */
PN_INLINE int pn_easy_mask_portable(const uint8_t *cells, int rows, int cols, uint8_t suspect, uint8_t *mask,
                                    uint64_t *doubts) {
    const uint64_t filled = PN_FILLED * PN_ONES, top = 0x80 * PN_ONES;
    const int stride = cols + 1;
    int runs = 0;
    for (int row = 0; row < rows; row++) {
        for (int col = 0; col < cols; col += 8) {
            const uint8_t *at = cells + row * stride + col;
            const int width = cols - col < 8 ? cols - col : 8, offset = row * cols + col;
            uint64_t here, up, left, right, down, empty, open, bits;
            memcpy(&here, at, 8), memcpy(&left, at - 1, 8), memcpy(&right, at + 1, 8);
            memcpy(&up, at - stride, 8), memcpy(&down, at + stride, 8);
#define PN_LACKS(word, bits) (top - ((word) & (bits))) /* a byte's top bit survives if it has none of them */
            empty = (PN_LACKS(here, filled) & top) >> 7;
            open = PN_LACKS(up, filled) | PN_LACKS(left, filled) | PN_LACKS(right, filled) | PN_LACKS(down, filled);
            bits = empty & ~(open & PN_LACKS(here, suspect * PN_ONES)) >> 7;
            bits = bits * PN_GATHER >> 56 & 255u >> (8 - width);
            doubts[runs] = PN_RUN(row, col, bits);
            runs += bits != 0;
            if (offset + 8 <= rows * cols) memcpy(mask + offset, &empty, 8);
            else memcpy(mask + offset, &empty, (size_t)width);
        }
    }
    return runs;
}

#ifdef PN_HAS_AVX2
PN_AVX2 inline __m256i pn_lacking(const uint8_t *cells, uint8_t bits) {
    const __m256i row = _mm256_loadu_si256((const __m256i *)cells);
    return _mm256_cmpeq_epi8(row & _mm256_set1_epi8((char)bits), _mm256_setzero_si256());
}

/* A row to a vector, with its neighbours found by shifting bits. */
PN_AVX2 inline __attribute__((always_inline)) int pn_easy_rows(const uint8_t *cells, int rows, int cols,
                                                               uint8_t suspect, uint8_t *mask, uint64_t *doubts) {
    const int stride = cols + 1, area = rows * cols, safe_rows = area < 32 ? 0 : (area - 32) / cols + 1;
    const uint32_t on_board = 0xFFFFFFFFu >> (32 - cols);
    /* Stores overlap. Those that would run past the mask's end go to `tail`, and are copied at the end. */
    uint8_t tail[64];
    __m256i empty = pn_lacking(cells, PN_FILLED);
    uint32_t up = (uint32_t)_mm256_movemask_epi8(pn_lacking(cells - stride, PN_FILLED));
    uint32_t here = (uint32_t)_mm256_movemask_epi8(empty) & on_board;
    size_t runs = 0;
#pragma GCC unroll 19
    for (int row = 0; row < rows; row++, cells += stride) {
        uint8_t *out = row < safe_rows ? mask + row * cols : tail + (row - safe_rows) * cols;
        _mm256_storeu_si256((__m256i *)out, _mm256_abs_epi8(empty));
        empty = pn_lacking(cells + stride, PN_FILLED);
        const uint32_t down = (uint32_t)_mm256_movemask_epi8(empty) & on_board;
        uint32_t easy = up | down | here << 1 | here >> 1;
        if (suspect) easy &= (uint32_t)_mm256_movemask_epi8(pn_lacking(cells, suspect));
        doubts[runs] = PN_RUN(row, 0, here & ~easy);
        runs += (here & ~easy) != 0;
        up = here, here = down;
    }
    memcpy(mask + safe_rows * cols, tail, (size_t)(area - safe_rows * cols));
    return (int)runs;
}

PN_AVX2 int pn_easy_mask_avx2(const uint8_t *cells, int rows, int cols, uint8_t suspect, uint8_t *mask,
                              uint64_t *doubts) {
    /* With a constant size the compiler unrolls the whole board. */
    if (rows == 19 && cols == 19 && !suspect) return pn_easy_rows(cells, 19, 19, 0, mask, doubts);
    if (rows == 9 && cols == 9 && !suspect) return pn_easy_rows(cells, 9, 9, 0, mask, doubts);
    if (cols <= 32) return pn_easy_rows(cells, rows, cols, suspect, mask, doubts);
    return pn_easy_mask_portable(cells, rows, cols, suspect, mask, doubts);
}
#endif

#define pn_easy_mask PN_CHOOSE(pn_easy_mask)

#endif
