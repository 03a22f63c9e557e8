# The tactical policy for playouts, as docs/rules.md defines it.
#
# The fallback draws the same random numbers for the same choices, so any change here needs its twin there.

from libc.stdint cimport uint8_t, uint16_t, uint64_t

from ponnuki._core.rules.cells cimport opponent, sides_with
from ponnuki._core.rules.union_find cimport Chains
from ponnuki._core.playouts.board cimport QuickBoard, is_own_eye, quick_play, quick_sides
from ponnuki._core.support.random cimport draw
from ponnuki._core.rules.sides cimport Sides, can_breathe
from ponnuki._core.playouts.tactics cimport (
    Few,
    add_point,
    is_self_atari,
    last_liberty,
    liberty_sides,
    makes_killing_shape,
    neighbor_on,
    vital_point_of_space,
)

cdef enum:
    OFF_THE_BOARD = 3  # in a pattern

cdef struct Tactician:
    QuickBoard* board
    uint16_t* index_of  # by point: where an empty one is in the board's list
    uint64_t random
    bint sacrifices  # whether killing shapes may be given up
    const uint8_t* patterns
    int color  # to move
    int ko, last  # points, or 0


cdef inline bint is_sensible(const Tactician* player, int point) noexcept nogil:
    """Tell whether the policy would ever play on an empty point."""
    if point == player.ko or is_own_eye(player.board, point, player.color):
        return False
    cdef Sides sides = quick_sides(player.board, point, player.color)
    if not can_breathe(sides):
        return False
    if sides.friends == 0 or not is_self_atari(player.board, point, sides):
        return True
    return player.sacrifices and makes_killing_shape(player.board, point, sides)


cdef inline bint is_safe(const Tactician* player, int point) noexcept nogil:
    """Tell whether a stone on an empty point is legal, and no self-atari."""
    cdef Sides sides = quick_sides(player.board, point, player.color)
    return point != player.ko and can_breathe(sides) and not is_self_atari(player.board, point, sides)


cdef inline void offer(const Tactician* player, int point, Few* choices) noexcept nogil:
    if point and is_safe(player, point):
        add_point(choices, point)


cdef inline void offer_counterattacks(const Tactician* player, int start, Few* choices) noexcept nogil:
    """Offer the capture of each chain that is in atari beside this one."""
    cdef const QuickBoard* board = player.board
    cdef int foes, stone = start
    while True:
        foes = sides_with(board.chains.cells + stone, board.chains.stride, opponent(player.color))
        while foes:
            offer(player, last_liberty(board, neighbor_on(board, stone, foes)), choices)
            foes &= foes - 1
        stone = board.ring[stone]
        if stone == start:
            break


cdef inline void answer_ataris(const Tactician* player, Few* choices) noexcept nogil:
    """Offer to capture the last stone, and to save each chain that it has put in atari."""
    cdef const QuickBoard* board = player.board
    cdef int friend, liberty
    cdef int friends = sides_with(board.chains.cells + player.last, board.chains.stride, player.color)
    offer(player, last_liberty(board, player.last), choices)
    while friends:
        friend = neighbor_on(board, player.last, friends)
        friends &= friends - 1
        liberty = last_liberty(board, friend)
        if liberty:
            offer(player, liberty, choices)
            offer_counterattacks(player, friend, choices)


cdef inline void take_vital_points(const Tactician* player, Few* choices) noexcept nogil:
    """Offer the vital point of each small eye space of the opponent's beside the last stone."""
    cdef int point, sides = liberty_sides(player.board, player.last)
    while sides:
        point = neighbor_on(player.board, player.last, sides)
        sides &= sides - 1
        point = vital_point_of_space(player.board, point, opponent(player.color))
        if point and is_sensible(player, point):
            add_point(choices, point)


cdef inline int surroundings(const uint8_t* cell, int stride) noexcept nogil:
    """Return a point's index in the table of _game/patterns.py."""
    cdef int row, col, code = 0
    for row in range(-1, 2):
        for col in range(-1, 2):
            if row or col:
                code = (code << 2) | min(cell[(row * stride) + col], OFF_THE_BOARD)
    return code


cdef inline void follow_patterns(const Tactician* player, Few* choices) noexcept nogil:
    cdef const Chains* chains = &player.board.chains
    cdef int row, col, point
    for row in range(-1, 2):
        for col in range(-1, 2):
            point = player.last + (row * chains.stride) + col
            if chains.cells[point] or is_own_eye(player.board, point, player.color):
                continue
            if player.patterns[surroundings(chains.cells + point, chains.stride)]:
                offer(player, point, choices)


cdef inline int choose_answer(Tactician* player) noexcept nogil:
    """Return a point that answers the last stone, or 0."""
    cdef Few choices
    choices.count = 0
    answer_ataris(player, &choices)
    if choices.count == 0:
        take_vital_points(player, &choices)
    if choices.count == 0:
        follow_patterns(player, &choices)
    return choices.points[draw(&player.random, choices.count)] if choices.count else 0


cdef inline int choose_at_random(Tactician* player) noexcept nogil:
    """Return a sensible point, or 0. Refused points move behind the untried."""
    cdef uint16_t* empty = player.board.empty.items
    cdef int index, point, untried = player.board.empty.count
    while untried:
        index = draw(&player.random, untried)
        point = empty[index]
        if is_sensible(player, point):
            return point
        untried -= 1
        empty[index], empty[untried] = empty[untried], point
        player.index_of[empty[index]], player.index_of[point] = index, untried
    return 0


cdef inline void note_indices(Tactician* player, int first) noexcept nogil:
    cdef int index
    for index in range(first, player.board.empty.count):
        player.index_of[player.board.empty.items[index]] = index


cdef inline bint move_tactically(Tactician* player) noexcept nogil:
    """Take a turn. Return False if it was a pass."""
    cdef QuickBoard* board = player.board
    cdef int index, kept = board.empty.count - 1, point = choose_answer(player) if player.last else 0
    point = point or choose_at_random(player)
    player.ko, player.last = 0, point
    if point:
        index = player.index_of[point]
        player.index_of[board.empty.items[kept]] = index  # the last takes its place
        player.ko = quick_play(board, index, player.color, quick_sides(board, point, player.color))
        note_indices(player, kept)
    player.color = opponent(player.color)
    return point != 0
