# Which moves a game allows.
#
# Superko needs no table of positions. If a stone was the first of its colour ever on its point and still
# stands, no position from before it can come back. The search for a repeat stops at the newest such
# *anchor*, which is seldom more than two moves old.

cdef extern from "mask.h" nogil:
    int pn_easy_mask(
        const uint8_t* cells, int rows, int cols, uint8_t suspect, uint8_t* mask, uint16_t* doubts
    )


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
    while entry != NULL and not found and not is_anchor(chains, entry):
        if entry.hash == after and is_move(entry):
            found = game.ko_rule == KO_POSITIONAL or entry.turn & STONE != color
        entry = earlier(&cursor)
    unmark(chains, doomed)
    return found


cdef Verdict judge_closely(Game* game, int point, int color) noexcept nogil:
    cdef Around around
    cdef int outcome = foresee(&game.chains, point, color, &around)
    if outcome == SELF_CAPTURE:
        if not game.allows_suicide or count_sides(around.cells, color) == 0:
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
    if (at[0] & color << HELD_SHIFT == 0) & (
        (at[-stride] & FILLED == 0) | (at[LEFT] & FILLED == 0)
        | (at[1] & FILLED == 0) | (at[stride] & FILLED == 0)
    ):
        return LEGAL
    return judge_closely(game, point, color)


cdef inline bint may_repeat(const Game* game) noexcept nogil:
    """Tell whether the mover has lost a stone since the newest anchor that no one move can capture."""
    cdef const Chains* chains = &game.chains
    cdef Cursor cursor
    rewind_from_now(&cursor, &game.history)
    cdef const Entry* entry = earlier(&cursor)
    while entry != NULL:
        if is_anchor(chains, entry) and (
            entry.code & game.color or chains.tally[chains.root[entry.point]] & CONTACTS > 4
        ):
            return False
        if entry.cell & game.color or (
            entry.outcome and (entry.outcome == SELF_CAPTURE) == (entry.code & game.color != 0)
        ):
            return True
        entry = earlier(&cursor)
    return False


cdef void write_mask(Game* game, bint eyes, uint8_t* mask, uint16_t* doubts) noexcept nogil:
    """Write the legal actions. `doubts` is scratch for one more number than there are points."""
    cdef Chains* chains = &game.chains
    cdef int index, row, col, point, count, color = game.color, stride = chains.stride
    if game_is_over(game):
        memset(mask, 0, chains.area + 1)
        return
    cdef int suspect = color << HELD_SHIFT if game.ko_rule != KO_SIMPLE and may_repeat(game) else 0
    count = pn_easy_mask(chains.cells + stride + 1, chains.rows, chains.cols, suspect, mask, doubts)
    for index in range(count):
        row, col = doubts[index] >> 8, doubts[index] & 255
        point = (row + 1) * stride + col + 1
        if eyes or not is_eye(chains.cells + point, stride, color):
            mask[row * chains.cols + col] = judge_closely(game, point, color) == LEGAL
    mask[chains.area] = True
