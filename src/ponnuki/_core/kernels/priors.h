/* Turns a network's logits into prior probabilities. These are plain loops that the compiler vectorises. They
   compare and choose floats by their bits, because a float comparison that might trap would prevent that. */

#define PN_MAGNITUDE 0x7FFFFFFFu
#define PN_INFINITY 0x7F800000u
#define PN_MINUS_INFINITY 0xFF800000u
#define PN_LOWEST_LOGIT -60.0f /* relative to the best, so that no possible move has a prior of 0 */

PN_HELPER uint32_t bits_of(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

PN_HELPER float float_of(uint32_t bits) {
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* Turns a float's bits into an integer that sorts as the float does, and back. */
PN_HELPER int32_t sortable(uint32_t bits) { return (int32_t)(bits ^ ((0 - (bits >> 31)) & PN_MAGNITUDE)); }

/* Tells whether the logits have no NaN and no +inf, and a finite value for some legal action. */
PN_KERNEL int are_logits_valid(const float *logits, const uint8_t *legal, int count) {
    uint32_t has_fault = 0, has_choice = 0;
    for (int at = 0; at < count; at++) {
        const uint32_t bits = bits_of(logits[at]), is_finite = (bits & PN_MAGNITUDE) < PN_INFINITY;
        has_fault |= (is_finite ^ 1) & (bits != PN_MINUS_INFINITY);
        has_choice |= is_finite & legal[at];
    }
    return has_choice && !has_fault;
}

/* Tells whether every number is from -1 to 1. NaN is not. */
PN_KERNEL int are_within_one(const float *numbers, int count) {
    uint32_t is_outside = 0;
    for (int at = 0; at < count; at++)
        is_outside |= (int32_t)(bits_of(numbers[at]) & PN_MAGNITUDE) > (int32_t)bits_of(1);
    return !is_outside;
}

/* Returns e**x for x from PN_LOWEST_LOGIT to 0, as 2**whole * e**rest, to about two parts in ten million. */
PN_HELPER float quick_exp(float x) {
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
    return series * float_of((uint32_t)(whole + 127) << 23);
}

/* Writes the softmax of valid logits over the legal actions. Illegal actions, a logit of -inf and the padding get 0. */
PN_KERNEL void softmax(const float *logits, const uint8_t *legal, int count, int padded, float *out) {
    int32_t highest = INT32_MIN;
    for (int at = 0; at < count; at++) {
        const uint32_t if_legal = 0 - (uint32_t)legal[at];
        const uint32_t bits = (bits_of(logits[at]) & if_legal) | (PN_MINUS_INFINITY & ~if_legal);
        highest = sortable(bits) > highest ? sortable(bits) : highest;
        out[at] = float_of(bits);
    }
    for (int at = count; at < padded; at++) out[at] = float_of(PN_MINUS_INFINITY);

    const float best = float_of((uint32_t)sortable((uint32_t)highest));
    const uint32_t lowest = bits_of(PN_LOWEST_LOGIT);
    for (int at = 0; at < padded; at++) {
        const uint32_t if_possible = 0 - (uint32_t)(bits_of(out[at]) != PN_MINUS_INFINITY);
        const uint32_t gap = bits_of(out[at] - best); /* the further below 0, the greater its bits */
        out[at] = float_of(bits_of(quick_exp(float_of(gap < lowest ? gap : lowest))) & if_possible);
    }

    float sums[PN_FLOATS] = {0}, sum = 0;
    for (const float *block = out; block < out + padded; block += PN_FLOATS)
        for (int lane = 0; lane < PN_FLOATS; lane++) sums[lane] += block[lane];
    for (int lane = 0; lane < PN_FLOATS; lane++) sum += sums[lane];
    const float scale = 1 / sum;
    for (int at = 0; at < padded; at++) out[at] *= scale;
}

/* Returns the first action with the highest prior, or -1 if no prior is above 0. */
PN_KERNEL int highest_prior(const float *priors, int padded) {
    int32_t highest = 0, first = padded;
    for (int at = 0; at < padded; at++) {
        const int32_t bits = (int32_t)bits_of(priors[at]);
        highest = bits > highest ? bits : highest;
    }
    for (int at = 0; at < padded; at++) {
        const int32_t place = at + (padded & -((int32_t)bits_of(priors[at]) != highest));
        first = place < first ? place : first;
    }
    return highest > 0 ? first : -1;
}
