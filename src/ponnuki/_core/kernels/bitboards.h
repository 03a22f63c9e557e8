/* Floods on a whole board at once, for AVX2 and boards that `pn_fits_bitboard`. Every function here has a
   general path in the engine, which the tests hold it to.

   A set of points is one 32-bit word for each row, with column c in bit c. Row r is lane r / 3 of vector r % 3,
   so two thirds of the rows have their neighbours above and below in the same lane of another vector.

   A board is `rows` rows of bytes, `stride` apart. White has bit 1 set, and Black only bit 0, which holds for
   -1 and 1 as for the cells of a walled board. Nothing is read outside it. */
#ifndef PONNUKI_BITBOARDS_H
#define PONNUKI_BITBOARDS_H

#include "dispatch.h"

#ifdef PN_HAS_AVX2
#define PN_BITBOARD static inline __attribute__((always_inline, target("avx2"), unused))
#define PN_ROW_PLACE(row) ((((row) % 3) * 8) + ((row) / 3))

/* The 24th row stays empty, so that turning the lanes round brings nothing in. */
#define pn_fits_bitboard(rows, cols) (pn_avx2_enabled && (rows) < 24 && (cols) <= 32 && (rows) * (cols) >= 32)

typedef uint32_t pn_lanes __attribute__((vector_size(32)));
typedef struct { pn_lanes a, b, c; } pn_points; /* named, since an array would be kept in memory */
typedef struct { pn_points black, white, empty; } pn_position;

PN_BITBOARD pn_points pn_both(pn_points x, pn_points y) { return (pn_points){x.a & y.a, x.b & y.b, x.c & y.c}; }
PN_BITBOARD pn_points pn_either(pn_points x, pn_points y) { return (pn_points){x.a | y.a, x.b | y.b, x.c | y.c}; }
PN_BITBOARD pn_points pn_without(pn_points x, pn_points y) { return (pn_points){x.a & ~y.a, x.b & ~y.b, x.c & ~y.c}; }

PN_BITBOARD int pn_is_none(pn_points x) {
    const __m256i any = (__m256i)(x.a | x.b | x.c);
    return _mm256_testz_si256(any, any);
}

/* To and from 24 words, where a row is at its PN_ROW_PLACE. */
PN_BITBOARD void pn_to_words(pn_points x, void *words) {
    __m256i *vectors = (__m256i *)words;
    _mm256_storeu_si256(vectors, (__m256i)x.a);
    _mm256_storeu_si256(vectors + 1, (__m256i)x.b);
    _mm256_storeu_si256(vectors + 2, (__m256i)x.c);
}

PN_BITBOARD pn_points pn_from_words(const uint32_t *words) {
    const __m256i *vectors = (const __m256i *)words;
    return (pn_points){(pn_lanes)_mm256_loadu_si256(vectors), (pn_lanes)_mm256_loadu_si256(vectors + 1),
                       (pn_lanes)_mm256_loadu_si256(vectors + 2)};
}

PN_BITBOARD pn_lanes pn_left_and_right(pn_lanes rows) { return (rows << 1) | (rows >> 1); }

/* The points next to these. Some may be off the board. */
PN_BITBOARD pn_points pn_beside(pn_points x) {
    const __m256i from_lane_before = _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6);
    const __m256i from_lane_after = _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 0);
    const pn_lanes above_a = (pn_lanes)_mm256_permutevar8x32_epi32((__m256i)x.c, from_lane_before);
    const pn_lanes below_c = (pn_lanes)_mm256_permutevar8x32_epi32((__m256i)x.a, from_lane_after);
    return (pn_points){above_a | pn_left_and_right(x.a) | x.b, x.a | pn_left_and_right(x.b) | x.c,
                       x.b | pn_left_and_right(x.c) | below_c};
}

/* An addition's carry runs from a reached point to the end of its stretch of land. */
PN_BITBOARD pn_lanes pn_run_along(pn_lanes reached, pn_lanes land) { return reached | (land & ~(land + reached)); }

/* One step of a flood through `land`. */
PN_BITBOARD pn_points pn_grow(pn_points reached, pn_points land) {
    const pn_points x = pn_both(pn_either(reached, pn_beside(reached)), land);
    return (pn_points){pn_run_along(x.a, land.a), pn_run_along(x.b, land.b), pn_run_along(x.c, land.c)};
}

/* Two floods side by side, which the processor overlaps. Each set starts as the points that it sets out from. */
PN_BITBOARD void pn_flood_both(pn_points *a, pn_points a_land, pn_points *b, pn_points b_land) {
    for (;;) {
        const pn_points a_before = pn_grow(*a, a_land), b_before = pn_grow(*b, b_land);
        *a = pn_grow(a_before, a_land), *b = pn_grow(b_before, b_land);
        if (pn_is_none(pn_either(pn_without(*a, a_before), pn_without(*b, b_before)))) return;
    }
}

/* The last rows are taken from a load that ends with the board. */
PN_BITBOARD void pn_read_row(const uint8_t *cells, int row, int stride, int last_load, uint32_t *bit_0,
                             uint32_t *bit_1) {
    const int start = row * stride, load = start < last_load ? start : last_load;
    const __m256i bytes = _mm256_loadu_si256((const __m256i *)(cells + load));
    bit_0[PN_ROW_PLACE(row)] = (uint32_t)_mm256_movemask_epi8(_mm256_slli_epi16(bytes, 7)) >> (start - load);
    bit_1[PN_ROW_PLACE(row)] = (uint32_t)_mm256_movemask_epi8(_mm256_slli_epi16(bytes, 6)) >> (start - load);
}

PN_BITBOARD pn_position pn_read_rows(const uint8_t *cells, int rows, int cols, int stride) {
    const int last_load = ((rows - 1) * stride) + cols - 32;
    uint32_t bit_0[24], bit_1[24];
    const pn_points none = {{0}, {0}, {0}};
    pn_to_words(none, bit_0), pn_to_words(none, bit_1);
    if (__builtin_constant_p(rows)) {
        PN_UNROLL_19
        for (int row = 0; row < rows; row++) pn_read_row(cells, row, stride, last_load, bit_0, bit_1);
    } else { /* unrolling this would cost 5 kB for each caller */
        for (int row = 0; row < rows; row++) pn_read_row(cells, row, stride, last_load, bit_0, bit_1);
    }
    const pn_lanes rows_of_a = {0, 3, 6, 9, 12, 15, 18, 21};
    const uint32_t count = (uint32_t)rows, columns = 0xFFFFFFFFu >> (32 - cols);
    const pn_points on_board = {(pn_lanes)(rows_of_a < count) & columns, (pn_lanes)(rows_of_a + 1 < count) & columns,
                                (pn_lanes)(rows_of_a + 2 < count) & columns};
    const pn_points white = pn_both(on_board, pn_from_words(bit_1));
    const pn_points black = pn_without(pn_both(on_board, pn_from_words(bit_0)), white);
    return (pn_position){black, white, pn_without(on_board, pn_either(black, white))};
}

PN_BITBOARD pn_position pn_read_position(const uint8_t *cells, int rows, int cols, int stride) {
    /* With a constant size the compiler unrolls the whole board. */
    if (rows == 19 && cols == 19 && stride == 19) return pn_read_rows(cells, 19, 19, 19);
    if (rows == 19 && cols == 19 && stride == 20) return pn_read_rows(cells, 19, 19, 20);
    return pn_read_rows(cells, rows, cols, stride);
}

PN_BITBOARD int pn_count_points(pn_points x) {
    uint64_t pairs_of_rows[12];
    int count = 0;
    pn_to_words(x, pairs_of_rows);
    for (int i = 0; i < 12; i++) count += __builtin_popcountll(pairs_of_rows[i]);
    return count;
}

/* -1 in byte c if bit c is set, else 0. */
PN_BITBOARD __m256i pn_bytes_of(uint32_t row) {
    const __m256i byte_of_bit = _mm256_setr_epi64x(0, PN_ONES, 2 * PN_ONES, 3 * PN_ONES);
    const __m256i bit = _mm256_set1_epi64x((long long)0x8040201008040201u);
    return _mm256_cmpeq_epi8(_mm256_shuffle_epi8(_mm256_set1_epi32((int)row), byte_of_bit) & bit, bit);
}

/* Returns Black's area minus White's. `owners` is NULL, or gets plain rows of -1, 0 and 1. */
PN_AVX2 int pn_bitboard_area(const uint8_t *cells, int rows, int cols, int stride, int8_t *owners) {
    const pn_position position = pn_read_position(cells, rows, cols, stride);
    pn_points sees_black = pn_beside(position.black), sees_white = pn_beside(position.white);
    sees_black = pn_both(sees_black, position.empty), sees_white = pn_both(sees_white, position.empty);
    pn_flood_both(&sees_black, position.empty, &sees_white, position.empty);
    const pn_points black = pn_either(position.black, pn_without(sees_black, sees_white));
    const pn_points white = pn_either(position.white, pn_without(sees_white, sees_black));
    if (owners) {
        int8_t padded[24 * 32];
        uint32_t black_rows[24], white_rows[24];
        pn_to_words(black, black_rows), pn_to_words(white, white_rows);
        for (int row = 0; row < rows; row++) {
            const int place = PN_ROW_PLACE(row);
            const __m256i line = _mm256_sub_epi8(pn_bytes_of(white_rows[place]), pn_bytes_of(black_rows[place]));
            _mm256_storeu_si256((__m256i *)(padded + (row * cols)), line);
        }
        memcpy(owners, padded, (size_t)(rows * cols));
    }
    return pn_count_points(black) - pn_count_points(white);
}

PN_BITBOARD uint32_t pn_lanes_in_use(pn_lanes rows) { return (uint32_t)_mm256_movemask_ps((__m256)(rows != 0)); }

/* Writes `value` at the action of each of these points, of which there are usually few. */
PN_BITBOARD void pn_set_points(pn_points x, int cols, uint8_t value, uint8_t *out) {
    uint32_t words[24], places = pn_lanes_in_use(x.a) | (pn_lanes_in_use(x.b) << 8) | (pn_lanes_in_use(x.c) << 16);
    pn_to_words(x, words);
    while (places) {
        const int place = pn_lowest_bit(places), row = (3 * (place % 8)) + (place / 8);
        out[(row * cols) + pn_lowest_bit(words[place])] = value;
        words[place] &= words[place] - 1;
        places ^= (uint32_t)(words[place] == 0) << place;
    }
}

/* Narrows a mask of the empty points, on plain rows, to where `player` may play. Points that take a closer look
   become `doubtful`; returns whether there are any.

   A chain that touches an open point, one with an empty neighbour, is not in atari at an enclosed one. So an
   enclosed point is legal beside such a friend, and a lone suicide if all its neighbours are such foes. */
PN_AVX2 int pn_bitboard_mask(const uint8_t *cells, int rows, int cols, int player, uint8_t doubtful, uint8_t *mask) {
    const pn_position position = pn_read_position(cells, rows, cols, cols);
    const pn_points own = player > 0 ? position.black : position.white;
    const pn_points foes = player > 0 ? position.white : position.black;
    const pn_points open = pn_both(position.empty, pn_beside(position.empty));
    pn_points safe_own = pn_both(own, pn_beside(open)), safe_foes = pn_both(foes, pn_beside(open));
    pn_flood_both(&safe_own, own, &safe_foes, foes);
    const pn_points unsafe = pn_either(pn_without(own, safe_own), pn_without(foes, safe_foes));
    const pn_points unproven = pn_without(position.empty, pn_either(open, pn_beside(safe_own)));
    const pn_points doubts = pn_both(unproven, pn_beside(unsafe));
    pn_set_points(pn_without(unproven, doubts), cols, 0, mask);
    pn_set_points(doubts, cols, doubtful, mask);
    return !pn_is_none(doubts);
}

/* Returns 0 if no opposing stone can be in the pass-alive area of `player`. Its region would have at most one inner
   point, which touches no stone of the player's. And each chain round it would touch an eye: a region with no
   empty inner point, and with only such chains round it in turn. Otherwise it sets to 1, in the layout of the cells,
   the regions that may be either. */
PN_AVX2 int pn_bitboard_may_enclose(const uint8_t *cells, int rows, int cols, int stride, int player,
                                    uint8_t *regions) {
    const pn_position position = pn_read_position(cells, rows, cols, stride);
    const pn_points own = player > 0 ? position.black : position.white;
    const pn_points foes = player > 0 ? position.white : position.black;
    const pn_points land = pn_either(position.empty, foes), inner = pn_without(land, pn_beside(own));
    pn_points large = pn_both(inner, pn_beside(inner)), no_eyes = pn_both(inner, position.empty);
    for (;;) {
        pn_flood_both(&large, land, &no_eyes, land);
        if (pn_is_none(pn_without(foes, large))) return 0;
        const pn_points eyes = pn_without(land, no_eyes);
        pn_points living = pn_both(own, pn_beside(eyes)), unused = living;
        pn_flood_both(&living, own, &unused, own);
        const pn_points breached = pn_both(land, pn_beside(pn_without(own, living)));
        const pn_points left = pn_without(land, pn_both(large, no_eyes));
        if (pn_is_none(pn_both(breached, left))) {
            pn_set_points(left, stride, 1, regions);
            return 1;
        }
        large = pn_either(large, breached), no_eyes = pn_either(no_eyes, breached);
    }
}
#else
#define pn_bitboard_may_enclose(cells, rows, cols, stride, player, regions) 1
#define pn_fits_bitboard(rows, cols) 0
#define pn_bitboard_area(cells, rows, cols, stride, owners) 0
#define pn_bitboard_mask(cells, rows, cols, player, doubtful, mask) 0
#endif

#endif
