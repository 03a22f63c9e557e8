"""Checks moves against suicide, ko and superko. legality.pxd explains the approach."""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from ponnuki._core.rules.cells cimport FILLED, MARKED, STONE, ever_held_by, is_eye, opponent, suicide_for
from ponnuki._core.rules.flood cimport Points, mark, unmark
from ponnuki._core.rules.game cimport (
    KO_POSITIONAL, KO_SIMPLE, SUICIDES_IN_USE, SUICIDES_STALE, Game, game_is_over, victim_of,
)
from ponnuki._core.rules.history cimport Cursor, Entry, color_in, cursor_at_newest, is_move_from, next_older
from ponnuki._core.rules.repetition cimport has_occurred_since
from ponnuki._core.rules.sides cimport Sides, captured_sides, has_side, is_playable, keeps_a_liberty, step_to
from ponnuki._core.rules.status cimport IS_KO, IS_SUICIDE, IS_SUPERKO, LEGAL, Legality
from ponnuki._core.rules.suicide_points cimport ENCLOSED, Sweep, find_suicide_points, next_point, sweep_for
from ponnuki._core.rules.union_find cimport (
    Chains, action_at, pseudo_liberties_of, scratch_list, select_cells, sides_at, zobrist,
)


cdef inline bint rules_out_earlier_positions(const Chains* chains, const Entry* entry) noexcept nogil:
    """Tell whether an entry's stone was its colour's first on that point, and stands there unMARKED."""
    cdef int color = color_in(entry)
    if color == 0 or (entry.cell & ever_held_by(color)):
        return False
    return (chains.cells[entry.point] & (STONE | MARKED)) == color


cdef inline bint has_occurred(const Game* game, uint64_t stones_hash, int turns) noexcept nogil:
    """Tell whether a position has occurred with one of `turns` to move.

    The caller must first set MARKED on each stone of the present board that the position lacks.
    """
    cdef Cursor cursor = cursor_at_newest(&game.history)
    cdef const Entry* entry
    for _ in range(min(game.history.length - game.superko_start, <Py_ssize_t>RECENT_ENTRIES)):
        entry = next_older(&cursor)
        if rules_out_earlier_positions(&game.chains, entry):
            return False
        if is_move_from(entry, stones_hash, turns):
            return True
    return has_occurred_since(&game.history, game.superko_start, stones_hash, turns)


cdef inline bint repeats(Game* game, int point, int color, Sides sides) noexcept nogil:
    """Tell whether a stone with these sides breaks the game's superko rule."""
    cdef Chains* chains = &game.chains
    cdef Points removed = scratch_list(chains)
    cdef uint64_t after = chains.hash
    cdef int side, index, victim = color, removed_sides = sides.friends
    if keeps_a_liberty(sides):
        after ^= zobrist(point, color)
        victim, removed_sides = opponent(color), captured_sides(sides)
    for side in range(4):
        if has_side(removed_sides, side):
            mark(chains.cells, chains.stride, point + step_to(chains.stride, side), &removed)
    for index in range(removed.count):
        after ^= zobrist(removed.items[index], victim)
    cdef int turns = STONE if game.rules.ko == KO_POSITIONAL else opponent(color)
    cdef bint found = has_occurred(game, after, turns)
    unmark(chains.cells, removed)
    return found


cdef inline Legality check_empty_point(Game* game, int point, int color) noexcept nogil:
    """Return whether a stone is legal on an empty point, or why not, as if the game were running."""
    cdef Sides sides = sides_at(&game.chains, point, color)
    if not is_playable(sides, game.rules.allows_suicide):
        return IS_SUICIDE
    if point == game.ko and captured_sides(sides):
        return IS_KO
    cdef bint makes_new_position = (
        keeps_a_liberty(sides) and not (game.chains.cells[point] & ever_held_by(color))
    )
    if game.rules.ko != KO_SIMPLE and not makes_new_position and repeats(game, point, color, sides):
        return IS_SUPERKO
    return LEGAL


cdef inline bint may_repeat(const Game* game) noexcept nogil:
    """Return False if no move of the player to move, except a suicide, can repeat a position.

    Look for a stone that `rules_out_earlier_positions`, and that the mover cannot capture now. If the mover
    has lost no stone since that one, a move leaves them more stones than any position that could return.
    """
    cdef const Chains* chains = &game.chains
    cdef Cursor cursor = cursor_at_newest(&game.history)
    cdef const Entry* entry
    cdef bint rules_out_earlier, was_captured, was_replaced
    for _ in range(RECENT_ENTRIES):
        entry = next_older(&cursor)
        if entry == NULL:  # the mover has never lost a stone
            return False
        rules_out_earlier = rules_out_earlier_positions(chains, entry)
        if rules_out_earlier and color_in(entry) == game.color:
            return False
        was_captured = (
            entry.removed_sides != 0 and victim_of(color_in(entry), entry.removed_sides) == game.color
        )
        was_replaced = (entry.cell & game.color) != 0
        if was_captured or was_replaced:
            # No one move captures a chain that has more than four pseudo-liberties.
            return not (rules_out_earlier and pseudo_liberties_of(chains, entry.point) > 4)
    return True


cdef inline int mark_superko_points(Game* game, uint8_t* out, uint8_t value) noexcept nogil:
    """Return how many points superko bans for the player to move. Write `value` at their actions in `out`.

    `out` may be NULL. A point that simple ko bans is not among them.
    """
    cdef int point, count = 0, candidate_bits = 0
    if game.rules.ko == KO_SIMPLE:
        return 0
    if may_repeat(game):
        candidate_bits |= ever_held_by(game.color)
    if game.rules.allows_suicide:
        use_suicide_bits(game)
        candidate_bits |= suicide_for(game.color)
    if candidate_bits == 0:
        return 0
    cdef Sweep candidates = sweep_for(&game.chains, candidate_bits)
    while (point := next_point(&game.chains, &candidates)):
        if check_empty_point(game, point, game.color) == IS_SUPERKO:
            count += 1
            if out != NULL:
                out[action_at(&game.chains, point)] = value
    return count


cdef inline void use_suicide_bits(Game* game) noexcept nogil:
    if game.suicide_bits == SUICIDES_STALE:
        find_suicide_points(&game.chains)
    game.suicide_bits = SUICIDES_IN_USE


cdef inline void write_mask(Game* game, bint eyes, uint8_t* mask) noexcept nogil:
    """Write 1 or 0 for each action, as `check_move` would decide. Without `eyes`, own eyes also get 0."""
    cdef Chains* chains = &game.chains
    cdef Sweep sweep
    cdef int point, color = game.color
    if game_is_over(game):
        memset(mask, 0, chains.area + 1)
        return
    use_suicide_bits(game)
    select_cells(chains, FILLED | suicide_for(color), False, True, mask)
    mask[chains.area] = True
    if game.rules.allows_suicide:
        sweep = sweep_for(chains, suicide_for(color))
        while (point := next_point(chains, &sweep)):
            mask[action_at(chains, point)] = is_playable(sides_at(chains, point, color), True)
    mark_superko_points(game, mask, False)
    if game.ko and not (chains.cells[game.ko] & FILLED):
        mask[action_at(chains, game.ko)] = check_empty_point(game, game.ko, color) == LEGAL
    if not eyes:
        sweep = sweep_for(chains, ENCLOSED)
        while (point := next_point(chains, &sweep)):
            mask[action_at(chains, point)] &= not is_eye(chains.cells + point, chains.stride, color)
