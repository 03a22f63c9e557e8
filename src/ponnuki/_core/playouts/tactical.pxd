# The tactical policy for playouts, as docs/life.md defines it.
#
# The fallback draws the same random numbers for the same choices, so any change here needs its twin there.

from libc.stdint cimport uint8_t, uint16_t, uint64_t

from ponnuki._core.playouts.board cimport PlayoutBoard, is_own_eye, playout_play, playout_sides_at
from ponnuki._core.playouts.tactics cimport (
    LARGEST_KILLING_SHAPE, PointSet, add_point, is_self_atari, liberty_sides, makes_killing_shape,
    neighbor_on, only_liberty, vital_point,
)
from ponnuki._core.rules.cells cimport opponent, sides_with
from ponnuki._core.rules.sides cimport Sides, count_sides, keeps_a_liberty, step_to
from ponnuki._core.rules.union_find cimport sides_maybe_in_atari
from ponnuki._core.support.random cimport random_below

cdef enum:
    PATTERN_SHIFT = 0  # the two pairs of bits in the table of neighborhoods.py
    NAKADE_SHIFT = 2

cdef struct TacticalPolicy:
    PlayoutBoard* board
    uint16_t* index_of  # by point: where an empty one is in the board's list
    uint64_t random
    const uint8_t* flags  # the table of neighborhoods.py
    int color  # to move
    int ko, last  # points, or 0


cdef inline bint is_sensible(const TacticalPolicy* policy, int point) noexcept nogil:
    """Tell whether the policy would ever play on an empty point."""
    if point == policy.ko or is_own_eye(policy.board, point, policy.color):
        return False
    if count_sides(liberty_sides(policy.board, point)) >= 2:
        return True
    cdef Sides sides = playout_sides_at(policy.board, point, policy.color)
    if not keeps_a_liberty(sides):
        return False
    if sides.friends == 0 or not is_self_atari(policy.board, point, sides):
        return True
    return makes_killing_shape(policy.board, point, sides)


cdef inline bint is_safe(const TacticalPolicy* policy, int point) noexcept nogil:
    """Tell whether a stone on an empty point is legal, and no self-atari."""
    if count_sides(liberty_sides(policy.board, point)) >= 2:
        return point != policy.ko
    cdef Sides sides = playout_sides_at(policy.board, point, policy.color)
    return point != policy.ko and keeps_a_liberty(sides) and not is_self_atari(policy.board, point, sides)


cdef inline void offer(const TacticalPolicy* policy, int point, PointSet* choices) noexcept nogil:
    """Add a point to the choices, unless it is 0 or not safe."""
    if point and is_safe(policy, point):
        add_point(choices, point)


cdef inline bint has_flag(const TacticalPolicy* policy, Py_ssize_t point, int shift) noexcept nogil:
    """Tell whether a point is empty, and its neighborhood has this flag for the colour to move."""
    cdef int flags = policy.flags[policy.board.neighborhood[point]]
    return (policy.board.chains.cells[point] == 0) & (((flags >> shift) & policy.color) != 0)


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
    friends &= sides_maybe_in_atari(&board.chains, policy.last)
    offer(policy, only_liberty(board, policy.last), choices)
    while friends:
        friend = neighbor_on(board, policy.last, friends)
        friends &= friends - 1
        liberty = only_liberty(board, friend)
        if liberty:
            offer(policy, liberty, choices)
            offer_counterattacks(policy, friend, choices)


cdef inline int vital_point_of_space(const TacticalPolicy* policy, int start) noexcept nogil:
    """Return the vital point of the region at `start`, if it is a nakade in the opponent's stones, or 0."""
    cdef uint16_t queue[LARGEST_KILLING_SHAPE + 4]
    cdef PointSet shape
    cdef int point, sides, head = 0
    shape.count, shape.points[0], queue[0] = 1, start, start
    while head < shape.count:
        point = queue[head]
        head += 1
        if not has_flag(policy, point, NAKADE_SHIFT):
            return 0
        sides = liberty_sides(policy.board, point)
        while sides:
            queue[shape.count] = neighbor_on(policy.board, point, sides)
            add_point(&shape, queue[shape.count])
            sides &= sides - 1
        if shape.count > LARGEST_KILLING_SHAPE:
            return 0
    return vital_point(policy.board, &shape) if shape.count >= 3 else 0


cdef inline void take_vital_points(const TacticalPolicy* policy, PointSet* choices) noexcept nogil:
    """Offer the vital point of each small eye space of the opponent's beside the last stone."""
    cdef int point, side, step, sides = 0
    for side in range(4):
        step = step_to(policy.board.chains.stride, side)
        sides |= has_flag(policy, policy.last + step, NAKADE_SHIFT) << side
    while sides:
        point = neighbor_on(policy.board, policy.last, sides)
        sides &= sides - 1
        point = vital_point_of_space(policy, point)
        if point and is_sensible(policy, point):
            add_point(choices, point)


cdef inline void follow_patterns(const TacticalPolicy* policy, PointSet* choices) noexcept nogil:
    """Offer the points around the last stone that match a 3x3 pattern."""
    cdef int row, col, point, index, count = 0
    cdef uint16_t matches[10]
    for row in range(-1, 2):
        for col in range(-1, 2):
            matches[count] = point = policy.last + (row * policy.board.chains.stride) + col
            count += has_flag(policy, point, PATTERN_SHIFT)  # always written, and kept only if it matches
    for index in range(count):
        choices.points[choices.count] = matches[index]  # they are in order already
        choices.count += is_safe(policy, matches[index])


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
