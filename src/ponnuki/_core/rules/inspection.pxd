# Answers about a game for Python. Each function may change the game, so give it a private copy.

from ponnuki._core.rules.cells cimport STONE, player_of
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.game cimport Game, rewind_cells
from ponnuki._core.rules.history cimport Cursor, Entry, cursor_at_newest, is_move, next_older
from ponnuki._core.rules.liberties cimport list_liberties
from ponnuki._core.rules.union_find cimport (
    SELF_CAPTURE, Chains, action_at, find, list_stones, place_stone, scratch_list,
)


cdef inline list sorted_actions(const Chains* chains, Points points):
    cdef int index
    cdef list actions = [action_at(chains, points.items[index]) for index in range(points.count)]
    actions.sort()
    return actions


cdef inline tuple describe_chain(Game* game, int point):
    """Return the player whose stone is on a point, or 0, and then the chain's stones and its liberties."""
    cdef Chains* chains = &game.chains
    cdef Points liberties, stones = scratch_list(chains)
    cdef int player = player_of(chains.cells[point])
    if player == 0:
        return 0, [], []
    list_stones(chains, point, &stones)
    liberties = list_liberties(chains, stones)
    return player, sorted_actions(chains, stones), sorted_actions(chains, liberties)


cdef inline list describe_chains(Game* game):
    """Return what `describe_chain` does for each chain, in the order of their first stones."""
    cdef Chains* chains = &game.chains
    cdef set seen = set()
    cdef list described = []
    cdef int point
    for point in range(chains.points):
        if (chains.cells[point] & STONE) and find(chains, point) not in seen:
            seen.add(find(chains, point))
            described.append(describe_chain(game, point))
    return described


cdef inline int liberties_after_stone(Chains* chains, int point, int color) noexcept:
    """Play a stone on an empty point, and return its chain's liberties."""
    cdef Points stones = scratch_list(chains)
    if place_stone(chains, point, color, NULL).removed_sides == SELF_CAPTURE:
        return 0
    list_stones(chains, point, &stones)
    return list_liberties(chains, stones).count


cdef inline list last_captured_in(Game* game):
    """Return the points that the last move emptied."""
    cdef Cursor cursor = cursor_at_newest(&game.history)
    cdef const Entry* entry
    cdef Points emptied
    while game.move_count:
        entry, emptied = next_older(&cursor), scratch_list(&game.chains)
        rewind_cells(game.chains.cells, game.chains.stride, entry, &emptied)
        if is_move(entry):
            return sorted_actions(&game.chains, emptied)
    return []
