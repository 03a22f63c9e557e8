/* Sweeps over the cells of a walled board, whose layout is in rules/cells.pxd. They may read up to PN_SWEEP bytes
   past the last cell. */

#define PN_FILLED 7 /* FILLED in rules/cells.pxd */

PN_HELPER vec lacking(const uint8_t *cells, uint8_t bits) {
    return zero_bytes(vec_and(load(cells), repeat_byte(bits)));
}

/* Returns the cells of PN_BYTES consecutive actions. Each row that starts among them lies one wall further on, so it
   takes another load, which replaces the bytes from the start of that row. */
PN_HELPER vec load_actions(const uint8_t *cells, int cols, int first) {
    static const uint64_t zeros_then_ones[8] = {0, 0, 0, 0, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    int row = first / cols;
    vec found = load(cells + first + row);
    for (row++; row * cols < first + PN_BYTES; row++) {
        const vec from_this_row = load((const uint8_t *)zeros_then_ones + PN_BLOCK - ((row * cols) - first));
        found = vec_or(vec_and_not(found, from_this_row), vec_and(load(cells + first + row), from_this_row));
    }
    return found;
}

PN_HELPER vec select_actions(const uint8_t *cells, int cols, int first, uint8_t bits, uint8_t if_any, uint8_t if_none) {
    const vec lacks_bits = zero_bytes(vec_and(load_actions(cells, cols, first), repeat_byte(bits)));
    return vec_xor(repeat_byte(if_any), vec_and(repeat_byte(if_any ^ if_none), lacks_bits));
}

PN_HELPER void select_rows(const uint8_t *cells, int rows, int cols, uint8_t bits, uint8_t if_any, uint8_t if_none,
                           uint8_t *out) {
    const int last = (rows * cols) - PN_BYTES; /* the last vector overlaps the one before */
    if (last < 0) {
        for (int action = 0; action < rows * cols; action++)
            out[action] = (cells[action + (action / cols)] & bits) ? if_any : if_none;
        return;
    }
    PN_UNROLL for (int at = 0; at < last; at += PN_BYTES)
        store(out + at, select_actions(cells, cols, at, bits, if_any, if_none));
    store(out + last, select_actions(cells, cols, last, bits, if_any, if_none));
}

/* Copies a board to plain rows, with `if_any` for a cell that has any of `bits`, and `if_none` for the others.
   `cells` is the board's first point. */
PN_KERNEL void select_cells(const uint8_t *cells, int rows, int cols, uint8_t bits, uint8_t if_any, uint8_t if_none,
                            uint8_t *out) {
    /* With a constant size the compiler unrolls the whole board. */
    if (rows == 19 && cols == 19) select_rows(cells, 19, 19, bits, if_any, if_none, out);
    else if (rows == 9 && cols == 9) select_rows(cells, 9, 9, bits, if_any, if_none, out);
    else select_rows(cells, rows, cols, bits, if_any, if_none, out);
}

/* Returns a bit for each of PN_SWEEP cells, which is set if the cell is empty and has no empty neighbour. */
PN_KERNEL uint64_t enclosed(const uint8_t *cells, ptrdiff_t stride) {
    uint64_t found = 0;
    for (int at = 0; at < PN_SWEEP; at += PN_BYTES) {
        const uint8_t *here = cells + at;
        const vec across = vec_or(lacking(here - 1, PN_FILLED), lacking(here + 1, PN_FILLED));
        const vec along = vec_or(lacking(here - stride, PN_FILLED), lacking(here + stride, PN_FILLED));
        found |= (uint64_t)gather_bits(vec_and_not(lacking(here, PN_FILLED), vec_or(across, along)), 7) << at;
    }
    return found;
}

/* Returns a bit for each of PN_SWEEP cells, which is set if the cell is empty and has any of `bits`. */
PN_KERNEL uint64_t empty_with(const uint8_t *cells, uint8_t bits) {
    uint64_t found = 0;
    for (int at = 0; at < PN_SWEEP; at += PN_BYTES)
        found |= (uint64_t)gather_bits(vec_and_not(lacking(cells + at, PN_FILLED), lacking(cells + at, bits)), 7) << at;
    return found;
}
