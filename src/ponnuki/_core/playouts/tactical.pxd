# The tactical policy for playouts, as docs/rules.md defines it.
#
# The fallback draws the same random numbers for the same choices, so any change here needs its twin there.

from libc.stdint cimport uint8_t, uint16_t, uint64_t

from ponnuki._core.playouts.board cimport PlayoutBoard, is_own_eye, playout_play, playout_sides_at
from ponnuki._core.playouts.tactics cimport (
    PointSet,
    add_point,
    is_self_atari,
    liberty_sides,
    makes_killing_shape,
    neighbor_on,
    only_liberty,
    vital_point_of_space,
)
from ponnuki._core.rules.cells cimport opponent, sides_with
from ponnuki._core.rules.sides cimport Sides, keeps_a_liberty
from ponnuki._core.rules.union_find cimport Chains
from ponnuki._core.support.random cimport random_below

cdef enum:
    OFF_THE_BOARD = 3  # in a pattern

cdef struct TacticalPolicy:
    PlayoutBoard* board
    uint16_t* index_of  # by point: where an empty one is in the board's list
    uint64_t random
    bint sacrifices  # whether a player may give up stones in a nakade shape
    const uint8_t* patterns
    int color  # to move
    int ko, last  # points, or 0


cdef inline bint is_sensible(const TacticalPolicy* policy, int point) noexcept nogil:
    """Tell whether the policy would ever play on an empty point."""
    if point == policy.ko or is_own_eye(policy.board, point, policy.color):
        return False
    cdef Sides sides = playout_sides_at(policy.board, point, policy.color)
    if not keeps_a_liberty(sides):
        return False
    if sides.friends == 0 or not is_self_atari(policy.board, point, sides):
        return True
    return policy.sacrifices and makes_killing_shape(policy.board, point, sides)


cdef inline bint is_safe(const TacticalPolicy* policy, int point) noexcept nogil:
    """Tell whether a stone on an empty point is legal, and no self-atari."""
    cdef Sides sides = playout_sides_at(policy.board, point, policy.color)
    return point != policy.ko and keeps_a_liberty(sides) and not is_self_atari(policy.board, point, sides)


cdef inline void offer(const TacticalPolicy* policy, int point, PointSet* choices) noexcept nogil:
    """Add a point to the choices, unless it is 0 or not safe."""
    if point and is_safe(policy, point):
        add_point(choices, point)


cdef inline void offer_counterattacks(
    const TacticalPolicy* policy, int start, PointSet* choices
) noexcept nogil:
    """Offer the capture of each chain that is in atari beside this one."""
    cdef const PlayoutBoard* board = policy.board
    cdef int enemies, stone = start
    while True:
        enemies = sides_with(board.chains.cells + stone, board.chains.stride, opponent(policy.color))
        while enemies:
            offer(policy, only_liberty(board, neighbor_on(board, stone, enemies)), choices)
            enemies &= enemies - 1
        stone = board.ring[stone]
        if stone == start:
            break


cdef inline void answer_ataris(const TacticalPolicy* policy, PointSet* choices) noexcept nogil:
    """Offer to capture the last stone, and to save each chain that it has put in atari."""
    cdef const PlayoutBoard* board = policy.board
    cdef int friend, liberty
    cdef int friends = sides_with(board.chains.cells + policy.last, board.chains.stride, policy.color)
    offer(policy, only_liberty(board, policy.last), choices)
    while friends:
        friend = neighbor_on(board, policy.last, friends)
        friends &= friends - 1
        liberty = only_liberty(board, friend)
        if liberty:
            offer(policy, liberty, choices)
            offer_counterattacks(policy, friend, choices)


cdef inline void take_vital_points(const TacticalPolicy* policy, PointSet* choices) noexcept nogil:
    """Offer the vital point of each small eye space of the opponent's beside the last stone."""
    cdef int point, sides = liberty_sides(policy.board, policy.last)
    while sides:
        point = neighbor_on(policy.board, policy.last, sides)
        sides &= sides - 1
        point = vital_point_of_space(policy.board, point, opponent(policy.color))
        if point and is_sensible(policy, point):
            add_point(choices, point)


cdef inline int pattern_at(const uint8_t* cell, int stride) noexcept nogil:
    """Return the index of a point's 3x3 pattern in the table of _position/patterns.py."""
    cdef int row, col, code = 0
    for row in range(-1, 2):
        for col in range(-1, 2):
            if row or col:
                code = (code << 2) | min(cell[(row * stride) + col], OFF_THE_BOARD)
    return code


cdef inline void follow_patterns(const TacticalPolicy* policy, PointSet* choices) noexcept nogil:
    cdef const Chains* chains = &policy.board.chains
    cdef int row, col, point
    for row in range(-1, 2):
        for col in range(-1, 2):
            point = policy.last + (row * chains.stride) + col
            if chains.cells[point] or is_own_eye(policy.board, point, policy.color):
                continue
            if policy.patterns[pattern_at(chains.cells + point, chains.stride)]:
                offer(policy, point, choices)


cdef inline int choose_answer(TacticalPolicy* policy) noexcept nogil:
    """Return a point that answers the last stone, or 0."""
    cdef PointSet choices
    choices.count = 0
    answer_ataris(policy, &choices)
    if choices.count == 0:
        take_vital_points(policy, &choices)
    if choices.count == 0:
        follow_patterns(policy, &choices)
    return choices.points[random_below(&policy.random, choices.count)] if choices.count else 0


cdef inline int choose_at_random(TacticalPolicy* policy) noexcept nogil:
    """Return a random sensible point, or 0. Each refused point is swapped to the end of the list."""
    cdef uint16_t* empty = policy.board.empty.items
    cdef int index, point, untried = policy.board.empty.count
    while untried:
        index = random_below(&policy.random, untried)
        point = empty[index]
        if is_sensible(policy, point):
            return point
        untried -= 1
        empty[index], empty[untried] = empty[untried], point
        policy.index_of[empty[index]], policy.index_of[point] = index, untried
    return 0


cdef inline void update_indices(TacticalPolicy* policy, int first) noexcept nogil:
    cdef int index
    for index in range(first, policy.board.empty.count):
        policy.index_of[policy.board.empty.items[index]] = index


cdef inline bint move_tactically(TacticalPolicy* policy) noexcept nogil:
    """Take a turn. Return False if it was a pass."""
    cdef PlayoutBoard* board = policy.board
    cdef int index, kept = board.empty.count - 1, point = choose_answer(policy) if policy.last else 0
    point = point or choose_at_random(policy)
    policy.ko, policy.last = 0, point
    if point:
        index = policy.index_of[point]
        policy.index_of[board.empty.items[kept]] = index  # the last takes its place
        policy.ko = playout_play(board, index, policy.color, playout_sides_at(board, point, policy.color))
        update_indices(policy, kept)
    policy.color = opponent(policy.color)
    return point != 0
