/* The 32-bit words of a packed data set, which are stored little-endian. */
#ifndef PONNUKI_WORDS_H
#define PONNUKI_WORDS_H

#include "dispatch.h"

/* Converts between a stored word and a number, either way. */
PN_INLINE uint32_t pn_little(uint32_t word) {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    return __builtin_bswap32(word);
#else
    return word;
#endif
}

/* Each place has its own odd factor, so a change to one word, or a swap of two, always shows. Unlike a CRC, it
   is a loop that compilers turn into vectors, and so is cheap enough for every read. */
PN_INLINE void pn_checksum_portable(const uint32_t *words, size_t count, uint64_t *checksum) {
    const uint32_t first_factor = 0x9E3779B1u;
    uint32_t factor = first_factor;
    uint64_t sum = 1;
    for (size_t at = 0; at < count; at++, factor += 2 * first_factor) sum += (uint64_t)pn_little(words[at]) * factor;
    *checksum = sum;
}
PN_CLONE(pn_checksum, (const uint32_t *words, size_t count, uint64_t *checksum), (words, count, checksum))

PN_INLINE uint64_t pn_checksum(const uint32_t *words, size_t count) {
    uint64_t checksum;
    PN_CHOOSE(pn_checksum)(words, count, &checksum);
    return checksum;
}

#endif
