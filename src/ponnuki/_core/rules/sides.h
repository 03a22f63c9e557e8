/* Questions about a point's four neighbours, each answered as four bits: up, left, right, down.
   One SSE2 vector, which every x86-64 has, takes a third of the instructions of the plain code. */
#ifndef PONNUKI_SIDES_H
#define PONNUKI_SIDES_H

#include "support/compiler.h"

#define PN_LIBERTY_BITS 17 /* of a chain's counts, which union_find.pxd describes */
#define PN_LIBERTY_MASK ((1 << PN_LIBERTY_BITS) - 1)

/* Returns 0 if a chain's counts show that it has two liberties. To touch its one liberty on k sides, a chain must
   wrap round that point, which takes 2k - 1 stones. */
PN_INLINE int pn_may_be_in_atari(uint32_t counts) {
    const uint32_t pseudo_liberties = counts & PN_LIBERTY_MASK, size = counts >> PN_LIBERTY_BITS;
    return (pseudo_liberties <= 4) & ((2 * pseudo_liberties) <= (size + 1));
}

#ifdef PN_IS_X86_64
#define PN_LANES(up, left, right, down) _mm_setr_epi32((int)(up), (int)(left), (int)(right), (int)(down))
/* The same four lanes, each moved along by one, two or three places. */
#define PN_TURN_1 _MM_SHUFFLE(0, 3, 2, 1)
#define PN_TURN_2 _MM_SHUFFLE(1, 0, 3, 2)
#define PN_TURN_3 _MM_SHUFFLE(2, 1, 0, 3)
#define PN_EQUAL_SIDES(first, second) _mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(first, second)))

/* The sides whose cell has any of `bits`. */
PN_INLINE int pn_sides_with(const uint8_t *at, ptrdiff_t stride, int bits) {
    const __m128i cells = PN_LANES(at[-stride], at[-1], at[1], at[stride]);
    return 15 ^ PN_EQUAL_SIDES(_mm_and_si128(cells, _mm_set1_epi32(bits)), _mm_setzero_si128());
}

/* The sides whose chain has all its pseudo-liberties at this point. `at` points into the roots. */
PN_INLINE int pn_sides_in_atari(const uint16_t *at, ptrdiff_t stride, const uint32_t *counts) {
    const __m128i roots = PN_LANES(at[-stride], at[-1], at[1], at[stride]);
    __m128i elsewhere = PN_LANES(counts[at[-stride]], counts[at[-1]], counts[at[1]], counts[at[stride]]);
    elsewhere = _mm_and_si128(elsewhere, _mm_set1_epi32(PN_LIBERTY_MASK));
    /* A true comparison is -1, so each other side with the same root takes away its contact. One is left. */
    elsewhere = _mm_add_epi32(elsewhere, _mm_cmpeq_epi32(roots, _mm_shuffle_epi32(roots, PN_TURN_1)));
    elsewhere = _mm_add_epi32(elsewhere, _mm_cmpeq_epi32(roots, _mm_shuffle_epi32(roots, PN_TURN_2)));
    elsewhere = _mm_add_epi32(elsewhere, _mm_cmpeq_epi32(roots, _mm_shuffle_epi32(roots, PN_TURN_3)));
    return PN_EQUAL_SIDES(elsewhere, _mm_set1_epi32(1));
}

/* The sides for which `pn_may_be_in_atari` holds. SSE2 has no 32-bit minimum, but half a size fits in 16 bits. */
PN_INLINE int pn_sides_maybe_in_atari(const uint16_t *at, ptrdiff_t stride, const uint32_t *counts) {
    const __m128i all = PN_LANES(counts[at[-stride]], counts[at[-1]], counts[at[1]], counts[at[stride]]);
    const __m128i pseudo_liberties = _mm_and_si128(all, _mm_set1_epi32(PN_LIBERTY_MASK));
    const __m128i one_stone_more = _mm_add_epi32(all, _mm_set1_epi32(1 << PN_LIBERTY_BITS));
    const __m128i most = _mm_min_epi16(_mm_srli_epi32(one_stone_more, PN_LIBERTY_BITS + 1), _mm_set1_epi32(4));
    return PN_EQUAL_SIDES(_mm_cmpgt_epi32(pseudo_liberties, most), _mm_setzero_si128());
}
#else
PN_INLINE int pn_sides_with(const uint8_t *at, ptrdiff_t stride, int bits) {
    const int up = (at[-stride] & bits) != 0, left = (at[-1] & bits) != 0;
    const int right = (at[1] & bits) != 0, down = (at[stride] & bits) != 0;
    return up | (left << 1) | (right << 2) | (down << 3);
}

PN_INLINE int pn_sides_in_atari(const uint16_t *at, ptrdiff_t stride, const uint32_t *counts) {
    const int roots[4] = {at[-stride], at[-1], at[1], at[stride]};
    int sides = 0;
    for (int side = 0; side < 4; side++) {
        const int root = roots[side];
        const int here = (root == roots[0]) + (root == roots[1]) + (root == roots[2]) + (root == roots[3]);
        sides |= ((int)(counts[root] & PN_LIBERTY_MASK) == here) << side;
    }
    return sides;
}

PN_INLINE int pn_sides_maybe_in_atari(const uint16_t *at, ptrdiff_t stride, const uint32_t *counts) {
    const int up = pn_may_be_in_atari(counts[at[-stride]]), left = pn_may_be_in_atari(counts[at[-1]]);
    const int right = pn_may_be_in_atari(counts[at[1]]), down = pn_may_be_in_atari(counts[at[stride]]);
    return up | (left << 1) | (right << 2) | (down << 3);
}
#endif

/* The number of sides in a set. Hex digit n of the constant, from the right, is the answer for set n. */
#define pn_count_sides(sides) ((int)((0x4332322132212110u >> (4 * (sides))) & 7))

#endif
