/* The easy part of a legal mask: an empty point next to another is never a suicide or a ko. */
#ifndef PONNUKI_MASK_H
#define PONNUKI_MASK_H

#include "dispatch.h"

#define PN_FILLED 7 /* the bits of a cell that say black, white or wall */

/* `cells` is the top left point of a board with walls. Sets `mask` for each empty point that has an empty
   neighbour and none of the `suspect` bits. Lists the other empty points in `doubts`, as row << 8 | col,
   and returns how many there are. */
PN_INLINE int pn_easy_mask_portable(const uint8_t *__restrict cells, int rows, int cols, uint8_t suspect,
                                    uint8_t *__restrict mask, uint16_t *__restrict doubts) {
    const uint64_t ones = 0x0101010101010101u, filled = PN_FILLED * ones, top = 0x80 * ones;
    const int stride = cols + 1;
    int count = 0;
    for (int row = 0; row < rows; row++) {
        for (int col = 0; col < cols; col += 8) { /* eight points to a word */
            const uint8_t *at = cells + row * stride + col;
            const int width = cols - col < 8 ? cols - col : 8, offset = row * cols + col;
            uint64_t here, up, left, right, down, empty, easy, doubtful;
            uint8_t flags[8];
            memcpy(&here, at, 8), memcpy(&left, at - 1, 8), memcpy(&right, at + 1, 8);
            memcpy(&up, at - stride, 8), memcpy(&down, at + stride, 8);
#define PN_LACKS(word, bits) (top - ((word) & (bits))) /* a byte's top bit survives if it has none of them */
            empty = PN_LACKS(here, filled) & top;
            easy = PN_LACKS(up, filled) | PN_LACKS(left, filled) | PN_LACKS(right, filled) |
                   PN_LACKS(down, filled);
            easy &= empty & PN_LACKS(here, suspect * ones);
            doubtful = empty ^ easy;
            easy >>= 7;
            if (offset + 8 <= rows * cols) memcpy(mask + offset, &easy, 8);
            else memcpy(mask + offset, &easy, (size_t)width);
            if (!doubtful) continue;
            memcpy(flags, &doubtful, 8);
            for (int i = 0; i < width; i++) {
                doubts[count] = (uint16_t)(row << 8 | (col + i));
                count += flags[i] >> 7;
            }
        }
    }
    return count;
}

#ifdef PN_HAS_AVX2
#define PN_LOAD(address) _mm256_loadu_si256((const __m256i *)(address))
#define PN_STORE(address, vector) _mm256_storeu_si256((__m256i *)(address), vector)

PN_AVX2 int pn_easy_mask_avx2(const uint8_t *cells, int rows, int cols, uint8_t suspect, uint8_t *mask,
                              uint16_t *doubts) {
    const __m256i zero = _mm256_setzero_si256(), one = _mm256_set1_epi8(1);
    const __m256i filled = _mm256_set1_epi8(PN_FILLED), barred = _mm256_set1_epi8(PN_FILLED | suspect);
    const int stride = cols + 1, area = rows * cols;
    /* Stores overlap. Those that would run past the mask's end go to `tail`, and are copied at the end. */
    uint8_t tail[64];
    uint64_t pending[250 * 8 + 1];
    int tail_start = area, runs = 0, count = 0;
    for (int row = 0, col = 0; row < rows;) {
        const uint8_t *at = cells + row * stride + col;
        const int offset = row * cols + col, width = cols - col < 32 ? cols - col : 32;
        const __m256i here = PN_LOAD(at);
        const __m256i least = _mm256_min_epu8(
            _mm256_min_epu8(PN_LOAD(at - stride) & filled, PN_LOAD(at + stride) & filled),
            _mm256_min_epu8(PN_LOAD(at - 1) & filled, PN_LOAD(at + 1) & filled));
        const __m256i easy = _mm256_cmpeq_epi8((here & barred) | least, zero);
        const uint64_t doubtful = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(here & filled, zero) ^ easy) &
                                  0xFFFFFFFFu >> (32 - width);
        pending[runs] = doubtful | (uint64_t)(row << 8 | col) << 32;
        runs += doubtful != 0;
        if (offset + 32 <= area) {
            PN_STORE(mask + offset, easy & one);
        } else {
            tail_start = offset < tail_start ? offset : tail_start;
            PN_STORE(tail + offset - tail_start, easy & one);
        }
        if ((col += 32) >= cols) row++, col = 0;
    }
    memcpy(mask + tail_start, tail, (size_t)(area - tail_start));
    for (int run = 0; run < runs; run++)
        for (uint32_t bits = (uint32_t)pending[run]; bits; bits &= bits - 1)
            doubts[count++] = (uint16_t)((pending[run] >> 32) + __builtin_ctz(bits));
    return count;
}
#endif

#define pn_easy_mask PN_CHOOSE(pn_easy_mask)

#endif
