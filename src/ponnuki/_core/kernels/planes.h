/* Expands a trail into planes. engine/planes.pxd says what a trail is. Each kernel writes exactly
   `count * area` bytes, and may read all of a lane's `pitch`, which is whole blocks and at least `area` + 7. */
#ifndef PONNUKI_PLANES_H
#define PONNUKI_PLANES_H

#include "dispatch.h"

typedef uint64_t pn_word PN_VECTOR;

/* As encodings.Channel. A trail's lanes alternate: Black's, White's, then each one's eight older moves. */
typedef struct { int32_t sources, lane, bit, invert; } pn_channel;

/* Ages a trail of one lane for each colour. Each is a multiple of PN_BLOCK long. */
PN_INLINE void pn_age_portable(uint8_t *trail, size_t size) {
    for (uint8_t *end = trail + size; trail < end; trail += 2 * PN_BLOCK)
        for (size_t at = 0; at < 2 * PN_BLOCK; at++) trail[at] = (uint8_t)((trail[at] << 1) | (trail[at] & 1));
}
PN_CLONE(pn_age, (uint8_t *trail, size_t size), (trail, size))

PN_INLINE void pn_expand_word(uint8_t *out, const uint8_t *first, const uint8_t *second, int sources, int bit,
                              uint64_t invert) {
    pn_word word = {0}, other;
    if (sources > 0) memcpy(&word, first, sizeof word);
    if (sources > 1) memcpy(&other, second, sizeof other), word ^= other;
    word = ((word >> bit) & PN_ONES) ^ invert;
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
        const uint8_t *source = trail + (pitch * (size_t)channel.lane);
        for (size_t p = 0; p < area; p++) {
            const int stood = (channel.sources > 0 ? source[p] : 0) ^ (channel.sources > 1 ? source[pitch + p] : 0);
            out[(c * channel_step) + (p * point_step)] = (uint8_t)(((stood >> channel.bit) & 1) ^ channel.invert);
        }
    }
}

PN_INLINE void pn_expand_planes(uint8_t *out, const uint8_t *trail, size_t pitch, const pn_channel *channels,
                                size_t count, size_t area) {
    for (size_t c = 0; c < count; c++, out += area) {
        const pn_channel channel = channels[c];
        const uint8_t *source = trail + (pitch * (size_t)channel.lane);
        const uint64_t invert = PN_ONES * (uint64_t)channel.invert;
        if (channel.sources == 1) pn_expand_plane(out, source, source, 1, channel.bit, 0, area);
        else if (channel.sources == 2) pn_expand_plane(out, source, source + pitch, 2, channel.bit, invert, area);
        else pn_expand_plane(out, source, source, 0, 0, invert, area);
    }
}

PN_INLINE void pn_write_first_portable(uint8_t *out, const uint8_t *trail, size_t pitch,
                                       const pn_channel *channels, size_t count, size_t area) {
    /* With a constant area the compiler unrolls a whole plane. */
    if (area == 19 * 19) pn_expand_planes(out, trail, pitch, channels, count, 19 * 19);
    else if (area == 9 * 9) pn_expand_planes(out, trail, pitch, channels, count, 9 * 9);
    else if (area >= sizeof(pn_word)) pn_expand_planes(out, trail, pitch, channels, count, area);
    else pn_write_slowly(out, trail, pitch, channels, count, area, area, 1);
}

#ifdef PN_HAS_AVX2
PN_INLINE size_t pn_bytes_to_aligned(const uint8_t *out) { return (0 - (uintptr_t)out) % PN_BLOCK; }

/* 1 for each byte that has the bit, else 0. */
PN_AVX2 inline __m256i pn_bits_at(const uint8_t *source, __m256i bit) {
    return _mm256_min_epu8(_mm256_loadu_si256((const __m256i *)source) & bit, _mm256_set1_epi8(1));
}

PN_AVX2 void pn_write_first_avx2(uint8_t *out, const uint8_t *trail, size_t pitch, const pn_channel *channels,
                                 size_t count, size_t area) {
    /* On 19x19, stones go out by aligned stores, which run on into the next plane before that is written. */
    for (; area == 19 * 19 && count > 1 && channels->sources == 1; count--, channels++, out += area) {
        const uint8_t *source = trail + (pitch * (size_t)channels->lane);
        const __m256i bit = _mm256_set1_epi8((char)(1 << channels->bit));
        const size_t skew = pn_bytes_to_aligned(out);
        const size_t whole_blocks = ((19 * 19) / PN_BLOCK) * PN_BLOCK;
        _mm256_storeu_si256((__m256i *)out, pn_bits_at(source, bit));
        for (size_t at = 0; at < whole_blocks; at += PN_BLOCK)
            _mm256_store_si256((__m256i *)(out + skew + at), pn_bits_at(source + skew + at, bit));
        _mm256_storeu_si256((__m256i *)(out + whole_blocks), pn_bits_at(source + whole_blocks, bit));
    }
    pn_write_first_portable(out, trail, pitch, channels, count, area);
}
#endif

/* Channels last, for a history of at most eight; _game/encodings.py describes `table`. Each store overruns its
   point, and the next overwrites that. */
PN_INLINE void pn_write_last_portable(uint8_t *out, const uint8_t *trail, size_t pitch, const uint8_t *table,
                                      size_t count, size_t area) {
    const uint8_t *black_rows = table, *white_rows = table + (256 * PN_BLOCK);
    const size_t near_end = (PN_BLOCK - 1) / count;
    size_t p = 0;
    for (; p + near_end < area; p++, out += count) {
        const uint8_t *black = black_rows + (trail[p] * PN_BLOCK);
        const uint8_t *white = white_rows + (trail[pitch + p] * PN_BLOCK);
        for (size_t at = 0; at < PN_BLOCK; at += sizeof(pn_word)) {
            pn_word word, other;
            memcpy(&word, black + at, sizeof word), memcpy(&other, white + at, sizeof other);
            word ^= other;
            memcpy(out + at, &word, sizeof word);
        }
    }
    for (; p < area; p++, out += count)
        for (size_t c = 0; c < count; c++)
            out[c] = black_rows[(trail[p] * PN_BLOCK) + c] ^ white_rows[(trail[pitch + p] * PN_BLOCK) + c];
}

#ifdef PN_HAS_AVX2
/* Writes a vector whose first byte belongs to `point`, by the pattern for that byte's channel. Its three
   rows say which byte of Black's or White's next eight each place takes, which bit, and what that must equal. */
PN_AVX2 inline void pn_weave(uint8_t *out, const uint8_t *point, size_t pitch, const __m256i *pattern) {
    long long black, white;
    memcpy(&black, point, 8), memcpy(&white, point + pitch, 8);
    const __m256i both = _mm256_blend_epi32(_mm256_set1_epi64x(black), _mm256_set1_epi64x(white), 0xCC);
    const __m256i equal = _mm256_cmpeq_epi8(_mm256_shuffle_epi8(both, pattern[0]) & pattern[1], pattern[2]);
    _mm256_storeu_si256((__m256i *)out, _mm256_abs_epi8(equal));
}

/* Writes the vector at `start`, and each later one up to `end` that has the same pattern. */
PN_AVX2 inline void pn_weave_run(uint8_t *out, const uint8_t *trail, size_t pitch, const uint8_t *patterns,
                                 uint32_t channels, uint32_t start, uint32_t end) {
    const __m256i *stored = (const __m256i *)(patterns + ((start % channels) * 3 * PN_BLOCK));
    const __m256i pattern[3] = {_mm256_loadu_si256(stored), _mm256_loadu_si256(stored + 1),
                                _mm256_loadu_si256(stored + 2)};
    const uint8_t *point = trail + (start / channels);
    for (size_t at = start; at <= end; at += channels * PN_BLOCK, point += PN_BLOCK)
        pn_weave(out + at, point, pitch, pattern);
}

/* Each byte is written once, by aligned stores. A pattern comes round again every `count` vectors. */
PN_AVX2 void pn_write_last_avx2(uint8_t *out, const uint8_t *trail, size_t pitch, const uint8_t *table,
                                size_t count, size_t area) {
    const uint8_t *patterns = table + (512 * PN_BLOCK);
    if (count < 5 || count * area < PN_BLOCK) { /* a vector would span more than eight points */
        pn_write_last_portable(out, trail, pitch, table, count, area);
        return;
    }
    const uint32_t channels = (uint32_t)count, last = (uint32_t)((count * area) - PN_BLOCK);
    const uint32_t skew = (uint32_t)pn_bytes_to_aligned(out);
    for (uint32_t vector = 0; vector < channels; vector++)
        pn_weave_run(out, trail, pitch, patterns, channels, skew + (vector * PN_BLOCK), last);
    /* The first and the last vector are not aligned. */
    pn_weave_run(out, trail, pitch, patterns, channels, 0, 0);
    pn_weave_run(out, trail, pitch, patterns, channels, last, last);
}
#endif

/* Turns `count` bytes, which fill the last quarter of `out`, into floats that fill all of it. */
PN_INLINE void pn_widen_portable(uint8_t *out, size_t count) {
    const uint8_t *bytes = out + (3 * count);
    float *floats = (float *)out;
    size_t at = 0;
    for (; at + PN_BLOCK <= count; at += PN_BLOCK) {
        uint8_t block[PN_BLOCK];
        memcpy(block, bytes + at, PN_BLOCK);
        for (size_t i = 0; i < PN_BLOCK; i++) floats[at + i] = block[i];
    }
    for (; at < count; at++) floats[at] = bytes[at];
}

#ifdef PN_HAS_AVX2
PN_AVX2 void pn_widen_avx2(uint8_t *out, size_t count) {
    const uint8_t *bytes = out + (3 * count);
    float *floats = (float *)out;
    size_t at = 0;
    for (; at < count && pn_bytes_to_aligned((uint8_t *)(floats + at)); at++) floats[at] = bytes[at];
    for (; at + 8 <= count; at += 8) {
        const __m256i words = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(bytes + at)));
        _mm256_store_ps(floats + at, _mm256_cvtepi32_ps(words));
    }
    for (; at < count; at++) floats[at] = bytes[at];
}
#endif

#define pn_age PN_CHOOSE(pn_age)
#define pn_write_first PN_CHOOSE(pn_write_first)
#define pn_write_last PN_CHOOSE(pn_write_last)
#define pn_widen PN_CHOOSE(pn_widen)

#endif
