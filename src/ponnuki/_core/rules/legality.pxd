# Whether a game allows one move. A new rule of play goes in `judge_closely`.
#
# Superko seldom needs a table of positions. If a stone was the first of its colour ever on its point and
# still stands, no position from before it can come back. The search for a repeat stops at the newest such
# *anchor*, which in real games is a move or two old. Where none is near, the history's indexes take over.
#
# These functions leave the game as it was, but spoil its chains' scratch.

from libc.stdint cimport uint8_t, uint64_t

from ponnuki._core.rules.cells cimport FILLED, MARKED, STONE, empty_sides, held_by, opponent
from ponnuki._core.rules.union_find cimport Chains, contacts_of, scratch_list, sides_at, zobrist
from ponnuki._core.rules.flood cimport Points, mark, unmark
from ponnuki._core.rules.game cimport KO_POSITIONAL, KO_SIMPLE, PASS, Game, game_is_over, victim_of
from ponnuki._core.rules.history cimport Cursor, Entry, color_in, earlier, from_now, has_had, is_move_from
from ponnuki._core.rules.sides cimport Sides, can_breathe, captured_sides, has_side, is_playable, step_to
from ponnuki._core.rules.status cimport (
    IS_GAME_OVER,
    IS_KO,
    IS_OCCUPIED,
    IS_SUICIDE,
    IS_SUPERKO,
    LEGAL,
    Verdict,
)

cdef enum:
    SHORT_SEARCH = 32  # how many entries back an anchor is looked for


cdef inline bint is_anchor(const Chains* chains, const Entry* entry) noexcept nogil:
    """A MARKED stone counts as gone."""
    cdef int color = color_in(entry)
    if color == 0 or (entry.cell & held_by(color)):
        return False
    return (chains.cells[entry.point] & (STONE | MARKED)) == color


cdef inline bint has_occurred(const Game* game, uint64_t hashed, int turns) noexcept nogil:
    """Tell whether a position that keeps every unmarked stone was seen with one of `turns` to move."""
    cdef Cursor cursor = from_now(&game.history)
    cdef const Entry* entry
    for _ in range(min(game.history.length - game.forgotten, <Py_ssize_t>SHORT_SEARCH)):
        entry = earlier(&cursor)
        if is_anchor(&game.chains, entry):
            return False
        if is_move_from(entry, hashed, turns):
            return True
    return has_had(&game.history, game.forgotten, hashed, turns)


cdef inline bint repeats(Game* game, int point, int color, Sides sides) noexcept nogil:
    """Tell whether a stone with these sides breaks the game's superko rule."""
    cdef Chains* chains = &game.chains
    cdef Points doomed = scratch_list(chains)
    cdef uint64_t after = chains.hash
    cdef int side, index, victim = color, doomed_sides = sides.friends
    if can_breathe(sides):
        after ^= zobrist(point, color)
        victim, doomed_sides = opponent(color), captured_sides(sides)
    for side in range(4):
        if has_side(doomed_sides, side):
            mark(chains.cells, chains.stride, point + step_to(chains.stride, side), &doomed)
    for index in range(doomed.count):
        after ^= zobrist(doomed.items[index], victim)
    cdef int turns = STONE if game.rules.ko == KO_POSITIONAL else opponent(color)
    cdef bint found = has_occurred(game, after, turns)
    unmark(chains.cells, doomed)
    return found


cdef inline Verdict judge_closely(Game* game, int point, int color) noexcept nogil:
    """Judge a stone on an empty point of a running game."""
    cdef Sides sides = sides_at(&game.chains, point, color)
    if not is_playable(sides, game.rules.allows_suicide):
        return IS_SUICIDE
    if point == game.ko and captured_sides(sides):
        return IS_KO
    cdef bint becomes_anchor = can_breathe(sides) and not (game.chains.cells[point] & held_by(color))
    if game.rules.ko != KO_SIMPLE and not becomes_anchor and repeats(game, point, color, sides):
        return IS_SUPERKO
    return LEGAL


cdef inline Verdict judge(Game* game, int point, int color) noexcept nogil:
    """Judge a move on any point of the board, or PASS."""
    cdef const uint8_t* cell = game.chains.cells + point
    if game_is_over(game):
        return IS_GAME_OVER
    if cell[0] & FILLED:
        return LEGAL if point == PASS else IS_OCCUPIED
    # Most moves end here: with a liberty it is no suicide and no ko, and on a fresh point no repeat.
    cdef bint is_fresh = (cell[0] & held_by(color)) == 0
    if is_fresh & (empty_sides(cell, game.chains.stride) != 0):
        return LEGAL
    return judge_closely(game, point, color)


cdef inline bint may_repeat(const Game* game) noexcept nogil:
    """Return False if no move of the player to move, except a suicide, can repeat a position.

    That holds when they have lost no stone since an anchor that their move cannot capture: a stone of
    theirs then adds to what they had in every position since.
    """
    cdef const Chains* chains = &game.chains
    cdef Cursor cursor = from_now(&game.history)
    cdef const Entry* entry
    cdef bint was_captured, was_replaced
    for _ in range(SHORT_SEARCH):
        entry = earlier(&cursor)
        if entry == NULL:
            return False
        if is_anchor(chains, entry):
            # One point can be at most four of a chain's contacts.
            if color_in(entry) == game.color or contacts_of(chains, entry.point) > 4:
                return False
        was_captured = entry.outcome != 0 and victim_of(color_in(entry), entry.outcome) == game.color
        was_replaced = (entry.cell & game.color) != 0
        if was_captured or was_replaced:
            return True
    return True
