/* Questions about every cell of a plain array. Nothing is read outside the array. */

/* Returns the last vector of an array. It overlaps the one before, or is padded with zeros if the array is short. */
PN_HELPER vec load_last(const void *array, size_t size) {
    uint8_t padded[PN_BYTES] = {0};
    if (size >= PN_BYTES) return load((const uint8_t *)array + size - PN_BYTES);
    memcpy(padded, array, size);
    return load(padded);
}

/* Notes which bits differ from the next higher bit. For floats it also notes the bits that are set, and for
   integers those that are clear below a set bit. */
PN_HELPER void note_bits(vec cells, int is_float, vec *changes, vec *others) {
    const vec higher = right(cells, 1);
    *changes = vec_or(*changes, vec_xor(cells, higher));
    *others = vec_or(*others, is_float ? cells : vec_and_not(higher, cells));
}

PN_HELPER int lacks_bits(const uint8_t *cells, size_t size, int is_float, const uint64_t forbidden[2]) {
    vec changes = repeat(0), others = repeat(0);
    for (size_t at = 0; at + PN_BYTES < size; at += PN_BYTES) note_bits(load(cells + at), is_float, &changes, &others);
    note_bits(load_last(cells, size), is_float, &changes, &others);
    return is_zero(vec_or(vec_and(changes, repeat(forbidden[0])), vec_and(others, repeat(forbidden[1]))));
}

/* Tells whether `count` cells of `width` bytes are all -1, 0 or 1.

   In such an integer, all the bits but the lowest are equal, and the lowest is set if they are. In such a float,
   the mantissa and the top bit of the exponent are clear, and the exponent's other bits are equal. */
PN_KERNEL int are_stones(const void *cells, size_t count, size_t width, int is_float) {
    static const uint64_t integers[9][2] = {
        [1] = {0x7E7E7E7E7E7E7E7Eu, 0x0101010101010101u},
        [2] = {0x7FFE7FFE7FFE7FFEu, 0x0001000100010001u},
        [4] = {0x7FFFFFFE7FFFFFFEu, 0x0000000100000001u},
        [8] = {0x7FFFFFFFFFFFFFFEu, 0x0000000000000001u},
    };
    static const uint64_t floats[9][2] = {
        [4] = {0x1F8000001F800000u, 0x407FFFFF407FFFFFu},
        [8] = {0x1FF0000000000000u, 0x400FFFFFFFFFFFFFu},
    };
    if (is_float) return lacks_bits((const uint8_t *)cells, count * width, 1, floats[width]);
    return lacks_bits((const uint8_t *)cells, count * width, 0, integers[width]);
}

/* For each colour, the cells that it has only now and only on the earlier board. Bit 0 of each byte counts. */
typedef struct { vec black_now, black_before, white_now, white_before; } differences;

PN_HELPER void note_differences(vec now, vec before, differences *found) {
    const vec white_now = right(now, 1), white_before = right(before, 1);
    const vec black_now = vec_and_not(now, white_now), black_before = vec_and_not(before, white_before);
    found->black_now = vec_or(found->black_now, vec_and_not(black_now, black_before));
    found->black_before = vec_or(found->black_before, vec_and_not(black_before, black_now));
    found->white_now = vec_or(found->white_now, vec_and_not(white_now, white_before));
    found->white_before = vec_or(found->white_before, vec_and_not(white_before, white_now));
}

PN_HELPER int has_any(vec flags) { return !is_zero(vec_and(flags, repeat_byte(1))); }

/* Returns how an earlier board differs for `player`, as a set of PN_MORE_OWN, PN_FEWER_OWN and PN_OTHER_ENEMIES. */
PN_KERNEL int compare(const int8_t *cells, const int8_t *past, size_t count, int player) {
    differences found = {repeat(0), repeat(0), repeat(0), repeat(0)};
    for (size_t at = 0; at + PN_BYTES < count; at += PN_BYTES)
        note_differences(load(cells + at), load(past + at), &found);
    note_differences(load_last(cells, count), load_last(past, count), &found);
    const int black = (PN_MORE_OWN * has_any(found.black_before)) | (PN_FEWER_OWN * has_any(found.black_now));
    const int white = (PN_MORE_OWN * has_any(found.white_before)) | (PN_FEWER_OWN * has_any(found.white_now));
    const int own = player > 0 ? black : white, enemy = player > 0 ? white : black;
    return own | (PN_OTHER_ENEMIES * (enemy != 0));
}
