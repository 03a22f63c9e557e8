/* Sweeps over the cells of a walled board, whose layout is in rules/cells.pxd. They may read up to PN_SWEEP bytes
   past the last cell. */

#define PN_WIDEST_ROW 256 /* MAX_SIDE in rules/status.pxd, rounded up to whole vectors */
#define PN_FILLED 7       /* FILLED in rules/cells.pxd */

PN_HELPER vec lacking(const uint8_t *cells, uint8_t bits) { return zero_bytes(both(load(cells), repeat_byte(bits))); }

/* A row goes out in whole vectors, which overrun into the next row before that is written. The last rows would
   overrun `out`, so they are put together in `tail`. */
PN_HELPER void select_rows(const uint8_t *cells, int rows, int cols, uint8_t bits, uint8_t if_any, uint8_t if_none,
                           uint8_t *out) {
    const int area = rows * cols, written = ((cols + PN_BYTES - 1) / PN_BYTES) * PN_BYTES;
    const int direct_rows = area < written ? 0 : ((area - written) / cols) + 1;
    const vec any = repeat_byte(if_any), change = repeat_byte(if_any ^ if_none);
    uint8_t tail[2 * PN_WIDEST_ROW];
    PN_UNROLL for (int row = 0; row < rows; row++, cells += cols + 1) {
        uint8_t *to = row < direct_rows ? out + (row * cols) : tail + ((row - direct_rows) * cols);
        for (int col = 0; col < cols; col += PN_BYTES)
            store(to + col, differ(any, both(change, lacking(cells + col, bits))));
    }
    memcpy(out + (direct_rows * cols), tail, (size_t)(area - (direct_rows * cols)));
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
        const vec across = either(lacking(here - 1, PN_FILLED), lacking(here + 1, PN_FILLED));
        const vec along = either(lacking(here - stride, PN_FILLED), lacking(here + stride, PN_FILLED));
        found |= (uint64_t)gather_bits(without(lacking(here, PN_FILLED), either(across, along)), 7) << at;
    }
    return found;
}

/* Returns a bit for each of PN_SWEEP cells, which is set if the cell is empty and has any of `bits`. */
PN_KERNEL uint64_t empty_with(const uint8_t *cells, uint8_t bits) {
    uint64_t found = 0;
    for (int at = 0; at < PN_SWEEP; at += PN_BYTES)
        found |= (uint64_t)gather_bits(without(lacking(cells + at, PN_FILLED), lacking(cells + at, bits)), 7) << at;
    return found;
}
