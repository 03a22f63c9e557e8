/* The checksum of a packed data set's words. */

/* Each word is multiplied by its own odd factor, so a change to one word, or a swap of two, always shows. Unlike a
   CRC, this is a loop that compilers vectorise, which makes it cheap enough for every read. */
PN_KERNEL uint64_t checksum(const uint32_t *words, size_t count) {
    const uint32_t first_factor = 0x9E3779B1u;
    uint32_t factor = first_factor;
    uint64_t sum = 1;
    for (size_t at = 0; at < count; at++, factor += 2 * first_factor)
        sum += (uint64_t)pn_little_endian_32(words[at]) * factor;
    return sum;
}
