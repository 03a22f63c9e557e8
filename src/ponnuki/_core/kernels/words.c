/* The kernels for any processor, with a 64-bit word as the vector. all.h says what each of these functions does. */
#include "table.h"

#define PN_TARGET
#define PN_HELPER PN_INLINE
#define PN_BYTES 8
#define PN_LANES 3
#define PN_LANE_BITS 21

#define LOW_BITS 0x0101010101010101u /* of each byte */
#define SEVEN_BITS 0x7F7F7F7F7F7F7F7Fu
#define ONE_LANE ((1u << PN_LANE_BITS) - 1)

typedef uint64_t vec;

PN_HELPER vec load(const void *from) {
    vec a;
    memcpy(&a, from, sizeof a);
    return a;
}

PN_HELPER void store(void *to, vec a) { memcpy(to, &a, sizeof a); }
PN_HELPER vec repeat(uint64_t word) { return word; }
PN_HELPER vec vec_and(vec a, vec b) { return a & b; }
PN_HELPER vec vec_or(vec a, vec b) { return a | b; }
PN_HELPER vec vec_xor(vec a, vec b) { return a ^ b; }
PN_HELPER vec vec_and_not(vec a, vec b) { return a & ~b; }
PN_HELPER vec add(vec a, vec b) { return a + b; }
PN_HELPER vec left(vec a, int bits) { return a << bits; }
PN_HELPER vec right(vec a, int bits) { return a >> bits; }
PN_HELPER int is_zero(vec a) { return a == 0; }

/* Adding 0x7F carries into a byte's top bit unless its other seven bits are 0. */
PN_HELPER vec zero_bytes(vec a) { return ((~(((a & SEVEN_BITS) + SEVEN_BITS) | a) >> 7) & LOW_BITS) * 0xFF; }

/* The multiplication brings the lowest bits of the eight bytes together in the top byte. */
PN_HELPER uint32_t gather_bits(vec a, int bit) {
    return (uint32_t)((((pn_little_endian_64(a) >> bit) & LOW_BITS) * 0x0102040810204080u) >> 56);
}

PN_HELPER vec spread_bits(uint32_t bits) {
    return pn_little_endian_64(~zero_bytes(((uint8_t)bits * LOW_BITS) & 0x8040201008040201u));
}

PN_HELPER void store_floats(float *to, const uint8_t *bytes) {
    const float first = bytes[0], second = bytes[1];
    to[0] = first, to[1] = second;
}

PN_HELPER vec load_lanes(const uint32_t *from) {
    return from[0] | ((vec)from[1] << PN_LANE_BITS) | ((vec)from[2] << (2 * PN_LANE_BITS));
}

PN_HELPER void store_lanes(uint32_t *to, vec a) {
    for (int lane = 0; lane < PN_LANES; lane++) to[lane] = (uint32_t)(a >> (lane * PN_LANE_BITS)) & ONE_LANE;
}

PN_HELPER vec to_next_lane(vec a) { return a << PN_LANE_BITS; }
PN_HELPER vec to_previous_lane(vec a) { return a >> PN_LANE_BITS; }

#include "all.h"

const pn_kernels *pn_words_kernels(void) { return &table; }
