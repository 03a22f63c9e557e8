# The stone history of a game: where each colour's stones stood in each of the last few positions.
#
# It is a series of byte planes, which the caller owns. In the first, bit n of an action's byte says whether
# a black stone stood there n moves ago. The second is the same for White. Another pair follows for each
# eight older positions.

from libc.stdint cimport uint16_t, uint8_t
from libc.string cimport memcpy, memset

from ponnuki._core.kernels.dispatch cimport PN_BLOCK, kernels
from ponnuki._core.rules.cells cimport BLACK_STONE, STONE, WHITE_STONE
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.game cimport Game, make_move, point_or_pass, rewind_cells, victim_of
from ponnuki._core.rules.history cimport (
    Cursor, Entry, changes_stones, color_in, cursor_at_newest, is_move, next_older,
)
from ponnuki._core.rules.union_find cimport Chains, Change, action_at, round_up, scratch_list, select_cells


cdef enum:
    AGES_PER_BYTE = 8
    NOW = 1  # the bit for the present position

cdef struct HistoryLayout:
    size_t area, depth  # `depth` is the number of positions
    size_t plane_count, plane_stride, size  # a byte plane is padded to whole blocks, with at least one byte


cdef inline HistoryLayout history_layout(size_t area, size_t depth) noexcept nogil:
    cdef size_t plane_count = 2 * (round_up(depth, AGES_PER_BYTE) // AGES_PER_BYTE)
    cdef size_t plane_stride = round_up(area + 1, PN_BLOCK)
    return HistoryLayout(area, depth, plane_count, plane_stride, plane_count * plane_stride)


cdef inline uint8_t* byte_plane(
    const HistoryLayout* layout, uint8_t* history, int color, size_t age
) noexcept nogil:
    return history + (((2 * (age // AGES_PER_BYTE)) + (color - BLACK_STONE)) * layout.plane_stride)


cdef inline uint8_t bits_for(size_t first, size_t end) noexcept nogil:
    """Return the bits of the ages from `first` up to `end`, as far as they are in the byte of `first`."""
    cdef size_t lowest = first % AGES_PER_BYTE
    cdef size_t count = min(end - first, AGES_PER_BYTE - lowest)
    return ((1 << count) - 1) << lowest


cdef inline void flip_ages(
    const HistoryLayout* layout, uint8_t* history, int color, int action, size_t first, size_t end
) noexcept nogil:
    """Toggle a stone in the positions whose ages run from `first` up to `end`."""
    while first < end:
        byte_plane(layout, history, color, first)[action] ^= bits_for(first, end)
        first = round_up(first + 1, AGES_PER_BYTE)


cdef inline void age_stone_history(const HistoryLayout* layout, uint8_t* history) noexcept nogil:
    """Make every position one move older, and repeat the newest."""
    cdef size_t pair, at, pair_bytes = 2 * layout.plane_stride
    cdef uint8_t* older
    cdef const uint8_t* newer
    for pair in range((layout.plane_count // 2) - 1, 0, -1):
        older = history + (pair * pair_bytes)
        newer = older - pair_bytes
        for at in range(pair_bytes):
            older[at] = (older[at] << 1) | (newer[at] >> (AGES_PER_BYTE - 1))
    kernels.age(history, pair_bytes)


cdef inline void play_with_history(
    const HistoryLayout* layout, Game* game, uint8_t* history, int action, uint16_t* emptied
) noexcept nogil:
    """Make a legal move, and update the game's stone history. `emptied` is scratch, for a list of points."""
    cdef int index, color = game.color
    cdef Change change = make_move(game, point_or_pass(game, action), color, emptied)
    cdef uint8_t* victims = byte_plane(layout, history, victim_of(color, change.removed_sides), 0)
    age_stone_history(layout, history)
    byte_plane(layout, history, color, 0)[action] |= NOW  # a pass lands in the padding
    for index in range(change.removed):
        victims[action_at(&game.chains, emptied[index])] &= ~NOW


cdef inline void rebuild_stone_history(
    const HistoryLayout* layout, Game* game, uint8_t* history, uint8_t* past_cells
) noexcept nogil:
    """Build a stone history from a game's events. `past_cells` is scratch, with a byte for each point.

    It starts as if the present stones had always stood there, and then corrects that event by event.
    """
    cdef Chains* chains = &game.chains
    cdef size_t age = 0, end = min(<long long>layout.depth, game.move_count + 1)
    cdef int index, color, action, victim
    memset(history, 0, layout.size)
    while age < end:
        for color in range(BLACK_STONE, WHITE_STONE + 1):
            select_cells(chains, color, bits_for(age, end), 0, byte_plane(layout, history, color, age))
        age += AGES_PER_BYTE

    cdef Cursor cursor = cursor_at_newest(&game.history)
    cdef const Entry* entry
    cdef Points emptied
    memcpy(past_cells, chains.cells, chains.points)
    age = 1
    while age < end:
        entry = next_older(&cursor)
        if changes_stones(entry):
            color, action, emptied = color_in(entry), action_at(chains, entry.point), scratch_list(chains)
            victim = victim_of(color, entry.removed_sides)
            rewind_cells(past_cells, chains.stride, entry, &emptied)
            for index in range(emptied.count):
                flip_ages(layout, history, victim, action_at(chains, emptied.items[index]), age, end)
            if color:
                flip_ages(layout, history, color, action, age, end)
            if entry.cell & STONE:
                flip_ages(layout, history, entry.cell & STONE, action, age, end)
        age += is_move(entry)
