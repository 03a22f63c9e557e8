# What KataGo's planes show of a position, as two lanes for planes.pxd to write. _game/encodings.py says which
# bit becomes which plane.
#
# The chains' scratch is spoiled.


from libc.stdint cimport int8_t, uint8_t, uint16_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from ponnuki._core.scoring.area cimport area_of
from ponnuki._core.rules.suicide_points cimport Sweep, next_point, sweep_for
from ponnuki._core.rules.cells cimport BLACK_STONE, STONE, WHITE_STONE, held_by, player_of
from ponnuki._core.rules.union_find cimport Chains, action_at, round_up, row_start
from ponnuki._core.arrays.flood cimport Flood, flood_close, flood_open
from ponnuki._core.arrays.mask cimport pn_fits_bitboard
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.game cimport (
    KO_SIMPLE,
    TAX_NONE,
    Game,
    game_bytes,
    game_free,
    game_replace,
    undo_move,
)
from ponnuki._core.features.katago cimport Recent
from ponnuki._core.ladders.cache cimport (
    Memo,
    Slot,
    fill_slot,
    memo_key,
    prefetch_slot,
    show_caught,
    slot_of,
)
from ponnuki._core.ladders.reader cimport Reader, reader_close, reader_load, reader_open
from ponnuki._core.rules.legality cimport judge_closely, may_repeat
from ponnuki._core.scoring.pass_alive cimport Benson, benson_close, benson_open, find_safe
from ponnuki._core.rules.sides cimport only_if
from ponnuki._core.scoring.tax cimport drop_seki_patches
from ponnuki._core.rules.status cimport IS_SUPERKO

cdef extern from "kernels/bitboards.h" nogil:
    bint pn_bitboard_may_enclose(
        const uint8_t* cells, int rows, int cols, int stride, int player, uint8_t* regions
    )

# The first lane has the stone's colour in its lowest bits.
cdef enum:
    LIBERTIES_SHIFT = 2  # three bits: for one, two and three
    IS_BARRED = 32
    OWNER_SHIFT = 6

# The second has a bit for the ladders now, one move ago and two moves ago.
cdef enum:
    LADDER_AGES = 3
    IS_AN_ATTACK = 8

cdef enum:
    LADDER_BUDGET = 25000  # as `encodings.LADDER_BUDGET`

# A thread's room to work in.
cdef struct Surveyor:
    Reader reader
    Benson benson
    Flood flood
    Game* past
    uint8_t* marks  # by point
    int8_t* owners  # by action


cdef inline bint surveyor_open(Surveyor* surveyor, const Chains* shape) noexcept nogil:
    """Set up a zeroed one. Return False if there is no memory; `surveyor_close` must follow even so."""
    cdef size_t board_bytes = round_up(game_bytes(shape), sizeof(uint64_t)), points = shape.points
    surveyor.past = <Game*>calloc(1, board_bytes + (2 * points))
    if surveyor.past == NULL:
        return False
    surveyor.marks = <uint8_t*>surveyor.past + board_bytes
    surveyor.owners = <int8_t*>(surveyor.marks + points)
    return (
        reader_open(&surveyor.reader, shape, LADDER_BUDGET)
        and benson_open(&surveyor.benson, shape)
        and flood_open(&surveyor.flood, shape.rows, shape.cols)
    )


cdef inline void surveyor_close(Surveyor* surveyor) noexcept nogil:
    game_free(surveyor.past)
    reader_close(&surveyor.reader)
    benson_close(&surveyor.benson)
    flood_close(&surveyor.flood)


cdef inline void recall_ladders(
    Surveyor* surveyor, Memo memo, const Game* game, const Recent* recent, Slot** slots
) noexcept nogil:
    """Find, or else read, the ladders of each earlier board that is shown, by its age."""
    cdef const Slot* base = NULL
    cdef uint64_t key
    cdef int age
    for age in range(min(recent.shown, LADDER_AGES - 1), 0, -1):
        key = memo_key(recent.moves[age - 1].hash, recent.moves[age - 1].ko)
        slots[age] = slot_of(memo, &game.chains, key, game.move_count - age)
        prefetch_slot(slots[age], &game.chains)
        if slots[age].key != key:
            game_replace(surveyor.past, game)
            for _ in range(age):
                undo_move(surveyor.past)
            reader_load(&surveyor.reader, &surveyor.past.chains)
            fill_slot(&surveyor.reader, surveyor.past, base, slots[age], NULL, 0)
        base = slots[age]


cdef inline void survey_stones(Surveyor* surveyor, const Chains* chains, uint8_t* lane) noexcept nogil:
    """The reader must have loaded the position."""
    cdef const uint16_t* liberties = surveyor.reader.liberties
    cdef const uint8_t* cells = chains.cells
    cdef uint8_t* at_root = surveyor.marks
    cdef const uint16_t* roots
    cdef Py_ssize_t point, row, col, cols = chains.cols, points = chains.points
    cdef uint8_t color, few
    for point in range(points):
        color = cells[point] & STONE
        few = (liberties[point] == 1) + (2 * (liberties[point] == 2)) + (4 * (liberties[point] == 3))
        at_root[point] = color | only_if(color != 0, few << LIBERTIES_SHIFT)
    for row in range(chains.rows):
        roots = chains.root + row_start(chains, row)
        for col in range(cols):
            lane[col] = at_root[roots[col]]
        lane += cols


cdef inline void mark_repeats(Game* game, Sweep doubts, uint8_t* lane) noexcept nogil:
    cdef int point
    while (point := next_point(&game.chains, &doubts)):
        if judge_closely(game, point, game.color) == IS_SUPERKO:
            lane[action_at(&game.chains, point)] |= IS_BARRED


cdef inline void survey_kos(Game* game, uint8_t* lane) noexcept nogil:
    if game.ko:
        lane[action_at(&game.chains, game.ko)] |= IS_BARRED
    if game.rules.ko != KO_SIMPLE and may_repeat(game):
        mark_repeats(game, sweep_for(&game.chains, held_by(game.color)), lane)
    if game.rules.ko != KO_SIMPLE and game.rules.allows_suicide:
        mark_repeats(game, sweep_for(&game.chains, 0), lane)  # the enclosed points


cdef inline bint may_enclose(const Chains* chains, int color, uint8_t* regions) noexcept nogil:
    """Return False if no opposing stone can be in a colour's pass-alive area. If not, flag where to look."""
    cdef int first = row_start(chains, 0)
    cdef bint fits = pn_fits_bitboard(chains.rows, chains.cols)
    memset(regions, not fits, chains.points)
    return not fits or pn_bitboard_may_enclose(
        chains.cells + first, chains.rows, chains.cols, chains.stride, player_of(color), regions + first
    )


cdef inline void survey_areas(Surveyor* surveyor, Game* game, uint8_t* lane) noexcept nogil:
    """A pass-alive area with no opposing stone in it has the same owner by the plain count."""
    cdef Chains* chains = &game.chains
    cdef int8_t* owners = surveyor.owners
    cdef int color, action, area = chains.area
    cdef Points safe
    area_of(chains, &surveyor.flood, owners)
    for color in range(BLACK_STONE, WHITE_STONE + 1):
        if may_enclose(chains, color, surveyor.marks):
            safe = find_safe(&surveyor.benson, chains, color, game.rules.allows_suicide, surveyor.marks)
            for action in range(safe.count):
                owners[action_at(chains, safe.items[action])] = player_of(color)
    if game.scoring.tax != TAX_NONE:
        drop_seki_patches(chains, owners, surveyor.marks)
    for action in range(area):
        lane[action] |= (<int>(owners[action] > 0) | (<int>(owners[action] < 0) << 1)) << OWNER_SHIFT


# `survey` is large, so only planes.pyx compiles it. The other bindings call it through a Format.
ctypedef void (*Survey)(Surveyor*, Memo, Game*, const Recent*, uint8_t*, uint8_t*) noexcept nogil


cdef inline void survey(
    Surveyor* surveyor, Memo memo, Game* game, const Recent* recent, uint8_t* first, uint8_t* second
) noexcept nogil:
    """Write both lanes."""
    cdef const Chains* chains = &game.chains
    cdef Slot* slots[LADDER_AGES]
    cdef int age
    slots[0], slots[1] = slot_of(memo, chains, memo_key(chains.hash, game.ko), game.move_count), NULL
    prefetch_slot(slots[0], chains)
    recall_ladders(surveyor, memo, game, recent, slots)
    reader_load(&surveyor.reader, chains)
    survey_stones(surveyor, chains, first)
    memset(second, 0, chains.area)
    fill_slot(&surveyor.reader, game, slots[1], slots[0], second, IS_AN_ATTACK)
    for age in range(LADDER_AGES):
        show_caught(slots[min(age, recent.shown)], chains, second, 1 << age)
    survey_kos(game, first)
    if game.scoring.counts_area:
        survey_areas(surveyor, game, first)
