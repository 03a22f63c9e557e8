# A game: its chains, its history, its rules and whose turn it is, all in one allocation.
#
# The functions here carry moves out, whether or not they are legal. legality.pxd checks them. Every change
# is recorded in the history, so replaying the events rebuilds the game, and `undo_move` can take anything
# back. Call `reserve_entry` before any function that adds an entry. After that, it cannot fail.

from libc.stdint cimport int8_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcpy

from ponnuki._core.rules.cells cimport BLACK_STONE, STONE, opponent, player_of
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.history cimport (
    COLOR_BITS, EVENT_KO, EVENT_MOVE, EVENT_PRISONERS, EVENT_RESUME, EVENT_STONE, EVENT_TURN, Entry, History,
    is_move, release_chunk, retain_chunk,
)
from ponnuki._core.rules.status cimport is_over
from ponnuki._core.rules.union_find cimport (
    SELF_CAPTURE, Chains, Change, action_at, chains_attach, chains_bytes, point_at, state_bytes,
)
from ponnuki._core.support.random cimport mix

# In the order of rules.KO_RULES.
cdef enum:
    KO_SIMPLE, KO_POSITIONAL, KO_SITUATIONAL

# In the order of rules.TAXES.
cdef enum:
    TAX_NONE, TAX_SEKI, TAX_ALL

cdef enum:
    PASS = 0  # as a point; that one is in the wall

# A packed event has the colour, then the kind, and then the action.
cdef enum:
    KIND_MASK = 7
    ACTION_SHIFT = 5

# `key_of` hashes one number that has the colour, the passes, the ko point, a fixed bit and the button.
cdef enum:
    KO_SHIFT = 4
    FIRST_KEY_COUNTER = 1 << 20  # larger than any number that `zobrist` hashes
    BUTTON_SHIFT = 21

# The state of the cells' `suicide_for` bits. A move updates them only if a legal mask has used them since
# the move before, so a caller who asks for no masks pays nothing.
cdef enum:
    SUICIDES_STALE, SUICIDES_CURRENT, SUICIDES_IN_USE

# The part of `ponnuki.Rules` that decides which moves are legal, and when the game ends.
cdef struct MoveRules:
    uint8_t ko
    uint8_t allows_suicide
    uint8_t has_button
    long long cap  # on the number of moves

# The part that decides the score.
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
    int suicide_bits  # SUICIDES_STALE, SUICIDES_CURRENT or SUICIDES_IN_USE
    ScoreRules scoring
    int button  # the colour that has taken it, or 0
    int handicap, bonus  # the stones, and what White gets for them
    double komi
    long long move_count
    long long captures[2]  # by Black, by White
    Py_ssize_t superko_start  # superko ignores earlier entries; taking the button moves this past that pass
    History history

# An event of _common/events.py, unpacked.
cdef struct Event:
    int kind, color, action


cdef inline size_t game_bytes(const Chains* chains) noexcept nogil:
    return sizeof(Game) + chains_bytes(chains)


cdef inline void game_copy_to(Game* game, const Game* source) noexcept nogil:
    """Copy into `game_bytes` of memory that holds no game, or one that has been closed."""
    memcpy(game, source, sizeof(Game) + state_bytes(&source.chains))
    chains_attach(&game.chains, game + 1)
    retain_chunk(game.history.older)


cdef inline void game_close(Game* game) noexcept nogil:
    """Release a game's shared history. This does nothing to memory that is all zero."""
    release_chunk(game.history.older)


cdef inline void game_replace(Game* game, const Game* source) noexcept nogil:
    """Overwrite a game with a copy of another of the same size."""
    game_close(game)
    game_copy_to(game, source)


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
    """Return White's gain from the button, when this colour holds it. The colour is 0 if neither does."""
    return -0.5 * player_of(color)


cdef inline double compensation(const Game* game) noexcept nogil:
    """Return all of White's extra points. A button that is still free goes to the player to move."""
    return game.komi + game.bonus + button_worth(game.color if is_button_free(game) else game.button)


cdef inline uint64_t key_of(const Game* game, uint64_t stones_hash, int ko) noexcept nogil:
    """Return `Board.key` for the game's turn, passes and button, with these stones and this ko point."""
    cdef int turn = (game.button << BUTTON_SHIFT) | (game.passes << COLOR_BITS) | game.color
    return stones_hash ^ mix(FIRST_KEY_COUNTER | (ko << KO_SHIFT) | turn)


cdef inline int point_or_pass(const Game* game, int action) noexcept nogil:
    return PASS if action == game.chains.area else point_at(&game.chains, action)


cdef inline int action_or_pass(const Game* game, int point) noexcept nogil:
    return game.chains.area if point == PASS else action_at(&game.chains, point)


cdef inline int victim_of(int color, int removed_sides) noexcept nogil:
    """Return the colour of the stones that a move removed."""
    return color if removed_sides == SELF_CAPTURE else opponent(color)


cdef inline long long* prisoners(Game* game, int victim) noexcept nogil:
    """Return the count of this colour's lost stones, which are the other's captures."""
    return &game.captures[opponent(victim) - BLACK_STONE]


cdef inline int stones_captured(Change change) noexcept nogil:
    """Return how many opposing stones a move took."""
    return 0 if change.removed_sides == SELF_CAPTURE else change.removed


cdef inline Event unpack_event(int packed) noexcept nogil:
    cdef Event event
    event.color, event.action = packed & STONE, packed >> ACTION_SHIFT
    event.kind = (packed >> COLOR_BITS) & KIND_MASK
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
    if event.kind == EVENT_PRISONERS:
        return names_a_player and is_on_the_board
    return event.kind == EVENT_KO and is_on_the_board and event.color == 0


cdef inline int event_of(const Game* game, const Entry* entry) noexcept nogil:
    """Return an entry's event, packed."""
    cdef int action = action_or_pass(game, entry.point) if (entry.point or is_move(entry)) else 0
    return (action << ACTION_SHIFT) | entry.kind_and_color


include "game.pyx"
