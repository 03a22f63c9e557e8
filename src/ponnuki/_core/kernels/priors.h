/* A network's logits as prior probabilities. The loops have no branches, so that compilers make vectors of them:
   floats are compared and chosen by their bits, since a comparison that might trap would stop that. */
#ifndef PONNUKI_PRIORS_H
#define PONNUKI_PRIORS_H

#include "dispatch.h"

#define PN_FLOATS 8 /* priors are padded to a multiple of this */
#define PN_MAGNITUDE 0x7FFFFFFFu
#define PN_INFINITY 0x7F800000u
#define PN_MINUS_INFINITY 0xFF800000u
#define PN_LOWEST_LOGIT -60.0f /* below the best; so a possible move never has a prior of 0 */

PN_INLINE uint32_t pn_bits_of(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

PN_INLINE float pn_float_of(uint32_t bits) {
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* Turns a float's bits into an integer that sorts as the float does, and back. */
PN_INLINE int32_t pn_sortable(uint32_t bits) { return (int32_t)(bits ^ ((0 - (bits >> 31)) & PN_MAGNITUDE)); }

/* Sound logits have no NaN and no +inf, and a finite one for some legal action. */
PN_INLINE void pn_check_logits_portable(const float *logits, const uint8_t *legal, int count, int *are_sound) {
    uint32_t has_fault = 0, has_choice = 0;
    for (int at = 0; at < count; at++) {
        const uint32_t bits = pn_bits_of(logits[at]), is_finite = (bits & PN_MAGNITUDE) < PN_INFINITY;
        has_fault |= (is_finite ^ 1) & (bits != PN_MINUS_INFINITY);
        has_choice |= is_finite & legal[at];
    }
    *are_sound = has_choice && !has_fault;
}
PN_CLONE(pn_check_logits, (const float *logits, const uint8_t *legal, int count, int *are_sound),
         (logits, legal, count, are_sound))

/* e**x for x from PN_LOWEST_LOGIT to 0, as 2**whole * e**rest, to about two parts in ten million. */
PN_INLINE float pn_exp(float x) {
    const int32_t whole = (int32_t)((x * 1.44269504f) - 0.5f);
    /* ln 2 is in two parts, of which the first multiplies exactly. */
    const float rest = (x - ((float)whole * 0.693359375f)) + ((float)whole * 2.12194440e-4f);
    float series = 1.0f / 720;
    series = (series * rest) + (1.0f / 120);
    series = (series * rest) + (1.0f / 24);
    series = (series * rest) + (1.0f / 6);
    series = (series * rest) + 0.5f;
    series = (series * rest) + 1;
    series = (series * rest) + 1;
    return series * pn_float_of((uint32_t)(whole + 127) << 23);
}

/* The softmax of sound logits over the legal actions. Others, the padding and a logit of -inf get 0. */
PN_INLINE void pn_softmax_portable(const float *logits, const uint8_t *legal, int count, int padded, float *out) {
    int32_t highest = INT32_MIN;
    for (int at = 0; at < count; at++) {
        const uint32_t if_legal = 0 - (uint32_t)legal[at];
        const uint32_t bits = (pn_bits_of(logits[at]) & if_legal) | (PN_MINUS_INFINITY & ~if_legal);
        highest = pn_sortable(bits) > highest ? pn_sortable(bits) : highest;
        out[at] = pn_float_of(bits);
    }
    for (int at = count; at < padded; at++) out[at] = pn_float_of(PN_MINUS_INFINITY);

    const float best = pn_float_of((uint32_t)pn_sortable((uint32_t)highest));
    const uint32_t lowest = pn_bits_of(PN_LOWEST_LOGIT);
    for (int at = 0; at < padded; at++) {
        const uint32_t if_possible = 0 - (uint32_t)(pn_bits_of(out[at]) != PN_MINUS_INFINITY);
        const uint32_t gap = pn_bits_of(out[at] - best); /* the further below 0, the greater its bits */
        out[at] = pn_float_of(pn_bits_of(pn_exp(pn_float_of(gap < lowest ? gap : lowest))) & if_possible);
    }

    float sums[PN_FLOATS] = {0}, sum = 0;
    for (const float *block = out; block < out + padded; block += PN_FLOATS)
        for (int lane = 0; lane < PN_FLOATS; lane++) sums[lane] += block[lane];
    for (int lane = 0; lane < PN_FLOATS; lane++) sum += sums[lane];
    const float scale = 1 / sum;
    for (int at = 0; at < padded; at++) out[at] *= scale;
}
PN_CLONE(pn_softmax, (const float *logits, const uint8_t *legal, int count, int padded, float *out),
         (logits, legal, count, padded, out))

/* Finds the first of the greatest priors above 0, or gives -1. */
PN_INLINE void pn_likeliest_portable(const float *priors, int padded, int *action) {
    int32_t highest = 0, first = padded;
    for (int at = 0; at < padded; at++) {
        const int32_t bits = (int32_t)pn_bits_of(priors[at]);
        highest = bits > highest ? bits : highest;
    }
    for (int at = 0; at < padded; at++) {
        const int32_t place = at + (padded & -((int32_t)pn_bits_of(priors[at]) != highest));
        first = place < first ? place : first;
    }
    *action = highest > 0 ? first : -1;
}
PN_CLONE(pn_likeliest, (const float *priors, int padded, int *action), (priors, padded, action))

#define pn_check_logits PN_CHOOSE(pn_check_logits)
#define pn_softmax PN_CHOOSE(pn_softmax)
#define pn_likeliest PN_CHOOSE(pn_likeliest)

#endif
