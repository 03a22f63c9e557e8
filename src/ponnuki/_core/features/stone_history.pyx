"""Builds a stone history from a game's events. stone_history.pxd has the layout."""

from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset

from ponnuki._core.rules.cells cimport BLACK_STONE, STONE, WHITE_STONE
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.game cimport Game, rewind_cells, victim_of
from ponnuki._core.rules.history cimport (
    Cursor, Entry, changes_stones, color_in, cursor_at_newest, is_move, next_older,
)
from ponnuki._core.rules.union_find cimport Chains, action_at, scratch_list, select_cells


cdef void rebuild_stone_history(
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
