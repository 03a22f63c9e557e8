# Which moves a game allows.
#
# Superko seldom needs a table of positions. If a stone was the first of its colour ever on its point and
# still stands, no position from before it can come back. The search for a repeat stops at the newest such
# *anchor*, which in real games is a move or two old. Where none is near, the history's index takes over.

cdef extern from "mask.h" nogil:
    int pn_easy_mask(
        const uint8_t* cells, int rows, int cols, uint8_t suspect, uint8_t* mask, uint64_t* doubts
    )

cdef enum:
    SHORT_SEARCH = 32
    MOST_RUNS = 256  # a run can be as short as 8 points, so the kernel gets a band of rows at a time


cdef inline bint is_anchor(const Chains* chains, const Entry* entry) noexcept nogil:
    cdef int color = entry.code & STONE
    return (
        color != 0
        and not entry.cell & color << HELD_SHIFT
        and chains.cells[entry.point] & (STONE | MARKED) == color
    )


cdef bint repeats(Game* game, int point, int color, int outcome) noexcept nogil:
    """Tell whether a move with this outcome breaks the game's superko rule."""
    cdef Chains* chains = &game.chains
    cdef int side, index, neighbor, doomed = 0
    cdef int victim = color if outcome == SELF_CAPTURE else STONE ^ color
    cdef uint64_t after = chains.hash if outcome == SELF_CAPTURE else chains.hash ^ zobrist(point, color)
    # The stones to be removed are marked, so that they do not count as anchors.
    for side in range(4 if outcome else 0):
        neighbor = point + step_to(chains.stride, side)
        if chains.cells[neighbor] & victim and outcome & (1 << side | SELF_CAPTURE):
            doomed = mark(chains, neighbor, doomed)
    for index in range(doomed):
        after ^= zobrist(chains.queue[index], victim)

    cdef Cursor cursor
    cdef bint found = False
    rewind_from_now(&cursor, &game.history)
    cdef const Entry* entry = earlier(&cursor)
    cdef int patience = SHORT_SEARCH
    cdef int movers = STONE if game.ko_rule == KO_POSITIONAL else STONE ^ color
    while entry != NULL and not found and not is_anchor(chains, entry):
        if patience == 0:
            found = has_had(&game.history, after, movers)
            break
        patience -= 1
        found = is_among(entry, 1, after, movers)
        entry = earlier(&cursor)
    unmark(chains, doomed)
    return found


cdef Verdict judge_closely(Game* game, int point, int color) noexcept nogil:
    cdef int outcome = foresee(&game.chains, point, color)
    if outcome == SELF_CAPTURE:
        if not game.allows_suicide or not pn_sides_with(game.chains.cells + point, game.chains.stride, color):
            return IS_SUICIDE
    elif point == game.ko and outcome:
        return IS_KO
    elif not game.chains.cells[point] & color << HELD_SHIFT:
        return LEGAL
    return IS_SUPERKO if game.ko_rule != KO_SIMPLE and repeats(game, point, color, outcome) else LEGAL


cdef inline Verdict judge(Game* game, int point, int color) noexcept nogil:
    cdef const uint8_t* at = game.chains.cells + point
    cdef int stride = game.chains.stride
    if game_is_over(game):
        return IS_GAME_OVER
    if at[0] & FILLED:
        return IS_OCCUPIED if point else LEGAL
    if (at[0] & color << HELD_SHIFT == 0) & (pn_sides_with(at, stride, FILLED) != 15):
        return LEGAL
    return judge_closely(game, point, color)


cdef inline bint may_repeat(const Game* game) noexcept nogil:
    """Return False if the mover has lost no stone since an anchor that no one move can capture."""
    cdef const Chains* chains = &game.chains
    cdef Cursor cursor
    rewind_from_now(&cursor, &game.history)
    cdef const Entry* entry = earlier(&cursor)
    cdef int patience = SHORT_SEARCH
    while entry != NULL:
        patience -= 1
        if is_anchor(chains, entry) and (
            entry.code & game.color or chains.tally[chains.root[entry.point]] & CONTACTS > 4
        ):
            return False
        if patience == 0 or entry.cell & game.color or (
            entry.outcome and (entry.outcome == SELF_CAPTURE) == (entry.code & game.color != 0)
        ):
            return True
        entry = earlier(&cursor)
    return False


cdef void write_mask(Game* game, bint eyes, uint8_t* mask) noexcept nogil:
    cdef Chains* chains = &game.chains
    cdef const uint8_t* cells = chains.cells
    cdef const uint16_t* roots = chains.root
    cdef const uint32_t* tally = chains.tally
    cdef uint64_t doubts[MOST_RUNS + 1]
    cdef uint64_t run
    cdef Py_ssize_t runs, index, row, col, point, top = 0, cols = chains.cols
    cdef int in_atari, color = game.color, band = MOST_RUNS >> (2 if cols <= 32 else 5)
    cdef bint is_legal
    if game_is_over(game):
        memset(mask, 0, chains.area + 1)
        return
    cdef int suspect = color << HELD_SHIFT if game.ko_rule != KO_SIMPLE and may_repeat(game) else 0
    cdef bint is_special = suspect | game.ko | game.allows_suicide or not eyes
    while top < chains.rows:
        runs = pn_easy_mask(
            cells + (top + 1) * (cols + 1) + 1, min(band, chains.rows - top), cols, suspect,
            mask + top * cols, doubts,
        )
        # One flat loop with no branch on the answer, since neither could be predicted.
        index = 0
        while index < runs:
            run = doubts[index]
            row, col = top + <int>(run >> 40), <int>(run >> 32 & 255) + pn_lowest_bit(<uint32_t>run)
            doubts[index] = run & run - 1
            index += <uint32_t>(run & run - 1) == 0
            point = (row + 1) * (cols + 1) + col + 1
            # A friend with another liberty, or a foe with none, lets an enclosed stone live.
            in_atari = pn_sides_in_atari(roots + point, cols + 1, tally, CONTACTS)
            is_legal = (
                pn_sides_with(cells + point, cols + 1, color) & ~in_atari
                | pn_sides_with(cells + point, cols + 1, STONE ^ color) & in_atari
            ) != 0
            if is_special:
                if (point == game.ko) | (cells[point] & suspect != 0) | game.allows_suicide & (not is_legal):
                    is_legal = judge_closely(game, point, color) == LEGAL
                is_legal &= eyes or not is_eye(cells + point, cols + 1, color)
            mask[row * cols + col] = is_legal
        top += band
    mask[chains.area] = True
