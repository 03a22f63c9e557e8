# A game: chains, history and whose turn it is, in one allocation. Moves here are carried out, not judged.
#
# Every change goes through the history, so replaying `event_of` each entry rebuilds the game, and
# `undo_move` can take anything back. Each function that adds an entry needs `reserve` first; after that
# none can fail. All that change a game spoil its chains' scratch.

from libc.stdint cimport uint8_t, uint16_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from ponnuki._core.rules.suicide_points cimport LARGEST_UPDATED_AREA, update_barred
from ponnuki._core.rules.cells cimport BLACK_STONE, STONE, opponent, player_of
from ponnuki._core.rules.union_find cimport (
    SELF_CAPTURE,
    Chains,
    Change,
    action_at,
    add_stone,
    chains_attach,
    chains_bytes,
    chains_clear,
    chains_measure,
    no_change,
    place,
    point_at,
    sides_at,
    state_bytes,
)
from ponnuki._core.rules.flood cimport Points, flood
from ponnuki._core.rules.history cimport (
    ABOVE_COLOR,
    EVENT_KO,
    EVENT_MOVE,
    EVENT_RESUME,
    EVENT_STONE,
    EVENT_TURN,
    Cursor,
    Entry,
    History,
    changes_stones,
    color_in,
    earlier,
    from_now,
    is_move,
    passes_before,
    pop,
    push,
    release,
    retain,
    turn_before,
)
from ponnuki._core.support.random cimport mix
from ponnuki._core.rules.sides cimport has_side, step_to
from ponnuki._core.rules.undo cimport lift_stone, take_back
from ponnuki._core.rules.status cimport is_over

# In the order of rules.KO_RULES.
cdef enum:
    KO_SIMPLE, KO_POSITIONAL, KO_SITUATIONAL

# In the order of rules.TAXES.
cdef enum:
    TAX_NONE, TAX_SEKI, TAX_ALL

cdef enum:
    PASS = 0  # as a point; it is a corner of the wall
    ACTION_SHIFT = 5  # in a packed event, above the kind and the colour
    KIND_BITS = 7
    KO_SHIFT = 4  # in a key, above the passes and the turn
    ABOVE_ANY_STONE = 1 << 20  # keeps a key's counter apart from those that `zobrist` mixes
    BUTTON_SHIFT = 21  # in a key, above that

# Whether the cells' `barred_for` bits are right. A move updates them only if a mask has used them since the
# move before, so a caller who asks for no masks pays nothing.
cdef enum:
    BARRED_STALE, BARRED_CURRENT, BARRED_IN_USE

# What of `ponnuki.Rules` decides which moves are legal, and when the game ends.
cdef struct MoveRules:
    uint8_t ko
    uint8_t allows_suicide
    uint8_t has_button
    long long cap  # on the number of moves

# The rest of it, but for the komi, which can change.
cdef struct ScoreRules:
    uint8_t counts_area  # and not territory
    uint8_t tax
    uint8_t has_friendly_pass
    uint8_t removes_dead_stones

cdef struct Game:
    Chains chains
    MoveRules rules
    int color  # to move
    int passes  # at most 2
    int ko  # a point, or 0
    int barred
    ScoreRules scoring
    int button  # the colour that has taken it, or 0
    int handicap, bonus  # the stones, and what White gets for them
    long long move_count
    long long captures[2]  # by Black, by White
    Py_ssize_t forgotten  # the entries that superko ignores: those up to the pass that took the button
    History history

# An event of _game/events.py, unpacked.
cdef struct Event:
    int kind, color, action


cdef inline size_t game_bytes(const Chains* chains) noexcept nogil:
    return sizeof(Game) + chains_bytes(chains)


cdef inline Game* game_new(int rows, int cols) noexcept nogil:
    """Return an empty game, or NULL if there is no memory. The caller sets the rules."""
    cdef Chains chains
    chains_measure(&chains, rows, cols)
    cdef Game* game = <Game*>malloc(game_bytes(&chains))
    if game != NULL:
        memset(game, 0, sizeof(Game))
        game.chains = chains
        game.color = BLACK_STONE
        chains_attach(&game.chains, game + 1)
        chains_clear(&game.chains)
    return game


cdef inline void game_copy_to(Game* game, const Game* source) noexcept nogil:
    """Copy into `game_bytes` of memory that holds no game, or one that has been closed."""
    memcpy(game, source, sizeof(Game) + state_bytes(&source.chains))
    chains_attach(&game.chains, game + 1)
    retain(game.history.older)


cdef inline Game* game_copy(const Game* source) noexcept nogil:
    """Return NULL if there is no memory."""
    cdef Game* game = <Game*>malloc(game_bytes(&source.chains))
    if game != NULL:
        game_copy_to(game, source)
    return game


cdef inline void game_close(Game* game) noexcept nogil:
    """Let go of the shared history. It is harmless on memory that is all zero."""
    release(game.history.older)


cdef inline void game_replace(Game* game, const Game* source) noexcept nogil:
    """The two must be different games."""
    game_close(game)
    game_copy_to(game, source)


cdef inline void game_free(Game* game) noexcept nogil:
    if game != NULL:
        game_close(game)
        free(game)


cdef inline bint game_is_over(const Game* game) noexcept nogil:
    return is_over(game.passes, game.move_count, game.rules.cap)


cdef inline bint is_button_free(const Game* game) noexcept nogil:
    return game.rules.has_button and not game.button


cdef inline bint would_end(const Game* game, bint is_pass) noexcept nogil:
    """Tell whether the next move would end the game."""
    cdef int passes = game.passes + 1 if is_pass and not is_button_free(game) else 0
    return is_over(passes, game.move_count + 1, game.rules.cap)


cdef inline bint is_plain_area(const Game* game) noexcept nogil:
    return game.scoring.counts_area and game.scoring.tax == TAX_NONE


cdef inline bint needs_judge(const Game* game) noexcept nogil:
    """Tell whether a game's outcome takes more than the plain count by area, and so is left to Python."""
    return game.scoring.removes_dead_stones or game.scoring.tax != TAX_NONE


cdef inline double button_worth(int color) noexcept nogil:
    """Return what it adds to White's points that this colour, or no one, has the button."""
    return -0.5 * player_of(color)


cdef inline double compensation(const Game* game, double komi) noexcept nogil:
    """Return all of White's extra points. A button that is still free goes to the player to move."""
    return komi + game.bonus + button_worth(game.color if is_button_free(game) else game.button)


cdef inline uint64_t key_of(const Game* game, uint64_t stones_hash, int ko) noexcept nogil:
    """Return `Board.key` for the game's turn, passes and button, with these stones and this ko point."""
    cdef int turn = (game.button << BUTTON_SHIFT) | (game.passes << ABOVE_COLOR) | game.color
    return stones_hash ^ mix(ABOVE_ANY_STONE | (ko << KO_SHIFT) | turn)


cdef inline int point_or_pass(const Game* game, int action) noexcept nogil:
    return PASS if action == game.chains.area else point_at(&game.chains, action)


cdef inline int action_or_pass(const Game* game, int point) noexcept nogil:
    return game.chains.area if point == PASS else action_at(&game.chains, point)


cdef inline int victim_of(int color, int outcome) noexcept nogil:
    """Return the colour of the stones that a move removed."""
    return color if outcome == SELF_CAPTURE else opponent(color)


cdef inline long long* prisoners(Game* game, int victim) noexcept nogil:
    """Return the count of this colour's lost stones, which are the other's captures."""
    return &game.captures[opponent(victim) - BLACK_STONE]


cdef inline Entry* record(Game* game, int kind, int point, int color) noexcept nogil:
    """Add an entry for an event that is about to happen."""
    cdef Entry filled
    filled.hash, filled.point, filled.ko = game.chains.hash, point, game.ko
    filled.cell, filled.outcome = game.chains.cells[point], 0
    filled.kind_and_color = (kind << ABOVE_COLOR) | color
    filled.passes_and_turn = (game.passes << ABOVE_COLOR) | game.color
    cdef Entry* entry = push(&game.history)
    entry[0] = filled
    return entry


cdef inline Change make_move(Game* game, int point, int color, uint16_t* emptied) noexcept nogil:
    """Make a move, legal or not. `emptied` is as for `place`."""
    cdef Entry* entry = record(game, EVENT_MOVE, point, color)
    game.color, game.ko = opponent(color), 0
    game.move_count += 1
    if point == PASS:
        if is_button_free(game):
            game.button, game.forgotten = color, game.history.length
        else:
            game.passes = min(game.passes + 1, 2)
        return no_change()
    game.passes = 0
    if entry.cell & STONE:  # records do this
        lift_stone(&game.chains, point)
        game.barred = BARRED_STALE
    cdef Change change = place(&game.chains, point, color, emptied)
    if game.barred == BARRED_IN_USE and change.outcome == 0 and game.chains.area <= LARGEST_UPDATED_AREA:
        update_barred(&game.chains, point, color)
        game.barred = BARRED_CURRENT
    else:
        game.barred = BARRED_STALE
    if change.outcome:
        entry.outcome, game.ko = change.outcome, change.ko
        prisoners(game, victim_of(color, change.outcome))[0] += change.removed
    return change


cdef inline int stones_captured(Change change) noexcept nogil:
    """Return how many opposing stones a move took."""
    return 0 if change.outcome == SELF_CAPTURE else change.removed


cdef inline void set_cell(Chains* chains, int point, int color) noexcept nogil:
    """Make a point this colour, or empty for 0, and capture nothing."""
    if chains.cells[point] & STONE:
        lift_stone(chains, point)
    if color:
        add_stone(chains, point, color, sides_at(chains, point, color))


cdef inline Event unpack(int packed) noexcept nogil:
    cdef Event event
    event.color, event.action = packed & STONE, packed >> ACTION_SHIFT
    event.kind = (packed >> ABOVE_COLOR) & KIND_BITS
    return event


cdef inline bint is_valid_event(const Game* game, Event event) noexcept nogil:
    cdef bint is_on_the_board = 0 <= event.action < game.chains.area
    cdef bint names_a_player = 0 < event.color < STONE
    if event.kind == EVENT_MOVE:
        return names_a_player and (is_on_the_board or event.action == game.chains.area)
    if event.kind == EVENT_STONE:
        return is_on_the_board and event.color != STONE
    if event.kind == EVENT_TURN:
        return names_a_player and event.action == 0
    if event.kind == EVENT_RESUME:
        return event.color == 0 and event.action == 0
    return event.kind == EVENT_KO and is_on_the_board and event.color == 0


cdef inline void resume(Game* game) noexcept nogil:
    record(game, EVENT_RESUME, PASS, 0)
    game.passes = 0


cdef inline void give_turn(Game* game, int color) noexcept nogil:
    record(game, EVENT_TURN, PASS, color)
    if color != game.color:
        game.color, game.ko = color, 0


cdef inline void set_up(Game* game, int point, int color) noexcept nogil:
    record(game, EVENT_STONE, point, color)
    game.ko, game.barred = 0, BARRED_STALE
    set_cell(&game.chains, point, color)


cdef inline void apply_event(Game* game, Event event) noexcept nogil:
    """Carry out a valid event."""
    cdef int point = point_or_pass(game, event.action)
    if event.kind == EVENT_MOVE:
        make_move(game, point, event.color, NULL)
    elif event.kind == EVENT_STONE:
        set_up(game, point, event.color)
    elif event.kind == EVENT_TURN:
        give_turn(game, event.color)
    elif event.kind == EVENT_RESUME:
        resume(game)
    else:
        record(game, EVENT_KO, point, 0)
        game.ko = point


cdef inline int event_of(const Game* game, const Entry* entry) noexcept nogil:
    """Return an entry's event, packed."""
    cdef int action = action_or_pass(game, entry.point) if (entry.point or is_move(entry)) else 0
    return (action << ACTION_SHIFT) | entry.kind_and_color


cdef inline int undo_move(Game* game) noexcept nogil:
    """Take back the last move, which must exist, and whatever followed it. Return its point."""
    cdef const Entry* entry
    cdef int color, restored
    game.barred = BARRED_STALE
    while True:
        entry = pop(&game.history)
        color = color_in(entry)
        if changes_stones(entry):
            if color:
                restored = take_back(&game.chains, entry.point, color, entry.outcome)
                prisoners(game, victim_of(color, entry.outcome))[0] -= restored
            if entry.cell & STONE:
                set_cell(&game.chains, entry.point, entry.cell & STONE)
            game.chains.cells[entry.point] = entry.cell  # for its `held_by` bits
        if is_move(entry):
            game.color, game.passes, game.ko = turn_before(entry), passes_before(entry), entry.ko
            game.move_count -= 1
            if game.history.length < game.forgotten:
                game.button = game.forgotten = 0
            return entry.point


cdef inline void rewind_cells(uint8_t* cells, int stride, const Entry* entry, Points* emptied) noexcept nogil:
    """Take back one entry in a private copy of the cells, and append the points that it had emptied.

    Unlike `take_back` it mends no roots or tallies, so planes need to copy only a seventh of the board's
    bytes.
    """
    cdef int side, victim = victim_of(color_in(entry), entry.outcome)
    if entry.outcome == SELF_CAPTURE:
        flood(cells, stride, entry.point, victim, emptied)
    for side in range(4):
        if has_side(entry.outcome, side):
            flood(cells, stride, entry.point + step_to(stride, side), victim, emptied)
    cells[entry.point] = entry.cell


cdef inline const Entry* last_move_entry(const Game* game) noexcept nogil:
    """Return NULL if there has been no move."""
    cdef Cursor cursor = from_now(&game.history)
    cdef const Entry* entry = earlier(&cursor) if game.move_count else NULL
    while entry != NULL and not is_move(entry):
        entry = earlier(&cursor)
    return entry
