/* Flood fills of a whole board at once. Each kernel here has a slower twin in the core for larger boards.

   A bitboard keeps each row in one lane, with column c in bit c. The top bit of a lane is always off the board, so
   no shift or carry crosses from one row to another. Row r is in lane r / PN_VECTORS of vector r % PN_VECTORS. Most
   rows therefore have the rows above and below them in the same lane of a neighbouring vector.

   The input is `rows` rows of bytes that are `stride` apart, and at least PN_BLOCK bytes in all. A white stone has
   bit 1 set, and a black one only bit 0. That holds for -1 and 1, and for the cells of a walled board. */

#define PN_VECTORS ((19 + PN_LANES - 1) / PN_LANES)
#define PN_ROWS (PN_VECTORS * PN_LANES)
#define FOR_EACH_VECTOR(i) PN_UNROLL for (int i = 0; i < PN_VECTORS; i++)

typedef struct { vec rows[PN_VECTORS]; } bitboard;
typedef struct { bitboard black, white, empty; } position;

/* Returns the index of a row in the array that `to_rows` writes and `from_rows` reads. */
PN_HELPER int index_of_row(unsigned row) { return (int)(((row % PN_VECTORS) * PN_LANES) + (row / PN_VECTORS)); }

PN_HELPER void to_rows(bitboard a, uint32_t *rows) {
    FOR_EACH_VECTOR(i) store_lanes(rows + (i * PN_LANES), a.rows[i]);
}

PN_HELPER bitboard from_rows(const uint32_t *rows) {
    bitboard a;
    FOR_EACH_VECTOR(i) a.rows[i] = load_lanes(rows + (i * PN_LANES));
    return a;
}

PN_HELPER bitboard in_both(bitboard a, bitboard b) {
    FOR_EACH_VECTOR(i) a.rows[i] = vec_and(a.rows[i], b.rows[i]);
    return a;
}

PN_HELPER bitboard in_either(bitboard a, bitboard b) {
    FOR_EACH_VECTOR(i) a.rows[i] = vec_or(a.rows[i], b.rows[i]);
    return a;
}

PN_HELPER bitboard excluding(bitboard a, bitboard b) {
    FOR_EACH_VECTOR(i) a.rows[i] = vec_and_not(a.rows[i], b.rows[i]);
    return a;
}

PN_HELPER int is_empty(bitboard a) {
    vec any = repeat(0);
    FOR_EACH_VECTOR(i) any = vec_or(any, a.rows[i]);
    return is_zero(any);
}

PN_HELPER vec rows_above(const bitboard *a, int i) {
    return i > 0 ? a->rows[i - 1] : to_next_lane(a->rows[PN_VECTORS - 1]);
}

PN_HELPER vec rows_below(const bitboard *a, int i) {
    return i < PN_VECTORS - 1 ? a->rows[i + 1] : to_previous_lane(a->rows[0]);
}

/* Returns the points next to these. Some of them may be off the board. */
PN_HELPER bitboard beside(bitboard a) {
    bitboard around;
    FOR_EACH_VECTOR(i) {
        const vec sideways = vec_or(add(a.rows[i], a.rows[i]), right(a.rows[i], 1));
        around.rows[i] = vec_or(sideways, vec_or(rows_above(&a, i), rows_below(&a, i)));
    }
    return around;
}

/* Spreads a flood one point up, down and to the left, and then all the way to the right. The carry of an addition
   runs from a reached point to the end of its run of `passable` points. */
PN_HELPER bitboard grown(bitboard a, bitboard passable) {
    bitboard next;
    FOR_EACH_VECTOR(i) {
        const vec vertical = vec_or(rows_above(&a, i), rows_below(&a, i));
        const vec reached = vec_and(vec_or(vec_or(a.rows[i], right(a.rows[i], 1)), vertical), passable.rows[i]);
        next.rows[i] = vec_or(reached, vec_and_not(passable.rows[i], add(passable.rows[i], reached)));
    }
    return next;
}

/* Runs two flood fills side by side, so that the processor can overlap them. `a` and `b` hold the starting points,
   which must be passable. */
PN_HELPER void flood_both(bitboard *a, bitboard a_passable, bitboard *b, bitboard b_passable) {
    bitboard a_before, b_before;
    do {
        a_before = grown(*a, a_passable), b_before = grown(*b, b_passable);
        *a = grown(a_before, a_passable), *b = grown(b_before, b_passable);
    } while (!is_empty(in_either(excluding(*a, a_before), excluding(*b, b_before))));
}

/* Gathers bits 0 and 1 of a row's cells. Near the end of the board the load starts early, so as not to overrun. */
PN_HELPER void read_row(const uint8_t *cells, int start, int cols, int end, uint32_t *bit_0, uint32_t *bit_1) {
    uint32_t low = 0, high = 0;
    for (int col = 0; col < cols; col += PN_BYTES) {
        const int early = start + col + PN_BYTES > end ? (start + col + PN_BYTES) - end : 0;
        const vec bytes = load(cells + start + col - early);
        low |= (gather_bits(bytes, 0) >> early) << col;
        high |= (gather_bits(bytes, 1) >> early) << col;
    }
    *bit_0 = low & ((1u << cols) - 1), *bit_1 = high & ((1u << cols) - 1);
}

PN_HELPER void read_rows(const uint8_t *cells, int rows, int cols, int stride, position *out) {
    uint32_t on_board[PN_ROWS] = {0}, bit_0[PN_ROWS] = {0}, bit_1[PN_ROWS] = {0};
    const int end = ((rows - 1) * stride) + cols;
    PN_UNROLL for (int row = 0; row < rows; row++) {
        const int index = index_of_row((unsigned)row);
        on_board[index] = (1u << cols) - 1;
        read_row(cells, row * stride, cols, end, bit_0 + index, bit_1 + index);
    }
    out->white = from_rows(bit_1);
    out->black = excluding(from_rows(bit_0), out->white);
    out->empty = excluding(from_rows(on_board), in_either(out->black, out->white));
}

PN_KERNEL void read_position(const uint8_t *cells, int rows, int cols, int stride, position *out) {
    /* With a constant size the compiler unrolls the whole board. */
    if (rows == 19 && cols == 19 && stride == 19) read_rows(cells, 19, 19, 19, out);
    else if (rows == 19 && cols == 19 && stride == 20) read_rows(cells, 19, 19, 20, out);
    else if (rows == 9 && cols == 9 && stride == 10) read_rows(cells, 9, 9, 10, out);
    else read_rows(cells, rows, cols, stride, out);
}

/* Returns the number of points in `a` less the number in `b`. The bits are summed in pairs, in fours and then in
   bytes. Counting the complement of `b` turns the subtraction into an addition. */
PN_HELPER int count_difference(bitboard a, bitboard b) {
    const vec pairs = repeat_byte(0x55), fours = repeat_byte(0x33), bytes = repeat_byte(0x0F);
    vec sums = repeat(0);
    FOR_EACH_VECTOR(i) {
        vec plus = a.rows[i], minus = vec_and_not(repeat_byte(0xFF), b.rows[i]);
        plus = add(vec_and(plus, pairs), vec_and(right(plus, 1), pairs));
        minus = add(vec_and(minus, pairs), vec_and(right(minus, 1), pairs));
        plus = add(vec_and(plus, fours), vec_and(right(plus, 2), fours));
        plus = add(plus, add(vec_and(minus, fours), vec_and(right(minus, 2), fours)));
        sums = add(sums, add(vec_and(plus, bytes), vec_and(right(plus, 4), bytes)));
    }
    uint64_t words[PN_BYTES / 8], halves = 0;
    store(words, sums);
    for (int i = 0; i < PN_BYTES / 8; i++)
        halves += (words[i] & 0x00FF00FF00FF00FFu) + ((words[i] >> 8) & 0x00FF00FF00FF00FFu);
    return (int)((halves * 0x0001000100010001u) >> 48) - (8 * PN_BYTES * PN_VECTORS);
}

/* Writes plain rows with 1 for Black, -1 for White and 0 elsewhere. */
PN_HELPER void write_owners(bitboard black, bitboard white, int rows, int cols, int8_t *owners) {
    int8_t padded[(PN_ROWS * PN_LANE_BITS) + PN_BYTES];
    uint32_t black_rows[PN_ROWS], white_rows[PN_ROWS];
    to_rows(black, black_rows), to_rows(white, white_rows);
    for (int row = 0; row < rows; row++) {
        const int index = index_of_row((unsigned)row);
        for (int col = 0; col < cols; col += PN_BYTES) {
            const vec ones = vec_and(spread_bits(black_rows[index] >> col), repeat_byte(1));
            store(padded + (row * cols) + col, vec_or(ones, spread_bits(white_rows[index] >> col)));
        }
    }
    memcpy(owners, padded, (size_t)(rows * cols));
}

/* Returns Black's area minus White's. Unless `owners` is NULL, it receives the owner of each point. */
PN_KERNEL int area(const uint8_t *cells, int rows, int cols, int stride, int8_t *owners) {
    position board;
    read_position(cells, rows, cols, stride, &board);
    bitboard reaches_black = in_both(beside(board.black), board.empty);
    bitboard reaches_white = in_both(beside(board.white), board.empty);
    flood_both(&reaches_black, board.empty, &reaches_white, board.empty);
    const bitboard black = in_either(board.black, excluding(reaches_black, reaches_white));
    const bitboard white = in_either(board.white, excluding(reaches_white, reaches_black));
    if (owners) write_owners(black, white, rows, cols, owners);
    return count_difference(black, white);
}

/* Writes `value` at each of these points, of which there are usually few, in rows that are `stride` apart. */
PN_HELPER void write_points(bitboard a, int stride, uint8_t value, uint8_t *out) {
    uint32_t rows[PN_ROWS], in_use = 0;
    if (is_empty(a)) return;
    to_rows(a, rows);
    PN_UNROLL for (int index = 0; index < PN_ROWS; index++) in_use |= (uint32_t)(rows[index] != 0) << index;
    while (in_use) {
        const unsigned index = (unsigned)pn_lowest_bit(in_use);
        const int row = (int)((PN_VECTORS * (index % PN_LANES)) + (index / PN_LANES));
        out[(row * stride) + pn_lowest_bit(rows[index])] = value;
        rows[index] &= rows[index] - 1;
        in_use ^= (uint32_t)(rows[index] == 0) << index;
    }
}

/* Writes 1 where `player` may put a stone, 0 where not, and `undecided` at the few points that depend on a chain
   which may be in atari. It returns whether there are any of those. `cells` is a plain array, and ko is ignored.

   A point with an empty neighbour is always legal. A chain that touches such a point has a liberty besides any
   point with no empty neighbour. So the latter is legal beside such a friend, and is suicide among such enemies. */
PN_KERNEL int legal_points(const uint8_t *cells, int rows, int cols, int player, uint8_t undecided, uint8_t *mask) {
    const int last = (rows * cols) - PN_BYTES;
    for (int at = 0; at < last; at += PN_BYTES) store(mask + at, vec_and(zero_bytes(load(cells + at)), repeat_byte(1)));
    store(mask + last, vec_and(zero_bytes(load(cells + last)), repeat_byte(1)));

    position board;
    read_position(cells, rows, cols, cols, &board);
    const bitboard own = player > 0 ? board.black : board.white, enemies = player > 0 ? board.white : board.black;
    const bitboard open = in_both(board.empty, beside(board.empty)), beside_open = beside(open);
    bitboard safe_own = in_both(own, beside_open), safe_enemies = in_both(enemies, beside_open);
    flood_both(&safe_own, own, &safe_enemies, enemies);
    const bitboard unsafe = in_either(excluding(own, safe_own), excluding(enemies, safe_enemies));
    const bitboard unproven = excluding(board.empty, in_either(open, beside(safe_own)));
    const bitboard beside_unsafe = in_both(unproven, beside(unsafe));
    write_points(excluding(unproven, beside_unsafe), cols, 0, mask);
    write_points(beside_unsafe, cols, undecided, mask);
    return !is_empty(beside_unsafe);
}

/* A quick test before Benson's algorithm. It returns 0 if no enemy stone can be in the pass-alive area of `player`.
   Otherwise it sets `regions`, which is laid out as the cells are, to 1 on every region that Benson's needs to see.

   An *inner* point of a region touches none of the player's stones. A pass-alive region has at most one, and each
   chain round it touches an eye: a region with no empty inner point, which in turn has only such chains round it. */
PN_KERNEL int may_enclose(const uint8_t *cells, int rows, int cols, int stride, int player, uint8_t *regions) {
    position board;
    read_position(cells, rows, cols, stride, &board);
    const bitboard own = player > 0 ? board.black : board.white, enemies = player > 0 ? board.white : board.black;
    const bitboard not_own = in_either(board.empty, enemies), inner = excluding(not_own, beside(own));
    bitboard too_large = in_both(inner, beside(inner)), no_eyes = in_both(inner, board.empty);
    for (;;) {
        flood_both(&too_large, not_own, &no_eyes, not_own);
        if (is_empty(excluding(enemies, too_large))) return 0;
        bitboard has_an_eye = in_both(own, beside(excluding(not_own, no_eyes))), unused = has_an_eye;
        flood_both(&has_an_eye, own, &unused, own);
        const bitboard beside_eyeless = in_both(not_own, beside(excluding(own, has_an_eye)));
        const bitboard remaining = excluding(not_own, in_both(too_large, no_eyes));
        if (is_empty(in_both(beside_eyeless, remaining))) {
            write_points(remaining, stride, 1, regions);
            return 1;
        }
        too_large = in_either(too_large, beside_eyeless), no_eyes = in_either(no_eyes, beside_eyeless);
    }
}
