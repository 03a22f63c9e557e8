# Which moves a game allows, all at once. It must agree with `judge` on every point.
#
# The mask is the empty points less the barred ones, which the game keeps up to date for as long as masks
# are asked for. The few points where another rule may apply then go to `judge_closely`: a new rule of play
# needs a loop that gives its points to `judge_into`. The chains' scratch is spoiled.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy, memset

from ponnuki._core.rules.suicide_points cimport Sweep, next_point, refresh_barred, sweep_for
from ponnuki._core.rules.cells cimport FILLED, barred_for, held_by, is_eye
from ponnuki._core.rules.union_find cimport Chains, action_at, select_cells
from ponnuki._core.rules.game cimport BARRED_IN_USE, BARRED_STALE, KO_SIMPLE, Game, game_is_over
from ponnuki._core.rules.legality cimport judge_closely, may_repeat
from ponnuki._core.rules.status cimport LEGAL


cdef inline void judge_into(Game* game, int point, uint8_t* mask) noexcept nogil:
    mask[action_at(&game.chains, point)] = judge_closely(game, point, game.color) == LEGAL


cdef inline void drop_eyes(const Chains* chains, int color, uint8_t* mask) noexcept nogil:
    cdef Sweep enclosed = sweep_for(chains, 0)
    cdef int point
    while (point := next_point(chains, &enclosed)):
        mask[action_at(chains, point)] &= not is_eye(chains.cells + point, chains.stride, color)


cdef inline void write_mask(Game* game, bint eyes, uint8_t* mask) noexcept nogil:
    """Write `area + 1` bytes of 0 and 1. Without `eyes`, the mover's own eyes are left out."""
    cdef Chains* chains = &game.chains
    cdef Sweep doubts
    cdef int point, color = game.color, doubtful_bits = 0
    if game_is_over(game):
        memset(mask, 0, chains.area + 1)
        return
    if game.barred == BARRED_STALE:
        refresh_barred(chains)
    game.barred = BARRED_IN_USE
    select_cells(chains, FILLED | barred_for(color), False, True, mask)
    mask[chains.area] = True

    if game.rules.allows_suicide:
        doubtful_bits |= barred_for(color)  # these may be legal after all, or may repeat a position
    if game.rules.ko != KO_SIMPLE and may_repeat(game):
        doubtful_bits |= held_by(color)
    if doubtful_bits:
        doubts = sweep_for(chains, doubtful_bits)
        while (point := next_point(chains, &doubts)):
            judge_into(game, point, mask)
    if game.ko and not (chains.cells[game.ko] & FILLED):
        judge_into(game, game.ko, mask)
    if not eyes:
        drop_eyes(chains, color, mask)


cdef inline int count_ones(const uint8_t* eight_flags) noexcept nogil:
    cdef uint64_t word
    memcpy(&word, eight_flags, 8)
    return (word * 0x0101010101010101ULL) >> 56  # the product's top byte is the sum of the bytes


cdef inline void list_actions(
    const uint8_t* mask, Py_ssize_t area, Py_ssize_t* actions, Py_ssize_t count
) noexcept nogil:
    """List the `count` actions of a mask that allows the pass."""
    cdef Py_ssize_t* end = actions + count
    cdef Py_ssize_t action, first = 0
    cdef int offset
    while end - actions > 8:  # eight at a time makes `legal_actions` a fifth quicker
        for offset in range(8):
            actions[0] = first + offset  # always written, and kept only if it is legal
            actions += mask[first + offset]
        first += 8
    for action in range(first, area):
        actions[0] = action
        actions += mask[action]
    actions[0] = area


cdef inline int count_points(const uint8_t* mask, int area) noexcept nogil:
    """Count the actions of a mask, leaving out the pass."""
    cdef int word, action, count = 0
    for word in range(area // 8):
        count += count_ones(mask + (8 * word))
    for action in range(8 * (area // 8), area):
        count += mask[action]
    return count


cdef inline int choose_action(const uint8_t* mask, int area, bint passes, uint64_t random) noexcept nogil:
    """Return a random one of the points in a mask, or the pass. Without `passes`, that is a last resort."""
    cdef int action = 0, to_skip = random % max(count_points(mask, area) + passes, 1)
    while action + 8 <= area and count_ones(mask + action) <= to_skip:
        to_skip -= count_ones(mask + action)
        action += 8
    while action < area and mask[action] <= to_skip:
        to_skip -= mask[action]
        action += 1
    return action
