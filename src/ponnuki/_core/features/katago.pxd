# What KataGo's networks are told of a game's past, and their global inputs. docs/katago.md has the terms.
#
# Nothing here changes a game or uses its scratch.

from libc.math cimport floor
from libc.stdint cimport uint64_t
from libc.string cimport memset

from ponnuki._core.rules.cells cimport STONE, WHITE_STONE, held_by, opponent, player_of
from ponnuki._core.rules.union_find cimport SELF_CAPTURE, Chains
from ponnuki._core.rules.game cimport (
    KO_POSITIONAL,
    KO_SIMPLE,
    PASS,
    TAX_ALL,
    TAX_NONE,
    Game,
    button_worth,
    is_button_free,
)
from ponnuki._core.rules.history cimport Cursor, Entry, color_in, earlier, from_now, is_move, is_move_from

cdef enum:
    MAX_SHOWN = 5  # actions
    KOMI_SCALE = 20

# The places of the globals. The first five are for the shown passes.
cdef enum:
    GLOBAL_KOMI = 5
    GLOBAL_SUPERKO = 6
    GLOBAL_KO_KIND = 7
    GLOBAL_SUICIDE = 8
    GLOBAL_TERRITORY = 9
    GLOBAL_SEKI_TAX = 10
    GLOBAL_GROUP_TAX = 11
    GLOBAL_PASS_ENDS = 14
    GLOBAL_BUTTON = 17
    GLOBAL_PARITY = 18
    GLOBALS = 19

# It is valid until the game changes.
cdef struct Recent:
    int shown
    const Entry* moves[MAX_SHOWN]  # newest first
    bint pass_ends_phase

# A walk back through the moves that could have been made from one position.
cdef struct Lookback:
    Cursor cursor
    Py_ssize_t left  # the entries since the button was taken
    bint has_lost_stones


cdef inline const Entry* move_before(Lookback* walk) noexcept nogil:
    """Return the next older move, or NULL."""
    cdef const Entry* entry
    while walk.left > 0:
        entry, walk.left = earlier(&walk.cursor), walk.left - 1
        if is_move(entry):
            return entry
        walk.has_lost_stones = True  # set-up may have cleared some
    return NULL


cdef inline bint starts_anew(Lookback* walk, const Entry* move) noexcept nogil:
    """Tell whether a move's stone is its colour's first there, and still stood at the walk's start."""
    cdef bint is_fresh = move.point != PASS and not (move.cell & held_by(color_in(move)))
    if is_fresh and move.outcome != SELF_CAPTURE and not walk.has_lost_stones:
        return True
    walk.has_lost_stones |= (move.outcome | (move.cell & STONE)) != 0
    return False


cdef inline bint follows_a_pass(Lookback walk) noexcept nogil:
    cdef const Entry* move = move_before(&walk)
    return move != NULL and move.point == PASS


cdef inline bint has_passed_here(const Game* game, Lookback walk, uint64_t hashed, int color) noexcept nogil:
    """Tell whether, under simple ko, a colour has passed before with these stones on the board."""
    cdef const Entry* move = move_before(&walk) if game.rules.ko == KO_SIMPLE else NULL
    while move != NULL and not starts_anew(&walk, move):
        if move.point == PASS and move.hash == hashed and color_in(move) == color:
            return True
        move = move_before(&walk)
    return False


cdef inline bint is_third_time(Lookback walk, uint64_t hashed, int color) noexcept nogil:
    """Tell whether a position, with this colour to move, was seen twice before since the last pass."""
    cdef const Entry* move = move_before(&walk)
    cdef int times = 0
    while move != NULL and move.point != PASS and times < 2 and not starts_anew(&walk, move):
        times += is_move_from(move, hashed, color)
        move = move_before(&walk)
    return times == 2


cdef inline bint is_ending(const Game* game, Lookback walk, uint64_t hashed) noexcept nogil:
    """Tell whether KataGo would have ended the game with the next move of a walk, which left these stones."""
    cdef Lookback before = walk
    cdef const Entry* move = move_before(&before)
    if move == NULL:
        return False
    before.has_lost_stones = False
    if move.point == PASS:
        return follows_a_pass(before) or has_passed_here(game, before, move.hash, color_in(move))
    return game.rules.ko == KO_SIMPLE and is_third_time(walk, hashed, opponent(color_in(move)))


cdef inline void recall(const Game* game, Recent* recent) noexcept nogil:
    cdef Lookback walk = Lookback(from_now(&game.history), game.history.length - game.forgotten, False)
    cdef Lookback after_last = walk
    cdef uint64_t hashed = game.chains.hash
    cdef bint has_passed = has_passed_here(game, walk, hashed, game.color)
    cdef bint follows_one_pass = follows_a_pass(walk)
    recent.shown, recent.pass_ends_phase = 0, has_passed or follows_one_pass
    if follows_one_pass and game.scoring.has_friendly_pass and game.scoring.counts_area and not has_passed:
        move_before(&after_last)
        if not follows_a_pass(after_last):
            recent.pass_ends_phase = False
            return

    cdef const Entry* move
    cdef int color = game.color
    cdef bint has_ended = False
    while recent.shown < min(game.move_count, <long long>MAX_SHOWN) and not has_ended:
        has_ended = is_ending(game, walk, hashed)
        move, walk.left = earlier(&walk.cursor), walk.left - 1
        while not is_move(move):
            move, walk.left = earlier(&walk.cursor), walk.left - 1
        color, hashed = opponent(color), move.hash
        if color_in(move) != color:
            return
        recent.moves[recent.shown] = move
        recent.shown += 1


cdef inline double own_komi(const Game* game, double komi) noexcept nogil:
    """Return the points that the player to move gets from the other."""
    cdef const Chains* chains = &game.chains
    cdef double total = komi + (game.bonus if game.handicap > 1 else 0) + button_worth(game.button)
    cdef double limit = chains.area + KOMI_SCALE
    cdef int point, stones = 0
    if not game.scoring.counts_area:
        for point in range(chains.points):
            stones += player_of(chains.cells[point])
        total += (stones + game.captures[1]) - game.captures[0]
    return max(-limit, min(total if game.color == WHITE_STONE else -total, limit))


cdef inline double parity_wave(double komi, int area) noexcept nogil:
    cdef double phase = (komi - area) - (2 * floor((komi - area) / 2))
    return phase if phase < 0.5 else 1 - phase if phase < 1.5 else phase - 2


cdef inline void write_globals(
    const Game* game, const Recent* recent, double komi, float* out
) noexcept nogil:
    cdef double points = own_komi(game, komi)
    cdef int age
    memset(out, 0, GLOBALS * sizeof(float))
    for age in range(recent.shown):
        out[age] = recent.moves[age].point == PASS
    out[GLOBAL_KOMI] = points / KOMI_SCALE
    if game.rules.ko != KO_SIMPLE:
        out[GLOBAL_SUPERKO], out[GLOBAL_KO_KIND] = 1, 0.5 if game.rules.ko == KO_POSITIONAL else -0.5
    out[GLOBAL_SUICIDE], out[GLOBAL_TERRITORY] = game.rules.allows_suicide, not game.scoring.counts_area
    out[GLOBAL_SEKI_TAX], out[GLOBAL_GROUP_TAX] = game.scoring.tax != TAX_NONE, game.scoring.tax == TAX_ALL
    out[GLOBAL_PASS_ENDS], out[GLOBAL_BUTTON] = recent.pass_ends_phase, is_button_free(game)
    out[GLOBAL_PARITY] = parity_wave(points, game.chains.area) if game.scoring.counts_area else 0
