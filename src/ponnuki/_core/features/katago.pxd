# The recent moves that KataGo shows to its networks, and their global inputs. docs/katago.md has the rules.

from libc.math cimport floor
from libc.stdint cimport uint64_t
from libc.string cimport memset

from ponnuki._core.rules.cells cimport STONE, WHITE_STONE, ever_held_by, opponent, player_of
from ponnuki._core.rules.game cimport (
    KO_POSITIONAL, KO_SIMPLE, PASS, TAX_ALL, TAX_NONE, Game, button_worth, is_button_free,
)
from ponnuki._core.rules.history cimport (
    Cursor, Entry, color_in, cursor_at_newest, is_move, is_move_from, next_older,
)
from ponnuki._core.rules.union_find cimport SELF_CAPTURE, Chains

cdef enum:
    MAX_SHOWN = 5  # actions
    KOMI_SCALE = 20

# The index of each global input. The first five say which of the shown moves were passes.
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

# The moves that the network is shown. They are valid until the game changes.
cdef struct RecentMoves:
    int shown
    const Entry* moves[MAX_SHOWN]  # newest first
    bint pass_ends_phase

# An iterator over a game's moves, newest first, which stops where the button was taken.
cdef struct MoveIterator:
    Cursor cursor
    Py_ssize_t left  # the entries since the button was taken
    bint has_lost_stones


cdef inline const Entry* move_before(MoveIterator* walk) noexcept nogil:
    """Return the next older move, or NULL."""
    cdef const Entry* entry
    while walk.left > 0:
        entry, walk.left = next_older(&walk.cursor), walk.left - 1
        if is_move(entry):
            return entry
        walk.has_lost_stones = True  # set-up may have cleared some
    return NULL


cdef inline bint rules_out_earlier_moves(MoveIterator* walk, const Entry* move) noexcept nogil:
    """Tell whether a move's stone was its colour's first on that point, and has stayed since.

    If so, no position from before that move can have come back.
    """
    cdef bint is_first_here = move.point != PASS and not (move.cell & ever_held_by(color_in(move)))
    if is_first_here and move.removed_sides != SELF_CAPTURE and not walk.has_lost_stones:
        return True
    walk.has_lost_stones |= (move.removed_sides | (move.cell & STONE)) != 0
    return False


cdef inline bint follows_a_pass(MoveIterator walk) noexcept nogil:
    cdef const Entry* move = move_before(&walk)
    return move != NULL and move.point == PASS


cdef inline bint has_passed_here(
    const Game* game, MoveIterator walk, uint64_t stones_hash, int color
) noexcept nogil:
    """Tell whether, under simple ko, a colour has passed before with these stones on the board."""
    cdef const Entry* move = move_before(&walk) if game.rules.ko == KO_SIMPLE else NULL
    while move != NULL and not rules_out_earlier_moves(&walk, move):
        if move.point == PASS and move.hash == stones_hash and color_in(move) == color:
            return True
        move = move_before(&walk)
    return False


cdef inline bint is_third_repetition(MoveIterator walk, uint64_t stones_hash, int color) noexcept nogil:
    """Tell whether a position, with this colour to move, was seen twice before since the last pass."""
    cdef const Entry* move = move_before(&walk)
    cdef int times = 0
    while move != NULL and move.point != PASS and times < 2 and not rules_out_earlier_moves(&walk, move):
        times += is_move_from(move, stones_hash, color)
        move = move_before(&walk)
    return times == 2


cdef inline bint would_katago_end(const Game* game, MoveIterator walk, uint64_t stones_hash) noexcept nogil:
    """Tell whether KataGo would have ended the game with the next move of a walk, which left these stones."""
    cdef MoveIterator before = walk
    cdef const Entry* move = move_before(&before)
    if move == NULL:
        return False
    before.has_lost_stones = False
    if move.point == PASS:
        return follows_a_pass(before) or has_passed_here(game, before, move.hash, color_in(move))
    return game.rules.ko == KO_SIMPLE and is_third_repetition(walk, stones_hash, opponent(color_in(move)))


cdef inline void find_recent_moves(const Game* game, RecentMoves* recent) noexcept nogil:
    """Find the moves that are shown, and whether a pass would now end the game or its phase."""
    cdef MoveIterator walk = MoveIterator(
        cursor_at_newest(&game.history), game.history.length - game.superko_start, False
    )
    cdef MoveIterator after_last = walk
    cdef uint64_t stones_hash = game.chains.hash
    cdef bint has_passed = has_passed_here(game, walk, stones_hash, game.color)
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
        has_ended = would_katago_end(game, walk, stones_hash)
        move, walk.left = next_older(&walk.cursor), walk.left - 1
        while not is_move(move):
            move, walk.left = next_older(&walk.cursor), walk.left - 1
        color, stones_hash = opponent(color), move.hash
        if color_in(move) != color:
            return
        recent.moves[recent.shown] = move
        recent.shown += 1


cdef inline double own_komi(const Game* game) noexcept nogil:
    """Return the komi as the player to move sees it, with the bonus, the button and any prisoners."""
    cdef const Chains* chains = &game.chains
    cdef double total = game.komi + (game.bonus if game.handicap > 1 else 0) + button_worth(game.button)
    cdef double limit = chains.area + KOMI_SCALE
    cdef int point, stones = 0
    if not game.scoring.counts_area:
        for point in range(chains.points):
            stones += player_of(chains.cells[point])
        total += (stones + game.captures[1]) - game.captures[0]
    return max(-limit, min(total if game.color == WHITE_STONE else -total, limit))


cdef inline double parity_wave(double komi, int area) noexcept nogil:
    """Return KataGo's triangle wave, which tells a network on which side of a draw the komi falls."""
    cdef double phase = (komi - area) - (2 * floor((komi - area) / 2))
    return phase if phase < 0.5 else 1 - phase if phase < 1.5 else phase - 2


cdef inline void write_katago_globals(const Game* game, float* out) noexcept nogil:
    cdef double points = own_komi(game)
    cdef RecentMoves recent
    cdef int age
    find_recent_moves(game, &recent)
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
