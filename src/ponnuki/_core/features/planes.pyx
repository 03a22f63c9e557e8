"""The input planes that are computed from a position. docs/training.md says what each one shows.

To add one, write a `WriteFeature` function and give it a line in FEATURES, at the end of this file. Do the
same in the fallback's planes.py. Every call that takes an encoding then accepts its name.
"""

cimport cython
from libc.stdint cimport int8_t, uint8_t, uint16_t
from libc.string cimport memset

from ponnuki._core.features.katago cimport RecentMoves, find_recent_moves, write_katago_globals
from ponnuki._core.kernels.dispatch cimport fits_bitboard, kernels
from ponnuki._core.ladders.core cimport write_ladders
from ponnuki._core.rules.cells cimport BLACK_STONE, STONE, WHITE_STONE, opponent, player_of
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.game cimport PASS, TAX_NONE, Game
from ponnuki._core.rules.history cimport Cursor, Entry, cursor_at_newest, next_older_move
from ponnuki._core.rules.legality cimport check_move, mark_superko_points, write_mask
from ponnuki._core.rules.liberties cimport count_liberties, list_few_liberties
from ponnuki._core.rules.sides cimport only_if
from ponnuki._core.rules.status cimport LEGAL
from ponnuki._core.rules.suicide_points cimport may_be_in_atari
from ponnuki._core.rules.union_find cimport Chains, action_at, find, row_start
from ponnuki._core.scoring.area cimport area_of_chains
from ponnuki._core.scoring.pass_alive cimport find_safe
from ponnuki._core.scoring.tax cimport drop_seki_areas


cdef void write_liberties(FeatureScratch* scratch, Game* game, uint8_t* out) noexcept nogil:
    """Write the stones whose chain has one, two, three, and four or more liberties."""
    cdef const Chains* chains = &game.chains
    cdef const uint16_t* liberties = scratch.by_point
    cdef const uint8_t* cells = chains.cells
    cdef uint8_t* at_root = scratch.flags
    cdef const uint16_t* roots
    cdef Py_ssize_t point, row, col, cols = chains.cols, points = chains.points
    cdef uint16_t count
    cdef uint8_t bit
    count_liberties(chains, scratch.by_point)
    for point in range(points):
        count = liberties[point]
        bit = (count == 1) + (2 * (count == 2)) + (4 * (count == 3)) + (8 * (count > 3))
        at_root[point] = only_if((cells[point] & STONE) != 0, bit)
    for row in range(chains.rows):
        roots = chains.root + row_start(chains, row)
        for col in range(cols):
            out[col] = at_root[roots[col]]
        out += cols


cdef void write_last_moves(FeatureScratch* scratch, Game* game, uint8_t* out) noexcept nogil:
    """Write the point of each of the last `history` moves, newest first. A pass leaves its plane empty."""
    cdef Cursor cursor = cursor_at_newest(&game.history)
    cdef const Entry* move
    cdef size_t age, start
    for age in range(min(scratch.history, <size_t>game.move_count)):
        move, start = next_older_move(&cursor), (age // 8) * scratch.plane_stride
        if move.point != PASS:
            out[start + action_at(&game.chains, move.point)] |= 1 << (age % 8)


cdef void write_passed(FeatureScratch* scratch, Game* game, uint8_t* out) noexcept nogil:
    cdef Cursor cursor = cursor_at_newest(&game.history)
    memset(out, game.move_count > 0 and next_older_move(&cursor).point == PASS, game.chains.area)


cdef void write_ko(FeatureScratch* scratch, Game* game, uint8_t* out) noexcept nogil:
    """Write the points that ko or superko bans."""
    mark_superko_points(game, out, True)
    if game.ko:
        out[action_at(&game.chains, game.ko)] = True


cdef void write_legal(FeatureScratch* scratch, Game* game, uint8_t* out) noexcept nogil:
    write_mask(game, True, out)  # the pass lands in the byte plane's padding


cdef void write_would_capture(FeatureScratch* scratch, Game* game, uint8_t* out) noexcept nogil:
    """Write the legal moves that capture."""
    cdef const Chains* chains = &game.chains
    cdef uint16_t liberties[2]
    cdef int point, enemy = opponent(game.color)
    for point in range(chains.points):
        if (
            ((chains.cells[point] & enemy) != 0)
            & (find(chains, point) == point)
            & may_be_in_atari(chains, point)
        ):
            if list_few_liberties(&game.chains, point, 1, liberties, scratch.by_point) == 1:
                out[action_at(chains, liberties[0])] = check_move(game, liberties[0], game.color) == LEGAL


cdef void write_caught_in_ladders(FeatureScratch* scratch, Game* game, uint8_t* out) noexcept nogil:
    write_ladders(scratch.ladders, game, 0, out)


cdef inline uint8_t own_or_opponent(int8_t owner, int8_t player) noexcept nogil:
    return <int>(owner == player) | (<int>(owner == -player) << 1)


cdef void write_pass_alive_areas(FeatureScratch* scratch, Game* game, uint8_t* out) noexcept nogil:
    """Write the pass-alive stones and territory of the player to move, and then of the opponent."""
    cdef Points safe
    cdef int color, index
    for color in range(BLACK_STONE, WHITE_STONE + 1):
        safe = find_safe(&scratch.benson, &game.chains, color, game.rules.allows_suicide, NULL)
        for index in range(safe.count):
            out[action_at(&game.chains, safe.items[index])] = 1 if color == game.color else 2


cdef void write_katago_moves(FeatureScratch* scratch, Game* game, uint8_t* out) noexcept nogil:
    """Write those of the last five moves that KataGo shows to its network."""
    cdef RecentMoves recent
    cdef int age
    find_recent_moves(game, &recent)
    for age in range(recent.shown):
        if recent.moves[age].point != PASS:
            out[action_at(&game.chains, recent.moves[age].point)] |= 1 << age


cdef void write_katago_ladders(FeatureScratch* scratch, Game* game, uint8_t* out) noexcept nogil:
    """Write the ladders now, one move ago and two moves ago, and then the ataris that start one."""
    cdef RecentMoves recent
    find_recent_moves(game, &recent)
    write_ladders(scratch.ladders, game, recent.shown, out)


cdef bint may_hold_dead_stones(const Chains* chains, int color, uint8_t* regions) noexcept nogil:
    """Return False if no enemy stone can be in a colour's pass-alive area. Else flag the regions to check."""
    cdef int corner = row_start(chains, 0)
    cdef bint fits = fits_bitboard(chains.rows, chains.cols)
    memset(regions, not fits, chains.points)
    return not fits or kernels.may_enclose(
        chains.cells + corner, chains.rows, chains.cols, chains.stride, player_of(color), regions + corner
    )


cdef void write_katago_areas(FeatureScratch* scratch, Game* game, uint8_t* out) noexcept nogil:
    """Write the area of the player to move, and then the opponent's. Pass-alive areas include dead stones.

    KataGo shows no areas under territory scoring.
    """
    cdef Chains* chains = &game.chains
    cdef int8_t* owners = scratch.owners
    cdef int color, action, index, area = chains.area, player = player_of(game.color)
    cdef Points safe
    if not game.scoring.counts_area:
        return
    area_of_chains(chains, &scratch.flood, owners)
    for color in range(BLACK_STONE, WHITE_STONE + 1):
        if may_hold_dead_stones(chains, color, scratch.flags):
            safe = find_safe(&scratch.benson, chains, color, game.rules.allows_suicide, scratch.flags)
            for index in range(safe.count):
                owners[action_at(chains, safe.items[index])] = player_of(color)
    if game.scoring.tax != TAX_NONE:
        drop_seki_areas(chains, owners, scratch.flags)
    for action in range(area):
        out[action] = own_or_opponent(owners[action], player)


cdef void write_globals(const Game* game, float* out) noexcept nogil:
    """Write the inputs that are one number for the whole board. Only KataGo's encoding has any."""
    write_katago_globals(game, out)


@cython.final
cdef class Feature:
    """A function that writes some planes, and how many. `planes` is None if there are `history` of them."""


cdef Feature feature(WriteFeature write, object planes, bint reads_ladders=False):
    cdef Feature made = Feature()
    made.write, made.planes, made.reads_ladders = write, planes, reads_ladders
    return made


# A name with an underscore is only for the named encodings.
FEATURES = {
    "liberties": feature(write_liberties, 4),
    "last_moves": feature(write_last_moves, None),
    "passed": feature(write_passed, 1),
    "ko": feature(write_ko, 1),
    "legal": feature(write_legal, 1),
    "would_capture": feature(write_would_capture, 1),
    "ladders": feature(write_caught_in_ladders, 1, reads_ladders=True),
    "pass_alive": feature(write_pass_alive_areas, 2),
    "_katago_moves": feature(write_katago_moves, 5),
    "_katago_ladders": feature(write_katago_ladders, 4, reads_ladders=True),
    "_katago_areas": feature(write_katago_areas, 2),
}
