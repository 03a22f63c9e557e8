# A game: chains, history and whose turn it is, in one allocation. Moves here are carried out, not judged.

cdef enum:
    KO_SIMPLE, KO_POSITIONAL, KO_SITUATIONAL

cdef struct Game:
    Chains chains
    int color  # to move
    int passes  # at most 2
    int ko  # a point, or 0
    uint8_t ko_rule, allows_suicide
    int handicap, bonus  # the stones, and what White gets for them
    long long move_count, cap
    long long captures[2]  # by Black, by White
    History history


cdef Game* game_new(int rows, int cols) noexcept nogil:
    """Return an empty game, or NULL if there is no memory. The caller sets the rules and the cap."""
    cdef Chains chains
    chains_measure(&chains, rows, cols)
    cdef Game* game = <Game*>malloc(sizeof(Game) + chains_bytes(&chains))
    if game != NULL:
        memset(game, 0, sizeof(Game))
        game.chains = chains
        game.color = BLACK_STONE
        chains_attach(&game.chains, game + 1)
        chains_clear(&game.chains)
    return game


cdef inline void game_overwrite(Game* game, const Game* source) noexcept nogil:
    """Copy into memory of the right size, whose history is already released."""
    memcpy(game, source, sizeof(Game) + state_bytes(&source.chains))
    chains_attach(&game.chains, game + 1)
    retain(game.history.older)


cdef inline Game* game_copy(const Game* source) noexcept nogil:
    cdef Game* game = <Game*>malloc(sizeof(Game) + chains_bytes(&source.chains))
    if game != NULL:
        game_overwrite(game, source)
    return game


cdef inline void game_free(Game* game) noexcept nogil:
    if game != NULL:
        history_close(&game.history)
        free(game)


cdef inline bint game_is_over(const Game* game) noexcept nogil:
    return (game.passes >= 2) | (game.move_count >= game.cap)


cdef inline int point_or_pass(const Game* game, int action) noexcept nogil:
    return 0 if action == game.chains.area else point_at(&game.chains, action)


cdef inline int action_or_pass(const Game* game, int point) noexcept nogil:
    return action_at(&game.chains, point) if point else game.chains.area


cdef inline Entry* record(Game* game, int kind, int point, int color) noexcept nogil:
    cdef Entry* entry = push(&game.history)
    cdef Entry filled
    filled.hash, filled.point, filled.ko = game.chains.hash, point, game.ko
    filled.code, filled.cell = kind << KIND_SHIFT | color, game.chains.cells[point]
    filled.turn, filled.outcome = game.passes << 2 | game.color, 0
    entry[0] = filled
    return entry


cdef inline int advance(Game* game, int point, int color) noexcept nogil:
    """Make a move, legal or not, after `reserve`. Return the stones removed: negative for a suicide."""
    cdef Entry* entry = record(game, EVENT_MOVE, point, color)
    cdef int outcome, emptied
    game.color, game.ko = STONE ^ color, 0
    game.move_count += 1
    if point == 0:
        game.passes = min(game.passes + 1, 2)
        return 0
    game.passes = 0
    if entry.cell & STONE:
        lift_stone(&game.chains, point)
    outcome = place(&game.chains, point, color, &emptied)
    if outcome == 0:
        return 0
    entry.outcome = outcome
    game.ko = ko_after(&game.chains, point, outcome, emptied)
    game.captures[credited(color, outcome)] += emptied
    return -emptied if outcome == SELF_CAPTURE else emptied


cdef inline int credited(int color, int outcome) noexcept nogil:
    """Return whose captures a move adds to, as an index."""
    return (color - 1) ^ (outcome == SELF_CAPTURE)


cdef inline bint is_valid_event(const Game* game, int event) noexcept nogil:
    cdef int action = event >> ACTION_SHIFT, kind = event >> KIND_SHIFT & 7, color = event & STONE
    if kind == EVENT_MOVE:
        return 0 <= action <= game.chains.area and 0 < color < STONE
    if kind == EVENT_STONE:
        return 0 <= action < game.chains.area and color < STONE
    if kind == EVENT_TURN:
        return action == 0 and 0 < color < STONE
    return color == 0 and (action == 0 if kind == EVENT_RESUME else kind == EVENT_KO and (
        0 <= action < game.chains.area
    ))


cdef inline void apply_event(Game* game, int event) noexcept nogil:
    """Carry out a valid event, after `reserve`."""
    cdef int kind = event >> KIND_SHIFT & 7, color = event & STONE
    cdef int point = point_or_pass(game, event >> ACTION_SHIFT)
    if kind == EVENT_MOVE:
        advance(game, point, color)
        return
    record(game, kind, point if kind == EVENT_STONE or kind == EVENT_KO else 0, color)
    if kind == EVENT_RESUME:
        game.passes = 0
        return
    if kind == EVENT_TURN and color == game.color:
        return
    game.ko = point if kind == EVENT_KO else 0
    if kind == EVENT_TURN:
        game.color = color
    elif kind == EVENT_STONE:
        if game.chains.cells[point] & STONE:
            lift_stone(&game.chains, point)
        if color:
            add_stone(&game.chains, point, color)


cdef inline int event_of(const Game* game, const Entry* entry) noexcept nogil:
    cdef int action = action_or_pass(game, entry.point) if entry.point or is_move(entry) else 0
    return action << ACTION_SHIFT | entry.code


cdef inline int retreat(Game* game) noexcept nogil:
    """Take back the last move, which must exist, and whatever followed it. Return its point."""
    cdef const Entry* entry
    cdef int color
    while True:
        entry = pop(&game.history)
        color = entry.code & STONE
        if entry.point and entry.code >> KIND_SHIFT != EVENT_KO:
            if color:
                game.captures[credited(color, entry.outcome)] -= take_back(
                    &game.chains, entry.point, color, entry.outcome
                )
            if entry.cell & STONE:
                add_stone(&game.chains, entry.point, entry.cell & STONE)
            game.chains.cells[entry.point] = entry.cell
        if is_move(entry):
            game.color, game.passes, game.ko = entry.turn & STONE, entry.turn >> 2, entry.ko
            game.move_count -= 1
            return entry.point


cdef inline const Entry* last_move_entry(const Game* game) noexcept nogil:
    cdef Cursor cursor
    rewind_from_now(&cursor, &game.history)
    cdef const Entry* entry = earlier(&cursor) if game.move_count else NULL
    while entry != NULL and not is_move(entry):
        entry = earlier(&cursor)
    return entry
