/* Expands byte planes, which hold eight binary planes each, into the channels of a network's input.
   features/encoder.pxd describes them. A byte plane is padded, so a vector may be read from any of its points. */

/* Makes every position in a stone history one move older, and repeats the newest.
   `size` is that of a pair of byte planes. */
PN_KERNEL void age(uint8_t *history, size_t size) {
    const vec newest = repeat_byte(1);
    for (uint8_t *end = history + size; history < end; history += 2 * PN_BLOCK) {
        PN_UNROLL for (int at = 0; at < 2 * PN_BLOCK; at += PN_BYTES) {
            const vec ages = load(history + at);
            store(history + at, vec_or(vec_and_not(add(ages, ages), newest), vec_and(ages, newest)));
        }
    }
}

PN_HELPER vec channel_at(
    const uint8_t *first, const uint8_t *second, int source_count, int bit, vec invert, size_t at
) {
    if (source_count == 0) return invert;
    if (source_count == 1) return vec_and(right(load(first + at), bit), repeat_byte(1));
    return vec_xor(vec_and(right(vec_xor(load(first + at), load(second + at)), bit), repeat_byte(1)), invert);
}

/* Writes one channel. After the first vector the stores are aligned, and the last may run on into the next channel. */
PN_HELPER void write_channel(uint8_t *out, const uint8_t *first, const uint8_t *second, int source_count, int bit,
                             vec invert, size_t area, int may_overrun) {
    const size_t vectors = (area + PN_BYTES - 1) / PN_BYTES;
    const size_t last = may_overrun ? (vectors - 1) * PN_BYTES : area - PN_BYTES;
    if (vectors > 4 && may_overrun) {
        const size_t skew = (0 - (uintptr_t)out) % PN_BYTES;
        store(out, channel_at(first, second, source_count, bit, invert, 0));
        for (size_t at = 0; at < last; at += PN_BYTES)
            store(out + skew + at, channel_at(first, second, source_count, bit, invert, skew + at));
    } else {
        for (size_t at = 0; at < last; at += PN_BYTES)
            store(out + at, channel_at(first, second, source_count, bit, invert, at));
    }
    store(out + last, channel_at(first, second, source_count, bit, invert, last));
}

PN_HELPER void write_any_channel(
    uint8_t *out, const uint8_t *const *sources, pn_channel channel, size_t area, int may_overrun
) {
    const uint8_t *const *source = sources + channel.source;
    const vec invert = repeat_byte((uint8_t)channel.invert);
    if (channel.source_count == 1) write_channel(out, source[0], NULL, 1, channel.bit, invert, area, may_overrun);
    else if (channel.source_count == 2)
        write_channel(out, source[0], source[1], 2, channel.bit, invert, area, may_overrun);
    else write_channel(out, NULL, NULL, 0, 0, invert, area, may_overrun);
}

PN_HELPER void write_channels(uint8_t *out, const uint8_t *const *sources, const pn_channel *channels, size_t count,
                              size_t area) {
    const pn_channel *last = channels + (count - 1);
    for (; channels < last && channels->source_count == 1; channels++, out += area) /* the stones usually come first */
        write_channel(out, sources[channels->source], NULL, 1, channels->bit, repeat(0), area, 1);
    for (; channels < last; channels++, out += area) write_any_channel(out, sources, *channels, area, 1);
    write_any_channel(out, sources, *last, area, 0);
}

/* Writes `count` channels of `area` bytes, one after another. The area must be at least PN_BLOCK. */
PN_KERNEL void write_channels_first(uint8_t *out, const uint8_t *const *sources, const pn_channel *channels,
                                    size_t count, size_t area) {
    /* With a constant area the compiler unrolls a whole channel. */
    if (area == 19 * 19) write_channels(out, sources, channels, count, 19 * 19);
    else if (area == 9 * 9) write_channels(out, sources, channels, count, 9 * 9);
    else write_channels(out, sources, channels, count, area);
}

PN_HELPER void write_point(uint8_t *out, const uint8_t *const *sources, size_t source_count, const uint8_t *tables,
                           size_t count, size_t point) {
    for (size_t at = 0; at < count; at += PN_BYTES) {
        vec channels = repeat(0);
        for (size_t source = 0; source < source_count; source++)
            channels = vec_xor(channels, load(tables + (((256 * source) + sources[source][point]) * PN_BLOCK) + at));
        store(out + at, channels);
    }
}

#ifdef PN_HAS_PICK_BYTES
/* Writes the vector at `start`, and each later one up to `last` that begins with the same channel. */
PN_HELPER void pick_vectors(uint8_t *out, const uint8_t *const *sources, const uint8_t *pattern, uint32_t count,
                            uint32_t start, uint32_t last) {
    const uint8_t *first = sources[0] + (start / count), *second = sources[1] + (start / count);
    pattern += start % count;
    const vec indices = load(pattern), bits = load(pattern + (2 * PN_BLOCK)), wanted = load(pattern + (4 * PN_BLOCK));
    for (size_t at = start; at <= last; at += count * PN_BYTES, first += PN_BYTES, second += PN_BYTES) {
        const vec differences = vec_xor(vec_and(pick_bytes(first, second, indices), bits), wanted);
        store(out + at, vec_and(zero_bytes(differences), repeat_byte(1)));
    }
}

/* Writes channels last with aligned stores, and each byte once. That takes a quarter off `Batch.step` on some
   processors. features/channels.py describes `pattern`. */
PN_HELPER void pick_channels(uint8_t *out, const uint8_t *const *sources, const uint8_t *pattern, uint32_t count,
                             uint32_t area) {
    const uint32_t skew = (uint32_t)((0 - (uintptr_t)out) % PN_BYTES), last = (count * area) - PN_BYTES;
    for (uint32_t vector = 0; vector < count; vector++)
        pick_vectors(out, sources, pattern, count, skew + (vector * PN_BYTES), last);
    pick_vectors(out, sources, pattern, count, 0, 0);
    pick_vectors(out, sources, pattern, count, last, last);
}
#endif

/* Writes `count` channels, at most PN_BLOCK, for each point in turn. `tables` has a block for each source and each
   value of its byte, and a point's channels are the XOR of its blocks. A store overruns its point, and the next
   one overwrites the excess. The last points would overrun `out`, so they are put together in `tail`.
   `pattern` is for `pick_channels`, which is used where it can be, or is NULL. */
PN_KERNEL void write_channels_last(uint8_t *out, const uint8_t *const *sources, size_t source_count,
                                   const uint8_t *tables, const uint8_t *pattern, size_t count, size_t area) {
#ifdef PN_HAS_PICK_BYTES
    const int has_eight_bytes_of_padding = area % PN_BLOCK <= PN_BLOCK - 8;
    if (pattern && area > 2 * PN_BLOCK && has_eight_bytes_of_padding) {
        pick_channels(out, sources, pattern, (uint32_t)count, (uint32_t)area);
        return;
    }
#else
    (void)pattern;
#endif
    const size_t near_end = (PN_BLOCK - 1) / count, direct = area > near_end ? area - near_end : 0;
    uint8_t tail[2 * PN_BLOCK];
    if (source_count == 2 && count > 16 && count <= 24) { /* the usual encodings, with the loops unrolled */
        const uint8_t *const stones[2] = {sources[0], sources[1]};
        for (size_t point = 0; point < direct; point++)
            write_point(out + (point * count), stones, 2, tables, 24, point);
    } else {
        for (size_t point = 0; point < direct; point++)
            write_point(out + (point * count), sources, source_count, tables, count, point);
    }
    for (size_t point = direct; point < area; point++)
        write_point(tail + ((point - direct) * count), sources, source_count, tables, count, point);
    memcpy(out + (direct * count), tail, (area - direct) * count);
}

/* Turns `count` bytes, which fill the last quarter of `out`, into floats that fill all of it. */
PN_KERNEL void widen(uint8_t *out, size_t count) {
    const uint8_t *bytes = out + (3 * count);
    const size_t step = PN_BYTES / sizeof(float);
    float *floats = (float *)out;
    size_t at = 0;
    for (; at < count && (uintptr_t)(floats + at) % PN_BYTES; at++) floats[at] = bytes[at];
    for (; at + step <= count; at += step) store_floats(floats + at, bytes + at);
    for (; at < count; at++) floats[at] = bytes[at];
}
