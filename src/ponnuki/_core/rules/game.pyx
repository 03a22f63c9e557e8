"""Carries out and takes back the events of a game. game.pxd has the contract."""

from libc.stdint cimport int8_t, uint8_t, uint16_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from ponnuki._core.rules.cells cimport BLACK_STONE, STONE, opponent
from ponnuki._core.rules.flood cimport Points, flood
from ponnuki._core.rules.history cimport (
    COLOR_BITS, EVENT_KO, EVENT_MOVE, EVENT_PRISONERS, EVENT_RESUME, EVENT_STONE, EVENT_TURN, Cursor, Entry,
    changes_stones, color_in, cursor_at_newest, is_move, kind_in, next_older_move, passes_before, pop_entry,
    push_entry, reserve_entry, turn_before,
)
from ponnuki._core.rules.sides cimport has_side, step_to
from ponnuki._core.rules.status cimport IS_SUICIDE, LEGAL, OUT_OF_MEMORY
from ponnuki._core.rules.suicide_points cimport LARGEST_UPDATED_AREA, update_suicide_points
from ponnuki._core.rules.undo cimport lift_stone, take_back
from ponnuki._core.rules.union_find cimport (
    SELF_CAPTURE, Chains, Change, add_stone, chains_attach, chains_clear, chains_measure, load_stones,
    no_change, place_stone, scratch_list, sides_at,
)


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


cdef inline Game* game_copy(const Game* source) noexcept nogil:
    """Return a new copy, or NULL if there is no memory."""
    cdef Game* game = <Game*>malloc(game_bytes(&source.chains))
    if game != NULL:
        game_copy_to(game, source)
    return game


cdef inline void game_free(Game* game) noexcept nogil:
    if game != NULL:
        game_close(game)
        free(game)


cdef inline Entry* add_entry(Game* game, int kind, int point, int color) noexcept nogil:
    """Add an entry for an event that is about to happen."""
    cdef Entry filled
    filled.hash, filled.point, filled.ko = game.chains.hash, point, game.ko
    filled.cell, filled.removed_sides = game.chains.cells[point], 0
    filled.kind_and_color = (kind << COLOR_BITS) | color
    filled.passes_and_turn = (game.passes << COLOR_BITS) | game.color
    cdef Entry* entry = push_entry(&game.history)
    entry[0] = filled
    return entry


cdef inline Change make_move(Game* game, int point, int color, uint16_t* emptied) noexcept nogil:
    """Make a move, legal or not. `emptied` is as for `place_stone`."""
    cdef Entry* entry = add_entry(game, EVENT_MOVE, point, color)
    game.color, game.ko = opponent(color), 0
    game.move_count += 1
    if point == PASS:
        if is_button_free(game):
            game.button, game.superko_start = color, game.history.length
        else:
            game.passes = min(game.passes + 1, 2)
        return no_change()
    game.passes = 0
    if entry.cell & STONE:  # some game records play on an occupied point
        lift_stone(&game.chains, point)
        game.suicide_bits = SUICIDES_STALE
    cdef Change change = place_stone(&game.chains, point, color, emptied)
    if (
        game.suicide_bits == SUICIDES_IN_USE
        and change.removed_sides == 0
        and game.chains.area <= LARGEST_UPDATED_AREA
    ):
        update_suicide_points(&game.chains, point, color)
        game.suicide_bits = SUICIDES_CURRENT
    else:
        game.suicide_bits = SUICIDES_STALE
    if change.removed_sides:
        entry.removed_sides, game.ko = change.removed_sides, change.ko
        prisoners(game, victim_of(color, change.removed_sides))[0] += change.removed
    return change


cdef inline void set_cell(Chains* chains, int point, int color) noexcept nogil:
    """Make a point this colour, or empty for 0, and capture nothing."""
    if chains.cells[point] & STONE:
        lift_stone(chains, point)
    if color:
        add_stone(chains, point, color, sides_at(chains, point, color))


cdef inline void resume(Game* game) noexcept nogil:
    add_entry(game, EVENT_RESUME, PASS, 0)
    game.passes = 0


cdef inline void give_turn(Game* game, int color) noexcept nogil:
    add_entry(game, EVENT_TURN, PASS, color)
    if color != game.color:
        game.color, game.ko = color, 0


cdef inline void set_up(Game* game, int point, int color) noexcept nogil:
    add_entry(game, EVENT_STONE, point, color)
    game.ko, game.suicide_bits = 0, SUICIDES_STALE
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
    elif event.kind == EVENT_PRISONERS:
        add_entry(game, EVENT_PRISONERS, point, event.color)
        prisoners(game, opponent(event.color))[0] += event.action + 1
    else:
        add_entry(game, EVENT_KO, point, 0)
        game.ko = point


cdef inline int undo_move(Game* game) noexcept nogil:
    """Take back the last move, which must exist, and whatever followed it. Return its point."""
    cdef const Entry* entry
    cdef int color, restored
    game.suicide_bits = SUICIDES_STALE
    while True:
        entry = pop_entry(&game.history)
        color = color_in(entry)
        if changes_stones(entry):
            if color:
                restored = take_back(&game.chains, entry.point, color, entry.removed_sides)
                prisoners(game, victim_of(color, entry.removed_sides))[0] -= restored
            if entry.cell & STONE:
                set_cell(&game.chains, entry.point, entry.cell & STONE)
            game.chains.cells[entry.point] = entry.cell  # for its `ever_held_by` bits
        elif kind_in(entry) == EVENT_PRISONERS:
            prisoners(game, opponent(color))[0] -= action_or_pass(game, entry.point) + 1
        if is_move(entry):
            game.color, game.passes, game.ko = turn_before(entry), passes_before(entry), entry.ko
            game.move_count -= 1
            if game.history.length < game.superko_start:
                game.button = game.superko_start = 0
            return entry.point


cdef inline void rewind_cells(uint8_t* cells, int stride, const Entry* entry, Points* emptied) noexcept nogil:
    """Take back one entry in a private copy of the cells, and append the points that it had emptied.

    Unlike `take_back` it leaves out the union-find, so the caller needs to copy only the cells.
    """
    cdef int side, victim = victim_of(color_in(entry), entry.removed_sides)
    if entry.removed_sides == SELF_CAPTURE:
        flood(cells, stride, entry.point, victim, emptied)
    for side in range(4):
        if has_side(entry.removed_sides, side):
            flood(cells, stride, entry.point + step_to(stride, side), victim, emptied)
    cells[entry.point] = entry.cell


cdef inline int list_last_moves(const Game* game, int wanted, const Entry** moves) noexcept nogil:
    """Write the entries of the last `wanted` moves, newest first. Return how many the game had."""
    cdef Cursor cursor = cursor_at_newest(&game.history)
    cdef int age, count = min(<long long>wanted, game.move_count)
    for age in range(count):
        moves[age] = next_older_move(&cursor)
    return count


cdef inline const Entry* last_move_entry(const Game* game) noexcept nogil:
    """Return the entry of the last move, or NULL if there has been none."""
    cdef const Entry* entry = NULL
    list_last_moves(game, 1, &entry)
    return entry


cdef inline int set_up_stones(Game* game, const int8_t[:, ::1] stones) noexcept nogil:
    """Set up an array's stones on an empty board. Return a Legality: IS_SUICIDE if a chain has no liberty."""
    cdef Points added = scratch_list(&game.chains)
    cdef Entry* entry
    cdef int index, point
    cdef bint have_liberties = load_stones(&game.chains, stones, &added)
    game.ko, game.suicide_bits = 0, SUICIDES_STALE
    for index in range(added.count):
        if not reserve_entry(&game.history):
            return OUT_OF_MEMORY
        point = added.items[index]
        entry = add_entry(game, EVENT_STONE, point, game.chains.cells[point] & STONE)
        entry.cell = 0
    return LEGAL if have_liberties else IS_SUICIDE
