/* Expands a trail into planes. A trail has a byte for each point and colour: bit k says whether that
   colour stood there k moves ago. Longer histories have more such lanes. */
#ifndef PONNUKI_PLANES_H
#define PONNUKI_PLANES_H

#include "dispatch.h"

#if defined(__GNUC__) && !defined(PONNUKI_PLAIN_C)
typedef uint64_t pn_word __attribute__((vector_size(PN_BLOCK)));
#else
typedef uint64_t pn_word;
#endif
#define PN_ONES 0x0101010101010101u

/* A channel is the exclusive or of the chosen colours' bits at one age, and of `invert`. */
typedef struct { int32_t black, white, age, invert; } pn_channel;

/* Ages a trail of one lane for each colour. `size` is a multiple of PN_BLOCK. */
PN_INLINE void pn_age_portable(uint8_t *trail, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(pn_word)) {
        pn_word word;
        memcpy(&word, trail + at, sizeof word);
        word = (word << 1 & ~PN_ONES) | (word & PN_ONES);
        memcpy(trail + at, &word, sizeof word);
    }
}
PN_CLONE(pn_age, (uint8_t *trail, size_t size), (trail, size))

PN_INLINE void pn_expand_word(uint8_t *out, const uint8_t *first, const uint8_t *second, int sources, int bit,
                              uint64_t invert) {
    pn_word word = {0}, other;
    if (sources > 0) memcpy(&word, first, sizeof word);
    if (sources > 1) memcpy(&other, second, sizeof other), word ^= other;
    word = (word >> bit & PN_ONES) ^ invert;
    memcpy(out, &word, sizeof word);
}

PN_INLINE void pn_expand_plane(uint8_t *out, const uint8_t *first, const uint8_t *second, int sources, int bit,
                               uint64_t invert, size_t area) {
    const size_t last = area - sizeof(pn_word); /* overlaps the word before, which spares a scalar tail */
    for (size_t at = 0; at < last; at += sizeof(pn_word))
        pn_expand_word(out + at, first + at, second + at, sources, bit, invert);
    pn_expand_word(out + last, first + last, second + last, sources, bit, invert);
}

/* Writes channel c of point p to out[c * channel_step + p * point_step], one byte at a time. */
PN_INLINE void pn_write_slowly(uint8_t *out, const uint8_t *trail, size_t pitch, const pn_channel *channels,
                               size_t count, size_t area, size_t channel_step, size_t point_step) {
    for (size_t c = 0; c < count; c++) {
        const pn_channel channel = channels[c];
        const uint8_t *black = trail + 2 * pitch * (size_t)(channel.age >> 3), *white = black + pitch;
        for (size_t p = 0; p < area; p++)
            out[c * channel_step + p * point_step] = (uint8_t)(
                (black[p] >> (channel.age & 7) & channel.black) ^ (white[p] >> (channel.age & 7) & channel.white) ^
                channel.invert);
    }
}

PN_INLINE void pn_write_first_portable(uint8_t *out, const uint8_t *trail, size_t pitch,
                                       const pn_channel *channels, size_t count, size_t area) {
    if (area < sizeof(pn_word)) {
        pn_write_slowly(out, trail, pitch, channels, count, area, area, 1);
        return;
    }
    for (size_t c = 0; c < count; c++, out += area) {
        const pn_channel channel = channels[c];
        const uint8_t *black = trail + 2 * pitch * (size_t)(channel.age >> 3), *white = black + pitch;
        const uint64_t invert = PN_ONES * (uint64_t)channel.invert;
        if (channel.black != channel.white && !invert)
            pn_expand_plane(out, black + pitch * (size_t)channel.white, white, 1, channel.age & 7, 0, area);
        else if (channel.black)
            pn_expand_plane(out, black, white, 2, channel.age & 7, invert, area);
        else
            pn_expand_plane(out, black, white, 0, 0, invert, area);
    }
}
PN_CLONE(pn_write_first,
         (uint8_t *out, const uint8_t *trail, size_t pitch, const pn_channel *channels, size_t count, size_t area),
         (out, trail, pitch, channels, count, area))

/* Channels last, for one lane and at most PN_BLOCK channels. `table` has, for each colour and each value of
   its byte, that colour's share of a point's channels. Each store overruns, and the next overwrites that. */
PN_INLINE void pn_write_last_portable(uint8_t *out, const uint8_t *trail, size_t pitch, const uint8_t *table,
                                      size_t count, size_t area) {
    const uint8_t *black_rows = table, *white_rows = table + 256 * PN_BLOCK;
    const size_t near_end = (PN_BLOCK - 1) / count;
    size_t p = 0;
    for (; p + near_end < area; p++, out += count) {
        const uint8_t *black = black_rows + trail[p] * PN_BLOCK, *white = white_rows + trail[pitch + p] * PN_BLOCK;
        for (size_t at = 0; at < PN_BLOCK; at += sizeof(pn_word)) {
            pn_word word, other;
            memcpy(&word, black + at, sizeof word), memcpy(&other, white + at, sizeof other);
            word ^= other;
            memcpy(out + at, &word, sizeof word);
        }
    }
    for (; p < area; p++, out += count)
        for (size_t c = 0; c < count; c++)
            out[c] = black_rows[trail[p] * PN_BLOCK + c] ^ white_rows[trail[pitch + p] * PN_BLOCK + c];
}
PN_CLONE(pn_write_last,
         (uint8_t *out, const uint8_t *trail, size_t pitch, const uint8_t *table, size_t count, size_t area),
         (out, trail, pitch, table, count, area))

/* Turns `count` bytes, which fill the last quarter of `out`, into floats that fill all of it. */
PN_INLINE void pn_widen_portable(uint8_t *out, size_t count) {
    const uint8_t *bytes = out + 3 * count;
    float *floats = (float *)out;
    size_t at = 0;
    for (; at + PN_BLOCK <= count; at += PN_BLOCK) {
        uint8_t block[PN_BLOCK];
        memcpy(block, bytes + at, PN_BLOCK);
        for (size_t i = 0; i < PN_BLOCK; i++) floats[at + i] = block[i];
    }
    for (; at < count; at++) floats[at] = bytes[at];
}
PN_CLONE(pn_widen, (uint8_t *out, size_t count), (out, count))

#define pn_age PN_CHOOSE(pn_age)
#define pn_write_first PN_CHOOSE(pn_write_first)
#define pn_write_last PN_CHOOSE(pn_write_last)
#define pn_widen PN_CHOOSE(pn_widen)

#endif
